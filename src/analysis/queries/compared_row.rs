//! The rows of a comparison: the throughput and latency of one process, of each of its ranges and
//! of each of its kernels, in one run.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::analysis::activity::work_tracks;
use crate::analysis::durations::{Distribution, TimedEvent};
use crate::harmonize::{FoundEvent, GpuId, Process, ProcessId, RunId, Timeline};
use crate::model::{
    EventKind, EventRef, EventTypeId, LaunchShape, Ns, RangeKind, SECOND, Source, Span, Track,
    TrackKind,
};
use crate::text::without_number;

/// What a row measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ComparedLevel {
    /// All the kernels and whole graphs of a process.
    Process,
    /// Ranges whose names differ only in a trailing number, such as `step 7`.
    Range,
    Kernel,
}

impl ComparedLevel {
    /// The name in tables that scripts read.
    pub fn key(self) -> &'static str {
        match self {
            Self::Process => "process",
            Self::Range => "range",
            Self::Kernel => "kernel",
        }
    }
}

/// What is matched between runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ComparedItem {
    pub level: ComparedLevel,
    pub name: String,
    pub short_name: String,
    /// A kernel's shape without registers and shared memory, which a rebuild may change.
    pub shape: Option<LaunchShape>,
}

impl ComparedItem {
    fn named(level: ComparedLevel, name: &str) -> Self {
        Self {
            level,
            name: name.into(),
            short_name: name.into(),
            shape: None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct ComparedRow {
    pub item: ComparedItem,
    /// What the process is called in every run.
    pub label: String,
    pub run: RunId,
    pub gpu: GpuId,
    pub process: ProcessId,
    pub durations: Distribution,
    /// The count over the time from the process's first work in the range to its last.
    pub per_second: f64,
    pub longest: EventRef,
    /// The run that it is set against, unless its own is the first to have the item.
    pub baseline: Option<RunId>,
    /// The ratios to the baseline, where both sides have enough executions.
    pub rate_ratio: Option<f64>,
    pub median_ratio: Option<f64>,
    /// Whether it is a process whose kernels are mostly not its baseline's. Their number and their
    /// median then say nothing of speed.
    pub has_other_kernels: bool,
}

/// The events of one process that count in a range.
#[derive(Default)]
struct CountedEvents {
    by_type: BTreeMap<EventTypeId, Vec<TimedEvent>>,
    /// From the first start of work in the range to its last end.
    work_span: Option<Span>,
}

impl CountedEvents {
    fn add(&mut self, found: FoundEvent) {
        let events = self.by_type.entry(found.type_id()).or_default();
        events.push(TimedEvent {
            duration: found.span.duration(),
            event: found.reference,
        });
    }
}

struct ItemDurations {
    durations: Vec<Ns>,
    longest: TimedEvent,
}

/// The rows have no baseline yet. A process without work in the range has none.
pub fn rows_of_process(
    timeline: &Timeline,
    gpu_id: GpuId,
    process_id: ProcessId,
    label: &str,
    range: Span,
) -> Vec<ComparedRow> {
    let gpu = &timeline.gpus[gpu_id];
    let process = &gpu.processes[process_id];
    let source = timeline.source(process.source());

    let events = counted_events(timeline, process, timeline.within_extract_of(gpu, range));
    let Some(work_span) = events.work_span else {
        return Vec::new();
    };
    let seconds = work_span.duration().max(1) as f64 / SECOND as f64;

    let mut rows = Vec::new();
    for (item, mut measured) in durations_by_item(source, label, events) {
        let Some(durations) = Distribution::of(&mut measured.durations) else {
            continue;
        };

        rows.push(ComparedRow {
            item,
            label: label.to_owned(),
            run: gpu.run,
            gpu: gpu_id,
            process: process_id,
            durations,
            per_second: durations.count as f64 / seconds,
            longest: measured.longest.event,
            baseline: None,
            rate_ratio: None,
            median_ratio: None,
            has_other_kernels: false,
        });
    }
    rows
}

fn counted_events(timeline: &Timeline, process: &Process, range: Span) -> CountedEvents {
    let mut events = CountedEvents::default();

    for track in work_tracks(timeline, process) {
        timeline.for_each_event(track, range, |found| {
            let inside = found.span.clipped(range);
            events.work_span = Some(events.work_span.unwrap_or(inside).hull(inside));
            events.add(found);
        });
    }

    for &track in &process.tracks {
        if !has_named_ranges(timeline.track(track)) {
            continue;
        }

        timeline.for_each_event(track, range, |found| {
            // A range that is cut would count as a whole one in the rate.
            let is_whole = found.span.clipped(range) == found.span;
            if is_whole && found.span.duration() > 0 {
                events.add(found);
            }
        });
    }
    events
}

/// Whether a track holds ranges that the program itself marked.
fn has_named_ranges(track: &Track) -> bool {
    let TrackKind::Ranges { kind, .. } = track.key.kind else {
        return false;
    };
    matches!(kind, RangeKind::Nvtx | RangeKind::Annotation)
}

/// The items keep the order of their first event types, which breaks ties in the table.
fn durations_by_item(
    source: &Source,
    label: &str,
    events: CountedEvents,
) -> IndexMap<ComparedItem, ItemDurations, FxBuildHasher> {
    let mut by_item = IndexMap::default();
    for (type_id, events) in events.by_type {
        let Some(&longest) = events.iter().max() else {
            continue;
        };

        for item in items_of(source, type_id, label) {
            let known = by_item.entry(item).or_insert(ItemDurations {
                durations: Vec::new(),
                longest,
            });
            known
                .durations
                .extend(events.iter().map(|event| event.duration));
            known.longest = known.longest.max(longest);
        }
    }
    by_item
}

/// The items that a type of event counts for. A kernel counts for itself and for its process.
fn items_of(source: &Source, type_id: EventTypeId, label: &str) -> Vec<ComparedItem> {
    let event_type = source.event_type(type_id);
    let name = source.names.full(event_type.name);
    if event_type.kind == EventKind::Range {
        return vec![ComparedItem::named(
            ComparedLevel::Range,
            without_number(name),
        )];
    }

    let shape = event_type.detail.shape().map(|shape| LaunchShape {
        registers: None,
        shared_bytes: None,
        ..shape
    });
    let kernel = ComparedItem {
        level: ComparedLevel::Kernel,
        name: name.into(),
        short_name: source.names.short(event_type.name).into(),
        shape,
    };
    vec![ComparedItem::named(ComparedLevel::Process, label), kernel]
}
