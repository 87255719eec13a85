//! What a sweep's programs, settings and runs are called, and how its ratios are written.

use crate::analysis::{Basis, Spread};
use crate::model::{RunKey, Setting, Sweep, SweepPlan, command_letter, joined_caps};
use crate::text::printable;

const SCRIPT_ENDINGS: [&str; 3] = [".py", ".sh", ".jl"];
const LONGEST_NAME: usize = 24;

impl SweepPlan {
    /// `train.py`, or `train.py (b)` where two commands would have the same name.
    pub fn program_name(&self, command: usize) -> String {
        let name = name_in(&self.commands[command]);
        let namesakes = self.commands.iter().filter(|line| name_in(line) == name);

        if namesakes.count() > 1 {
            format!("{name} ({})", command_letter(command))
        } else {
            name
        }
    }

    /// `train.py alone`, `MPS 70/30`
    pub fn setting_name(&self, setting: &Setting) -> String {
        match setting {
            Setting::Alone(command) => format!("{} alone", self.program_name(*command)),
            Setting::TimeSliced => "Time slicing".into(),
            Setting::Mps => "MPS uncapped".into(),
            Setting::Capped(caps) => format!("MPS {}", joined_caps(caps, "/")),
        }
    }

    /// `MPS 70/30, repeat 2`
    pub fn run_title(&self, key: &RunKey) -> String {
        let setting = self.setting_name(&key.setting);
        if self.repeats == 1 {
            return setting;
        }
        format!("{setting}, repeat {}", key.repeat)
    }

    /// What the two axes of the plot of the trade-off show.
    pub fn trade_off_axes(&self) -> [String; 2] {
        let others = match self.commands.len() {
            2 => self.program_name(1),
            _ => "mean of the others".into(),
        };
        [self.program_name(0), others]
    }
}

/// The script that a command line names, or else its program.
fn name_in(line: &str) -> String {
    let words = || {
        line.split_whitespace()
            .map(|word| word.trim_matches(['\'', '"', ';']))
    };
    let is_script = |word: &&str| SCRIPT_ENDINGS.iter().any(|ending| word.ends_with(ending));

    let mut without_variables = words().filter(|word| !word.contains('='));
    let path = without_variables
        .clone()
        .find(is_script)
        .or_else(|| without_variables.next())
        .unwrap_or("command");

    let name = path.rsplit('/').next().unwrap_or(path);
    printable(name).chars().take(LONGEST_NAME).collect()
}

impl Sweep {
    /// `Run 3 of 21: MPS 70/30, repeat 1`. Absent once all have ended.
    pub fn progress_text(&self) -> Option<String> {
        let title = self.plan.run_title(&self.next_run()?);
        let number = self.runs.len() + 1;
        Some(format!(
            "Run {number} of {}: {title}",
            self.schedule().len()
        ))
    }
}

impl Setting {
    /// Its name within a sentence.
    pub(super) fn phrase(&self) -> String {
        match self {
            Self::Alone(_) => "running alone".into(),
            Self::TimeSliced => "time slicing".into(),
            Self::Mps => "uncapped MPS".into(),
            Self::Capped(caps) => format!("MPS at {}", joined_caps(caps, "/")),
        }
    }
}

impl Basis {
    /// What is counted, in the singular.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Steps => "step",
            Self::Kernels => "kernel",
            Self::WallTime => "run",
        }
    }

    /// Its name in CSV.
    pub fn key(self) -> &'static str {
        match self {
            Self::Steps => "steps",
            Self::Kernels => "kernels",
            Self::WallTime => "wall_time",
        }
    }
}

impl Spread {
    /// `0.62× ±0.01`
    pub fn ratio_text(self) -> String {
        match self.deviation {
            Some(deviation) => format!("{:.2}× ±{deviation:.2}", self.mean),
            None => format!("{:.2}×", self.mean),
        }
    }
}
