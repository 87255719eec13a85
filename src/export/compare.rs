//! Runs side by side.

use super::{csv_table, number_cell, ratio_text, shape_cells, table, text_cell};
use crate::analysis::{ComparedRow, GpuStatistics, Level};
use crate::harmonize::Timeline;
use crate::model::text::{count, duration, percent, quantity};

/// For each GPU with kernels: its title, sharing, time busy, overlap, and its clients' caps with their evidence.
pub fn run_facts(timeline: &Timeline, statistics: &[GpuStatistics]) -> Vec<Vec<String>> {
    let working = timeline
        .gpus
        .iter()
        .zip(statistics)
        .filter(|(_, totals)| totals.span.is_some());
    let facts = working.map(|(gpu, totals)| {
        let caps = gpu.processes.iter().filter_map(|process| {
            let cap = process.membership.client()?.cap?;
            Some(format!(
                "{} {} ({})",
                process.title,
                quantity(cap.percent, "%"),
                cap.evidence.label()
            ))
        });
        let share = |part| {
            format!(
                "{}{}",
                totals.bound_of_share(),
                percent(part, totals.traced())
            )
        };
        let caps = caps
            .reduce(|a, b| format!("{a}, {b}"))
            .unwrap_or_else(|| "–".into());
        vec![
            gpu.title.clone(),
            totals.sharing.text(),
            share(totals.busy),
            totals.overlap.map_or("–".into(), share),
            caps,
        ]
    });
    facts.collect()
}

/// What, process, run; then count, rate and its change, median and its change, and p99.
pub fn compared_cells(timeline: &Timeline, row: &ComparedRow) -> Vec<String> {
    let what = match row.item.level {
        Level::Process => "All kernels".into(),
        Level::Range => format!("Range {}", row.item.name),
        Level::Kernel => format!(
            "{}{}",
            row.item.short_name,
            row.item
                .shape
                .map_or(String::new(), |shape| format!(", {}", shape.text()))
        ),
    };
    let (runs, change) = (row.durations, |ratio| {
        if row.baseline.is_some() {
            ratio_text(ratio)
        } else {
            "base".into()
        }
    });
    let names = [what, row.label.clone(), timeline.runs[row.run].clone()];
    let figures = [
        count(runs.count),
        quantity(row.per_second, ""),
        change(row.rate_ratio),
        duration(runs.median),
        change(row.median_ratio),
        duration(runs.p99),
    ];
    names.into_iter().chain(figures).collect()
}

pub fn compare_text(
    timeline: &Timeline,
    statistics: &[GpuStatistics],
    rows: &[ComparedRow],
) -> String {
    let header = [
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
    format!(
        "{}\n{}",
        table(
            &["Run", "Sharing", "Busy", "Overlap", "MPS caps"],
            2..4,
            run_facts(timeline, statistics)
        ),
        table(
            &header,
            3..9,
            rows.iter().map(|row| compared_cells(timeline, row))
        )
    )
}

pub fn compare_csv(
    timeline: &Timeline,
    statistics: &[GpuStatistics],
    rows: &[ComparedRow],
) -> csv::Result<Vec<u8>> {
    let cells = |row: &ComparedRow| {
        let cap = timeline.gpus[row.gpu].processes[row.process]
            .membership
            .client()
            .and_then(|client| client.cap);
        let (baseline, verdict) = (
            row.baseline.map_or("", |run| &timeline.runs[run]),
            statistics[row.gpu].sharing.verdict.label(),
        );
        let texts = [
            row.item.level.key(),
            &row.item.name,
            &row.label,
            &timeline.runs[row.run],
            baseline,
            verdict,
            cap.map_or("", |cap| cap.evidence.label()),
        ];
        let mut cells = Vec::from(texts.map(text_cell));
        cells.push(number_cell(cap.map(|cap| cap.percent)));
        cells.extend(shape_cells(row.item.shape));
        cells.extend(
            [
                row.durations.count as i64,
                row.durations.median,
                row.durations.p99,
            ]
            .map(|number| number.to_string()),
        );
        cells
            .into_iter()
            .chain([Some(row.per_second), row.rate_ratio, row.median_ratio].map(number_cell))
            .chain([timeline.gpus[row.gpu].info.is_simulated.to_string()])
            .collect()
    };
    let header = "level,name,process,run,baseline,verdict,cap_evidence,cap_percent,grid,block,count,median_ns,p99_ns,per_second,rate_ratio,median_ratio,simulated";
    csv_table(header, rows.iter().map(cells))
}
