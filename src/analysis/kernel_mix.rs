//! Which categories, names and streams have the most kernel time, so that those get the colours.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

use super::meanings::Meanings;
use crate::harmonize::Timeline;
use crate::model::{CategoryId, EventTypeId, Ns, SourceId, Stream, TrackKind, TrackRef};

pub struct KernelMix {
    /// Those with kernels, and the one with the most time first.
    pub categories: Vec<(CategoryId, Ns)>,
    /// The short names of kernels and graphs, in the same order.
    pub names: Vec<String>,
    /// A track of each stream number, in the same order. Equal numbers mean the same on all ranks.
    pub streams: Vec<TrackRef>,

    name_positions: BTreeMap<SourceId, TiVec<EventTypeId, Option<u32>>>,
    stream_positions: FxHashMap<i64, usize>,
}

/// The summed durations of a timeline's kernels and graphs.
#[derive(Default)]
struct KernelTimes {
    /// Absent for a type of which there is no kernel or graph.
    by_type: BTreeMap<SourceId, TiVec<EventTypeId, Option<Ns>>>,
    by_stream: IndexMap<i64, (TrackRef, Ns)>,
}

impl KernelMix {
    pub fn new(timeline: &Timeline, meanings: &Meanings) -> Self {
        let mut times = KernelTimes::default();
        for track in timeline.tracks() {
            times.add_track(timeline, track);
        }

        let mut by_category = IndexMap::<CategoryId, Ns>::new();
        let mut by_name = IndexMap::<&str, Ns>::new();
        for (&source, by_type) in &times.by_type {
            for (type_id, &time) in by_type.iter_enumerated() {
                let Some(time) = time else {
                    continue;
                };

                let category = meanings.category(source, type_id);
                add_time(
                    &mut by_category,
                    category.unwrap_or(CategoryId::OTHER),
                    time,
                );
                add_time(&mut by_name, short_name(timeline, source, type_id), time);
            }
        }

        by_category.sort_by_key(|_, &time| Reverse(time));
        by_name.sort_by_key(|_, &time| Reverse(time));
        times.by_stream.sort_by_key(|_, &(_, time)| Reverse(time));

        let mut name_positions = BTreeMap::new();
        for (&source, by_type) in &times.by_type {
            let names = by_type.keys().map(|id| short_name(timeline, source, id));
            let positions = names.map(|name| Some(by_name.get_index_of(name)? as u32));
            name_positions.insert(source, positions.collect());
        }

        Self {
            categories: by_category.into_iter().collect(),
            names: by_name.into_keys().map(String::from).collect(),
            streams: times.by_stream.values().map(|&(track, _)| track).collect(),
            name_positions,
            stream_positions: times.by_stream.into_keys().zip(0..).collect(),
        }
    }

    /// A position in `names`.
    pub fn position_of_name(&self, source: SourceId, type_id: EventTypeId) -> Option<usize> {
        Some(self.name_positions.get(&source)?[type_id]? as usize)
    }

    /// A position in `streams`.
    pub fn position_of_stream(&self, stream: Stream) -> Option<usize> {
        self.stream_positions.get(&stream.id).copied()
    }
}

impl KernelTimes {
    fn add_track(&mut self, timeline: &Timeline, reference: TrackRef) {
        let track = timeline.track(reference);
        let TrackKind::Work(stream) = track.key.kind else {
            return;
        };

        let by_type = self.by_type.entry(reference.source).or_default();
        by_type.resize(timeline.source(reference.source).event_types.len(), None);
        let (_, of_stream) = self.by_stream.entry(stream.id).or_insert((reference, 0));

        for row in track.rows() {
            *of_stream = of_stream.saturating_add(row.spans().total());

            for event in row.events() {
                let time = by_type[event.type_id].get_or_insert(0);
                *time = time.saturating_add(event.span.duration());
            }
        }
    }
}

fn short_name(timeline: &Timeline, source: SourceId, type_id: EventTypeId) -> &str {
    let source = timeline.source(source);
    source.names.short(source.event_type(type_id).name)
}

fn add_time<Key: Hash + Eq>(times: &mut IndexMap<Key, Ns>, key: Key, time: Ns) {
    let total = times.entry(key).or_default();
    *total = total.saturating_add(time);
}
