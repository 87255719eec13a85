//! Drops the old part of a running recording, so that its view does not grow without limit.

use typed_index_collections::TiVec;

use super::{PendingCounter, SourceBuilder};
use crate::model::arguments::{ArgumentTable, NO_ARGUMENTS};
use crate::model::counter::CounterInfo;
use crate::model::event::EventType;
use crate::model::ids::{CounterId, EventTypeId, SourceProcessId, TrackId};
use crate::model::row::RowEvent;
use crate::model::row_packing::PendingEvents;
use crate::model::time::Ns;

impl SourceBuilder {
    /// Drops all that ended before `time`, except for processes.
    ///
    /// Names and event types get new ids. Tracks and counters keep theirs, since lanes go by them.
    pub fn forget_before(&mut self, time: Ns) {
        self.forget_events_and_their_types(time);
        self.forget_unused_arguments();
        self.note_emptied_tracks();

        for counter in &mut self.counters {
            counter.samples.forget_before(time);
        }
        self.source.metadata.observed.forget_before(time);

        if let Some(bounds) = &mut self.noted_bounds {
            bounds.start = time.min(bounds.end);
        }
        self.source.coverage.forgotten_before = Some(time);
    }

    /// The processes that have events or samples, some of them several times.
    pub fn processes_with_data(&self) -> impl Iterator<Item = SourceProcessId> {
        let tracks = self.events.iter().filter(|(_, events)| events.count() > 0);
        let counters = self
            .counters
            .iter()
            .filter(|counter| !counter.samples.is_empty());

        let of_tracks = tracks.filter_map(|(key, _)| key.process);
        of_tracks.chain(counters.filter_map(|counter| counter.info.process))
    }

    /// Whether the counter is a process's, and has no samples left. Those of a GPU are few, and
    /// keep their lanes through any silence.
    pub fn is_spent(&self, counter: CounterId) -> bool {
        let counter = &self.counters[counter];
        counter.info.process.is_some() && counter.samples.is_empty()
    }

    /// Gives the id of a spent counter to another.
    pub fn replace_counter(&mut self, counter: CounterId, info: CounterInfo) {
        self.counters[counter] = PendingCounter::new(info);
    }

    /// A program that numbers its ranges brings a new name with each, so names must go too. The
    /// events that stay put theirs into new tables.
    fn forget_events_and_their_types(&mut self, time: Ns) {
        let old_names = std::mem::take(&mut self.source.names);
        let old_types = std::mem::take(&mut self.source.event_types);
        self.event_types.clear();
        let mut new_ids: TiVec<EventTypeId, _> = vec![None; old_types.len()].into();

        for position in 0..self.events.len() {
            let all = std::mem::take(&mut self.events[position]);
            let mut kept = PendingEvents::default();

            for event in all.iter().filter(|event| event.span.end >= time) {
                let type_id = *new_ids[event.type_id].get_or_insert_with(|| {
                    let old = old_types[event.type_id];
                    let name = self.source.names.adopt(&old_names, old.name);
                    self.event_type(EventType { name, ..old })
                });
                kept.push(RowEvent { type_id, ..event });
            }
            self.events[position] = kept;
        }
    }

    fn forget_unused_arguments(&mut self) {
        for (events, arguments) in self.events.values().zip(&mut self.arguments) {
            let ids = events.iter().map(|event| event.arguments);
            let first_used = ids.filter(|&id| id != NO_ARGUMENTS).min();

            match first_used {
                Some(id) => arguments.forget_before(id),
                None => *arguments = ArgumentTable::default(),
            }
        }
    }

    fn note_emptied_tracks(&mut self) {
        self.emptied_tracks.clear();
        for (position, events) in self.events.values().enumerate() {
            if events.count() == 0 {
                self.emptied_tracks.add(TrackId::new(position));
            }
        }
    }
}
