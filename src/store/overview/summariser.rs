//! Turns the chunks of one source into the blocks of its overview, as they are written.
//!
//! Who overlaps whom is known only once every process has delivered its kernels, and a recorder
//! gets those late. So a block ends where the chunks are complete, and later records wait.
//!
//! ```text
//! chunks      |  0  |  1  |  2  |  3  |  4  |
//! process A   ============================
//! process B   =====================                 its next kernels are still to come
//! blocks      |     0    |    1    | waiting
//! ```

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::grid::Grid;
use super::measuring::measure;
use super::waiting::{WaitingCounter, WaitingTrack};
use crate::model::{CounterId, Intervals, Ns, Span, TIME_LIMIT, TrackKey};
use crate::store::block_figures::{BlockFigures, ListedChunk, Series};
use crate::store::chunk::Chunk;
use crate::store::draft::Draft;

pub const BLOCK_RECORDS: usize = 2 * Draft::FULL;

/// A process that delivers nothing cannot hold back more than this many blocks' worth of records.
const MOST_WAITING_BLOCKS: usize = 4;
/// A block ends after this many chunks too, so that a reader never has many to summarise itself.
const MOST_CHUNKS: usize = 2_048;

/// The steps that a block's lanes have in all. A lane takes about two numbers for each.
const STEPS_IN_BLOCK: usize = 4_096;
const FEWEST_STEPS: usize = 8;

pub struct Summariser {
    block_records: usize,
    /// The next block's facts, processes and other tables.
    tables: Chunk,
    chunks: Vec<ListedChunk>,
    tracks: IndexMap<TrackKey, WaitingTrack, FxBuildHasher>,
    counters: IndexMap<CounterId, WaitingCounter, FxBuildHasher>,

    /// From the first time in any chunk to the last.
    bounds: Option<Span>,
    /// The end of the last block.
    summarised_until: Option<Ns>,
    /// No more kernels are expected before this.
    complete_until: Ns,
    /// The end of the latest chunk.
    now: Ns,
    /// The first of the chunks that are unwritten since the last one that was written.
    first_unwritten: Option<usize>,
}

impl Summariser {
    pub fn new(source: u32, block_records: usize) -> Self {
        Self {
            block_records,
            tables: Chunk {
                source,
                ..Chunk::default()
            },
            chunks: Vec::new(),
            tracks: IndexMap::default(),
            counters: IndexMap::default(),
            bounds: None,
            summarised_until: None,
            complete_until: 0,
            now: 0,
            first_unwritten: None,
        }
    }

    /// Goes on where another left off, whose last block is `block` and ends at `end`.
    pub fn after(block: &Chunk, end: Ns, block_records: usize) -> Self {
        let mut summariser = Self::new(block.source, block_records);
        summariser.tables.facts = block.facts.clone();
        summariser.bounds = Some(block.span);
        summariser.summarised_until = Some(end);
        summariser.complete_until = end;
        summariser.now = end;
        summariser
    }

    pub fn source(&self) -> u32 {
        self.tables.source
    }

    pub fn has_filled_a_block(&self) -> bool {
        self.summarised_until.is_some() || self.waiting_count() >= self.block_records
    }

    pub fn add(&mut self, sequence: u64, chunk: &Chunk) {
        self.add_tables(chunk);
        let listed = ListedChunk {
            sequence,
            ..self.add_records(chunk, Span::ALL.start)
        };

        // The unwritten chunks held what lies between their neighbours.
        if let Some(first) = self.first_unwritten.take() {
            for unwritten in self.chunks.iter_mut().skip(first) {
                unwritten.time.end = unwritten.time.end.max(chunk.span.start);
            }
        }

        self.chunks.push(listed);
        self.complete_until = chunk.complete_until();
        self.now = chunk.span.end;
    }

    /// For a chunk that is missing from the file. It lasted at least until `end`, if that is known.
    pub fn add_unwritten(&mut self, sequence: u64, end: Option<Ns>) {
        let start = self.complete_until;
        let end = end.map_or(start, |end| end.max(start));

        self.first_unwritten.get_or_insert(self.chunks.len());
        self.chunks.push(ListedChunk {
            sequence,
            events: None,
            samples: None,
            time: Span::new(start, end),
            is_unwritten: true,
        });
    }

    /// The end of a saved source, if its chunks so far stop short of it.
    pub fn unreached_end(&self) -> Option<Ns> {
        let end = self.tables.saved?.source_bounds.end;
        (self.now < end).then_some(end)
    }

    /// For a chunk that an earlier block lists. Takes what that block left waiting.
    pub fn add_rest_of(&mut self, chunk: &Chunk) {
        let from = self.summarised_until.unwrap_or(Ns::MIN);
        self.add_records(chunk, from);
    }

    fn add_tables(&mut self, chunk: &Chunk) {
        let tables = &mut self.tables;
        if self.chunks.is_empty() {
            tables.facts = chunk.facts.clone();
        } else {
            tables.facts.update(chunk.facts.clone());
        }

        tables.processes.extend(chunk.processes.clone());
        tables.mps_records.extend_from_slice(&chunk.mps_records);
        tables.saved = chunk.saved;
        tables.companions.clone_from(&chunk.companions);
        tables.is_last = chunk.is_last;
        tables.arrangement.clone_from(&chunk.arrangement);
        tables
            .original_processes
            .clone_from(&chunk.original_processes);
    }

