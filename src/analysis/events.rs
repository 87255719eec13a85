//! The rows of the Events table.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::NameFilter;
use crate::harmonize::Timeline;
use crate::model::{EventRef, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EventOrder {
    Start,
    Duration,
    Name,
    Kind,
    Lane,
}

/// Ascending, and by start within equal keys.
pub fn list_events(
    timeline: &Timeline,
    window: Span,
    query: &str,
    order: EventOrder,
    gpu_only: bool,
) -> Vec<EventRef> {
    let filter = NameFilter::new(timeline, query);
    let name_ranks = if order == EventOrder::Name {
        rank_names(timeline)
    } else {
        FxHashMap::default()
    };
    let of_processes = timeline.gpus.iter().flat_map(|gpu| {
        gpu.processes
            .iter()
            .flat_map(|process| &process.tracks)
            .chain(&gpu.turn_tracks)
    });
    let mut keyed = Vec::new();
    for (lane, &track) in of_processes.enumerate() {
        let (source, accepts) = (
            timeline.source(track.source),
            filter.for_source(track.source),
        );
        timeline.for_each_event(track, window, |found| {
            let (event, span) = (found.reference, found.span);
            let type_id = found.type_id();
            let event_type = source.event_type(type_id);
            if accepts(type_id) && (!gpu_only || event_type.kind.runs_on_gpu()) {
                let key = match order {
                    EventOrder::Start => 0,
                    EventOrder::Duration => span.duration(),
                    EventOrder::Name => name_ranks[source.names.short(event_type.name)],
                    EventOrder::Kind => event_type.kind as i64,
                    EventOrder::Lane => lane as i64,
                };
                keyed.push((key, span.start, event));
            }
        });
    }
    keyed.par_sort_unstable();
    keyed.into_iter().map(|(.., event)| event).collect()
}

fn rank_names(timeline: &Timeline) -> FxHashMap<&str, i64> {
    let sources = timeline.sources.values().map(|placed| &placed.source);
    let mut names: Vec<_> = sources
        .flat_map(|source| {
            source
                .event_types
                .iter()
                .map(|event_type| source.names.short(event_type.name))
        })
        .collect();
    names.sort_by_cached_key(|name| name.to_lowercase());
    names.into_iter().zip(0..).collect()
}
