//! What ran at one instant.

use super::Analysis;
use super::waits::wait_after;
use crate::harmonize::{GpuId, ProcessId};
use crate::model::{EventRef, Ns, Span};
use crate::text::duration;

pub struct InFlight {
    /// Indexes into the timeline's GPUs and that GPU's processes.
    pub gpu: GpuId,
    pub process: ProcessId,
    pub event: EventRef,
    pub span: Span,
    /// How long its call took on the CPU, and how long it then waited for the GPU.
    pub launch_and_wait: Option<(Ns, Ns)>,
    pub is_switched_out: bool,
}

impl InFlight {
    /// `launch 5.00 µs · wait 1.20 ms · run 13.6 ms`
    pub fn times_text(&self) -> String {
        let before = self
            .launch_and_wait
            .map_or("launch not recorded".into(), |(launch, wait)| {
                format!("launch {} · wait {}", duration(launch), duration(wait))
            });
        format!(
            "{before} · run {}{}",
            duration(self.span.duration()),
            if self.is_switched_out {
                " · switched out now"
            } else {
                ""
            }
        )
    }
}

/// Every kernel and whole graph in flight, by GPU, process and stream. It takes a search for each row.
pub fn in_flight_at(analysis: &Analysis, time: Ns) -> Vec<InFlight> {
    let (timeline, instant, mut found) = (
        &analysis.timeline,
        Span::new(time, time.saturating_add(1)),
        Vec::new(),
    );
    for (gpu, (described, activity)) in timeline
        .gpus
        .keys()
        .zip(timeline.gpus.iter().zip(&analysis.activity))
    {
        for (process, tracks) in described
            .processes
            .iter_enumerated()
            .map(|(id, process)| (id, &process.tracks))
        {
            for &track in tracks
                .iter()
                .filter(|&&track| timeline.track(track).is_work())
            {
                timeline.for_each_event(track, instant, |seen| {
                    let (event, span) = (seen.reference, seen.span);
                    let call = activity.launches[process].finder(timeline)(seen.correlation());
                    let launch_and_wait =
                        call.map(|call| (call.duration(), wait_after(call, span)));
                    let is_switched_out = activity.switched_out[process].covered(instant) > 0;
                    found.extend(span.contains(time).then_some(InFlight {
                        gpu,
                        process,
                        event,
                        span,
                        launch_and_wait,
                        is_switched_out,
                    }));
                });
            }
        }
    }
    found
}
