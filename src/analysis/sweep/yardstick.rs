//! How one command is measured in every run, as learnt from its first run alone.
//!
//! Warm-up cannot be told from the pace of a shared run, which also changes whenever a neighbour
//! starts or ends. So it is counted in steps or kernels while the command is alone, and the same
//! number is left out of every run.

use rustc_hash::FxHashMap;

use super::measured::{Basis, Speed};
use super::steady::Trim;
use super::work::CommandWork;
use crate::analysis::durations::Distribution;
use crate::model::{Ns, SECOND, Span};

/// A command needs this many steps, or else kernels, to be measured by them.
const FEWEST_STEPS_ALONE: usize = 10;
const FEWEST_KERNELS_ALONE: usize = 30;
/// A run needs this many of them in its stretch.
const FEWEST_STEPS: usize = 3;
const FEWEST_KERNELS: usize = 10;

/// The share of a run's kernels that must have names which the command also ran alone.
const LIKE_KERNELS_PERCENT: usize = 90;

#[derive(Clone, Debug)]
pub struct Yardstick {
    pub basis: Basis,
    pub trim: Trim,
    /// The ranges that make up a step.
    pub step_names: Vec<String>,
    kernel_counts: FxHashMap<String, usize>,
}

impl Yardstick {
    pub fn of(alone: &CommandWork) -> Self {
        let basis = if alone.steps.len() >= FEWEST_STEPS_ALONE {
            Basis::Steps
        } else if alone.kernels.len() >= FEWEST_KERNELS_ALONE {
            Basis::Kernels
        } else {
            Basis::WallTime
        };
        let units = units_of(alone, basis);
        let starts: Vec<Ns> = units.iter().map(|unit| unit.start).collect();

        Self {
            basis,
            trim: Trim::of(&starts),
            step_names: alone.step_names.clone(),
            kernel_counts: alone.kernel_counts.clone(),
        }
    }

    /// From the start of the first steady step or kernel to that of the last. Where records are
    /// lost, it is the longest part of that without a loss.
    pub fn steady_span(&self, work: &CommandWork) -> Option<Span> {
        let units = units_of(work, self.basis);
        let trim = self.trim.within(units.len());
        let steady = &units[trim.warm_up..units.len() - trim.wind_down];
        let whole = Span::new(steady.first()?.start, steady.last()?.start);

        let mut longest = Span::default();
        work.lost.for_each_gap(whole, |part| {
            if part.duration() > longest.duration() {
                longest = part;
            }
        });
        (longest.duration() > 0).then_some(longest)
    }

    /// Absent if the stretch has too few steps or kernels.
    pub fn speed_in(&self, command: usize, work: &CommandWork, stretch: Span) -> Option<Speed> {
        let units = units_of(work, self.basis);
        let first = units.partition_point(|unit| unit.start < stretch.start);
        let begun_count = units.partition_point(|unit| unit.start <= stretch.end);

        // The last one that begins in the stretch runs on beyond it, and only marks its end.
        let (last, counted) = units[first..begun_count].split_last()?;
        let fewest = match self.basis {
            Basis::Steps => FEWEST_STEPS,
            _ => FEWEST_KERNELS,
        };
        if counted.len() < fewest {
            return None;
        }

        // Steps may be long, so only whole ones count. Kernels come in bursts, so all time does.
        let time = match self.basis {
            Basis::Steps => last.start - counted[0].start,
            _ => stretch.duration(),
        };
        let mut durations: Vec<Ns> = counted.iter().map(|unit| unit.duration()).collect();

        Some(Speed {
            command,
            per_second: counted.len() as f64 * SECOND as f64 / time.max(1) as f64,
            latency: Distribution::of(&mut durations)?,
        })
    }

    /// Under a cap a library may choose other kernels, of which more or fewer do the same work.
    pub fn counts_other_kernels(&self, work: &CommandWork) -> bool {
        let mut like_count = 0;
        for (name, count) in &work.kernel_counts {
            if self.kernel_counts.contains_key(name) {
                like_count += count;
            }
        }
        self.basis == Basis::Kernels && 100 * like_count < LIKE_KERNELS_PERCENT * work.kernels.len()
    }
}

fn units_of(work: &CommandWork, basis: Basis) -> &[Span] {
    match basis {
        Basis::Steps => &work.steps,
        Basis::Kernels => &work.kernels,
        Basis::WallTime => &[],
    }
}

/// A command that is measured by its wall time does one piece of work in a run.
pub fn speed_by_wall_time(command: usize, wall_time: Ns) -> Option<Speed> {
    Some(Speed {
        command,
        per_second: SECOND as f64 / wall_time.max(1) as f64,
        latency: Distribution::of(&mut [wall_time])?,
    })
}
