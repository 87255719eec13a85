//! The table of each kernel's duration alone and beside each other process.

use typed_index_collections::TiSlice;

use super::kernels::identity_cells;
use super::table::{
    csv_table, name_with_shape, number_cell, ratio_text, shape_cells, text_cell, text_table,
};
use crate::analysis::{Distribution, GpuStatistics, NeighbourCost};
use crate::harmonize::{Gpu, GpuId, Process, Timeline};
use crate::text::{count, duration};

const TEXT_HEADER: [&str; 10] = [
    "Alone",
    "Median",
    "p99",
    "Beside",
    "Median",
    "p99",
    "Slowdown",
    "Process",
    "Neighbour",
    "Kernel",
];

const CSV_HEADER: [&str; 17] = [
    "gpu",
    "pid",
    "process",
    "name",
    "short_name",
    "grid",
    "block",
    "neighbour_pid",
    "neighbour",
    "alone_count",
    "alone_median_ns",
    "alone_p99_ns",
    "beside_count",
    "beside_median_ns",
    "beside_p99_ns",
    "slowdown",
    "with_others_count",
];

/// A cost, with the process that pays it.
struct OwnedCost<'a> {
    gpu: &'a Gpu,
    process: &'a Process,
    cost: &'a NeighbourCost,
}

fn all_costs<'a>(
    timeline: &'a Timeline,
    statistics: &'a TiSlice<GpuId, GpuStatistics>,
) -> Vec<OwnedCost<'a>> {
    let mut costs = Vec::new();
    for (gpu, gpu_statistics) in timeline.gpus.iter().zip(statistics) {
        for (process, totals) in gpu.processes.iter().zip(&gpu_statistics.processes) {
            for cost in &totals.neighbours {
                costs.push(OwnedCost { gpu, process, cost });
            }
        }
    }
    costs
}

/// The count, median and p99 alone, the same three beside the neighbour, and the slowdown.
pub fn neighbour_cells(cost: &NeighbourCost) -> Vec<String> {
    let mut cells = Vec::new();
    cells.extend(distribution_cells(cost.alone));
    cells.extend(distribution_cells(Some(cost.beside)));
    cells.push(ratio_text(cost.slowdown()));
    cells
}

fn distribution_cells(durations: Option<Distribution>) -> [String; 3] {
    match durations {
        Some(durations) => [
            count(durations.count),
            duration(durations.median),
            duration(durations.p99),
        ],
        None => ["0".into(), "–".into(), "–".into()],
    }
}

pub fn neighbours_text(timeline: &Timeline, statistics: &TiSlice<GpuId, GpuStatistics>) -> String {
    let mut rows = Vec::new();

    for OwnedCost { gpu, process, cost } in all_costs(timeline, statistics) {
        let kernel = timeline.event(cost.longest);

        let mut cells = neighbour_cells(cost);
        cells.push(timeline.title_of(gpu, process));
        cells.push(cost.neighbour_text(gpu));
        cells.push(name_with_shape(
            kernel.short_name(),
            kernel.event_type.detail.shape(),
        ));
        rows.push(cells);
    }

    text_table(&TEXT_HEADER, 0..7, rows)
}

pub fn neighbours_csv(
    timeline: &Timeline,
    statistics: &TiSlice<GpuId, GpuStatistics>,
) -> csv::Result<Vec<u8>> {
    let mut rows = Vec::new();

    for OwnedCost { gpu, process, cost } in all_costs(timeline, statistics) {
        let kernel = timeline.event(cost.longest);
        let neighbour = &gpu.processes[cost.neighbour];

        let mut cells = identity_cells(timeline, gpu, process, cost.longest);
        cells.extend(shape_cells(kernel.event_type.detail.shape()));
        cells.push(number_cell(neighbour.pid));
        cells.push(text_cell(neighbour.name.as_deref().unwrap_or_default()));
        cells.extend(distribution_csv_cells(cost.alone));
        cells.extend(distribution_csv_cells(Some(cost.beside)));
        cells.push(number_cell(cost.slowdown()));
        cells.push(cost.with_others.to_string());
        rows.push(cells);
    }

    csv_table(&CSV_HEADER, rows)
}

fn distribution_csv_cells(durations: Option<Distribution>) -> [String; 3] {
    match durations {
        Some(durations) => [
            durations.count.to_string(),
            durations.median.to_string(),
            durations.p99.to_string(),
        ],
        None => ["0".into(), String::new(), String::new()],
    }
}
