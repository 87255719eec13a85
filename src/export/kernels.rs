//! Statistics per kernel, for a terminal or a spreadsheet.

use crate::analysis::KernelRow;
use crate::harmonize::Timeline;
use crate::model::text::{count, duration, percent};
use crate::model::{EventRef, template_arguments};

pub fn kernels_text(timeline: &Timeline, rows: &[KernelRow]) -> String {
    let sum = rows
        .iter()
        .map(|row| row.total)
        .fold(0, i64::saturating_add);
    let cells = rows.iter().map(|row| {
        let gpu = &timeline.gpus[row.gpu];
        let mut cells = vec![row.total_text(), percent(row.total, sum), count(row.count)];
        cells.extend([row.mean, row.min, row.median, row.p99, row.max].map(duration));
        let names = &timeline.source(row.source).names;
        let arguments = template_arguments(names.full(row.name));
        let shown = &arguments[..arguments.floor_char_boundary(50)];
        let name = format!(
            "{} {shown}{}",
            names.short(row.name),
            if shown.len() < arguments.len() {
                "…"
            } else {
                ""
            }
        );
        cells.extend([
            gpu.title.clone(),
            gpu.processes[row.process].title.clone(),
            name,
        ]);
        cells
    });
    let mut text = super::table(
        &[
            "Total", "Share", "Count", "Mean", "Min", "Median", "p99", "Max", "GPU", "Process",
            "Kernel",
        ],
        0..8,
        cells,
    );

    if rows.iter().any(|row| row.is_clipped) {
        text += &format!("\n{}\n", KernelRow::CLIPPED_NOTE);
    }
    text
}

pub fn kernels_csv(timeline: &Timeline, rows: &[KernelRow]) -> csv::Result<Vec<u8>> {
    let cells = |row: &KernelRow| {
        let numbers = [
            row.count as i64,
            row.total,
            row.mean,
            row.min,
            row.median,
            row.p99,
            row.max,
        ];
        let texts = identity_cells(timeline, (row.gpu, row.process), row.longest);
        texts
            .into_iter()
            .chain(numbers.map(|number| number.to_string()))
            .collect()
    };
    super::csv_table(
        "gpu,pid,process,name,short_name,count,total_ns,mean_ns,min_ns,median_ns,p99_ns,max_ns",
        rows.iter().map(cells),
    )
}

/// The CSV columns `gpu`, `pid`, `process`, `name` and `short_name`.
pub(super) fn identity_cells(
    timeline: &Timeline,
    (gpu, process): (usize, usize),
    event: EventRef,
) -> [String; 5] {
    let (gpu, event) = (&timeline.gpus[gpu], timeline.event(event));
    let process = &gpu.processes[process];
    let (pid, name) = (
        super::number_cell(process.pid),
        process.name.as_deref().unwrap_or(""),
    );
    [
        &gpu.title,
        &pid,
        name,
        event.full_name(),
        event.short_name(),
    ]
    .map(super::text_cell)
}
