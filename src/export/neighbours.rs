//! The table of each kernel's duration alone and beside each other process, stream or kernel.

use typed_index_collections::TiSlice;

use super::kernels::identity_cells;
use super::table::{
    csv_table, name_with_shape, number_cell, ratio_text, shape_cells, text_cell, text_table,
};
use crate::analysis::{
    Analysis, Distribution, FEWEST_EXECUTIONS, GpuStatistics, NeighbourCost, OwnCost,
};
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
pub fn neighbour_cells<Neighbour>(cost: &NeighbourCost<Neighbour>) -> Vec<String> {
    let mut cells = Vec::new();
    cells.extend(distribution_cells(cost.alone));
    cells.extend(distribution_cells(Some(cost.beside)));
    cells.push(match cost.slowdown() {
        None if cost.beside.count >= FEWEST_EXECUTIONS => "few alone".into(),
        ratio => ratio_text(ratio),
    });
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
        let title = timeline.title_of(gpu, process);
        rows.push(text_cells(timeline, cost, title, cost.neighbour_text(gpu)));
    }
    text_table(&TEXT_HEADER, 0..7, rows)
}

pub fn own_neighbours_text(analysis: &Analysis, costs: &[OwnCost]) -> String {
    let timeline = &analysis.timeline;

    let mut rows = Vec::new();
    for OwnCost { place, cost } in costs {
        let title = analysis.place_title(*place);
        rows.push(text_cells(
            timeline,
            cost,
            title,
            cost.own_neighbour_text(timeline),
        ));
    }
    text_table(&TEXT_HEADER, 0..7, rows)
}

fn text_cells<Neighbour>(
    timeline: &Timeline,
    cost: &NeighbourCost<Neighbour>,
    process: String,
    neighbour: String,
) -> Vec<String> {
    let kernel = timeline.event(cost.longest);
    let name = name_with_shape(kernel.short_name(), kernel.event_type.detail.shape());

    let mut cells = neighbour_cells(cost);
    cells.extend([process, neighbour, name]);
    cells
}

pub fn neighbours_csv(
    timeline: &Timeline,
    statistics: &TiSlice<GpuId, GpuStatistics>,
) -> csv::Result<Vec<u8>> {
    let mut rows = Vec::new();
    for OwnedCost { gpu, process, cost } in all_costs(timeline, statistics) {
        let neighbour = &gpu.processes[cost.neighbour];
        let name = neighbour.name.as_deref().unwrap_or_default();

        let mut cells = identity_cells(timeline, gpu, process, cost.longest);
        cells.extend(cost_cells(timeline, cost, neighbour.pid, name));
        rows.push(cells);
    }
    csv_table(&CSV_HEADER, rows)
}

pub fn own_neighbours_csv(analysis: &Analysis, costs: &[OwnCost]) -> csv::Result<Vec<u8>> {
    let timeline = &analysis.timeline;

    let mut rows = Vec::new();
    for OwnCost { place, cost } in costs {
        let process = analysis.process(*place);
        let name = cost.own_neighbour_title(timeline);

        let mut cells = identity_cells(timeline, &timeline.gpus[place.gpu], process, cost.longest);
        cells.extend(cost_cells(timeline, cost, process.pid, &name));
        rows.push(cells);
    }
    csv_table(&CSV_HEADER, rows)
}

/// The CSV columns from `grid` on.
fn cost_cells<Neighbour>(
    timeline: &Timeline,
    cost: &NeighbourCost<Neighbour>,
    neighbour_pid: Option<u32>,
    neighbour: &str,
) -> Vec<String> {
    let shape = timeline.event(cost.longest).event_type.detail.shape();

    let mut cells = shape_cells(shape).to_vec();
    cells.push(number_cell(neighbour_pid));
    cells.push(text_cell(neighbour));
    cells.extend(distribution_csv_cells(cost.alone));
    cells.extend(distribution_csv_cells(Some(cost.beside)));
    cells.push(number_cell(cost.slowdown()));
    cells.push(cost.with_others.to_string());
    cells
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
