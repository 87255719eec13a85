//! A chunk that is being filled. It lists each name, event type, track and counter only once.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::chunk::{Chunk, StoredCounter, StoredEvent, StoredTrack, StoredType};
use crate::model::{ArgumentList, ArgumentsId, CounterId, CounterInfo, Span, TrackKey};

/// A track's position in one draft. It means nothing in the next.
#[derive(Clone, Copy)]
pub struct TrackSlot(usize);

#[derive(Default)]
pub struct Draft {
    /// Its facts, processes and span are filled in directly.
    pub chunk: Chunk,

    // Each of these finds positions in the chunk's list of the same name.
    names: IndexSet<String, FxBuildHasher>,
    types: IndexSet<StoredType, FxBuildHasher>,
    tracks: IndexSet<TrackKey, FxBuildHasher>,
    counters: IndexSet<CounterId, FxBuildHasher>,

    /// Events and samples together.
    item_count: usize,
}

impl Draft {
    /// A chunk of this many events and samples compresses well, and still decodes in milliseconds.
    pub const FULL: usize = 1 << 18;

    pub fn is_full(&self) -> bool {
        self.item_count >= Self::FULL
    }

    /// The position of a name in the chunk, to which it is added if it is new.
    pub fn name(&mut self, name: &str) -> u32 {
        if let Some(position) = self.names.get_index_of(name) {
            return position as u32;
        }

        let (position, _) = self.names.insert_full(name.to_owned());
        self.chunk.names.push(name.to_owned());
        position as u32
    }

    /// The position of an event type in the chunk, to which it is added if it is new.
    pub fn event_type(&mut self, stored: StoredType) -> u32 {
        let (position, is_new) = self.types.insert_full(stored);
        if is_new {
            self.chunk.types.push(stored);
        }
        position as u32
    }

    /// Finds or adds a track, and sets whichever of `priority` and `green_sms` is given.
    pub fn track(
        &mut self,
        key: TrackKey,
        priority: Option<i32>,
        green_sms: Option<u32>,
    ) -> TrackSlot {
        let (position, is_new) = self.tracks.insert_full(key);
        if is_new {
            let track = StoredTrack::new(key, priority, green_sms);
            self.chunk.tracks.push(track);
        } else {
            let track = &mut self.chunk.tracks[position];
            track.priority = priority.or(track.priority);
            track.green_sms = green_sms.or(track.green_sms);
        }
        TrackSlot(position)
    }

    pub fn add_event(&mut self, track: TrackSlot, event: StoredEvent) {
        self.chunk.tracks[track.0].events.push(event);
        self.item_count += 1;
    }

    /// Gives the id for the event that has them.
    pub fn add_arguments(&mut self, track: TrackSlot, list: ArgumentList) -> ArgumentsId {
        let track = &mut self.chunk.tracks[track.0];
        track.has_arguments |= !list.is_empty();
        track.arguments.add(list)
    }

    /// The position of a counter in the chunk, to which it is added if it is new.
    pub fn counter(&mut self, id: CounterId, info: &CounterInfo, has_holds: bool) -> usize {
        let (position, is_new) = self.counters.insert_full(id);
        if is_new {
            self.chunk.counters.push(StoredCounter {
                id,
                info: info.clone(),
                has_holds,
                samples: Vec::new(),
            });
        }
        position
    }

    /// The arguments are the fields of a [`StoredCounter`], with one of its samples.
    pub fn add_sample(
        &mut self,
        id: CounterId,
        info: &CounterInfo,
        has_holds: bool,
        sample: (Span, f64),
    ) {
        let position = self.counter(id, info, has_holds);
        self.chunk.counters[position].samples.push(sample);
        self.item_count += 1;
    }

    /// The chunk, ready to be read without being encoded first.
    pub fn finish(mut self) -> Chunk {
        for track in &mut self.chunk.tracks {
            track.arguments = std::mem::take(&mut track.arguments).finish();
        }
        self.chunk
    }

    /// Merges the next chunk of the same recording into this one.
    pub fn absorb(&mut self, later: Chunk) {
        self.absorb_events(&later);
        for counter in &later.counters {
            for &sample in &counter.samples {
                self.add_sample(counter.id, &counter.info, counter.has_holds, sample);
            }
        }

        let chunk = &mut self.chunk;
        let is_first = chunk.facts.metadata.format.is_empty();
        chunk.span = if is_first {
            later.span
        } else {
            chunk.span.hull(later.span)
        };

        chunk.source = later.source;
        chunk.is_last = later.is_last;
        chunk.facts.update(later.facts);
        chunk.processes.extend(later.processes);
        chunk.mps_records.extend(later.mps_records);
    }

    fn absorb_events(&mut self, later: &Chunk) {
        // These give the positions here, by the positions in the later chunk.
        let names: Vec<u32> = later.names.iter().map(|name| self.name(name)).collect();
        let mut types = Vec::new();
        for &stored in &later.types {
            let name = names[stored.name as usize];
            types.push(self.event_type(StoredType { name, ..stored }));
        }

        for track in &later.tracks {
            let slot = self.track(track.key, track.priority, track.green_sms);
            let mut arguments = track.arguments.reader();

            for &event in &track.events {
                let arguments = self.add_arguments(slot, arguments.list(event.arguments));
                let type_index = types[event.type_index as usize];
                self.add_event(
                    slot,
                    StoredEvent {
                        type_index,
                        arguments,
                        ..event
                    },
                );
            }
        }
    }
}
