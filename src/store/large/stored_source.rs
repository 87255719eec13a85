//! One source of a large file, which gives any span of itself in detail or as an overview.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::block::Block;
use super::chunk_file::{ChunkFile, Table};
use super::damage::{FileDamage, SourceDamage};
use super::from_blocks::{add_placeholders, counter_overviews};
use super::nearby_samples::NearbySamples;
use crate::model::{
    LargeSource, MILLISECOND, Ns, OriginalProcess, OverviewSteps, Part, Source, Span, TrackKey,
};
use crate::store::assembler::Assembler;
use crate::store::block_figures::ListedChunk;
use crate::store::chunk::{Chunk, Companion};
use crate::store::decoding::{DecodedChunk, decode_ahead};
use crate::store::overview::Grid;
use crate::store::warning::StoreWarning;

/// A part has the events this far around its span too: the calls of its first kernels, and the
/// work before its first gap.
const SURROUNDINGS: Ns = 100 * MILLISECOND;
/// The samples around a part are sought in this many blocks on each side.
const NEARBY_BLOCKS: usize = 64;

pub struct StoredSource {
    file: Arc<ChunkFile>,
    /// It has all the source's tables, tracks and counters, and no event or sample.
    skeleton: Assembler,
    blocks: Vec<Block>,
    track_bounds: BTreeMap<TrackKey, Span>,
    processes: Vec<OriginalProcess>,
    most_records: u64,
    /// Whether a recorder wrote it, as against saving.
    is_from_recorder: bool,
    /// The chunks that have turned out to be unreadable.
    damaged_chunks: Mutex<BTreeSet<u64>>,
    companions: Vec<Companion>,
    pub file_damage: FileDamage,
}

impl StoredSource {
    pub fn new(path: &Path, file: Arc<ChunkFile>, most_records: u64) -> Self {
        Self {
            file,
            skeleton: Assembler::new(path),
            blocks: Vec::new(),
            track_bounds: BTreeMap::new(),
            processes: Vec::new(),
            most_records,
            is_from_recorder: true,
            damaged_chunks: Mutex::default(),
            companions: Vec::new(),
            file_damage: FileDamage::default(),
        }
    }

    pub fn add_block(&mut self, mut chunk: Chunk) {
        let Some(block) = Block::take_from(&mut chunk) else {
            return;
        };

        for (track, bounds) in chunk.tracks.iter().zip(&block.figures.track_bounds) {
            if let Some(bounds) = *bounds {
                let known = self.track_bounds.entry(track.key).or_insert(bounds);
                *known = known.hull(bounds);
            }
        }
        if !chunk.original_processes.is_empty() {
            self.processes = std::mem::take(&mut chunk.original_processes);
        }
        if !chunk.companions.is_empty() {
            self.companions = std::mem::take(&mut chunk.companions);
        }
        self.is_from_recorder &= chunk.saved.is_none();

        self.skeleton.add(chunk);
        self.blocks.push(block);
    }

    /// For a file that lacks its last chunk.
    pub fn warn_of_missing_end(&mut self) {
        let spans = self.blocks.iter().map(|block| block.figures.span);
        let kept = Span::hull_of(spans).map_or(0, Span::duration);

        self.skeleton.builder.warn(if self.is_from_recorder {
            StoreWarning::UnclosedRecording { kept }
        } else {
            StoreWarning::UnclosedSavedFile
        });
    }

    pub fn chunks(&self) -> impl Iterator<Item = &ListedChunk> {
        self.blocks.iter().flat_map(|block| &block.figures.chunks)
    }

    /// Declared times move every sample of a log, and a journal's tasks are found by their names.
    pub fn needs_all_records(&self) -> bool {
        let source = &self.skeleton.builder.source;
        source.has_workers() || (source.takes_timing() && !source.is_recording())
    }

    /// Visits the chunks that can be read, and notes the others as damaged.
    pub fn read_chunks(&self, sequences: &[u64], mut visit: impl FnMut(Chunk) + Send) {
        let mut unread: BTreeSet<u64> = sequences.iter().copied().collect();
        let get = |&sequence: &u64| self.file.get(Table::Chunks, sequence);

        let take_in = |decoded: DecodedChunk| {
            if let Some(chunk) = decoded.chunk {
                unread.remove(&decoded.sequence);
                visit(chunk);
            }
        };
        let Ok(()) = decode_ahead(sequences.iter().filter_map(get), take_in, |_| {
            Ok::<(), Infallible>(())
        });

        self.damaged_chunks().append(&mut unread);
    }

