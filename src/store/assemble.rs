//! Chunks back into sources.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::losses::Survivors;
use super::{Chunk, Sealed, decode};
use crate::model::{
    Arrangement, EventKind, EventType, Intervals, MpsEvent, Ns, ProcessInfo, Source, SourceBuilder,
    SourceId, WarningKind,
};
use crate::text::{counted, duration};

/// Chunks are decoded in parallel, about this many unpacked bytes at a time, while those before are added.
const BATCH_BYTES: usize = 8 << 20;

/// Builds one source from its chunks, in their order. Any of them may be missing.
pub struct Assembler {
    pub builder: SourceBuilder,
    counters: FxHashMap<crate::model::CounterId, crate::model::CounterId>,
}

impl Assembler {
    pub fn new(file: &Path) -> Self {
        let mut builder = SourceBuilder::default();
        builder.source.path = file.to_owned();
        Self {
            builder,
            counters: FxHashMap::default(),
        }
    }

    pub fn add(&mut self, mut chunk: Chunk) {
        self.take_facts(&mut chunk);
        let builder = &mut self.builder;
        builder.note_time(chunk.span.start);
        builder.note_time(chunk.span.end);
        let mut types = Vec::new();
        for stored in &chunk.types {
            let (names, text) = (
                &mut builder.source.names,
                &chunk.names[stored.name as usize],
            );
            let name = if stored.kind == EventKind::Kernel {
                names.intern_kernel(text)
            } else {
                names.intern(text)
            };
            types.push(builder.event_type(EventType {
                kind: stored.kind,
                name,
                detail: stored.detail,
            }));
        }
        for stored in &chunk.tracks {
            let track = builder.track(stored.key);
            builder.describe_track(track, stored.priority, stored.green_sms);
            for event in &stored.events {
                builder.add_event(
                    track,
                    event.span,
                    types[event.type_index as usize],
                    event.correlation,
                );
            }
        }
        for stored in chunk.counters {
            let counter = *self
                .counters
                .entry(stored.id)
                .or_insert_with(|| builder.add_counter(stored.info));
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
            let parts = facts
                .name
                .iter()
                .flat_map(|part| Path::new(part).components());
            source
                .path
                .extend(parts.filter(|part| matches!(part, Component::Normal(_))));
        }
        (source.format, source.host, source.clock) = (facts.format, facts.host, facts.clock);
        (source.resolution, source.utc_offset) = (facts.resolution, facts.utc_offset);
        (source.counts_from_start, source.mps_clues) = (facts.counts_from_start, facts.mps_clues);
        (source.warnings, source.scenario) = (facts.warnings, facts.scenario);
        source.assumed_interval = facts.assumed_interval;
        source.coverage.kept = facts.kept;
        source.coverage.extract = facts.extract;
        source.coverage.losses = facts.losses;
        source.warnings.append(facts.newer_warnings);
        source.holder_names = facts.holder_names;
        source.observed.update(facts.observed);
        let known = facts.gpus.len().min(source.gpus.len());
        source.gpus.raw.splice(..known, facts.gpus);
        for (index, process) in std::mem::take(&mut chunk.processes) {
            if index.index() >= source.processes.len() {
                source
                    .processes
                    .resize(index.index() + 1, ProcessInfo::default());
            }
            source.processes[index] = process;
        }
        chunk.mps_records.retain(
            |record| !matches!(record.event, MpsEvent::ServesGpu(gpu) if gpu.index() >= source.gpus.len()),
        );
        source.mps_records.append(&mut chunk.mps_records);
    }
}

#[derive(Default)]
pub struct Contents {
    pub sources: Vec<Source>,
    /// Its source ids are indexes into `sources`.
    pub arrangement: Option<Arrangement>,
}

/// What a reader found in a file.
pub struct FoundChunks {
    /// By their numbers.
    pub chunks: BTreeMap<u64, Sealed>,
    /// Whether its table was broken, or a row failed its checksum.
    pub has_damage: bool,
}

/// `proceed` is told how far the work is, from 0 to 1, and can stop it.
pub fn assemble<E>(
    file: &Path,
    found: FoundChunks,
    mut proceed: impl FnMut(f64) -> Result<(), E>,
) -> Result<Contents, E> {
    let total = found.chunks.len();
    let mut assembly = Assembly {
        file,
        last_sequence: found.chunks.keys().next_back().copied(),
        is_closed: found.chunks.values().any(Sealed::is_last),
        has_damage: found.has_damage,
        read: BTreeSet::new(),
        parts: BTreeMap::new(),
        arrangement: None,
    };

    let mut rest = found.chunks.into_values();
    let mut decoded = Vec::new();
    while rest.len() + decoded.len() > 0 {
        proceed(1.0 - rest.len() as f64 / total as f64)?;

        let batch = take_batch(&mut rest);
        let decode_batch = || {
            batch
                .par_iter()
                .map(|sealed| (sealed.sequence(), decode(sealed)))
                .collect()
        };
        ((), decoded) = rayon::join(|| assembly.add_all(decoded), decode_batch);
    }
    Ok(assembly.finish())
}

