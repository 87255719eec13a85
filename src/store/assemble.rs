//! Chunks back into sources.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Chunk, Sealed, decode};
use crate::model::text::{counted, duration};
use crate::model::{
    Arrangement, EventKind, EventType, MpsEvent, ProcessInfo, Source, SourceBuilder, SourceId, WarningKind,
};

/// Chunks are decoded in parallel, about this many unpacked bytes at a time, while those before are added.
const BATCH_BYTES: usize = 8 << 20;

/// Builds one source from its chunks, in their order. Any of them may be missing.
pub struct Assembler {
    pub builder: SourceBuilder,
    counters: FxHashMap<usize, usize>,
}

impl Assembler {
    pub fn new(file: &Path) -> Self {
        let mut builder = SourceBuilder::default();
        builder.source.path = file.to_owned();
        Self { builder, counters: FxHashMap::default() }
    }

    pub fn add(&mut self, mut chunk: Chunk) {
        self.take_facts(&mut chunk);
        let builder = &mut self.builder;
        builder.note_time(chunk.span.start);
        builder.note_time(chunk.span.end);
        let mut types = Vec::new();
        for stored in &chunk.types {
            let (names, text) = (&mut builder.source.names, &chunk.names[stored.name as usize]);
            let name = if stored.kind == EventKind::Kernel { names.intern_kernel(text) } else { names.intern(text) };
            types.push(builder.event_type(EventType { kind: stored.kind, name, detail: stored.detail }));
        }
        for stored in &chunk.tracks {
            let track = builder.track(stored.key);
            builder.describe_track(track, stored.priority, stored.green_sms);
            for event in &stored.events {
                builder.add_event(track, event.span, types[event.type_index as usize], event.correlation);
            }
        }
        for stored in chunk.counters {
            let counter = *self.counters.entry(stored.id).or_insert_with(|| builder.add_counter(stored.info));
            for (span, value) in stored.samples {
                if stored.has_holds {
                    builder.add_held_value(counter, span, value);
                } else {
                    builder.add_sample(counter, span.start, Some(value));
                }
            }
        }
    }

    fn take_facts(&mut self, chunk: &mut Chunk) {
        let (source, facts) = (&mut self.builder.source, std::mem::take(&mut chunk.facts));
        if !facts.name.is_empty() && source.saved_in.is_none() {
            source.saved_in = Some(source.path.clone());
            let parts = facts.name.iter().flat_map(|part| Path::new(part).components());
            source.path.extend(parts.filter(|part| matches!(part, Component::Normal(_))));
        }
        (source.format, source.host, source.clock) = (facts.format, facts.host, facts.clock);
        (source.resolution, source.utc_offset) = (facts.resolution, facts.utc_offset);
        (source.counts_from_start, source.mps_clues) = (facts.counts_from_start, facts.mps_clues);
        (source.warnings, source.scenario) = (facts.warnings, facts.scenario);
        (source.assumed_interval, source.kept) = (facts.assumed_interval, facts.kept);
        source.warnings.append(facts.newer_warnings);
        source.holder_names = facts.holder_names;
        source.observed.update(facts.observed);
        let known = facts.gpus.len().min(source.gpus.len());
        source.gpus.splice(..known, facts.gpus);
        for (index, process) in std::mem::take(&mut chunk.processes) {
            if index >= source.processes.len() {
                source.processes.resize(index + 1, ProcessInfo::default());
            }
            source.processes[index] = process;
        }
        chunk
            .mps_records
            .retain(|record| !matches!(record.event, MpsEvent::ServesGpu(gpu) if gpu >= source.gpus.len()));
        source.mps_records.append(&mut chunk.mps_records);
    }
}

#[derive(Default)]
pub struct Contents {
    pub sources: Vec<Source>,
    /// Its source ids are indexes into `sources`.
    pub arrangement: Option<Arrangement>,
}

/// `proceed` is told how far the work is, from 0 to 1, and can stop it.
pub fn assemble<E>(
    file: &Path,
    chunks: BTreeMap<u64, Sealed>,
    mut proceed: impl FnMut(f64) -> Result<(), E>,
) -> Result<Contents, E> {
    let (total, is_closed) = (chunks.len(), chunks.values().any(Sealed::is_last));
    let mut lost = chunks.last_key_value().map_or(0, |(last, _)| last - (total as u64 - 1));
    let (mut assemblers, mut arrangement) = (BTreeMap::new(), None);
    let (mut rest, mut decoded) = (chunks.into_values(), Vec::<Option<Chunk>>::new());
    while rest.len() + decoded.len() > 0 {
        proceed(1.0 - rest.len() as f64 / total as f64)?;
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES
            && let Some(sealed) = rest.next()
        {
            bytes += sealed.unpacked_size();
            batch.push(sealed);
        }
        let add_previous = || {
            for chunk in decoded {
                let Some(mut chunk) = chunk else {
                    lost = lost.saturating_add(1);
                    continue;
                };
                arrangement = chunk.arrangement.take().or(arrangement.take());
                assemblers.entry(chunk.source).or_insert_with(|| Assembler::new(file)).add(chunk);
            }
        };
        ((), decoded) = rayon::join(add_previous, || batch.par_iter().map(decode).collect());
    }
    let finish = |(number, assembler): (u32, Assembler)| Some((number, assembler.builder.finish()?));
    let (numbers, mut sources): (Vec<_>, Vec<_>) = assemblers.into_iter().filter_map(finish).unzip();
    for source in &mut sources {
        warn_of_losses(source, lost, is_closed);
    }
    let index_of = |id: SourceId| Some(SourceId(numbers.iter().position(|&number| number == id.0)? as u32));
    Ok(Contents { sources, arrangement: arrangement.map(|arrangement| arrangement.renumbered(index_of)) })
}

fn warn_of_losses(source: &mut Source, lost: u64, is_closed: bool) {
    source.warnings.add_many(WarningKind::Malformed, lost, || {
        format!(
            "The file has {} damaged or missing, so parts of it are absent. Copy it again if the original is whole",
            counted(lost, "chunk")
        )
    });
    if !is_closed {
        let length = duration(source.bounds.duration());
        source.warnings.add(WarningKind::Truncated, || {
            format!(
                "The file ends early: its recorder was killed, ran out of disk or still runs, or the copy is cut off. Its whole chunks, {length}, are kept"
            )
        });
    }
}
