//! A sweep as plain data: the commands, the ways in which they share the GPU, and how each run ended.
//!
//! The serde names are the keys of a sweep's `sweep.json`, so they must not change.

use serde::{Deserialize, Serialize};

use super::mps::parse_cap;
use super::time::Ns;

/// Each command has a letter.
pub const MOST_SWEPT_COMMANDS: usize = 26;
pub const MOST_REPEATS: u32 = 100;
/// The fewest with which the noise can be told with some confidence.
pub const DEFAULT_REPEATS: u32 = 3;

const DEFAULT_PAIRS: [[f64; 2]; 3] = [[70.0, 30.0], [50.0, 50.0], [30.0, 70.0]];

/// The cap of each command, in percent.
pub type CapSet = Vec<f64>;

/// What a sweep sets out to run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepPlan {
    /// Lines for `sh`. Everything else names a command by its position here.
    pub commands: Vec<String>,
    pub caps: Vec<CapSet>,
    pub repeats: u32,
    /// After this long the commands of a run are ended, which is then no failure.
    pub duration: Option<Ns>,
    /// The ranges that are the steps, where they are not to be looked for.
    pub step: Option<String>,
}

/// One way to run the commands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    Alone(usize),
    TimeSliced,
    Mps,
    Capped(CapSet),
}

/// Tells one run of a sweep from the others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunKey {
    pub setting: Setting,
    /// From 1.
    pub repeat: u32,
}

/// A run that has come to its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepRun {
    #[serde(flatten)]
    pub key: RunKey,
    /// How long each command of the sweep took. Absent where it did not end by itself.
    pub wall_times: Vec<Option<Ns>>,
    pub failure: Option<RunFailure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunFailure {
    Exited { command: usize, status: i32 },
    Killed { command: usize, signal: i32 },
    NotStarted { cause: String },
}

/// A sweep as far as it has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    #[serde(flatten)]
    pub plan: SweepPlan,
    /// Without the control program, the settings with MPS are left out.
    pub has_mps: bool,
    pub runs: Vec<SweepRun>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum SweepPlanError {
    #[error("a sweep needs from 2 to {MOST_SWEPT_COMMANDS} commands")]
    CommandCount,
    #[error("a command is empty")]
    EmptyCommand,
    #[error(
        "{caps} does not give one cap to each of the {command_count} commands. Join them with slashes, as in 70/30"
    )]
    CapCount { caps: String, command_count: usize },
    #[error("the caps {0} look like fractions. Give them in percent, as in 70/30")]
    FractionalCaps(String),
    #[error("the caps {0} are given twice. More repeats measure them more often")]
    RepeatedCaps(String),
    #[error("the number of repeats must be from 1 to {MOST_REPEATS}")]
    RepeatCount,
    #[error("the time after which a run is ended must be above zero")]
    NoTime,
}

impl SweepPlan {
    pub fn check(&self) -> Result<(), SweepPlanError> {
        let command_count = self.commands.len();
        if !(2..=MOST_SWEPT_COMMANDS).contains(&command_count) {
            return Err(SweepPlanError::CommandCount);
        }
        if self.commands.iter().any(|line| line.trim().is_empty()) {
            return Err(SweepPlanError::EmptyCommand);
        }
        if !(1..=MOST_REPEATS).contains(&self.repeats) {
            return Err(SweepPlanError::RepeatCount);
        }
        if self.duration.is_some_and(|duration| duration <= 0) {
            return Err(SweepPlanError::NoTime);
        }

        for (position, set) in self.caps.iter().enumerate() {
            let caps = joined_caps(set, "/");
            if set.len() != command_count {
                return Err(SweepPlanError::CapCount {
                    caps,
                    command_count,
                });
            }
            if set.iter().all(|&cap| cap < 1.0) {
                return Err(SweepPlanError::FractionalCaps(caps));
            }
            if self.caps[..position].contains(set) {
                return Err(SweepPlanError::RepeatedCaps(caps));
            }
        }
        Ok(())
    }

