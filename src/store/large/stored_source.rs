//! One source of a large file, which gives any span of itself in detail or as an overview.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use typed_index_collections::TiVec;

use super::block::Block;
use super::chunk_file::{ChunkFile, Table};
use super::nearby_samples::NearbySamples;
use crate::model::{
    Counter, CounterId, Detail, EventKind, EventType, Intervals, LargeSource, Loss, LossScope,
    MILLISECOND, NO_ARGUMENTS, NO_CORRELATION, Ns, OriginalProcess, OverviewSteps, Part, Row,
    RowEvent, Source, Span, TrackKey, TrackKind,
};
use crate::store::assembler::Assembler;
use crate::store::block_figures::ListedChunk;
use crate::store::chunk::Chunk;
use crate::store::decoding::{DecodedChunk, decode_ahead};
use crate::store::overview::{Envelope, Grid, StepTimes, placeholder_spans};
use crate::store::warning::{MissingChunks, StoreWarning};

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

    /// Returns the longest of the stored steps too.
    fn step_times(&self, grid: Grid) -> (StepTimes, Ns) {
        let mut times = StepTimes::new(grid);
        let mut longest_step = 0;

        for block in &self.blocks {
            for series in &block.figures.series {
                if series.span().clipped(grid.span()).duration() > 0 {
                    times.add(series);
                    longest_step = longest_step.max(series.step);
                }
            }
        }
        (times, longest_step)
    }

    fn counter_overviews(&self, source: &Source, grid: Grid) -> TiVec<CounterId, Counter> {
        let mut envelopes = BTreeMap::new();
        for stored in self.blocks.iter().flat_map(|block| &block.envelopes) {
            let id = self.skeleton.counter_id(stored.id);
            let envelope = envelopes.entry(id).or_insert_with(|| Envelope::new(grid));
            for &(hold, value) in stored.samples.iter().filter(|(_, it)| it.is_finite()) {
                envelope.add(hold, value);
            }
        }

        let overview_of = |(position, counter): (usize, &Counter)| {
            let envelope = envelopes.get(&Some(CounterId::new(position)));
            let values = envelope.map(Envelope::successive_values);
            Counter::with_holds(counter.info.clone(), values.unwrap_or_default())
        };
        let counters = source.counters.raw.par_iter().enumerate();
        counters.map(overview_of).collect::<Vec<_>>().into()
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
        let spans: Vec<_> = self.chunks().filter(is_missing).map(|it| it.time).collect();

        let missing = MissingChunks {
            count: spans.len() as u64,
            lost_sources: 0,
            lost_time: Intervals::covering(spans.iter().copied()).covered(source.bounds),
            may_be_of_other_sources: false,
        };
        let cause = if self.is_from_recorder && damaged.is_empty() {
            StoreWarning::UnwrittenChunks(missing)
        } else {
            StoreWarning::DamagedChunks(missing)
        };
        source.warnings.warn_many(cause, missing.count);

        let scope = LossScope::Everything;
        let losses = spans.into_iter().map(|span| Loss { span, scope });
        source.coverage.losses.extend(losses);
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

        let (times, longest_stored) = self.step_times(grid);
        let spans_by_track = placeholder_spans(&times, &source.tracks, bounds);
        fill_with_placeholders(&mut source, spans_by_track.raw);
        source.counters = self.counter_overviews(&source, grid);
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

fn fill_with_placeholders(source: &mut Source, spans_by_track: Vec<Vec<Span>>) {
    let name = source.names.intern("");

    for (track, spans) in source.tracks.iter_mut().zip(spans_by_track) {
        let type_id = source.event_types.push_and_get_key(EventType {
            kind: kind_of_events_in(track.key.kind),
            name,
            detail: Detail::None,
        });

        let mut row = Row::default();
        for span in spans {
            row.push(RowEvent {
                span,
                type_id,
                correlation: NO_CORRELATION,
                arguments: NO_ARGUMENTS,
            });
        }
        if !row.is_empty() {
            *track = track.with_rows(vec![row]);
        }
    }
}

fn kind_of_events_in(track: TrackKind) -> EventKind {
    match track {
        TrackKind::Work(_) => EventKind::Kernel,
        TrackKind::Transfers(_) => EventKind::Copy,
        TrackKind::Ranges { .. } => EventKind::Range,
        TrackKind::Calls { .. } => EventKind::Call,
        TrackKind::Turns { .. } => EventKind::Turn,
    }
}
