//! Cuts one source into chunks, each of which has the records that start in one slice of time.
//!
//! The first chunk lists all the tracks and counters in their order. That order is how a reader
//! numbers them, and how the arrangement names them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::chunk::{Chunk, SavedSlice, StoredEvent, StoredType};
use super::draft::Draft;
use super::facts::Facts;
use super::table::ChunkTable;
use super::write_error::WriteCause;
use crate::model::{EventTypeId, Intervals, Ns, Part, Source, Span, Track, cut_into_pieces};

/// A large source is read in pieces of this many chunks.
const CHUNKS_IN_PIECE: u64 = 8;

pub(super) struct SourceWriter<'a> {
    table: &'a mut ChunkTable,
    source: &'a Source,
    /// What every chunk of the source repeats.
    template: Chunk,
    /// It is written once it is known not to be the last.
    latest_chunk: Option<Chunk>,
    /// When the last event on a GPU that is in a chunk ends.
    work_end: Ns,
    /// The range of an extract that is cut as it is written.
    kept: Span,
}

impl<'a> SourceWriter<'a> {
    pub fn new(table: &'a mut ChunkTable, source: &'a Source, template: Chunk) -> Self {
        Self {
            table,
            source,
            template,
            latest_chunk: None,
            work_end: source.bounds.start,
            kept: Span::ALL,
        }
    }

    /// Returns the source's last chunk unwritten, so that the caller can add to it.
    pub fn write_all_but_last_chunk(mut self, progress: &dyn Fn(f32)) -> Result<Chunk, WriteCause> {
        match &self.source.part {
            Some(part) => self.write_from_file(part, progress)?,
            None => self.write_records(self.source, Span::ALL)?,
        }
        Ok(self.latest_chunk.unwrap_or(self.template))
    }

    fn write_from_file(&mut self, part: &Part, progress: &dyn Fn(f32)) -> Result<(), WriteCause> {
        self.kept = self.source.coverage.kept.unwrap_or(Span::ALL);
        let most = CHUNKS_IN_PIECE * self.chunk_records();
        let pieces = cut_into_pieces(self.kept, most, |span| part.whole.record_count(span));

        for (position, &piece) in pieces.iter().enumerate() {
            progress(position as f32 / pieces.len() as f32);

            // Records that start before an extract's range may reach into it, or launch its work.
            let mut read = piece;
            let mut starts = piece;
            if position == 0 {
                read.start = start_of_lead(part, piece.start, self.chunk_records());
                starts.start = Ns::MIN;
            }
            if position + 1 == pieces.len() {
                starts.end = Ns::MAX;
            }

            let detail = part.whole.clone().detail(read);
            self.take_over_losses(&detail);
            self.write_records(&detail, starts)?;
        }
        Ok(())
    }

    /// Damage to a large file shows only as its parts are read.
    fn take_over_losses(&mut self, detail: &Source) {
        let found = Facts::of(detail, Vec::new());
        self.template.facts.losses = found.losses;
        self.template.facts.warnings = found.warnings;
    }

    fn chunk_records(&self) -> u64 {
        Draft::FULL.min(self.table.block_records) as u64
    }

    fn write_records(&mut self, records: &Source, starts: Span) -> Result<(), WriteCause> {
        let count = |span| count_records_starting_in(records, span);

        for slice in cut_into_pieces(starts, self.chunk_records(), count) {
            let chunk = self.chunk_of(records, slice);
            if let Some(earlier) = self.latest_chunk.replace(chunk) {
                self.table.append(&earlier)?;
            }
        }
        Ok(())
    }

