//! The result of a sweep: each setting over its repeats, against running alone.

use serde::{Deserialize, Serialize};

use super::measured::{Basis, Caveat, MeasuredRun, RunFigures, Speed};
use super::meter::SweepMeter;
use super::spread::Spread;
use crate::analysis::durations::FEWEST_EXECUTIONS;
use crate::model::{RunKey, Setting, Span, Sweep};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SweepResult {
    pub sweep: Sweep,
    pub gpu_name: Option<String>,
    pub is_simulated: bool,
    /// For each command. Absent if it never ran alone without failing.
    pub methods: Vec<Option<Method>>,
    /// Those with a run that counts, in the order of the sweep.
    pub settings: Vec<SettingFigures>,
    pub runs: Vec<MeasuredRun>,
}

/// How a command was measured.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Method {
    pub basis: Basis,
    /// The ranges that make up a step.
    pub step_names: Vec<String>,
    /// How many of its first steps or kernels are left out.
    pub warm_up: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SettingFigures {
    pub setting: Setting,
    /// The length of the stretch that was compared, in nanoseconds.
    pub stretch: Spread,
    /// The sum of the programs' throughputs against running alone. Taking turns at no cost gives 1.
    pub total: Spread,
    pub programs: Vec<ProgramFigures>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProgramFigures {
    pub command: usize,
    pub per_second: Figure,
    /// In nanoseconds.
    pub median: Figure,
    /// In nanoseconds. A few durations have no tail.
    pub p99: Option<Figure>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Figure {
    pub mean: f64,
    pub against_alone: Spread,
}

impl SweepResult {
    pub fn new(sweep: &Sweep, meter: &SweepMeter) -> Self {
        let mut methods = Vec::new();
        for yardstick in &meter.yardsticks {
            methods.push(yardstick.as_ref().map(|yardstick| Method {
                basis: yardstick.basis,
                step_names: yardstick.step_names.clone(),
                warm_up: yardstick.trim.warm_up,
            }));
        }

        let settings = sweep.settings().into_iter();
        Self {
            sweep: sweep.clone(),
            gpu_name: meter.gpu_name.clone(),
            is_simulated: meter.is_simulated,
            methods,
            settings: settings
                .filter_map(|setting| setting_figures(setting, &meter.runs))
                .collect(),
            runs: meter.runs.clone(),
        }
    }

    /// The settings in which the commands ran together.
    pub fn shared_settings(&self) -> impl Iterator<Item = &SettingFigures> {
        self.settings.iter().filter(|it| !it.setting.is_alone())
    }

    pub fn basis_of(&self, command: usize) -> Option<Basis> {
        Some(self.methods.get(command)?.as_ref()?.basis)
    }

    /// Where both axes of the plot of the trade-off end: at 1, unless a program got faster.
    pub fn trade_off_end(&self) -> f64 {
        let shares = self.shared_settings().flat_map(SettingFigures::trade_off);
        let largest = shares.fold(1.0, f64::max);

        // A point may lie a little beyond the end, so that mere noise does not change the scale.
        (2.0 * (largest - 0.05)).ceil() / 2.0
    }

    /// The stretch that was compared in a run, on the run's own timeline.
    pub fn stretch_of(&self, key: &RunKey) -> Option<Span> {
        let run = self.runs.iter().find(|run| run.key == *key)?;
        let stretch = run.outcome.as_ref().ok()?.stretch;
        (stretch.duration() > 0).then_some(stretch)
    }

    /// The first command of which some run under MPS does not show that it joined.
    pub fn command_never_seen(&self) -> Option<usize> {
        let counted = self.runs.iter().filter_map(|run| run.outcome.as_ref().ok());
        for caveat in counted.flat_map(|figures| &figures.caveats) {
            if let Caveat::JoiningUnchecked { command } = caveat {
                return Some(*command);
            }
        }
        None
    }

    pub fn has_failures(&self) -> bool {
        let mut rejections = self
            .runs
            .iter()
            .filter_map(|run| run.outcome.as_ref().err());
        rejections.any(|rejection| rejection.is_failure())
    }
}

impl SettingFigures {
    /// Its place in the plot of the trade-off: the first program's throughput against running
    /// alone, and the mean of the others'.
    pub fn trade_off(&self) -> [f64; 2] {
        let first = self.programs[0].per_second.against_alone.mean;
        let other_count = self.programs.len().saturating_sub(1).max(1);
        [first, (self.total.mean - first) / other_count as f64]
    }
}

fn setting_figures(setting: Setting, runs: &[MeasuredRun]) -> Option<SettingFigures> {
    let repeats = counted_runs(runs, &setting);

    let mut programs = Vec::new();
    let mut totals = vec![0.0; repeats.len()];
    for (position, speed) in repeats.first()?.speeds.iter().enumerate() {
        let alone_runs = counted_runs(runs, &Setting::Alone(speed.command));
        let alone: Vec<Speed> = alone_runs.iter().map(|run| run.speeds[0]).collect();
        let here: Vec<Speed> = repeats.iter().map(|run| run.speeds[position]).collect();

        let rate_alone = Spread::of(alone.iter().map(|speed| speed.per_second))?.mean;
        for (total, speed) in totals.iter_mut().zip(&here) {
            *total += speed.per_second / rate_alone;
        }
        programs.push(program_figures(&here, &alone)?);
    }

    Some(SettingFigures {
        setting,
        stretch: Spread::of(repeats.iter().map(|run| run.stretch.duration() as f64))?,
        total: Spread::of(totals)?,
        programs,
    })
}

fn counted_runs<'a>(runs: &'a [MeasuredRun], setting: &Setting) -> Vec<&'a RunFigures> {
    let own = runs.iter().filter(|run| run.key.setting == *setting);
    own.filter_map(|run| run.outcome.as_ref().ok()).collect()
}

fn program_figures(here: &[Speed], alone: &[Speed]) -> Option<ProgramFigures> {
    let figure = |value_of: fn(&Speed) -> f64| {
        let spread = Spread::of(here.iter().map(value_of))?;
        Some(Figure {
            mean: spread.mean,
            against_alone: spread.against(Spread::of(alone.iter().map(value_of))?),
        })
    };

    let mut all = here.iter().chain(alone);
    let p99 = if all.all(|speed| speed.latency.count >= FEWEST_EXECUTIONS) {
        figure(|speed| speed.latency.p99 as f64)
    } else {
        None
    };

    Some(ProgramFigures {
        command: here.first()?.command,
        per_second: figure(|speed| speed.per_second)?,
        median: figure(|speed| speed.latency.median as f64)?,
        p99,
    })
}
