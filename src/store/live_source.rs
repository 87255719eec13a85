//! The source of a running recording, in memory. It can forget its beginning.
//!
//! A recorder never uses a process's id twice, and an id is a position in a list. So that the list
//! does not grow while processes come and go, they get ids of their own here, which are used again.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::assembler::Assembler;
use super::chunk::Chunk;
use crate::model::{LossScope, Ns, ProcessInfo, Source, SourceProcessId, Span, SpareIds};

pub struct LiveSource {
    assembler: Assembler,
    /// The id here of each process that is remembered, by the recorder's.
    process_ids: FxHashMap<SourceProcessId, SourceProcessId>,
    spare_ids: SpareIds<SourceProcessId>,
    /// The length of the list of processes, once the chunk in hand has been added.
    id_count: usize,
}

impl LiveSource {
    pub fn new(path: &Path) -> Self {
        let mut assembler = Assembler::new(path);
        assembler.builder.source.coverage.is_live = true;

        Self {
            assembler,
            process_ids: FxHashMap::default(),
            spare_ids: SpareIds::default(),
            id_count: 0,
        }
    }

    pub fn add(&mut self, mut chunk: Chunk) {
        self.renumber_processes(&mut chunk);
        self.assembler.add(chunk);
    }

    /// How many event types, tracks and processes it holds. Each name has at least one type.
    pub fn description_count(&self) -> usize {
        let source = &self.assembler.builder.source;
        source.event_types.len() + source.tracks.len() + self.process_ids.len()
    }

    /// The pids of the processes that it remembers.
    pub fn pids(&self) -> impl Iterator<Item = u32> {
        let processes = self.assembler.builder.source.processes.iter();
        processes.filter_map(|process| process.pid)
    }

    /// There is none while the recording holds nothing to show.
    pub fn snapshot(&self) -> Option<Source> {
        self.assembler.builder.snapshot()
    }

    /// Makes an ordinary source of it, which says for what time it speaks if it has forgotten any.
    pub fn finish(self) -> Option<Source> {
        let mut source = self.assembler.builder.finish()?;

        source.coverage.is_live = false;
        if let Some(start) = source.coverage.forgotten_before.take() {
            source.coverage.kept = Some(Span::new(start, source.bounds.end));
        }
        Some(source)
    }

    /// Drops all that ended before `time`.
    pub fn forget_before(&mut self, time: Ns) {
        self.assembler.forget_before(time);

        let in_use: BTreeSet<_> = self.assembler.builder.processes_with_data().collect();
        let processes = &mut self.assembler.builder.source.processes;

        self.process_ids.retain(|_, &mut id| {
            let seen = processes[id].seen.as_ref();
            let is_long_gone = seen.is_none_or(|seen| seen.has_ended && seen.lifetime.end < time);
            if !is_long_gone || in_use.contains(&id) {
                return true;
            }

            processes[id] = ProcessInfo::default();
            self.spare_ids.add(id);
            false
        });
    }

    fn renumber_processes(&mut self, chunk: &mut Chunk) {
        for (id, process) in std::mem::take(&mut chunk.processes) {
            chunk.processes.insert(self.find_or_add(id), process);
        }

        // A chunk lists every process that its tracks and counters refer to.
        let own_id = |id| self.process_ids.get(&id).copied();
        for track in &mut chunk.tracks {
            track.key.process = track.key.process.and_then(own_id);
        }
        for counter in &mut chunk.counters {
            counter.info.process = counter.info.process.and_then(own_id);
        }

        // Losses are repeated for good, also those of processes that are forgotten.
        chunk.facts.losses.retain_mut(|loss| {
            if let LossScope::Process(id) = &mut loss.scope {
                let Some(own) = own_id(*id) else { return false };
                *id = own;
            }
            true
        });
    }

    /// Until ids are used again, they are the recorder's, and so those of the recording's file.
    fn find_or_add(&mut self, recorders_id: SourceProcessId) -> SourceProcessId {
        *self.process_ids.entry(recorders_id).or_insert_with(|| {
            self.spare_ids.take().unwrap_or_else(|| {
                self.id_count += 1;
                SourceProcessId::new(self.id_count - 1)
            })
        })
    }
}
