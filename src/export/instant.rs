//! The kernels in flight at an instant.

use super::kernels::identity_cells;
use super::{csv_table, number_cell, table};
use crate::analysis::InFlight;
use crate::harmonize::Timeline;
use crate::model::text::{duration, exact_duration};

pub fn instant_text(timeline: &Timeline, kernels: &[InFlight]) -> String {
    let cells = |kernel: &InFlight| {
        let (gpu, (launch, wait)) = (&timeline.gpus[kernel.gpu], kernel.launch_and_wait.unzip());
        let times = [launch, wait, Some(kernel.span.duration())]
            .map(|time| time.map_or("-".into(), duration));
        let name = format!(
            "{}{}",
            timeline.event(kernel.event).short_name(),
            if kernel.is_switched_out {
                " (switched out)"
            } else {
                ""
            }
        );
        [exact_duration(kernel.span.start)]
            .into_iter()
            .chain(times)
            .chain([
                gpu.title.clone(),
                gpu.processes[kernel.process].title.clone(),
                name,
            ])
            .collect()
    };
    table(
        &["Start", "Launch", "Wait", "Run", "GPU", "Process", "Kernel"],
        0..4,
        kernels.iter().map(cells),
    )
}

pub fn instant_csv(timeline: &Timeline, kernels: &[InFlight]) -> csv::Result<Vec<u8>> {
    let cells = |kernel: &InFlight| {
        let (launch, wait) = kernel.launch_and_wait.unzip();
        let times = [
            Some(kernel.span.start),
            launch,
            wait,
            Some(kernel.span.duration()),
        ]
        .map(number_cell);
        identity_cells(timeline, (kernel.gpu, kernel.process), kernel.event)
            .into_iter()
            .chain(times)
            .chain([kernel.is_switched_out.to_string()])
            .collect()
    };
    csv_table(
        "gpu,pid,process,name,short_name,start_ns,launch_ns,wait_ns,run_ns,switched_out",
        kernels.iter().map(cells),
    )
}
