//! Measures the runs of a sweep one after another.

use super::company::{check_company, check_shared_gpu};
use super::joining::check_joining;
use super::measured::{Basis, Caveat, MeasuredRun, Rejection, RunFigures};
use super::work::CommandWork;
use super::yardstick::{Yardstick, speed_by_wall_time};
use crate::analysis::indexes::Analysis;
use crate::analysis::programs::Place;
use crate::harmonize::Process;
use crate::model::{Setting, Span, SweepPlan, SweepRun};

/// The recordings of one run, and which command each process belongs to.
pub struct RecordedRun {
    analysis: Analysis,
    /// The processes with GPU work of each command of the sweep.
    attribution: Vec<Vec<Place>>,
}

impl RecordedRun {
    pub fn new(
        analysis: Analysis,
        plan: &SweepPlan,
        command_of: impl Fn(&Process) -> Option<usize>,
    ) -> Self {
        let mut attribution = vec![Vec::new(); plan.commands.len()];
        for place in analysis.places() {
            let has_work = !analysis.activity[place.gpu].processes[place.process].is_empty();
            if has_work && let Some(command) = command_of(analysis.process(place)) {
                attribution[command].push(place);
            }
        }

        Self {
            analysis,
            attribution,
        }
    }
}

#[derive(Clone)]
pub struct SweepMeter {
    plan: SweepPlan,
    /// For each command, from its first run alone that did not fail.
    pub(super) yardsticks: Vec<Option<Yardstick>>,
    pub(super) runs: Vec<MeasuredRun>,
    pub(super) gpu_name: Option<String>,
    pub(super) is_simulated: bool,
}

impl SweepMeter {
    pub fn new(plan: &SweepPlan) -> Self {
        Self {
            plan: plan.clone(),
            yardsticks: vec![None; plan.commands.len()],
            runs: Vec::new(),
            gpu_name: None,
            is_simulated: false,
        }
    }

    /// Measures those of `runs` that are new to it. `open` gives a run's recordings, or the reason
    /// why they cannot be read.
    pub fn add(
        &mut self,
        runs: &[SweepRun],
        mut open: impl FnMut(&SweepRun) -> Result<RecordedRun, String>,
    ) {
        // A run that lacked a yardstick may have one now.
        self.runs
            .retain(|run| !matches!(run.outcome, Err(Rejection::NeverAlone { .. })));

        let mut new_runs: Vec<&SweepRun> = runs.iter().collect();
        new_runs.retain(|run| !self.runs.iter().any(|known| known.key == run.key));
        new_runs.sort_by_key(|run| !run.key.setting.is_alone());

        for run in new_runs {
            let outcome = match self.obstacle_to(run) {
                Some(rejection) => Err(rejection),
                None => open(run)
                    .map_err(Rejection::Unreadable)
                    .and_then(|recorded| self.measure(run, &recorded)),
            };
            self.runs.push(MeasuredRun {
                key: run.key.clone(),
                outcome,
            });
        }

        self.runs
            .sort_by_key(|measured| runs.iter().position(|run| run.key == measured.key));
    }

    /// What speaks against a run before its recordings are read.
    fn obstacle_to(&self, run: &SweepRun) -> Option<Rejection> {
        if let Some(failure) = &run.failure {
            return Some(Rejection::Failed(failure.clone()));
        }
        if run.key.setting.is_alone() {
            return None;
        }

        let command = self.yardsticks.iter().position(Option::is_none)?;
        Some(Rejection::NeverAlone { command })
    }

    fn measure(&mut self, run: &SweepRun, recorded: &RecordedRun) -> Result<RunFigures, Rejection> {
        let RecordedRun {
            analysis,
            attribution,
        } = recorded;
        let setting = &run.key.setting;
        self.note_gpu(recorded);
        let mut caveats = check_joining(analysis, attribution, setting)?;

        let work_of = |places: &Vec<Place>| CommandWork::of(analysis, places);
        let works: Vec<CommandWork> = attribution.iter().map(work_of).collect();
        if let Setting::Alone(command) = *setting {
            self.yardsticks[command].get_or_insert_with(|| Yardstick::of(&works[command]));
        }

        let own_commands = &attribution[self.plan.commands_in(setting)];
        check_shared_gpu(analysis, own_commands)?;

        let stretch = self.common_stretch(setting, &works, analysis.timeline.bounds)?;
        caveats.extend(check_company(analysis, own_commands, stretch));

        let mut speeds = Vec::new();
        for command in self.plan.commands_in(setting) {
            let yardstick = self.yardstick(command)?;
            let basis = yardstick.basis;
            let speed = match basis {
                Basis::WallTime => {
                    run.wall_times[command].and_then(|time| speed_by_wall_time(command, time))
                }
                _ => yardstick.speed_in(command, &works[command], stretch),
            };
            speeds.push(speed.ok_or(Rejection::TooLittleWork { command, basis })?);

            if yardstick.counts_other_kernels(&works[command]) {
                caveats.push(Caveat::OtherKernels { command });
            }
        }

        Ok(RunFigures {
            stretch,
            speeds,
            caveats,
        })
    }

    fn yardstick(&self, command: usize) -> Result<&Yardstick, Rejection> {
        let yardstick = self.yardsticks[command].as_ref();
        yardstick.ok_or(Rejection::NeverAlone { command })
    }

    /// The part of `whole` in which every command of the run was steady.
    fn common_stretch(
        &self,
        setting: &Setting,
        works: &[CommandWork],
        whole: Span,
    ) -> Result<Span, Rejection> {
        let mut stretch = whole;

        for command in self.plan.commands_in(setting) {
            let work = &works[command];
            let yardstick = self.yardstick(command)?;
            let basis = yardstick.basis;

            let own_span = match basis {
                Basis::WallTime => Span::hull_of(work.kernels.iter().copied()),
                _ => yardstick.steady_span(work),
            };
            match own_span {
                Some(span) => stretch = stretch.clipped(span),
                None if basis == Basis::WallTime => {}
                None => return Err(Rejection::TooLittleWork { command, basis }),
            }
        }

        if stretch.duration() == 0 && !setting.is_alone() {
            return Err(Rejection::NeverTogether);
        }
        Ok(stretch)
    }

    fn note_gpu(&mut self, recorded: &RecordedRun) {
        if let Some(place) = recorded.attribution.iter().flatten().next() {
            let info = &recorded.analysis.timeline.gpus[place.gpu].info;
            self.gpu_name.clone_from(&info.name);
            self.is_simulated |= info.is_simulated;
        }
    }
}
