//! The sample sweep: the programs of the MPS samples, simulated in every setting.

use super::samples::sample;
use super::scenario::{Mode, Scenario, Time};
use super::simulation::Simulation;
use crate::model::{
    DEFAULT_REPEATS, MILLISECOND, Ns, RunKey, Setting, Source, Sweep, SweepPlan, SweepRun,
    default_caps,
};

const BASE_SAMPLE: &str = "mps-70-30";

/// Long enough for every program's steps to have a tail.
const RUN_LENGTH: Ns = 720 * MILLISECOND;
/// Without it the repeats would be equal, and show no spread.
const JITTER_PERCENT: f64 = 15.0;

/// Its commands are the names of its processes.
pub fn sample_sweep() -> Sweep {
    let processes = sample(BASE_SAMPLE).map_or(Vec::new(), |scenario| scenario.processes);
    let commands: Vec<String> = processes.into_iter().map(|it| it.name).collect();
    let command_count = commands.len();

    let mut sweep = Sweep {
        plan: SweepPlan {
            commands,
            caps: default_caps(command_count),
            repeats: DEFAULT_REPEATS,
            duration: Some(RUN_LENGTH),
            step: None,
        },
        has_mps: true,
        runs: Vec::new(),
    };
    for key in sweep.schedule() {
        sweep.runs.push(SweepRun {
            key,
            wall_times: vec![None; command_count],
            failure: None,
        });
    }
    sweep
}

/// Simulates one run of [`sample_sweep`], and calls it `title`.
pub fn simulate_sample_run(key: &RunKey, title: String) -> Option<Source> {
    let mut scenario = Scenario {
        title: Some(title),
        mode: mode_of(&key.setting),
        duration: Time(RUN_LENGTH),
        jitter: Some(JITTER_PERCENT),
        seed: Some(key.repeat),
        ..sample(BASE_SAMPLE)?
    };

    for (command, process) in scenario.processes.iter_mut().enumerate() {
        process.share = key.setting.cap_of(command);
    }
    if let Setting::Alone(command) = key.setting {
        scenario.processes = vec![scenario.processes.get(command)?.clone()];
    }

    Some(Simulation::run(&scenario).ok()?.source())
}

fn mode_of(setting: &Setting) -> Mode {
    match setting {
        Setting::Alone(_) | Setting::TimeSliced => Mode::TimeSliced,
        Setting::Mps => Mode::Mps,
        Setting::Capped(_) => Mode::MpsCaps,
    }
}
