//! The tables that set runs side by side: one row for each run, then one for each thing compared.

use typed_index_collections::TiSlice;

use super::table::{
    csv_table, name_with_shape, number_cell, ratio_text, shape_cells, text_cell, text_table,
};
use crate::analysis::{ComparedLevel, ComparedRow, GpuStatistics};
use crate::harmonize::{Gpu, GpuId, Timeline};
use crate::model::Ns;
use crate::text::{count, duration, percent, quantity};

const RUNS_HEADER: [&str; 5] = ["Run", "Sharing", "Busy", "Overlap", "MPS caps"];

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

/// How one GPU of a run was shared, in words.
pub struct RunFacts {
    pub title: String,
    pub sharing: String,
    pub busy: String,
    pub overlap: String,
    pub caps: String,
}

impl RunFacts {
    /// There are none for a GPU without kernels.
    pub fn of(gpu: &Gpu, totals: &GpuStatistics) -> Option<Self> {
        totals.span?;

        let overlap = match totals.overlap {
            Some(overlap) => share_of_traced_time(overlap, totals),
            None => "–".into(),
        };
        Some(Self {
            title: gpu.title.clone(),
            sharing: totals.sharing.text(),
            busy: share_of_traced_time(totals.busy, totals),
            overlap,
            caps: caps_text(gpu),
        })
    }

    /// The cells under [`RUNS_HEADER`].
    fn into_cells(self) -> Vec<String> {
        vec![self.title, self.sharing, self.busy, self.overlap, self.caps]
    }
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
                cap.evidence.label_on(&gpu.info)
            ));
        }
    }

    if caps.is_empty() {
        "–".into()
    } else {
        caps.join(", ")
    }
}

/// One thing compared, in one run, as the Compare tab and the text table show it.
pub struct ComparedCells {
    pub what: String,
    pub process: String,
    pub run: String,
    pub figures: [String; 6],
}

impl ComparedCells {
    pub const TITLES: [&str; 9] = [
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

    /// How many of the columns hold names. The figures follow them.
    pub const NAME_COUNT: usize = 3;

    pub fn of(timeline: &Timeline, row: &ComparedRow) -> Self {
        let what = match row.item.level {
            ComparedLevel::Process => "All kernels".into(),
            ComparedLevel::Range => format!("Range {}", row.item.name),
            ComparedLevel::Kernel => name_with_shape(&row.item.short_name, row.item.shape),
        };

        Self {
            what,
            process: row.label.clone(),
            run: timeline.runs[row.run].clone(),
            figures: [
                count(row.durations.count),
                quantity(row.per_second, ""),
                change_text(row, row.rate_ratio),
                duration(row.durations.median),
                change_text(row, row.median_ratio),
                duration(row.durations.p99),
            ],
        }
    }

    fn into_cells(self) -> Vec<String> {
        let mut cells = vec![self.what, self.process, self.run];
        cells.extend(self.figures);
        cells
    }
}

/// A row with no baseline is the one that the others are measured against.
fn change_text(row: &ComparedRow, ratio: Option<f64>) -> String {
    if row.has_other_kernels {
        "other kernels".into()
    } else if row.baseline.is_some() {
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
    let mut run_cells = Vec::new();
    for (gpu, totals) in timeline.gpus.iter().zip(statistics) {
        if let Some(facts) = RunFacts::of(gpu, totals) {
            run_cells.push(facts.into_cells());
        }
    }
    let runs = text_table(&RUNS_HEADER, 2..4, run_cells);

    let mut compared_cells = Vec::new();
    for row in rows {
        compared_cells.push(ComparedCells::of(timeline, row).into_cells());
    }
    let figure_columns = ComparedCells::NAME_COUNT..ComparedCells::TITLES.len();
    let compared = text_table(&ComparedCells::TITLES, figure_columns, compared_cells);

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
        text_cell(cap.map_or("", |cap| cap.evidence.label_on(&gpu.info))),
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
