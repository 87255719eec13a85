//! The table that a comparison leads with, for a terminal or as CSV.

use super::table::{csv_table, number_cell, text_cell, text_table};
use crate::analysis::{Change, Judgement, Measure, Outcome};
use crate::harmonize::Timeline;
use crate::text::{count, duration};

pub const OUTCOME_TITLES: [&str; 6] = ["What", "Process", "Run", "Count", "Time", "Change"];

const CSV_HEADER: [&str; 8] = [
    "measure", "name", "process", "run", "count", "time_ns", "ratio", "change",
];

/// The cells under [`OUTCOME_TITLES`].
pub fn outcome_cells(timeline: &Timeline, outcome: &Outcome) -> Vec<String> {
    let count = match outcome.measure {
        Measure::Span => String::new(),
        _ => count(outcome.count),
    };

    vec![
        outcome.measure.label(),
        outcome.label.clone().unwrap_or("All".into()),
        timeline.runs[outcome.run].clone(),
        count,
        duration(outcome.time),
        outcome.change.text(),
    ]
}

pub fn outcomes_text(timeline: &Timeline, outcomes: &[Outcome]) -> String {
    let rows = outcomes.iter().map(|it| outcome_cells(timeline, it));
    text_table(&OUTCOME_TITLES, 3..5, rows.collect())
}

pub fn outcomes_csv(timeline: &Timeline, outcomes: &[Outcome]) -> csv::Result<Vec<u8>> {
    let mut rows = Vec::new();
    for outcome in outcomes {
        let name = match &outcome.measure {
            Measure::RequestMedian(name) | Measure::RequestP99(name) => name,
            _ => "",
        };
        let ratio = match outcome.change {
            Change::Ratio(ratio) => Some(ratio),
            _ => None,
        };

        rows.push(vec![
            outcome.measure.key().into(),
            text_cell(name),
            text_cell(outcome.label.as_deref().unwrap_or_default()),
            text_cell(&timeline.runs[outcome.run]),
            outcome.count.to_string(),
            outcome.time.to_string(),
            number_cell(ratio),
            number_cell(outcome.change.judgement().map(Judgement::label)),
        ]);
    }
    csv_table(&CSV_HEADER, rows)
}