fn take_batch(rest: &mut impl Iterator<Item = Sealed>) -> Vec<Sealed> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    while bytes < BATCH_BYTES
        && let Some(sealed) = rest.next()
    {
        bytes += sealed.unpacked_size();
        batch.push(sealed);
    }
    batch
}

/// All the sources of one file, while they are built.
struct Assembly<'a> {
    file: &'a Path,
    last_sequence: Option<u64>,
    is_closed: bool,
    has_damage: bool,
    /// The numbers of the chunks that could be decoded.
    read: BTreeSet<u64>,
    /// By the source's number in the file.
    parts: BTreeMap<u32, Part>,
    arrangement: Option<Arrangement>,
}

struct Part {
    assembler: Assembler,
    survivors: Survivors,
}

impl Assembly<'_> {
    fn add_all(&mut self, decoded: Vec<(u64, Option<Chunk>)>) {
        for (sequence, chunk) in decoded {
            let Some(mut chunk) = chunk else {
                self.has_damage = true;
                continue;
            };
            self.read.insert(sequence);
            self.arrangement = chunk.arrangement.take().or(self.arrangement.take());

            let new_part = || Part {
                assembler: Assembler::new(self.file),
                survivors: Survivors::default(),
            };
            let part = self.parts.entry(chunk.source).or_insert_with(new_part);
            // An index knows of chunks after the last one that is left.
            self.last_sequence = self
                .last_sequence
                .max(chunk.index.last().map(|entry| entry.sequence));
            part.survivors.add(sequence, &mut chunk);
            part.assembler.add(chunk);
        }
    }

    fn finish(mut self) -> Contents {
        let left: BTreeSet<_> = self.parts.keys().copied().collect();
        let mut numbers = Vec::new();
        let mut sources = Vec::new();
        for (
            number,
            Part {
                assembler,
                survivors,
            },
        ) in std::mem::take(&mut self.parts)
        {
            let Some(mut source) = assembler.builder.finish() else {
                continue;
            };

            let mut losses = survivors.losses(&source, &self.read);
            losses.extend(survivors.lost_companions(&left));
            let lost_time =
                Intervals::covering(losses.iter().map(|loss| loss.span)).covered(source.bounds);
            source.coverage.losses.extend(losses);

            let is_from_recorder = survivors.are_from_recorder(&source);
            let effect = effect_of_missing_chunks(&source, lost_time, &left);
            self.warn_of_missing_chunks(&mut source, &effect, is_from_recorder);
            self.warn_if_unclosed(&mut source, is_from_recorder);

            numbers.push(number);
            sources.push(source);
        }

        let index_of = |id: SourceId| {
            Some(SourceId(
                numbers.iter().position(|&number| number == id.0)? as u32
            ))
        };
        Contents {
            sources,
            arrangement: self
                .arrangement
                .map(|arrangement| arrangement.renumbered(index_of)),
        }
    }

    fn warn_of_missing_chunks(&self, source: &mut Source, effect: &str, is_from_recorder: bool) {
        let numbered = self.last_sequence.map_or(0, |last| last.saturating_add(1));
        let missing = numbered.saturating_sub(self.read.len() as u64);

        source.warnings.add_many(WarningKind::Malformed, missing, || {
            let chunks = counted(missing, "chunk");

            // Damage leaves broken rows or pages behind. A write that failed leaves only its number unused.
            if is_from_recorder && !self.has_damage {
                format!(
                    "The recorder could not write {chunks}, as on a full disk, so {effect}. They are missing from every copy"
                )
            } else {
                format!("The file has {chunks} damaged or missing, so {effect}. Copy it again if the original is whole")
            }
        });
    }

    fn warn_if_unclosed(&self, source: &mut Source, is_from_recorder: bool) {
        if self.is_closed {
            return;
        }

        let message = if is_from_recorder {
            format!(
                "The file ends early: its recorder was killed, ran out of disk or still runs, or the copy is cut off. Its whole chunks, {}, are kept",
                duration(source.bounds.duration())
            )
        } else {
            "The saved file's end is damaged or cut off, so events or whole sources that were saved there are absent. Copy it again if the original is whole".to_owned()
        };
        source.warnings.add(WarningKind::Truncated, || message);
    }
}

/// `left` has the numbers of the file's sources of which a chunk could be read.
fn effect_of_missing_chunks(source: &Source, lost_time: Ns, left: &BTreeSet<u32>) -> String {
    let numbered = left.last().map_or(0, |&last| u64::from(last) + 1);
    let lost_sources = numbered - left.len() as u64;

    let mut effects = Vec::new();
    if lost_sources > 0 {
        effects.push(format!(
            "it has lost {} that it held beside this one",
            counted(lost_sources, "whole source")
        ));
    }
    if lost_time > 0 {
        effects.push(format!(
            "one or more lanes lack events for {}, which is not counted as idle",
            duration(lost_time)
        ));
    }

    if !effects.is_empty() {
        effects.join(", and ")
    } else if source.saved_in.is_some() {
        "parts of this source or of another in it are absent".to_owned()
    } else {
        "parts of it are absent".to_owned()
    }
}
