//! A chunk that is being filled.

use rustc_hash::FxHashMap;

use super::chunk::{StoredCounter, StoredTrack};
use super::{Chunk, StoredEvent, StoredType};
use crate::model::{CounterId, CounterInfo, Span, TrackKey};

#[derive(Clone, Copy)]
pub struct TrackSlot(usize);

#[derive(Default)]
pub struct Draft {
    /// Its facts, processes and span are filled in directly.
    pub chunk: Chunk,
    names: FxHashMap<String, u32>,
    types: FxHashMap<StoredType, u32>,
    tracks: FxHashMap<TrackKey, TrackSlot>,
    counters: FxHashMap<CounterId, usize>,
    items: usize,
}

impl Draft {
    /// A chunk of this many events and samples compresses well, and still decodes in milliseconds.
    pub const FULL: usize = 1 << 18;

    pub fn is_full(&self) -> bool {
        self.items >= Self::FULL
    }

    pub fn name(&mut self, name: &str) -> u32 {
        if let Some(&index) = self.names.get(name) {
            return index;
        }
        let index = self.chunk.names.len() as u32;
        self.chunk.names.push(name.to_owned());
        self.names.insert(name.to_owned(), index);
        index
    }

    pub fn event_type(&mut self, stored: StoredType) -> u32 {
        *self.types.entry(stored).or_insert_with(|| {
            self.chunk.types.push(stored);
            self.chunk.types.len() as u32 - 1
        })
    }

    pub fn track(
        &mut self,
        key: TrackKey,
        priority: Option<i32>,
        green_sms: Option<u32>,
    ) -> TrackSlot {
        let slot = *self.tracks.entry(key).or_insert_with(|| {
            self.chunk.tracks.push(StoredTrack {
                key,
                priority,
                green_sms,
                events: Vec::new(),
            });
            TrackSlot(self.chunk.tracks.len() - 1)
        });
        let track = &mut self.chunk.tracks[slot.0];
        (track.priority, track.green_sms) =
            (priority.or(track.priority), green_sms.or(track.green_sms));
        slot
    }

    pub fn add_event(&mut self, track: TrackSlot, event: StoredEvent) {
        self.chunk.tracks[track.0].events.push(event);
        self.items += 1;
    }

    pub fn add_sample(
        &mut self,
        id: CounterId,
        info: &CounterInfo,
        has_holds: bool,
        sample: (Span, f64),
    ) {
        let index = *self.counters.entry(id).or_insert_with(|| {
            self.chunk.counters.push(StoredCounter {
                id,
                info: info.clone(),
                has_holds,
                samples: Vec::new(),
            });
            self.chunk.counters.len() - 1
        });
        self.chunk.counters[index].samples.push(sample);
        self.items += 1;
    }

    /// Adds the next chunk of the same source.
    pub fn absorb(&mut self, mut later: Chunk) {
        let names: Vec<_> = later.names.iter().map(|name| self.name(name)).collect();
        let rename = |stored: &StoredType| StoredType {
            name: names[stored.name as usize],
            ..*stored
        };
        let types: Vec<_> = later
            .types
            .iter()
            .map(|stored| self.event_type(rename(stored)))
            .collect();
        for track in &later.tracks {
            let slot = self.track(track.key, track.priority, track.green_sms);
            for event in &track.events {
                self.add_event(
                    slot,
                    StoredEvent {
                        type_index: types[event.type_index as usize],
                        ..*event
                    },
                );
            }
        }
        for counter in &later.counters {
            for &sample in &counter.samples {
                self.add_sample(counter.id, &counter.info, counter.has_holds, sample);
            }
        }
        let chunk = &mut self.chunk;
        let is_first = chunk.facts.format.is_empty();
        chunk.span = if is_first {
            later.span
        } else {
            chunk.span.hull(later.span)
        };
        let mut observed = std::mem::take(&mut chunk.facts.observed);
        observed.update(std::mem::take(&mut later.facts.observed));
        (chunk.source, chunk.facts, chunk.is_last) = (later.source, later.facts, later.is_last);
        chunk.facts.observed = observed;
        chunk.processes.extend(later.processes);
        chunk.mps_records.extend(later.mps_records);
    }
}
