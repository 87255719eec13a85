//! The table of the kernels in flight at an instant, for a terminal or as CSV.

use super::kernels::identity_cells;
use super::table::{csv_table, number_cell, text_table};
use crate::analysis::InFlight;
use crate::harmonize::Timeline;
use crate::model::Ns;
use crate::text::{duration, fine_duration};

const TEXT_HEADER: [&str; 7] = ["Start", "Launch", "Wait", "Run", "GPU", "Process", "Kernel"];

const CSV_HEADER: [&str; 10] = [
    "gpu",
    "pid",
    "process",
    "name",
    "short_name",
    "start_ns",
    "launch_ns",
    "wait_ns",
    "run_ns",
    "switched_out",
];

pub fn instant_text(timeline: &Timeline, kernels: &[InFlight]) -> String {
    let mut rows = Vec::new();

    for kernel in kernels {
        let gpu = &timeline.gpus[kernel.gpu];

        let mut name = timeline.event(kernel.event).short_name().to_owned();
        if kernel.is_switched_out {
            name += " (switched out)";
        }

        rows.push(vec![
            fine_duration(kernel.span.start),
            duration_or_dash(kernel.launch),
            duration_or_dash(kernel.wait),
            duration(kernel.span.duration()),
            gpu.title.clone(),
            gpu.processes[kernel.process].title.clone(),
            name,
        ]);
    }

    text_table(&TEXT_HEADER, 0..4, rows)
}

fn duration_or_dash(time: Option<Ns>) -> String {
    match time {
        Some(time) => duration(time),
        None => "-".into(),
    }
}

pub fn instant_csv(timeline: &Timeline, kernels: &[InFlight]) -> csv::Result<Vec<u8>> {
    let mut rows = Vec::new();

    for kernel in kernels {
        let gpu = &timeline.gpus[kernel.gpu];

        let mut cells = identity_cells(timeline, gpu, &gpu.processes[kernel.process], kernel.event);
        cells.extend([
            kernel.span.start.to_string(),
            number_cell(kernel.launch),
            number_cell(kernel.wait),
            kernel.span.duration().to_string(),
            kernel.is_switched_out.to_string(),
        ]);
        rows.push(cells);
    }

    csv_table(&CSV_HEADER, rows)
}
