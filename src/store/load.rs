//! Turns the chunks that were found in a file into its sources, and warns of those that were not.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::assembler::Assembler;
use super::chunk::Chunk;
use super::codec::Sealed;
use super::decoding::{DecodedChunk, decode_ahead};
use super::losses::Survivors;
use super::warning::{MissingChunks, StoreWarning};
use crate::model::{Arrangement, Intervals, Ns, Source, SourceId};

/// What a reader found in a file.
pub struct FoundChunks {
    /// By their sequence numbers.
    pub chunks: BTreeMap<u64, Sealed>,
    /// Whether the file's table was broken, or a row failed its checksum.
    pub has_damage: bool,
}

/// All that a file holds.
#[derive(Default)]
pub struct Contents {
    pub sources: Vec<Source>,
    /// Its source ids are positions in `sources`.
    pub arrangement: Option<Arrangement>,
}

/// `proceed` is told how far the work is, from 0 to 1, and can stop it.
pub fn assemble<E>(
    file: &Path,
    found: FoundChunks,
    mut proceed: impl FnMut(f64) -> Result<(), E>,
) -> Result<Contents, E> {
    let chunk_count = found.chunks.len();
    let mut assembly = FileAssembly::new(file, &found);

    decode_ahead(
        found.chunks.into_values(),
        |decoded| assembly.add_decoded(decoded),
        |taken_count| proceed(taken_count as f64 / chunk_count.max(1) as f64),
    )?;
    Ok(assembly.finish())
}

/// All the sources of one file, while they are built.
struct FileAssembly<'a> {
    file: &'a Path,
    /// By each source's number in the file.
    sources: BTreeMap<u32, SourceAssembly>,
    arrangement: Option<Arrangement>,

    /// The numbers of the chunks that could be decoded.
    read_chunks: BTreeSet<u64>,
    /// The highest number that a chunk of the file is known to have had.
    last_sequence: Option<u64>,
    /// Whether the chunk that ends the file was found.
    is_closed: bool,
    has_damage: bool,
}

struct SourceAssembly {
    assembler: Assembler,
    survivors: Survivors,
}

impl<'a> FileAssembly<'a> {
    fn new(file: &'a Path, found: &FoundChunks) -> Self {
        Self {
            file,
            sources: BTreeMap::new(),
            arrangement: None,
            read_chunks: BTreeSet::new(),
            last_sequence: found.chunks.keys().next_back().copied(),
            is_closed: found.chunks.values().any(Sealed::is_last),
            has_damage: found.has_damage,
        }
    }

    fn add_decoded(&mut self, decoded: DecodedChunk) {
        match decoded.chunk {
            Some(chunk) => self.add(decoded.sequence, chunk),
            None => self.has_damage = true,
        }
    }

    fn add(&mut self, sequence: u64, mut chunk: Chunk) {
        self.read_chunks.insert(sequence);
        if let Some(arrangement) = chunk.arrangement.take() {
            self.arrangement = Some(arrangement);
        }

        let new_source = || SourceAssembly {
            assembler: Assembler::new(self.file),
            survivors: Survivors::default(),
        };
        let source = self.sources.entry(chunk.source).or_insert_with(new_source);
        source.survivors.add(sequence, &mut chunk);
        source.assembler.add(chunk);
    }

    fn finish(mut self) -> Contents {
        let read_sources: BTreeSet<u32> = self.sources.keys().copied().collect();

        let mut sources = Vec::new();
        let mut new_ids = BTreeMap::new();
        for (number, assembly) in std::mem::take(&mut self.sources) {
            let Some(mut source) = assembly.assembler.builder.finish() else {
                continue;
            };

            self.note_missing_chunks(&mut source, &assembly.survivors, &read_sources);
            new_ids.insert(SourceId(number), SourceId(sources.len() as u32));
            sources.push(source);
        }

        let new_id = |id| new_ids.get(&id).copied();
        let arrangement = self.arrangement.map(|saved| saved.renumbered(new_id));
        Contents {
            sources,
            arrangement,
        }
    }

    /// Gives the source its losses and its warnings. `read_sources` has the numbers of the sources
    /// of which any chunk was read.
    fn note_missing_chunks(
        &self,
        source: &mut Source,
        survivors: &Survivors,
        read_sources: &BTreeSet<u32>,
    ) {
        let mut losses = survivors.losses(source, &self.read_chunks);
        losses.extend(survivors.lost_companions(read_sources));
        let lost = Intervals::covering(losses.iter().map(|loss| loss.span));
        source.coverage.losses.extend(losses);

        // Damage leaves broken rows or pages behind. A write that failed leaves only its number
        // unused.
        let missing =
            self.describe_missing_chunks(source, lost.covered(source.bounds), read_sources);
        let is_from_recorder = survivors.are_from_recorder(source);
        let cause = if is_from_recorder && !self.has_damage {
            StoreWarning::UnwrittenChunks(missing)
        } else {
            StoreWarning::DamagedChunks(missing)
        };
        source.warnings.warn_many(cause, missing.count);

        if self.is_closed {
            return;
        }
        if is_from_recorder {
            let kept = source.bounds.duration();
            source
                .warnings
                .warn(StoreWarning::UnclosedRecording { kept });
        } else {
            source.warnings.warn(StoreWarning::UnclosedSavedFile);
        }
    }

    /// Chunks and sources are numbered from 0, so the highest number tells how many there were.
    fn describe_missing_chunks(
        &self,
        source: &Source,
        lost_time: Ns,
        read_sources: &BTreeSet<u32>,
    ) -> MissingChunks {
        let chunk_count = self.last_sequence.map_or(0, |last| last.saturating_add(1));
        let source_count = read_sources.last().map_or(0, |&last| u64::from(last) + 1);

        MissingChunks {
            count: chunk_count.saturating_sub(self.read_chunks.len() as u64),
            lost_sources: source_count - read_sources.len() as u64,
            lost_time,
            may_be_of_other_sources: source.saved_in.is_some(),
        }
    }
}
