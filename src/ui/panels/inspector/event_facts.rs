//! The facts about the selected event, each a row with a name and a value.

use std::cmp::Reverse;

use egui::Ui;

use crate::analysis::{Analysis, GpuActivity, Links, SmDemand};
use crate::harmonize::{Event, Gpu, Process, Timeline};
use crate::model::{Detail, EventKind, EventRef, LaunchShape, Ns, Span, TrackRef};
use crate::text::{bytes, count, counted, duration, fine_duration, percent, quantity};
use crate::ui::state::ShownTrace;
use crate::ui::widgets::fact;

const MOST_NEIGHBOURS: usize = 4;

/// A call on the CPU, and the work on the GPU that it launched.
#[derive(Clone, Copy)]
pub struct Launch {
    pub call: EventRef,
    pub first_work: EventRef,
    work_count: usize,
}

impl Launch {
    /// There is none unless both ends are in the trace.
    pub fn of(links: &Links) -> Option<Self> {
        Some(Self {
            call: links.call?,
            first_work: *links.launched.first()?,
            work_count: links.launched.len(),
        })
    }

    /// The time from the call's start to the work's. It is negative where their clocks differ.
    fn delay(self, timeline: &Timeline) -> Ns {
        let call = timeline.event(self.call);
        let work = timeline.event(self.first_work);
        work.span.start - call.span.start
    }
}

/// Another process with work in flight during the selected event.
struct OverlappingProcess<'a> {
    title: &'a str,
    overlap: Ns,
}

pub fn event_facts_ui(ui: &mut Ui, trace: ShownTrace, selected: EventRef, launch: Option<Launch>) {
    let timeline = &trace.analysis.timeline;
    let event = timeline.event(selected);

    let start = trace.time_text(timeline, event.span.start);
    fact(ui, "Duration", &fine_duration(event.span.duration()));
    fact(ui, "Start", &start);
    if event.event_type.kind == EventKind::Kernel {
        fact(ui, "Category", trace.analysis.category_name(selected));
    }

    if let Some(launch) = launch {
        match event.event_type.kind {
            EventKind::Call => launched_work_ui(ui, timeline, launch),
            _ => launching_call_ui(ui, timeline, launch),
        }
    }

    match event.event_type.detail {
        Detail::Launch(shape) => shape_ui(ui, shape),
        Detail::Bytes(size) => size_ui(ui, &event, size),
        Detail::None => {}
    }

    if let Some(priority) = event.track.priority
        && priority != 0
    {
        fact(ui, "Stream priority", &priority.to_string());
    }

    if let Some((gpu, process)) = timeline.owner_of(selected.track) {
        sm_demand_ui(ui, &event, gpu, process);
    }
    if event.track.is_work() {
        in_flight_beside_ui(ui, trace.analysis, selected.track, event.span);
    }
}

/// Says what the selected call launched.
fn launched_work_ui(ui: &mut Ui, timeline: &Timeline, launch: Launch) {
    let work = if launch.work_count == 1 {
        timeline.event(launch.first_work).short_name().to_owned()
    } else {
        counted(launch.work_count, "GPU event")
    };
    fact(ui, "Launched", &work);

    let delay = launch.delay(timeline);
    let direction = if delay < 0 { "earlier" } else { "later" };
    let when = format!("{} {direction}", duration(delay.abs()));
    fact(ui, "Which started", &when);
}

/// Says which call launched the selected work.
fn launching_call_ui(ui: &mut Ui, timeline: &Timeline, launch: Launch) {
    let delay = launch.delay(timeline);
    let when = if delay < 0 {
        format!("{} later: clocks differ", duration(-delay))
    } else {
        format!("{} earlier", duration(delay))
    };

    fact(ui, "Launched", &when)
        .on_hover_text("From the start of the call on the CPU to the start on the GPU.");
    fact(ui, "By", timeline.event(launch.call).short_name());
}

fn shape_ui(ui: &mut Ui, shape: LaunchShape) {
    fact(ui, "Grid", &dimensions_text(shape.grid));
    fact(ui, "Block", &dimensions_text(shape.block));

    if let Some(registers) = shape.registers {
        fact(ui, "Registers per thread", &count(registers));
    }
    if let Some(size) = shape.shared_bytes {
        fact(ui, "Shared memory", &bytes(size.into()));
    }
}

/// Leaves out the trailing dimensions of length one, as in `128 × 4`.
fn dimensions_text(lengths: [u32; 3]) -> String {
    let last_used = lengths.iter().rposition(|&length| length != 1).unwrap_or(0);
    let texts = lengths.map(count);
    texts[..=last_used].join(" × ")
}

fn size_ui(ui: &mut Ui, event: &Event, size: u64) {
    fact(ui, "Size", &bytes(size));

    let length = event.span.duration();
    if event.event_type.kind == EventKind::Copy && length > 0 {
        // A byte per nanosecond is a gigabyte per second.
        let rate = size as f64 / length as f64;
        fact(ui, "Rate", &quantity(rate, "GB/s"));
    }
}

/// Says how many SMs a kernel could fill, and how many its process may use.
fn sm_demand_ui(ui: &mut Ui, event: &Event, gpu: &Gpu, process: &Process) {
    let shape = event.event_type.detail.shape();
    let Some(demand) = shape.and_then(|shape| SmDemand::of(shape, &gpu.info)) else {
        return;
    };

    let mut text = format!("≈ {}", demand.text());
    if let Some(ceiling) = process.sm_ceiling(&gpu.info) {
        text += &format!("; capped at {ceiling}");
    }

    fact(ui, "Could fill", &text).on_hover_text(
        "An estimate from its launch shape: from every SM packed full, to one block on each.",
    );
}

/// Lists the other processes that had work in flight during `span`, on the GPU of `track`.
fn in_flight_beside_ui(ui: &mut Ui, analysis: &Analysis, track: TrackRef, span: Span) {
    for (gpu, activity) in analysis.timeline.gpus.iter().zip(&analysis.activity) {
        let mut processes = gpu.processes.iter();
        if !processes.any(|process| process.tracks.contains(&track)) {
            continue;
        }

        let neighbours = overlapping_processes(gpu, activity, track, span);
        for (position, neighbour) in neighbours.iter().take(MOST_NEIGHBOURS).enumerate() {
            let name = if position == 0 {
                "In flight beside"
            } else {
                ""
            };
            let share = percent(neighbour.overlap, span.duration());
            fact(ui, name, &format!("{}, {share}", neighbour.title));
        }

        if neighbours.len() > MOST_NEIGHBOURS {
            let unlisted_count = neighbours.len() - MOST_NEIGHBOURS;
            fact(ui, "", &format!("and {unlisted_count} more"));
        }
    }
}

/// The processes other than the owner of `own_track`, with the longest overlap first.
fn overlapping_processes<'a>(
    gpu: &'a Gpu,
    activity: &GpuActivity,
    own_track: TrackRef,
    span: Span,
) -> Vec<OverlappingProcess<'a>> {
    let mut neighbours = Vec::new();
    for (id, process) in gpu.processes.iter_enumerated() {
        let overlap = activity.presence(gpu, id).covered(span);
        if overlap > 0 && !process.tracks.contains(&own_track) {
            let title = &process.title;
            neighbours.push(OverlappingProcess { title, overlap });
        }
    }

    neighbours.sort_by_key(|neighbour| Reverse(neighbour.overlap));
    neighbours
}
