//! The one way into the model, for importers, recordings and simulations alike.
//!
//! A producer adds records in any order. [`SourceBuilder::finish`] then checks, sorts and indexes
//! them.

mod forgetting;

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use typed_index_collections::TiVec;

use super::arguments::{ArgumentList, ArgumentTable, NO_ARGUMENTS};
use super::counter::{Counter, CounterInfo};
use super::event::EventType;
use super::gpu::GpuInfo;
use super::ids::{CounterId, EventTypeId, SourceGpuId, SourceProcessId, TrackId};
use super::process::ProcessInfo;
use super::row::RowEvent;
use super::row_packing::PendingEvents;
use super::samples::Samples;
use super::source::Source;
use super::spare_ids::SpareIds;
use super::time::{Clock, DAY, Ns, Span, TIME_LIMIT, is_plausible};
use super::track::{Track, TrackKey};
use super::warning_cause::{ModelWarning, WarningCause};

pub const MOST_GPUS: usize = 1_024;
const MOST_LANES: usize = 200_000;

/// An event at zero is taken for a false one if all the others start later than this.
const FALSE_ZERO_DISTANCE: Ns = DAY;

#[derive(Clone, Default)]
pub struct SourceBuilder {
    /// Producers fill in the plain facts here directly. Events and samples go through the methods.
    pub source: Source,
    /// In the order of `source.event_types`.
    event_types: IndexSet<EventType, FxBuildHasher>,
    /// In the order of `source.tracks`.
    events: IndexMap<TrackKey, PendingEvents, FxBuildHasher>,
    arguments: TiVec<TrackId, ArgumentTable>,
    counters: TiVec<CounterId, PendingCounter>,
    /// Spans the samples, and every other time that was noted. Events are not in it.
    noted_bounds: Option<Span>,
    /// The tracks that forgetting left empty. Some may have got events since.
    emptied_tracks: SpareIds<TrackId>,
}

/// A counter's samples as they arrive. A producer gives them either all with holds or all without.
#[derive(Clone)]
struct PendingCounter {
    info: CounterInfo,
    samples: Samples,
    held_values: Vec<(Span, f64)>,
}

impl PendingCounter {
    fn new(info: CounterInfo) -> Self {
        Self {
            info,
            samples: Samples::default(),
            held_values: Vec::new(),
        }
    }

    fn into_counter(self) -> Counter {
        if self.held_values.is_empty() {
            Counter::new(self.info, self.samples)
        } else {
            Counter::with_holds(self.info, self.held_values)
        }
    }
}

impl SourceBuilder {
    pub fn warn(&mut self, cause: impl WarningCause) {
        self.source.warnings.warn(cause);
    }

    /// Warns of records that are left out because they have no usable time.
    pub fn count_untimed(&mut self, count: u64) {
        let warnings = &mut self.source.warnings;
        warnings.warn_many(ModelWarning::UntimedRecords, count);
    }

    /// The limit that it has passed, if any. No real trace comes near these limits, and the later
    /// steps could not bear more.
    pub fn exceeded_limit(&self) -> Option<&'static str> {
        let lane_count = self.events.len() + self.counters.len() + self.source.processes.len();

