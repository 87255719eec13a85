//! Works out, from the chunks that were read, what time is lost with those that were not.
//!
//! Chunks are cut by time, so a missing one is a gap in everything. Only saved files of version 1
//! are cut by track, and a missing chunk of those is a part of one or a few tracks.
//!
//! ```text
//!            by time                    by track
//! track A    | 0 | 1 |/2/| 3 |          |   0   |   1   |
//! track B    | 0 | 1 |/2/| 3 |          |1|///2///|  3  |       chunk 2 is lost
//! ```

use std::collections::BTreeSet;

use super::chunk::{Chunk, Companion, SavedSlice};
use super::draft::Draft;
use crate::model::{Loss, LossScope, Ns, Source, Span, TrackKey};

/// What is remembered of the chunks of one source that were read.
#[derive(Default)]
pub struct Survivors {
    /// In their order in the file.
    chunks: Vec<Survivor>,
    companions: Vec<Companion>,
    /// Those of the first chunk, which in a saved source are all.
    listed_tracks: Vec<TrackKey>,
}

struct Survivor {
    sequence: u64,
    span: Span,
    complete_until: Ns,
    saved: Option<SavedSlice>,
    first_event: Option<EdgeEvent>,
    /// Its last event, if the chunk is so full that more events may follow in the next.
    event_before_cut: Option<EdgeEvent>,
}

/// The first or the last event of a chunk.
#[derive(Clone, Copy)]
struct EdgeEvent {
    track: TrackKey,
    span: Span,
}

impl Survivors {
    /// Takes the companions out of the chunk.
    pub fn add(&mut self, sequence: u64, chunk: &mut Chunk) {
        self.companions = std::mem::take(&mut chunk.companions);

        if self.chunks.is_empty() {
            self.listed_tracks = chunk.tracks.iter().map(|track| track.key).collect();
        }

        self.chunks.push(Survivor {
            sequence,
            span: chunk.span,
            complete_until: chunk.complete_until(),
            saved: chunk.saved,
            first_event: first_event(chunk),
            event_before_cut: event_before_cut(chunk),
        });
    }

    /// A recording that was saved again is not.
    pub fn are_from_recorder(&self, source: &Source) -> bool {
        // In version 1, saving gave each chunk the source's whole span.
        let mut neighbours = self.chunks.array_windows();
        let repeat_their_span =
            neighbours.any(|[first, next]| first.span == next.span && first.span.duration() > 0);

        let is_saved =
            source.saved_in.is_some() || self.saved_bounds().is_some() || repeat_their_span;
        source.is_recording() && !is_saved
    }

    /// What is lost with the other sources of the file of which no chunk was read.
    pub fn lost_companions(&self, read_sources: &BTreeSet<u32>) -> impl Iterator<Item = Loss> {
        let is_lost = |companion: &&Companion| !read_sources.contains(&companion.source);
        self.companions.iter().filter(is_lost).map(|lost| lost.loss)
    }

    /// What is lost with this source's own chunks. `read_chunks` has those of all the sources.
    pub fn losses(&self, source: &Source, read_chunks: &BTreeSet<u64>) -> Vec<Loss> {
        if self.are_from_recorder(source) {
            return self.gaps_in_time();
        }
        if let Some(bounds) = self.saved_bounds() {
            let mut losses = self.gaps_between_slices(bounds);
            losses.extend(self.wholly_lost_tracks(source, &losses));
            return losses;
        }

        let gaps = self.gaps_within_tracks(read_chunks);
        gaps.unwrap_or_else(|| vec![Loss::ANYWHERE])
    }

    fn gaps_in_time(&self) -> Vec<Loss> {
        let mut losses = Vec::new();
        let mut expected_sequence = 0;
        let mut complete_until = 0;

        for chunk in &self.chunks {
            if chunk.sequence != expected_sequence && complete_until < chunk.span.start {
                losses.push(Loss {
                    span: Span::new(complete_until, chunk.span.start),
                    scope: LossScope::Everything,
                });
            }
            expected_sequence = chunk.sequence.saturating_add(1);
            complete_until = chunk.complete_until;
        }
        losses
    }

    fn saved_bounds(&self) -> Option<Span> {
        Some(self.chunks.first()?.saved?.source_bounds)
    }

    fn gaps_between_slices(&self, bounds: Span) -> Vec<Loss> {
        let mut gaps = Vec::new();
        let mut known_until = bounds.start;

        for chunk in &self.chunks {
            if known_until < chunk.span.start {
                // A lost kernel may have run on into this chunk's time.
                let work_end = chunk.saved.map_or(Ns::MIN, |saved| saved.earlier_work_end);
                gaps.push(Span::new(known_until, chunk.span.start.max(work_end)));
            }
            known_until = chunk.span.end;
        }
        if known_until < bounds.end {
            gaps.push(Span::new(known_until, bounds.end));
        }

        let scope = LossScope::Everything;
        gaps.into_iter().map(|span| Loss { span, scope }).collect()
    }

    /// A track of which nothing is left shows that its process or its turns were there.
    fn wholly_lost_tracks(&self, source: &Source, gaps: &[Loss]) -> Vec<Loss> {
        let left: BTreeSet<_> = source.tracks.iter().map(|track| track.key).collect();

        let mut losses = Vec::new();
        for &key in self.listed_tracks.iter().filter(|key| !left.contains(key)) {
            let scope = LossScope::Track(key);
            losses.extend(gaps.iter().map(|gap| Loss { scope, ..*gap }));
        }
        losses
    }

    /// For a saved source of version 1. Gives nothing unless each gap lies within one track,
    /// since whole tracks may have been in any other gap.
    fn gaps_within_tracks(&self, read_chunks: &BTreeSet<u64>) -> Option<Vec<Loss>> {
        let first = self.chunks.first()?;
        let follows_gap = first.sequence > 0 && !read_chunks.contains(&(first.sequence - 1));
        if follows_gap && first.first_event.is_some() {
            return None;
        }

        let mut losses = Vec::new();
        for (position, chunk) in self.chunks.iter().enumerate() {
            let Some(before) = chunk.event_before_cut else {
                continue;
            };
            if read_chunks.contains(&chunk.sequence.saturating_add(1)) {
                continue;
            }

            let after = self.chunks.get(position + 1)?.first_event?;
            if after.track != before.track || before.span.end > after.span.start {
                return None;
            }
            losses.push(Loss {
                span: Span::new(before.span.end, after.span.start),
                scope: LossScope::Track(before.track),
            });
        }
        Some(losses)
    }
}

fn first_event(chunk: &Chunk) -> Option<EdgeEvent> {
    let track = chunk.tracks.first()?;
    Some(EdgeEvent {
        track: track.key,
        span: track.events.first()?.span,
    })
}

fn event_before_cut(chunk: &Chunk) -> Option<EdgeEvent> {
    if chunk.is_last || chunk.event_count() < Draft::FULL {
        return None;
    }

    let track = chunk.tracks.last()?;
    Some(EdgeEvent {
        track: track.key,
        span: track.events.last()?.span,
    })
}
