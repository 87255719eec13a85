//! The one way into the model. Producers add records in any order; `finish` checks, sorts and indexes them.

use super::{CounterId, RowEvent, SourceGpuId, SourceProcessId, TrackId, WarningCause};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

use super::counter::Samples;
use super::row_packing::Pending;
use super::{
    Clock, Counter, CounterInfo, EventType, EventTypeId, GpuInfo, HOUR, Ns, ProcessInfo, Source,
    Span, TIME_LIMIT, Track, TrackKey, WarningKind,
};

/// Captures begin near zero or later, so an earlier time is a zero with an epoch subtracted.
pub const EARLIEST_TIME: Ns = -1_000 * HOUR;

pub const MOST_GPUS: usize = 1_024;
const MOST_LANES: usize = 200_000;

#[derive(Clone)]
struct Series {
    info: CounterInfo,
    samples: Samples,
    held: Vec<(Span, f64)>,
}

#[derive(Clone, Default)]
pub struct SourceBuilder {
    /// Producers fill in the plain facts here directly. Events and samples go through the methods.
    pub source: Source,
    type_ids: FxHashMap<EventType, EventTypeId>,
    track_handles: FxHashMap<TrackKey, TrackId>,
    events: TiVec<TrackId, Pending>,
    series: TiVec<CounterId, Series>,
    noted: Option<Span>,
}

impl SourceBuilder {
    pub fn warn(&mut self, cause: impl WarningCause) {
        self.source.warnings.warn(cause);
    }

    #[track_caller]
    pub fn warn_in_words(&mut self, kind: WarningKind, message: impl FnOnce() -> String) {
        self.source.warnings.add(kind, message);
    }

