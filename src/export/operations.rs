//! The tables of API calls and of copies, for a terminal or as CSV.

use super::table::{csv_table, number_cell, text_cell, text_table};
use crate::analysis::{Analysis, KernelRow, OperationKind, OperationRow};
use crate::text::{bytes, count, duration, percent};

const CSV_HEADER: [&str; 9] = [
    "gpu",
    "pid",
    "process",
    "name",
    "count",
    "total_ns",
    "median_ns",
    "p99_ns",
    "max_ns",
];

const COPIES_CSV_HEADER: [&str; 3] = ["bytes", "bytes_per_second", "hidden_ns"];

/// The titles of a row's figures.
pub fn operation_titles(kind: OperationKind) -> &'static [&'static str] {
    const TITLES: [&str; 8] = [
        "Total", "Count", "Median", "p99", "Max", "Size", "Rate", "Hidden",
    ];
    match kind {
        OperationKind::Calls => &TITLES[..5],
        OperationKind::Copies => &TITLES,
    }
}

/// The cells under [`operation_titles`].
pub fn operation_cells(row: &OperationRow, kind: OperationKind) -> Vec<String> {
    let mark = if row.is_clipped { "*" } else { "" };
    let mut cells = vec![
        duration(row.total) + mark,
        count(row.durations.count),
        duration(row.durations.median),
        duration(row.durations.p99),
        duration(row.max),
    ];

    if kind == OperationKind::Copies {
        let rate = row
            .bytes_per_second
            .map(|rate| format!("{}/s", bytes(rate as u64)));
        cells.push(row.bytes.map_or("–".into(), bytes));
        cells.push(rate.unwrap_or("–".into()));
        cells.push(percent(row.hidden, row.total));
    }
    cells
}

pub fn operations_text(analysis: &Analysis, rows: &[OperationRow], kind: OperationKind) -> String {
    let figures = operation_titles(kind);
    let header = [figures, &["Process", "Name"]].concat();

    let mut lines = Vec::new();
    for row in rows {
        let mut cells = operation_cells(row, kind);
        cells.push(analysis.place_title(row.place));
        cells.push(analysis.timeline.event(row.longest).full_name().to_owned());
        lines.push(cells);
    }
    let mut text = text_table(&header, 0..figures.len(), lines);
    if rows.iter().any(|row| row.is_clipped) {
        text += &format!("\n{}\n", KernelRow::CLIPPED_NOTE);
    }
    text
}

pub fn operations_csv(
    analysis: &Analysis,
    rows: &[OperationRow],
    kind: OperationKind,
) -> csv::Result<Vec<u8>> {
    let mut header = CSV_HEADER.to_vec();
    if kind == OperationKind::Copies {
        header.extend(COPIES_CSV_HEADER);
    }

    let mut lines = Vec::new();
    for row in rows {
        let process = analysis.process(row.place);
        let mut cells = vec![
            text_cell(&analysis.timeline.gpus[row.place.gpu].title),
            number_cell(process.pid),
            text_cell(process.name.as_deref().unwrap_or_default()),
            text_cell(analysis.timeline.event(row.longest).full_name()),
            row.durations.count.to_string(),
            row.total.to_string(),
            row.durations.median.to_string(),
            row.durations.p99.to_string(),
            row.max.to_string(),
        ];

        if kind == OperationKind::Copies {
            cells.push(number_cell(row.bytes));
            cells.push(number_cell(row.bytes_per_second.map(f64::round)));
            cells.push(row.hidden.to_string());
        }
        lines.push(cells);
    }
    csv_table(&header, lines)
}
