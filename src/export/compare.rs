//! The tables that set runs side by side: one row for each run, then one for each thing compared.

use typed_index_collections::TiSlice;

use super::table::{
    csv_table, name_with_shape, number_cell, ratio_text, shape_cells, text_cell, text_table,
};
use crate::analysis::{ComparedRow, GpuStatistics, Level};
use crate::harmonize::{Gpu, GpuId, Timeline};
use crate::model::Ns;
use crate::text::{count, duration, percent, quantity};

const RUNS_HEADER: [&str; 5] = ["Run", "Sharing", "Busy", "Overlap", "MPS caps"];

const TEXT_HEADER: [&str; 9] = [
    "What",
    "Process",
    "Run",
    "Count",
    "Per second",
    "Change",
    "Median",
    "Change",
    "p99",
];

const CSV_HEADER: [&str; 17] = [
    "level",
    "name",
    "process",
    "run",
    "baseline",
    "verdict",
    "cap_evidence",
    "cap_percent",
    "grid",
    "block",
    "count",
    "median_ns",
    "p99_ns",
    "per_second",
    "rate_ratio",
    "median_ratio",
    "simulated",
];

/// The cells under [`RUNS_HEADER`], for each GPU with kernels.
pub fn run_facts(
    timeline: &Timeline,
    statistics: &TiSlice<GpuId, GpuStatistics>,
) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for (gpu, totals) in timeline.gpus.iter().zip(statistics) {
        if totals.span.is_some() {
            rows.push(run_cells(gpu, totals));
        }
    }
    rows
}

fn run_cells(gpu: &Gpu, totals: &GpuStatistics) -> Vec<String> {
    let overlap = match totals.overlap {
        Some(overlap) => share_of_traced_time(overlap, totals),
        None => "–".into(),
    };

    vec![
        gpu.title.clone(),
        totals.sharing.text(),
        share_of_traced_time(totals.busy, totals),
        overlap,
        caps_text(gpu),
    ]
}

fn share_of_traced_time(time: Ns, totals: &GpuStatistics) -> String {
    let share = percent(time, totals.traced());
    format!("{}{share}", totals.bound_of_share())
}

/// `train 70 % (recorded), serve 30 % (declared)`
fn caps_text(gpu: &Gpu) -> String {
    let mut caps = Vec::new();
    for process in &gpu.processes {
        if let Some(client) = process.membership.client()
            && let Some(cap) = client.cap
        {
            let percent = quantity(cap.percent, "%");
            caps.push(format!(
                "{} {percent} ({})",
                process.title,
                cap.evidence.label()
            ));
        }
    }

    if caps.is_empty() {
        "–".into()
    } else {
        caps.join(", ")
    }
}

/// The cells under [`TEXT_HEADER`].
pub fn compared_cells(timeline: &Timeline, row: &ComparedRow) -> Vec<String> {
    let what = match row.item.level {
        Level::Process => "All kernels".into(),
        Level::Range => format!("Range {}", row.item.name),
        Level::Kernel => name_with_shape(&row.item.short_name, row.item.shape),
    };

    vec![
        what,
        row.label.clone(),
        timeline.runs[row.run].clone(),
        count(row.durations.count),
        quantity(row.per_second, ""),
        change_text(row, row.rate_ratio),
        duration(row.durations.median),
        change_text(row, row.median_ratio),
        duration(row.durations.p99),
    ]
}

/// A row with no baseline is the one that the others are measured against.
fn change_text(row: &ComparedRow, ratio: Option<f64>) -> String {
    if row.baseline.is_some() {
        ratio_text(ratio)
    } else {
        "base".into()
    }
}

pub fn compare_text(
    timeline: &Timeline,
    statistics: &TiSlice<GpuId, GpuStatistics>,
    rows: &[ComparedRow],
) -> String {
    let runs = text_table(&RUNS_HEADER, 2..4, run_facts(timeline, statistics));

    let cells = rows
        .iter()
        .map(|row| compared_cells(timeline, row))
        .collect();
    let compared = text_table(&TEXT_HEADER, 3..9, cells);

    format!("{runs}\n{compared}")
}

pub fn compare_csv(
    timeline: &Timeline,
    statistics: &TiSlice<GpuId, GpuStatistics>,
    rows: &[ComparedRow],
) -> csv::Result<Vec<u8>> {
    let mut cells = Vec::new();
    for row in rows {
        cells.push(csv_cells(timeline, &statistics[row.gpu], row));
    }

    csv_table(&CSV_HEADER, cells)
}

fn csv_cells(timeline: &Timeline, totals: &GpuStatistics, row: &ComparedRow) -> Vec<String> {
    let gpu = &timeline.gpus[row.gpu];
    let client = gpu.processes[row.process].membership.client();
    let cap = client.and_then(|client| client.cap);
    let baseline = row.baseline.map_or("", |run| &timeline.runs[run]);
    let [grid, block] = shape_cells(row.item.shape);

    vec![
        text_cell(row.item.level.key()),
        text_cell(&row.item.name),
        text_cell(&row.label),
        text_cell(&timeline.runs[row.run]),
        text_cell(baseline),
        text_cell(totals.sharing.verdict.label()),
        text_cell(cap.map_or("", |cap| cap.evidence.label())),
        number_cell(cap.map(|cap| cap.percent)),
        grid,
        block,
        row.durations.count.to_string(),
        row.durations.median.to_string(),
        row.durations.p99.to_string(),
        row.per_second.to_string(),
        number_cell(row.rate_ratio),
        number_cell(row.median_ratio),
        gpu.info.is_simulated.to_string(),
    ]
}
