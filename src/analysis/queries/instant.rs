//! The work that was in flight at one instant.

use crate::analysis::activity::{wait_after, work_tracks};
use crate::analysis::indexes::Analysis;
use crate::harmonize::{GpuId, ProcessId};
use crate::model::{EventRef, Ns, Span};

/// A kernel or a whole graph that is in flight.
pub struct InFlight {
    pub gpu: GpuId,
    pub process: ProcessId,
    pub event: EventRef,
    pub span: Span,
    /// How long its call took on the CPU, if the trace has the call.
    pub launch: Option<Ns>,
    /// How long it then waited for the GPU.
    pub wait: Option<Ns>,
    /// Whether another context holds the GPU at the instant.
    pub is_switched_out: bool,
}

/// All work in flight, by GPU, process and stream. It takes only a search for each row.
pub fn in_flight_at(analysis: &Analysis, time: Ns) -> Vec<InFlight> {
    let mut in_flight = Vec::new();
    for (gpu, described) in analysis.timeline.gpus.iter_enumerated() {
        for process in described.processes.keys() {
            in_flight.extend(work_of_process(analysis, gpu, process, time));
        }
    }
    in_flight
}

fn work_of_process(analysis: &Analysis, gpu: GpuId, process: ProcessId, time: Ns) -> Vec<InFlight> {
    let timeline = &analysis.timeline;
    let activity = &analysis.activity[gpu];
    let instant = Span::new(time, time.saturating_add(1));

    let mut in_flight = Vec::new();
    for track in work_tracks(timeline, &timeline.gpus[gpu].processes[process]) {
        timeline.for_each_event(track, instant, |found| {
            let span = found.span;
            if !span.contains(time) {
                return;
            }

            let mut calls = activity.launches[process].finder(timeline);
            let call = calls.call_of(found.correlation());
            in_flight.push(InFlight {
                gpu,
                process,
                event: found.reference,
                span,
                launch: call.map(Span::duration),
                wait: call.map(|call| wait_after(call, span)),
                is_switched_out: activity.switched_out[process].covered(instant) > 0,
            });
        });
    }
    in_flight
}
