//! Measures the time and memory of whole programs.

use std::fmt;
use std::process::Command;
use std::time::Instant;

const ROUNDS: usize = 5;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub peak_mebibytes: u64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            seconds,
            peak_mebibytes,
        } = *self;
        let decimals = if seconds < 0.1 { 3 } else { 2 };
        write!(f, "{seconds:.decimals$} s, {peak_mebibytes} MiB")
    }
}

pub struct Measured {
    pub cost: Cost,
    pub stdout: String,
}

/// Runs a command, which must succeed, under GNU time.
pub fn measure(command: &Command) -> Measured {
    let mut timed = Command::new("time");
    timed.args(["-f", "%M"]);
    timed.arg(command.get_program()).args(command.get_args());

    let start = Instant::now();
    let output = timed.output().expect("GNU time is installed");
    let seconds = start.elapsed().as_secs_f64();

    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {stderr}");

    // GNU time prints the peak after all that the command printed.
    let last_word = stderr.split_whitespace().last().unwrap();
    let peak_kibibytes: u64 = last_word.parse().unwrap();
    Measured {
        cost: Cost {
            seconds,
            peak_mebibytes: peak_kibibytes / 1_024,
        },
        stdout: String::from_utf8_lossy(&output.stdout).into(),
    }
}

/// The median time and the highest peak of each program, over several rounds. The programs take
/// turns, so that a busy machine slows all alike.
pub fn in_turns<const N: usize>(programs: [&dyn Fn() -> Cost; N]) -> [Cost; N] {
    let mut costs_by_program = programs.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        for (program, costs) in programs.iter().zip(&mut costs_by_program) {
            costs.push(program());
        }
    }
    costs_by_program.map(median_time_and_highest_peak)
}

fn median_time_and_highest_peak(mut costs: Vec<Cost>) -> Cost {
    costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    Cost {
        seconds: costs[costs.len() / 2].seconds,
        peak_mebibytes: costs.iter().map(|cost| cost.peak_mebibytes).max().unwrap(),
    }
}
