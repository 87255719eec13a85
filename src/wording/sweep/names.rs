//! What a sweep's programs, settings and runs are called, and how its ratios are written.

use crate::analysis::{Basis, Spread};
use crate::model::{RunKey, Setting, Sweep, SweepPlan, command_letter, joined_caps};
use crate::text::printable;

const SCRIPT_ENDINGS: [&str; 3] = [".py", ".sh", ".jl"];
/// Commands that only prepare for the one that follows.
const PREPARING: [&str; 8] = ["cd", "[", "source", ".", "export", "sleep", "module", "set"];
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
    let mut parts = line.split([';', '&']).map(words_without_variables);
    let does_work = |words: &Vec<&str>| words.first().is_some_and(|it| !PREPARING.contains(it));
    let words = parts
        .find(does_work)
        .unwrap_or_else(|| words_without_variables(line));

    let is_script = |word: &&&str| SCRIPT_ENDINGS.iter().any(|ending| word.ends_with(ending));
    let path = words.iter().find(is_script).or(words.first());
    let name = path
        .and_then(|path| path.rsplit('/').next())
        .unwrap_or("command");
    printable(name).chars().take(LONGEST_NAME).collect()
}

fn words_without_variables(text: &str) -> Vec<&str> {
    let words = text.split_whitespace().filter(|word| !word.contains('='));
    words.map(|word| word.trim_matches(['\'', '"'])).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_called_after_what_does_its_work() {
        for (line, name) in [
            (
                "OMP_NUM_THREADS=1 python -u src/train.py --lr=1",
                "train.py",
            ),
            (
                "source env.sh && cd run; ./bin/solver 'big.in' 2>&1",
                "solver",
            ),
            ("sleep 5", "sleep"),
            ("A=1", "command"),
        ] {
            assert_eq!(name_in(line), name);
        }
    }
}