    /// Takes the records from `from` on. What it gives still lacks the chunk's number.
    fn add_records(&mut self, chunk: &Chunk, from: Ns) -> ListedChunk {
        let mut event_bounds = Vec::new();
        let mut time = chunk.span;
        for track in &chunk.tracks {
            let waiting = self.tracks.entry(track.key);
            let waiting = waiting.or_insert_with(|| WaitingTrack::new(track));
            let Some(bounds) = waiting.add(track, from) else {
                continue;
            };

            event_bounds.push(bounds);
            if track.key.gpu.is_some() {
                time = time.hull(bounds);
            }
        }

        let mut sample_bounds = Vec::new();
        for counter in &chunk.counters {
            let waiting = self.counters.entry(counter.id);
            let waiting = waiting.or_insert_with(|| WaitingCounter::new(counter));
            sample_bounds.extend(waiting.add(counter, from));
        }

        let events = Span::hull_of(event_bounds);
        let samples = Span::hull_of(sample_bounds);
        let all_bounds = [self.bounds, Some(chunk.span), events, samples];
        self.bounds = Span::hull_of(all_bounds.into_iter().flatten());

        ListedChunk {
            events,
            samples,
            time,
            ..ListedChunk::default()
        }
    }

    fn waiting_count(&self) -> usize {
        let events = self.tracks.values().map(|track| track.spans.len());
        let counters = self.counters.values();
        let samples = counters.map(|waiting| waiting.counter.samples.len());
        events.chain(samples).sum()
    }

    fn count_before(&self, time: Ns) -> usize {
        let events = self.tracks.values().map(|it| it.count_ending_by(time));
        let samples = self.counters.values().map(|it| it.count_before(time));
        events.chain(samples).sum()
    }

    pub fn take_full_block(&mut self) -> Option<Chunk> {
        let waiting_count = self.waiting_count();
        let has_many_chunks = self.chunks.len() >= MOST_CHUNKS;
        let is_full = waiting_count >= self.block_records || has_many_chunks;
        if !is_full || self.first_unwritten.is_some() {
            return None;
        }

        let is_half_complete = 2 * self.count_before(self.complete_until) >= self.block_records;
        if has_many_chunks || is_half_complete {
            return Some(self.take_block(self.complete_until));
        }

        // Some process is holding its kernels back. Past this, its overlap is given up for memory.
        let has_waited_enough = waiting_count >= MOST_WAITING_BLOCKS * self.block_records;
        has_waited_enough.then(|| self.take_block(self.now))
    }

    /// The last block, with all that is still waiting.
    pub fn finish(mut self) -> Chunk {
        let end = self.bounds.unwrap_or_default().end;
        self.take_block((end + 1).min(TIME_LIMIT))
    }

    fn take_block(&mut self, end: Ns) -> Chunk {
        let start = self.summarised_until.unwrap_or(self.first_start().min(end));
        let span = Span::new(start, end.max(start));
        let lane_count = self.tracks.len() + self.counters.len();
        let most_steps = (STEPS_IN_BLOCK / lane_count.max(1)).max(FEWEST_STEPS);

        let mut block = self.tables.clone();
        let mut figures = BlockFigures {
            span,
            record_count: self.count_before(span.end) as u64,
            chunks: std::mem::take(&mut self.chunks),
            ..BlockFigures::default()
        };

        let mut busy_by_track = Vec::new();
        for (&key, track) in &mut self.tracks {
            block.tracks.push(track.description.clone());
            figures.track_bounds.push(track.bounds.take());
            busy_by_track.push((key, track.take_before(span.end)));
        }
        for counter in self.counters.values_mut() {
            block
                .counters
                .extend(counter.take_before(span.end, most_steps));
        }

        let grid = Grid::covering(span, most_steps);
        figures.series = measure(&busy_by_track, grid);
        figures
            .series
            .extend(measure_latecomers(&busy_by_track, grid, most_steps));

        block.span = self.bounds.unwrap_or_default();
        block.overview = Some(figures);
        self.begin_block_at(span.end);
        block
    }

    fn first_start(&self) -> Ns {
        let events = self.tracks.values().filter_map(|track| track.bounds);
        let samples = self.chunks.iter().filter_map(|chunk| chunk.samples);
        Span::hull_of(events.chain(samples)).map_or(self.now, |bounds| bounds.start)
    }

    /// Keeps only what the next block may refer to, since a recording can outlast many processes.
    fn begin_block_at(&mut self, start: Ns) {
        self.summarised_until = Some(start);
        self.tables.mps_records.clear();
        self.tracks.retain(|_, track| !track.spans.is_empty());

        let mut waiting: BTreeSet<_> = self.tracks.keys().map(|key| key.process).collect();
        for WaitingCounter { counter, .. } in self.counters.values() {
            if !counter.samples.is_empty() {
                waiting.insert(counter.info.process);
            }
        }

        let is_saved = self.tables.saved.is_some();
        let processes = &mut self.tables.processes;
        processes.retain(|&id, process| {
            let has_ended = process.seen.as_ref().is_some_and(|seen| seen.has_ended);
            is_saved || !has_ended || waiting.contains(&Some(id))
        });
        self.counters.retain(|_, waiting| {
            let process = waiting.counter.info.process;
            process.is_none_or(|id| processes.contains_key(&id))
        });
    }
}

/// Measures what lies before the block's own grid. A range arrives only when it ends, which may be
/// hours after its start, and the block's other steps must not grow to reach back so far.
fn measure_latecomers(
    busy_by_track: &[(TrackKey, Intervals)],
    own_grid: Grid,
    most_steps: usize,
) -> Vec<Series> {
    let earlier = Span::new(Ns::MIN, own_grid.start);

    let mut late_by_track = Vec::new();
    for (key, busy) in busy_by_track {
        late_by_track.push((*key, Intervals::covering(busy.clipped(earlier))));
    }
    let Some(span) = Span::hull_of(late_by_track.iter().filter_map(|(_, late)| late.bounds()))
    else {
        return Vec::new();
    };

    let step = Grid::covering(span, most_steps).step().max(own_grid.step());
    measure(&late_by_track, Grid::with_step(span, step))
}