        if self.source.metadata.gpus.len() > MOST_GPUS {
            Some("1,024 GPUs")
        } else if lane_count > MOST_LANES {
            Some("200,000 lanes")
        } else {
            None
        }
    }

    pub fn add_gpu(&mut self, gpu: GpuInfo) -> SourceGpuId {
        self.source.metadata.gpus.push_and_get_key(gpu)
    }

    pub fn add_process(&mut self, process: ProcessInfo) -> SourceProcessId {
        self.source.processes.push_and_get_key(process)
    }

    /// The id of an event type, which is added if it is new.
    pub fn event_type(&mut self, event_type: EventType) -> EventTypeId {
        let (position, is_new) = self.event_types.insert_full(event_type);
        if is_new {
            self.source.event_types.push(event_type);
        }
        EventTypeId::new(position)
    }

    /// The id of a track, which is added if it is new.
    pub fn track(&mut self, key: TrackKey) -> TrackId {
        if let Some(position) = self.events.get_index_of(&key) {
            return TrackId::new(position);
        }

        if let Some(track) = self.reuse_emptied_track(key) {
            return track;
        }

        self.events.insert(key, PendingEvents::default());
        self.arguments.push(ArgumentTable::default());
        self.source.tracks.push_and_get_key(Track::new(key))
    }

    fn reuse_emptied_track(&mut self, key: TrackKey) -> Option<TrackId> {
        let mut track = self.emptied_tracks.take()?;
        while self.events[track.index()].count() > 0 {
            track = self.emptied_tracks.take()?;
        }

        self.events.replace_index(track.index(), key).ok()?;
        self.source.tracks[track] = Track::new(key);
        Some(track)
    }

    /// Sets what is given, and leaves the rest as it was.
    pub fn describe_track(
        &mut self,
        track: TrackId,
        priority: Option<i32>,
        green_sms: Option<u32>,
    ) {
        let track = &mut self.source.tracks[track];
        track.priority = priority.or(track.priority);
        track.green_sms = green_sms.or(track.green_sms);
    }

    /// Drops the events of the chosen tracks, and returns how many they were.
    pub fn clear_tracks(&mut self, is_chosen: impl Fn(TrackKey) -> bool) -> usize {
        let mut dropped_count = 0;
        for (track, events) in self.source.tracks.iter().zip(self.events.values_mut()) {
            if is_chosen(track.key) {
                dropped_count += events.count();
                *events = PendingEvents::default();
            }
        }
        dropped_count
    }

    #[inline]
    pub fn add_event(
        &mut self,
        track: TrackId,
        span: Span,
        type_id: EventTypeId,
        correlation: u32,
    ) {
        let event = RowEvent {
            span,
            type_id,
            correlation,
            arguments: NO_ARGUMENTS,
        };
        self.add_row_event(track, event);
    }

    #[inline]
    pub fn add_event_with_arguments(
        &mut self,
        track: TrackId,
        span: Span,
        type_id: EventTypeId,
        correlation: u32,
        list: ArgumentList,
    ) {
        let arguments = self.arguments[track].add(list);
        let event = RowEvent {
            span,
            type_id,
            correlation,
            arguments,
        };
        self.add_row_event(track, event);
    }

    /// For an event whose arguments are in [`Self::arguments_of`] its track already.
    #[inline]
    pub fn add_row_event(&mut self, track: TrackId, event: RowEvent) {
        if event.span.is_plausible() {
            self.events[track.index()].push(event);
        } else {
            self.count_untimed(1);
        }
    }

    pub fn arguments_of(&mut self, track: TrackId) -> &mut ArgumentTable {
        &mut self.arguments[track]
    }

    pub fn add_counter(&mut self, info: CounterInfo) -> CounterId {
        self.counters.push_and_get_key(PendingCounter::new(info))
    }

    /// A sample without a value is a query that failed.
    #[inline]
    pub fn add_sample(&mut self, counter: CounterId, time: Ns, value: Option<f64>) {
        if self.note_time(time) {
            let samples = &mut self.counters[counter].samples;
            samples.push(time, value.unwrap_or(f64::NAN));
        }
    }

    /// For a counter that was saved with the time for which each value is shown.
    pub fn add_held_value(&mut self, counter: CounterId, hold: Span, value: f64) {
        if is_plausible(hold.end) && value.is_finite() && self.note_time(hold.start) {
            self.counters[counter].held_values.push((hold, value));
        }
    }

    /// Widens the source's bounds to a time. An impossible time gives a warning and `false`.
    #[inline]
    pub fn note_time(&mut self, time: Ns) -> bool {
        if !is_plausible(time) {
            self.count_untimed(1);
            return false;
        }

        let instant = Span::new(time, time);
        let bounds = self.noted_bounds.unwrap_or(instant);
        self.noted_bounds = Some(bounds.hull(instant));
        true
    }

    /// The source so far. Tracks and counters keep their ids from one snapshot to the next, so
    /// some may be empty.
    pub fn snapshot(&self) -> Option<Source> {
        self.clone().finish_with_empty_lanes()
    }

    /// Gives nothing where no record had a time.
    pub fn finish(mut self) -> Option<Source> {
        self.drop_events_at_false_zero();

        let mut source = self.finish_with_empty_lanes()?;
        source.tracks.retain(|track| !track.is_empty());
        source.counters.retain(|counter| !counter.values.is_empty());
        Some(source)
    }

    /// Every track and counter stays, under the id that it was given.
    pub fn finish_with_empty_lanes(self) -> Option<Source> {
        let mut source = self.source;

        let events: Vec<PendingEvents> = self.events.into_values().collect();
        let tracks = source.tracks.raw.par_iter().zip(events);
        source.tracks.raw = tracks
            .map(|(track, events)| track.with_rows(events.into_rows()))
            .zip(self.arguments.raw)
            .map(|(track, arguments)| track.with_arguments(arguments))
            .collect();

        let counters = self.counters.raw.into_par_iter();
        source.counters.raw = counters.map(PendingCounter::into_counter).collect();

        source.mps_records.sort_by_key(|record| record.time);

        let track_bounds = source.tracks.iter().filter_map(Track::bounds);
        source.bounds = Span::hull_of(track_bounds.chain(self.noted_bounds))?;

        drop_impossible_anchor(&mut source);
        Some(source)
    }

    /// CUPTI writes zero for a time that it missed. A true zero has other events near it.
    fn drop_events_at_false_zero(&mut self) {
        if !self.is_far_from_zero() {
            return;
        }

        let mut dropped_count = 0;
        for events in self.events.values_mut() {
            let count_before = events.count();
            events.retain(|span| span.start > 0);
            dropped_count += count_before - events.count();
        }
        self.count_untimed(dropped_count as u64);
    }

    /// Whether some events start after zero, and all of those long after it.
    fn is_far_from_zero(&self) -> bool {
        let mut has_later_event = false;
        for event in self.events.values().flat_map(PendingEvents::iter) {
            if event.span.start > FALSE_ZERO_DISTANCE {
                has_later_event = true;
            } else if event.span.start > 0 {
                return false;
            }
        }
        has_later_event
    }
}

fn drop_impossible_anchor(source: &mut Source) {
    let Clock::Utc { anchor } = source.metadata.clock else {
        return;
    };

    let wall_end = anchor.saturating_add(source.bounds.end.max(0));
    if anchor < 0 || wall_end > TIME_LIMIT {
        source.metadata.clock = Clock::Unanchored;
        source.warnings.warn(ModelWarning::ImpossibleAnchor);
    }
}
