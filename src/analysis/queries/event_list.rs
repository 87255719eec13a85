//! The rows of the Events table: the events in a range, filtered by name and sorted.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::event_scope::EventScope;
use super::name_filter::NameFilter;
use crate::harmonize::Timeline;
use crate::model::{EventRef, Ns, TrackRef};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EventOrder {
    Start,
    Duration,
    Name,
    Kind,
    Lane,
}

/// The fields are in the order that sorts the table.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SortableEvent {
    /// What the chosen order goes by, as a number.
    key: i64,
    start: Ns,
    event: EventRef,
}

/// The events are in ascending order, and by start where `order` makes them equal.
pub fn list_events(
    timeline: &Timeline,
    scope: &EventScope,
    query: &str,
    order: EventOrder,
    gpu_only: bool,
) -> Vec<EventRef> {
    let filter = NameFilter::new(timeline, query);
    let name_ranks = match order {
        EventOrder::Name => rank_names(timeline),
        _ => FxHashMap::default(),
    };

    let mut events = Vec::new();
    for (lane, track) in tracks_in_lane_order(timeline).into_iter().enumerate() {
        let source = timeline.source(track.source);
        let accepts = filter.for_track(track);

        timeline.for_each_event(track, scope.range, |found| {
            let type_id = found.type_id();
            let event_type = source.event_type(type_id);
            let is_of_kind = !gpu_only || event_type.kind.runs_on_gpu();
            if !is_of_kind || !scope.admits(found.reference) || !accepts(type_id, found.arguments())
            {
                return;
            }

            let key = match order {
                EventOrder::Start => 0,
                EventOrder::Duration => found.span.duration(),
                EventOrder::Name => name_ranks[source.names.short(event_type.name)],
                EventOrder::Kind => event_type.kind as i64,
                EventOrder::Lane => lane as i64,
            };
            events.push(SortableEvent {
                key,
                start: found.span.start,
                event: found.reference,
            });
        });
    }

    events.par_sort_unstable();
    events.into_iter().map(|sorted| sorted.event).collect()
}

fn tracks_in_lane_order(timeline: &Timeline) -> Vec<TrackRef> {
    let mut tracks = Vec::new();
    for gpu in &timeline.gpus {
        for process in &gpu.processes {
            tracks.extend(&process.tracks);
        }
        tracks.extend(&gpu.turn_tracks);
    }
    tracks
}

/// The place of each short name in the alphabet, so that millions of events sort by a number.
fn rank_names(timeline: &Timeline) -> FxHashMap<&str, i64> {
    let mut names = Vec::new();
    for placed in timeline.sources.values() {
        for event_type in &placed.source.event_types {
            names.push(placed.source.names.short(event_type.name));
        }
    }

    names.sort_by_cached_key(|name| name.to_lowercase());
    names.into_iter().zip(0..).collect()
}