    /// From the simplest to set up to the most involved.
    pub fn settings(&self) -> Vec<Setting> {
        let mut settings: Vec<_> = (0..self.commands.len()).map(Setting::Alone).collect();
        settings.extend([Setting::TimeSliced, Setting::Mps]);
        settings.extend(self.caps.iter().cloned().map(Setting::Capped));
        settings
    }

    /// The positions of the commands that run in a setting.
    pub fn commands_in(&self, setting: &Setting) -> std::ops::Range<usize> {
        match setting {
            Setting::Alone(command) => *command..command + 1,
            _ => 0..self.commands.len(),
        }
    }
}

impl Setting {
    pub fn is_alone(&self) -> bool {
        matches!(self, Self::Alone(_))
    }

    pub fn uses_mps(&self) -> bool {
        matches!(self, Self::Mps | Self::Capped(_))
    }

    pub fn cap_of(&self, command: usize) -> Option<f64> {
        match self {
            Self::Capped(caps) => caps.get(command).copied(),
            _ => None,
        }
    }
}

impl Sweep {
    /// The settings that this machine can run.
    pub fn settings(&self) -> Vec<Setting> {
        let mut settings = self.plan.settings();
        settings.retain(|setting| self.has_mps || !setting.uses_mps());
        settings
    }

    /// Every run, in order. Repeats are interleaved, so that a GPU that warms up slows all alike.
    pub fn schedule(&self) -> Vec<RunKey> {
        let mut keys = Vec::new();
        for repeat in 1..=self.plan.repeats {
            for setting in self.settings() {
                keys.push(RunKey { setting, repeat });
            }
        }
        keys
    }

    /// The run that comes after those that have ended.
    pub fn next_run(&self) -> Option<RunKey> {
        self.schedule().into_iter().nth(self.runs.len())
    }

    /// Whether its runs are the first of its schedule and name only its commands. Those of a file
    /// or of another machine might not.
    pub fn is_consistent(&self) -> bool {
        if self.plan.check().is_err() {
            return false;
        }

        let command_count = self.plan.commands.len();
        let schedule = self.schedule();
        let is_sound = |(run, key): (&SweepRun, &RunKey)| {
            let failed = run.failure.as_ref().and_then(RunFailure::command);
            run.key == *key
                && run.wall_times.len() == command_count
                && failed.is_none_or(|command| command < command_count)
        };
        self.runs.len() <= schedule.len() && self.runs.iter().zip(&schedule).all(is_sound)
    }
}

impl RunFailure {
    pub fn command(&self) -> Option<usize> {
        match self {
            Self::Exited { command, .. } | Self::Killed { command, .. } => Some(*command),
            Self::NotStarted { .. } => None,
        }
    }
}

/// `a` for the first command.
pub fn command_letter(command: usize) -> char {
    ('a'..='z').nth(command).unwrap_or('z')
}

pub fn joined_caps(caps: &[f64], separator: &str) -> String {
    let numbers: Vec<String> = caps.iter().map(f64::to_string).collect();
    numbers.join(separator)
}

/// Three splits for a pair, and equal parts for more commands.
pub fn default_caps(command_count: usize) -> Vec<CapSet> {
    if command_count == 2 {
        return DEFAULT_PAIRS.map(Vec::from).into();
    }

    let equal_part = (100.0 / command_count.max(1) as f64).ceil();
    vec![vec![equal_part; command_count]]
}

/// Reads `70/30,50/50`, or `none`.
pub fn parse_cap_sets(text: &str) -> Result<Vec<CapSet>, String> {
    if text.trim() == "none" {
        return Ok(Vec::new());
    }

    let mut sets = Vec::new();
    for set in text.split(',') {
        let caps: Result<CapSet, String> = set.split('/').map(parse_cap).collect();
        sets.push(caps.map_err(|why| format!("{why}, as in 70/30,50/50"))?);
    }
    Ok(sets)
}

/// What [`parse_cap_sets`] reads back.
pub fn cap_sets_text(sets: &[CapSet]) -> String {
    if sets.is_empty() {
        return "none".into();
    }

    let texts: Vec<String> = sets.iter().map(|set| joined_caps(set, "/")).collect();
    texts.join(",")
}
