//! Feeds the chunks of one source to the builder. Both a file and the live view are read this way.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::chunk::{Chunk, StoredCounter, StoredTrack, StoredType};
use crate::model::{
    CounterId, EventKind, EventType, EventTypeId, MpsEvent, MpsRecord, NO_ARGUMENTS, Ns,
    ProcessInfo, RowEvent, SourceBuilder, SourceProcessId, SpareIds,
};

/// It takes the chunks in their order. Any of them may be missing.
#[derive(Clone)]
pub struct Assembler {
    pub builder: SourceBuilder,
    /// The builder's id for each counter, by the id that the chunks give it.
    counter_ids: FxHashMap<CounterId, CounterId>,
    /// The builder's ids of the counters that have been forgotten.
    spare_counters: SpareIds<CounterId>,
}

impl Assembler {
    pub fn new(file: &Path) -> Self {
        let mut builder = SourceBuilder::default();
        builder.source.path = file.to_owned();
        Self {
            builder,
            counter_ids: FxHashMap::default(),
            spare_counters: SpareIds::default(),
        }
    }

    pub fn add(&mut self, mut chunk: Chunk) {
        std::mem::take(&mut chunk.facts).apply_to(&mut self.builder.source);
        self.add_processes(std::mem::take(&mut chunk.processes));
        self.add_mps_records(std::mem::take(&mut chunk.mps_records));

        let bounds = chunk.saved.map_or(chunk.span, |saved| saved.source_bounds);
        self.builder.note_time(bounds.start);
        self.builder.note_time(bounds.end);

        self.add_records(chunk);
    }

    /// Takes only the events and samples, for an assembler that knows the rest already.
    pub(super) fn add_records(&mut self, chunk: Chunk) {
        let mut type_ids = Vec::new();
        for stored in &chunk.types {
            let name = &chunk.names[stored.name as usize];
            type_ids.push(self.add_event_type(stored, name));
        }

        for track in &chunk.tracks {
            self.add_events(track, &type_ids);
        }
        for counter in chunk.counters {
            self.add_samples(counter);
        }
    }

    /// See [`SourceBuilder::forget_before`].
    pub(super) fn forget_before(&mut self, time: Ns) {
        self.builder.forget_before(time);

        self.counter_ids.retain(|_, &mut counter| {
            let is_kept = !self.builder.is_spent(counter);
            if !is_kept {
                self.spare_counters.add(counter);
            }
            is_kept
        });
    }

    /// The source's id for a counter, by the id that the chunks give it.
    pub(super) fn counter_id(&self, stored: CounterId) -> Option<CounterId> {
        self.counter_ids.get(&stored).copied()
    }

    fn add_processes(&mut self, news: BTreeMap<SourceProcessId, ProcessInfo>) {
        let processes = &mut self.builder.source.processes;

        for (id, process) in news {
            // The processes before it may come in a later chunk, or have been lost with one.
            if id.index() >= processes.len() {
                processes.resize(id.index() + 1, ProcessInfo::default());
            }
            processes[id] = process;
        }
    }

    fn add_mps_records(&mut self, records: Vec<MpsRecord>) {
        let source = &mut self.builder.source;

        for record in records {
            if let MpsEvent::ServesGpu(gpu) = record.event
                && gpu.index() >= source.metadata.gpus.len()
            {
                continue;
            }
            source.mps_records.push(record);
        }
    }

    fn add_event_type(&mut self, stored: &StoredType, name: &str) -> EventTypeId {
        let names = &mut self.builder.source.names;
        let name = if stored.kind == EventKind::Kernel {
            names.intern_kernel(name)
        } else {
            names.intern(name)
        };

        self.builder.event_type(EventType {
            kind: stored.kind,
            name,
            detail: stored.detail,
        })
    }

    /// `type_ids` has the builder's id for each of the chunk's types.
    fn add_events(&mut self, stored: &StoredTrack, type_ids: &[EventTypeId]) {
        let builder = &mut self.builder;
        let track = builder.track(stored.key);
        builder.describe_track(track, stored.priority, stored.green_sms);

        let id_shift = builder
            .arguments_of(track)
            .append(stored.arguments.blocks());

        for event in &stored.events {
            let arguments = match event.arguments {
                NO_ARGUMENTS => NO_ARGUMENTS,
                id => id.saturating_add(id_shift),
            };
            let event = RowEvent {
                span: event.span,
                type_id: type_ids[event.type_index as usize],
                correlation: event.correlation,
                arguments,
            };
            builder.add_row_event(track, event);
        }
    }

    pub(super) fn add_samples(&mut self, stored: StoredCounter) {
        let builder = &mut self.builder;
        let known = self.counter_ids.entry(stored.id);
        let counter = *known.or_insert_with(|| match self.spare_counters.take() {
            Some(spare) => {
                builder.replace_counter(spare, stored.info);
                spare
            }
            None => builder.add_counter(stored.info),
        });

        for (span, value) in stored.samples {
            if stored.has_holds {
                builder.add_held_value(counter, span, value);
            } else {
                builder.add_sample(counter, span.start, Some(value));
            }
        }
    }
}
