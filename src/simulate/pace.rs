//! How fast a simulated process got through its steps, once it had settled.
//!
//! A process is faster before its neighbours start and after they end, and its first step depends
//! on its place in the first round of turns. So only its later steps count, and only those within
//! the stretch of its life in which the most processes ran. As a rule that is all of them.
//!
//! ```text
//! A   [first][    ][    ][    ][    ][    ][    ]
//! B            [first][     ][     ][     ][     ]
//!              └──────────── stretch ────────┘ duration
//! ```

use super::failure::Failure;
use super::history::History;
use super::ids::JobId;
use super::plan::SimulationPlan;
use crate::model::{Ns, SECOND, Span};

/// With fewer, a rate would say more about where the turns fell than about the process.
pub const FEWEST_STEPS: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub struct Pace {
    pub step_name: String,
    pub measured_steps: usize,
    /// Absent if fewer than [`FEWEST_STEPS`] were measured.
    pub steady: Option<SteadyPace>,
    /// If there is one, `steady` is the pace before it.
    pub failure: Option<Failure>,
}

impl Pace {
    /// The pace that the process kept up. One that failed has none.
    pub fn lasting(&self) -> Option<SteadyPace> {
        if self.failure.is_some() {
            return None;
        }
        self.steady
    }

    pub fn has_too_few_steps(&self) -> bool {
        self.steady.is_none() && self.failure.is_none()
    }
}

/// A rate, and how long the steps took.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SteadyPace {
    pub steps_per_second: f64,
    pub fastest: Ns,
    pub median: Ns,
    /// Absent if there are too few steps for any percentile to differ from the slowest.
    pub tail: Option<Tail>,
    pub slowest: Ns,
}

/// The highest percentile of the steps' times that their number allows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tail {
    pub percentile: u32,
    pub time: Ns,
}

/// The pace of each job, in their order.
pub fn paces(plan: &SimulationPlan, history: &History) -> Vec<Pace> {
    let jobs = plan.jobs.keys();
    let lives: Vec<Span> = jobs.map(|job| life_of(job, plan, history)).collect();

    let mut paces = Vec::new();
    for (job, &life) in plan.jobs.keys().zip(&lives) {
        let stretch = most_crowded_stretch(life, &lives);
        let steps = later_steps_within(stretch, job, history);

        let program = &plan.jobs[job].program;
        paces.push(Pace {
            step_name: program.step_name.clone(),
            measured_steps: steps.len(),
            steady: SteadyPace::of(&steps, program.pause),
            failure: history.failures.get(&job).copied(),
        });
    }
    paces
}

/// From a job's start until it fails, has taken its `steps`, or the scenario's duration is over.
fn life_of(job: JobId, plan: &SimulationPlan, history: &History) -> Span {
    let program = &plan.jobs[job].program;
    let mut end = plan.scenario.duration.0;

    if let Some(failure) = history.failures.get(&job) {
        end = end.min(failure.time);
    }
    if let Some(most_steps) = program.most_steps
        && let Some(last) = history.steps_of(job).nth(most_steps as usize - 1)
    {
        end = end.min(last.span.end);
    }
    Span::new(program.start, end)
}

/// Of the stretches of `life` in which nobody starts or ends, the longest of the most crowded.
fn most_crowded_stretch(life: Span, lives: &[Span]) -> Span {
    let mut edges = Vec::new();
    for other in lives.iter().filter(|other| other.duration() > 0) {
        edges.push(other.start.clamp(life.start, life.end));
        edges.push(other.end.clamp(life.start, life.end));
    }
    edges.sort_unstable();
    edges.dedup();

    let crowd_in = |stretch: &Span| {
        let living = lives.iter().filter(|other| other.contains(stretch.start));
        living.count()
    };
    let stretches = edges.windows(2).map(|pair| Span::new(pair[0], pair[1]));
    stretches
        .max_by_key(|stretch| (crowd_in(stretch), stretch.duration()))
        .unwrap_or(life)
}

fn later_steps_within(stretch: Span, job: JobId, history: &History) -> Vec<Span> {
    let mut steps = Vec::new();
    for step in history.steps_of(job).skip(1) {
        let is_within = stretch.start <= step.span.start && step.span.end <= stretch.end;
        if is_within && !step.is_cut_short {
            steps.push(step.span);
        }
    }
    steps
}

impl SteadyPace {
    /// `steps` follow one another, each with a `pause` after it.
    fn of(steps: &[Span], pause: Ns) -> Option<Self> {
        if steps.len() < FEWEST_STEPS {
            return None;
        }

        let length = Span::hull_of(steps.iter().copied())?.duration() + pause;
        let mut times: Vec<Ns> = steps.iter().map(|step| step.duration()).collect();
        times.sort_unstable();

        let tail_percentile = match times.len() {
            100.. => Some(99),
            20.. => Some(95),
            _ => None,
        };
        Some(Self {
            steps_per_second: steps.len() as f64 * SECOND as f64 / length as f64,
            fastest: times[0],
            median: nearest_rank(&times, 50),
            tail: tail_percentile.map(|percentile| Tail {
                percentile,
                time: nearest_rank(&times, percentile),
            }),
            slowest: nearest_rank(&times, 100),
        })
    }
}

fn nearest_rank(sorted: &[Ns], percentile: u32) -> Ns {
    let rank = (sorted.len() * percentile as usize).div_ceil(100);
    sorted[rank - 1]
}
