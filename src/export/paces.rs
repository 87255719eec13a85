//! The table of how fast each simulated process went.

use super::table::text_table;
use crate::simulate::{FEWEST_STEPS, Pace, Scenario, SteadyPace};
use crate::text::{count, duration, printable, quantity};

const HEADER: [&str; 7] = [
    "Simulated process",
    "Steps per second",
    "Median step",
    "Fastest",
    "Tail",
    "Slowest",
    "Steps measured",
];
const NO_FIGURE: &str = "–";

pub fn paces_text(scenario: &Scenario, paces: &[Pace]) -> String {
    let mut rows = Vec::new();
    let mut notes = String::new();
    for (process, pace) in scenario.processes.iter().zip(paces) {
        let mut row = vec![process.name.clone()];
        row.extend(figure_cells(pace));
        row.push(count(pace.measured_steps));
        rows.push(row);

        if let Some(failure) = pace.failure {
            notes += &format!("{}: {failure}.\n", printable(&process.name));
        }
    }

    if paces.iter().any(is_too_short) {
        notes += &format!(
            "A rate needs {FEWEST_STEPS} steps after the first, while all processes run. Let them \
             run together for longer, as with a larger duration.\n"
        );
    }

    let table = text_table(&HEADER, 1..HEADER.len(), rows);
    if notes.is_empty() {
        table
    } else {
        format!("{table}\n{notes}")
    }
}

fn is_too_short(pace: &Pace) -> bool {
    pace.steady.is_none() && pace.failure.is_none()
}

fn figure_cells(pace: &Pace) -> [String; 5] {
    if let Some(steady) = pace.steady {
        return steady_cells(steady);
    }

    let reason = if is_too_short(pace) {
        "too few steps"
    } else {
        "failed"
    };
    [reason, NO_FIGURE, NO_FIGURE, NO_FIGURE, NO_FIGURE].map(String::from)
}

fn steady_cells(steady: SteadyPace) -> [String; 5] {
    let tail = match steady.tail {
        Some(tail) => format!("p{} {}", tail.percentile, duration(tail.time)),
        None => NO_FIGURE.into(),
    };

    [
        quantity(steady.steps_per_second, ""),
        duration(steady.median),
        duration(steady.fastest),
        tail,
        duration(steady.slowest),
    ]
}