    fn damaged_chunks(&self) -> MutexGuard<'_, BTreeSet<u64>> {
        let chunks = self.damaged_chunks.lock();
        chunks.unwrap_or_else(PoisonError::into_inner)
    }

    pub fn empty_source(&self) -> Source {
        self.skeleton.builder.snapshot().unwrap_or_default()
    }

    /// Samples are read for whole blocks, whose neighbours have the samples next to them.
    fn samples_around(&self, span: Span) -> (Span, NearbySamples) {
        let blocks = &self.blocks;
        let first = blocks.partition_point(|block| block.figures.span.end <= span.start);
        let end = blocks.partition_point(|block| block.figures.span.start < span.end);

        let mut sampled = span;
        for block in blocks.iter().take(end).skip(first) {
            sampled = sampled.hull(block.figures.span);
        }

        let mut nearby = NearbySamples::around(sampled);
        let near_blocks = blocks.iter().take(end + NEARBY_BLOCKS);
        for block in near_blocks.skip(first.saturating_sub(NEARBY_BLOCKS)) {
            for counter in &block.outer_samples {
                nearby.add(counter);
            }
        }
        (sampled, nearby)
    }

    fn read_records(&self, span: Span) -> Source {
        let surroundings = span.padded(SURROUNDINGS);
        let (sampled, mut nearby) = self.samples_around(span);

        let mut sequences = Vec::new();
        for chunk in self.chunks() {
            let has_events = chunk.events.is_some_and(|it| it.meets(surroundings));
            let has_samples = chunk.samples.is_some_and(|it| it.meets(sampled));
            if has_events || has_samples {
                sequences.push(chunk.sequence);
            }
        }

        let mut assembler = self.skeleton.clone();
        self.read_chunks(&sequences, |mut chunk| {
            chunk.keep_only_known_to(&assembler.builder.source);
            for track in &mut chunk.tracks {
                let events = &mut track.events;
                events.retain(|event| event.span.touches(surroundings));
            }
            chunk.tracks.retain(|track| !track.events.is_empty());
            for counter in &mut chunk.counters {
                nearby.take_outside(counter);
            }
            assembler.add_records(chunk);
        });
        for counter in nearby.into_nearest() {
            assembler.add_samples(counter);
        }

        let source = assembler.builder.finish_with_empty_lanes();
        source.unwrap_or_default()
    }

    /// Gives a source that has the records of `span` all that it says of the whole.
    fn make_part(self: Arc<Self>, source: &mut Source, span: Span, steps: Option<OverviewSteps>) {
        for track in &mut source.tracks {
            if let Some(&bounds) = self.track_bounds.get(&track.key) {
                track.make_part_of(bounds);
            }
        }

        let mut span = span;
        if span.start <= source.bounds.start {
            span.start = Ns::MIN;
        }
        if span.end > source.bounds.end {
            span.end = Ns::MAX;
        }

        source.part = Some(Part {
            span,
            overview: steps,
            processes: self.processes.clone(),
            most_records: self.most_records,
            whole: self,
        });
    }

    fn note_missing_chunks(&self, source: &mut Source) {
        let damaged = self.damaged_chunks();
        let is_missing =
            |chunk: &&ListedChunk| chunk.is_unwritten || damaged.contains(&chunk.sequence);

        let own = SourceDamage {
            missing_chunks: self.chunks().filter(is_missing).collect(),
            companions: &self.companions,
            is_sound_recording: self.is_from_recorder && damaged.is_empty(),
        };
        self.file_damage.note_in(source, &own);
    }
}

impl LargeSource for StoredSource {
    fn record_count(&self, span: Span) -> u64 {
        let counts = self.blocks.iter().map(|block| block.record_count_in(span));
        counts.sum::<f64>() as u64
    }

    fn detail(self: Arc<Self>, span: Span) -> Source {
        let mut source = self.read_records(span);
        self.note_missing_chunks(&mut source);

        if span != Span::ALL {
            self.make_part(&mut source, span, None);
        }
        source
    }

    fn overview(self: Arc<Self>, span: Span, step: Ns) -> Source {
        let mut source = self.empty_source();
        let bounds = Span::new(source.bounds.start, source.bounds.end + 1);
        let grid = Grid::with_step(span.clipped(bounds), step);

        let longest_stored = add_placeholders(&mut source, &self.blocks, grid, bounds);
        source.counters = counter_overviews(&source, &self.blocks, &self.skeleton, grid);
        self.note_missing_chunks(&mut source);

        let steps = OverviewSteps {
            length: step,
            longest_stored,
        };
        self.make_part(&mut source, span, Some(steps));
        source
    }
}

impl fmt::Debug for StoredSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StoredSource of {} blocks", self.blocks.len())
    }
}