    /// What it has more of than any real trace, and than the later steps can bear.
    pub fn excess(&self) -> Option<&'static str> {
        let lanes = self.events.len() + self.series.len() + self.source.processes.len();
        (self.source.gpus.len() > MOST_GPUS)
            .then_some("1,024 GPUs")
            .or((lanes > MOST_LANES).then_some("200,000 lanes"))
    }

    /// Returns how many events that drops.
    pub fn clear_tracks(&mut self, is_dropped: impl Fn(TrackKey) -> bool) -> usize {
        let dropped = self
            .source
            .tracks
            .iter()
            .zip(&mut self.events)
            .filter(|(track, _)| is_dropped(track.key));
        dropped
            .map(|(_, events)| std::mem::take(events).count())
            .sum()
    }

    pub fn add_gpu(&mut self, gpu: GpuInfo) -> SourceGpuId {
        self.source.gpus.push_and_get_key(gpu)
    }

    pub fn add_process(&mut self, process: ProcessInfo) -> SourceProcessId {
        self.source.processes.push_and_get_key(process)
    }

    pub fn event_type(&mut self, event_type: EventType) -> EventTypeId {
        *self
            .type_ids
            .entry(event_type)
            .or_insert_with(|| self.source.event_types.push_and_get_key(event_type))
    }

    pub fn track(&mut self, key: TrackKey) -> TrackId {
        *self.track_handles.entry(key).or_insert_with(|| {
            self.source.tracks.push(Track::new(key));
            self.events.push(Pending::default());
            TrackId::new(self.events.len() - 1)
        })
    }

    pub fn describe_track(
        &mut self,
        track: TrackId,
        priority: Option<i32>,
        green_sms: Option<u32>,
    ) {
        let track = &mut self.source.tracks[track];
        (track.priority, track.green_sms) =
            (priority.or(track.priority), green_sms.or(track.green_sms));
    }

    #[inline]
    pub fn add_event(
        &mut self,
        track: TrackId,
        span: Span,
        type_id: EventTypeId,
        correlation: u32,
    ) {
        if span.start <= span.end && is_plausible(span.start) && is_plausible(span.end) {
            self.events[track].push(RowEvent {
                span,
                type_id,
                correlation,
            });
        } else {
            self.count_untimed(1);
        }
    }

    pub fn count_untimed(&mut self, count: u64) {
        self.source.warnings.add_many(WarningKind::Untimed, count, || {
            "Records with no usable time (zero, impossible, or ending before the start) are left out".into()
        });
    }

    /// Returns the number to give to [`Self::add_sample`].
    pub fn add_counter(&mut self, info: CounterInfo) -> CounterId {
        self.series.push(Series {
            info,
            samples: Samples::default(),
            held: Vec::new(),
        });
        CounterId::new(self.series.len() - 1)
    }

    #[inline]
    pub fn add_sample(&mut self, counter: CounterId, time: Ns, value: Option<f64>) {
        if self.note_time(time) {
            self.series[counter]
                .samples
                .push(time, value.unwrap_or(f64::NAN));
        }
    }

    /// For a counter that was saved with the time for which each value is shown.
    pub fn add_held_value(&mut self, counter: CounterId, hold: Span, value: f64) {
        if is_plausible(hold.end) && value.is_finite() && self.note_time(hold.start) {
            self.series[counter].held.push((hold, value));
        }
    }

    /// Widens the source's bounds to a time, unless it is impossible.
    #[inline]
    pub fn note_time(&mut self, time: Ns) -> bool {
        if is_plausible(time) {
            let instant = Span::new(time, time);
            self.noted = Some(self.noted.map_or(instant, |noted| noted.hull(instant)));
        } else {
            self.count_untimed(1);
        }
        is_plausible(time)
    }

    /// Drops the events and samples that ended before `time`, which bounds the view of a running recording.
    pub fn forget_before(&mut self, time: Ns) {
        self.events
            .iter_mut()
            .for_each(|events| events.retain(|span| span.end >= time));
        self.series
            .iter_mut()
            .for_each(|series| series.samples.forget_before(time));
        self.noted = self
            .noted
            .map(|noted| Span::new(time.min(noted.end), noted.end));
        self.source.coverage.forgotten_before = Some(time);
    }

    /// The source so far. Tracks and counters keep their indexes from one snapshot to the next, so some may be empty.
    pub fn snapshot(&self) -> Option<Source> {
        self.clone().index()
    }

    /// Gives nothing where no record had a time.
    pub fn finish(mut self) -> Option<Source> {
        self.drop_events_at_false_zero();
        let mut source = self.index()?;
        source.tracks.retain(|track| !track.rows().is_empty());
        source.counters.retain(|counter| !counter.values.is_empty());
        Some(source)
    }

    fn index(self) -> Option<Source> {
        let mut source = self.source;
        source
            .tracks
            .raw
            .par_iter_mut()
            .zip(self.events.raw)
            .for_each(|(track, events)| *track = track.with_rows(events.into_rows()));
        let counter = |Series {
                           info,
                           samples,
                           held,
                       }| {
            if held.is_empty() {
                Counter::new(info, samples)
            } else {
                Counter::with_holds(info, held)
            }
        };
        source.counters = self
            .series
            .raw
            .into_par_iter()
            .map(counter)
            .collect::<Vec<_>>()
            .into();
        source.mps_records.sort_by_key(|record| record.time);
        source.bounds = Span::hull_of(
            source
                .tracks
                .iter()
                .filter_map(Track::bounds)
                .chain(self.noted),
        )?;
        if let Clock::Utc { anchor } = source.clock
            && (anchor < 0 || anchor.saturating_add(source.bounds.end.max(0)) > TIME_LIMIT)
        {
            source.clock = Clock::Unanchored;
            source.warnings.add(WarningKind::Malformed, || {
                "Its wall-clock anchor is impossible and is ignored".into()
            });
        }
        Some(source)
    }

    /// CUPTI writes zero for a time it missed. A true zero has other events near it.
    fn drop_events_at_false_zero(&mut self) {
        let starts = || {
            self.events
                .iter()
                .flat_map(Pending::iter)
                .map(|event| event.span.start)
                .filter(|&start| start > 0)
        };
        if starts().next().is_some() && starts().all(|start| start > 24 * HOUR) {
            let count =
                |events: &[Pending]| events.iter().map(Pending::count).sum::<usize>() as u64;
            let before = count(&self.events.raw);
            self.events
                .iter_mut()
                .for_each(|events| events.retain(|span| span.start > 0));
            self.count_untimed(before - count(&self.events.raw));
        }
    }
}

pub fn is_plausible(time: Ns) -> bool {
    (EARLIEST_TIME..=TIME_LIMIT).contains(&time)
}