    fn chunk_of(&mut self, records: &Source, slice: Span) -> Chunk {
        let bounds = self.source.bounds;
        let within_bounds = |time: Ns| time.clamp(bounds.start, bounds.end);

        let mut filler = ChunkFiller::default();
        filler.draft.chunk = Chunk {
            span: Span::new(within_bounds(slice.start), within_bounds(slice.end)),
            saved: Some(SavedSlice {
                source_bounds: bounds,
                earlier_work_end: self.work_end,
            }),
            ..self.template.clone()
        };
        if self.latest_chunk.is_none() {
            filler.list_lanes(records);
        }

        for track in &records.tracks {
            // Figures of the range rest on the calls and turns around it, so those are kept.
            let kept = if track.is_of_stream() {
                self.kept
            } else {
                Span::ALL
            };
            filler.add_events(records, track, slice, kept);
        }
        filler.add_samples(records, slice, self.kept);

        self.work_end = self.work_end.max(filler.work_end.unwrap_or(Ns::MIN));
        filler.draft.chunk
    }
}

/// The start of a span that ends at `end`, and has about `most` records if there are as many.
fn start_of_lead(part: &Part, end: Ns, most: u64) -> Ns {
    let mut length: Ns = 1;
    while let Some(longer) = length.checked_mul(2)
        && part
            .whole
            .record_count(Span::new(end.saturating_sub(longer), end))
            <= most
    {
        length = longer;
    }
    end.saturating_sub(length)
}

fn count_records_starting_in(source: &Source, span: Span) -> u64 {
    let mut count = 0;
    for row in source.tracks.iter().flat_map(Track::rows) {
        count += row.spans().starting_in(span).len();
    }
    for counter in &source.counters {
        count += counter.holds.starting_in(span).len();
    }
    count as u64
}

/// Of the intervals that start in `starts` and are in flight in `kept`.
fn positions_in(intervals: &Intervals, starts: Span, kept: Span) -> Range<usize> {
    let starting = intervals.starting_in(starts);
    let touching = intervals.touching(kept);
    starting.start.max(touching.start)..starting.end.min(touching.end)
}

#[derive(Default)]
struct ChunkFiller {
    draft: Draft,
    /// Where the draft has each event type, once it has been used there.
    type_positions: FxHashMap<EventTypeId, u32>,
    work_end: Option<Ns>,
}

impl ChunkFiller {
    const HAS_HOLDS: bool = true;

    fn list_lanes(&mut self, source: &Source) {
        for track in &source.tracks {
            self.draft.track(track.key, track.priority, track.green_sms);
        }
        for (id, counter) in source.counters.iter_enumerated() {
            self.draft.counter(id, &counter.info, Self::HAS_HOLDS);
        }
    }

    fn add_events(&mut self, source: &Source, track: &Track, starts: Span, kept: Span) {
        let mut arguments = track.arguments().reader();

        for row in track.rows() {
            let positions = positions_in(row.spans(), starts, kept);
            if positions.is_empty() {
                continue;
            }
            if track.key.gpu.is_some() {
                self.work_end = self.work_end.max(Some(row.span(positions.end - 1).end));
            }

            let slot = self.draft.track(track.key, track.priority, track.green_sms);
            for event in positions.map(|position| row.event(position)) {
                let list = arguments.list(event.arguments);
                let stored = StoredEvent {
                    span: event.span,
                    type_index: self.type_position(source, event.type_id),
                    correlation: event.correlation,
                    arguments: self.draft.add_arguments(slot, list),
                };
                self.draft.add_event(slot, stored);
            }
        }
    }

    fn add_samples(&mut self, source: &Source, starts: Span, kept: Span) {
        for (id, counter) in source.counters.iter_enumerated() {
            for position in positions_in(&counter.holds, starts, kept) {
                let sample = (counter.holds.get(position), counter.values[position]);
                self.draft
                    .add_sample(id, &counter.info, Self::HAS_HOLDS, sample);
            }
        }
    }

    #[inline]
    fn type_position(&mut self, source: &Source, id: EventTypeId) -> u32 {
        *self.type_positions.entry(id).or_insert_with(|| {
            let event_type = source.event_type(id);
            let name = self.draft.name(source.names.full(event_type.name));
            self.draft.event_type(StoredType {
                kind: event_type.kind,
                name,
                detail: event_type.detail,
            })
        })
    }
}
