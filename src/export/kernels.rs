//! The table of statistics for each kernel, for a terminal or as CSV.

use super::table::{csv_table, number_cell, text_cell, text_table};
use crate::analysis::{Analysis, KernelRow};
use crate::harmonize::{Gpu, Process, Timeline};
use crate::model::{EventRef, Ns, template_arguments};
use crate::text::{count, duration, percent};

const MOST_BYTES_OF_TEMPLATE_ARGUMENTS: usize = 50;

const TEXT_HEADER: [&str; 12] = [
    "Total", "Share", "Count", "Mean", "Min", "Median", "p99", "Max", "GPU", "Process", "Category",
    "Kernel",
];

const CSV_HEADER: [&str; 13] = [
    "gpu",
    "pid",
    "process",
    "name",
    "short_name",
    "count",
    "total_ns",
    "mean_ns",
    "min_ns",
    "median_ns",
    "p99_ns",
    "max_ns",
    "category",
];

pub fn kernels_text(analysis: &Analysis, kernels: &[KernelRow]) -> String {
    let timeline = &analysis.timeline;

    let mut total_of_all: Ns = 0;
    for kernel in kernels {
        total_of_all = total_of_all.saturating_add(kernel.total);
    }

    let mut rows = Vec::new();
    for kernel in kernels {
        let gpu = &timeline.gpus[kernel.gpu];
        rows.push(vec![
            kernel.total_text(),
            percent(kernel.total, total_of_all),
            count(kernel.count),
            duration(kernel.mean),
            duration(kernel.min),
            duration(kernel.median),
            duration(kernel.p99),
            duration(kernel.max),
            gpu.title.clone(),
            gpu.processes[kernel.process].title.clone(),
            analysis.category_name(kernel.longest).to_owned(),
            name_with_arguments(timeline, kernel),
        ]);
    }

    let mut text = text_table(&TEXT_HEADER, 0..8, rows);
    if kernels.iter().any(|kernel| kernel.is_clipped) {
        text += &format!("\n{}\n", KernelRow::CLIPPED_NOTE);
    }
    text
}

/// Kernels of one short name differ in their template arguments, so the start of those follows it.
fn name_with_arguments(timeline: &Timeline, kernel: &KernelRow) -> String {
    let names = &timeline.source(kernel.source).names;
    let arguments = template_arguments(names.full(kernel.name));

    let shown_length = arguments.floor_char_boundary(MOST_BYTES_OF_TEMPLATE_ARGUMENTS);
    let mut name = format!(
        "{} {}",
        names.short(kernel.name),
        &arguments[..shown_length]
    );
    if shown_length < arguments.len() {
        name.push('…');
    }
    name
}

pub fn kernels_csv(analysis: &Analysis, kernels: &[KernelRow]) -> csv::Result<Vec<u8>> {
    let timeline = &analysis.timeline;

    let mut rows = Vec::new();

    for kernel in kernels {
        let gpu = &timeline.gpus[kernel.gpu];
        let mut cells = identity_cells(
            timeline,
            gpu,
            &gpu.processes[kernel.process],
            kernel.longest,
        );

        cells.extend([
            kernel.count.to_string(),
            kernel.total.to_string(),
            kernel.mean.to_string(),
            kernel.min.to_string(),
            kernel.median.to_string(),
            kernel.p99.to_string(),
            kernel.max.to_string(),
            text_cell(analysis.category_name(kernel.longest)),
        ]);
        rows.push(cells);
    }

    csv_table(&CSV_HEADER, rows)
}

/// The CSV columns `gpu`, `pid`, `process`, `name` and `short_name`, which start several tables.
pub(super) fn identity_cells(
    timeline: &Timeline,
    gpu: &Gpu,
    process: &Process,
    kernel: EventRef,
) -> Vec<String> {
    let kernel = timeline.event(kernel);

    vec![
        text_cell(&gpu.title),
        number_cell(process.pid),
        text_cell(process.name.as_deref().unwrap_or_default()),
        text_cell(kernel.full_name()),
        text_cell(kernel.short_name()),
    ]
}
