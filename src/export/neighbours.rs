//! Each kernel's duration alone and beside each other process.

use super::kernels::identity_cells;
use super::{csv_table, number_cell, ratio_text, shape_cells, table, text_cell};
use crate::analysis::{Distribution, GpuStatistics, NeighbourCost};
use crate::harmonize::Timeline;
use crate::model::text::{count, duration};

/// With the indexes of their GPU and process.
fn placed_costs(
    statistics: &[GpuStatistics],
) -> impl Iterator<Item = ((usize, usize), &NeighbourCost)> {
    let processes = statistics.iter().enumerate().flat_map(|(gpu, totals)| {
        totals
            .processes
            .iter()
            .enumerate()
            .map(move |(process, totals)| ((gpu, process), totals))
    });
    processes.flat_map(|(place, totals)| totals.neighbours.iter().map(move |cost| (place, cost)))
}

/// Runs, median and p99 alone, the same beside, and the slowdown.
pub fn neighbour_cells(cost: &NeighbourCost) -> Vec<String> {
    let cells = |runs: Option<Distribution>| {
        runs.map_or(["0", "–", "–"].map(String::from), |runs| {
            [count(runs.count), duration(runs.median), duration(runs.p99)]
        })
    };
    cells(cost.alone)
        .into_iter()
        .chain(cells(Some(cost.beside)))
        .chain([ratio_text(cost.slowdown())])
        .collect()
}

pub fn neighbours_text(timeline: &Timeline, statistics: &[GpuStatistics]) -> String {
    let rows = placed_costs(statistics).map(|((gpu, process), cost)| {
        let (gpu, event) = (&timeline.gpus[gpu], timeline.event(cost.longest));
        let shape = event
            .event_type
            .detail
            .shape()
            .map_or(String::new(), |shape| format!(", {}", shape.text()));
        let names = [
            timeline.title_of(gpu, &gpu.processes[process]),
            cost.neighbour_text(gpu),
            format!("{}{shape}", event.short_name()),
        ];
        neighbour_cells(cost).into_iter().chain(names).collect()
    });
    table(
        &[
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
        ],
        0..7,
        rows,
    )
}

pub fn neighbours_csv(timeline: &Timeline, statistics: &[GpuStatistics]) -> csv::Result<Vec<u8>> {
    let rows = placed_costs(statistics).map(|(place, cost)| {
        let neighbour = &timeline.gpus[place.0].processes[cost.neighbour];
        let mut cells = Vec::from(identity_cells(timeline, place, cost.longest));
        cells.extend(shape_cells(
            timeline.event(cost.longest).event_type.detail.shape(),
        ));
        cells.extend([
            number_cell(neighbour.pid),
            text_cell(neighbour.name.as_deref().unwrap_or("")),
        ]);
        for runs in [cost.alone, Some(cost.beside)] {
            cells.push(runs.map_or(0, |runs| runs.count).to_string());
            cells
                .extend([runs.map(|runs| runs.median), runs.map(|runs| runs.p99)].map(number_cell));
        }
        cells
            .into_iter()
            .chain([number_cell(cost.slowdown()), cost.with_others.to_string()])
            .collect()
    });
    let header = "gpu,pid,process,name,short_name,grid,block,neighbour_pid,neighbour,\
        alone_count,alone_median_ns,alone_p99_ns,beside_count,beside_median_ns,beside_p99_ns,slowdown,with_others_count";
    csv_table(header, rows)
}
