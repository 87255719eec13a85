//! The table of how fast each simulated process went.

use super::table::text_table;
use crate::simulate::{Pace, Scenario, SteadyPace};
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
            notes += &format!("{}: {failure}.", printable(&process.name));
            if pace.steady.is_some() {
                notes += " Its figures are from before that.";
            }
            notes += "\n";
        }
    }

    if paces.iter().any(Pace::has_too_few_steps) {
        notes += &format!("{}\n", Pace::remedy_for_too_few_steps());
    }

    let table = text_table(&HEADER, 1..HEADER.len(), rows);
    if notes.is_empty() {
        table
    } else {
        format!("{table}\n{notes}")
    }
}

fn figure_cells(pace: &Pace) -> [String; 5] {
    if let Some(steady) = pace.steady {
        return steady_cells(steady);
    }

    let reason = pace.lack_of_rate();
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
