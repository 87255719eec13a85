//! Works out from the chunks that were read what time is lost with those that were not.
//!
//! A recorder cuts its chunks by time, so a missing one is a gap in everything. Saving cuts them by track, so a missing
//! one is a stretch of one or a few tracks, which the source's index names.

use std::collections::BTreeSet;

use super::chunk::{Companion, IndexEntry};
use super::{Chunk, Draft};
use crate::model::{Loss, LossScope, Ns, Source, Span, TrackKey};

/// The chunks of one source that were read, in their order.
#[derive(Default)]
pub struct Survivors {
    chunks: Vec<Survivor>,
    index: Vec<IndexEntry>,
    companions: Vec<Companion>,
}

struct Survivor {
    sequence: u64,
    span: Span,
    /// CUPTI had handed over all kernels before this. Later ones came in a later chunk.
    complete_until: Ns,
    first_event: Option<Mark>,
    /// Absent where a saved source has no events after this chunk.
    continued_event: Option<Mark>,
}

#[derive(Clone, Copy)]
struct Mark {
    track: TrackKey,
    span: Span,
}

impl Survivors {
    pub fn add(&mut self, sequence: u64, chunk: &mut Chunk) {
        if !chunk.index.is_empty() {
            self.index = std::mem::take(&mut chunk.index);
        }

        self.companions = std::mem::take(&mut chunk.companions);

        let mut complete_until = chunk.span.end;
        for seen in chunk
            .processes
            .values()
            .filter_map(|process| process.seen.as_ref())
        {
            if let Some(undelivered) = seen.incomplete
                && !seen.has_ended
            {
                complete_until = complete_until.min(undelivered.start);
            }
        }

        let first_event = chunk.tracks.first().and_then(|track| {
            Some(Mark {
                track: track.key,
                span: track.events.first()?.span,
            })
        });
        let last_event = chunk.tracks.last().and_then(|track| {
            Some(Mark {
                track: track.key,
                span: track.events.last()?.span,
            })
        });
        let continued_event = if chunk.event_count() >= Draft::FULL && !chunk.is_last {
            last_event
        } else {
            None
        };

        self.chunks.push(Survivor {
            sequence,
            span: chunk.span,
            complete_until,
            first_event,
            continued_event,
        });
    }

    /// A recording that was saved again is cut by track, like any saved source.
    pub fn are_from_recorder(&self, source: &Source) -> bool {
        // The first release saved without an index, but gave each chunk the source's whole time for its span.
        let repeat_their_span = self
            .chunks
            .array_windows()
            .any(|[a, b]| a.span == b.span && a.span.duration() > 0);
        let is_saved = source.saved_in.is_some() || !self.index.is_empty() || repeat_their_span;
        source.is_recording() && !is_saved
    }

    /// What is lost with the sources that are not among those `left`.
    pub fn lost_companions(&self, left: &BTreeSet<u32>) -> impl Iterator<Item = Loss> {
        self.companions
            .iter()
            .filter(|companion| !left.contains(&companion.source))
            .map(|companion| companion.loss)
    }

    /// `read` has the numbers of the chunks of all the file's sources.
    pub fn losses(&self, source: &Source, read: &BTreeSet<u64>) -> Vec<Loss> {
        if self.are_from_recorder(source) {
            self.gaps_in_time()
        } else if self.index.is_empty() {
            self.gaps_in_tracks(read)
        } else {
            let missing = self
                .index
                .iter()
                .filter(|entry| !read.contains(&entry.sequence));
            missing
                .map(|entry| Loss {
                    span: entry.span,
                    scope: LossScope::Track(entry.track),
                })
                .collect()
        }
    }

    fn gaps_in_time(&self) -> Vec<Loss> {
        let mut losses = Vec::new();
        let mut expected = 0;
        let mut complete_until = 0;

        for chunk in &self.chunks {
            if chunk.sequence != expected && complete_until < chunk.span.start {
                losses.push(Loss {
                    span: Span::new(complete_until, chunk.span.start),
                    scope: LossScope::Everything,
                });
            }
            expected = chunk.sequence.saturating_add(1);
            complete_until = chunk.complete_until;
        }
        losses
    }

    /// For a saved source without an index. Unless a gap lies within one track, whole tracks may have been in it.
    fn gaps_in_tracks(&self, read: &BTreeSet<u64>) -> Vec<Loss> {
        let anything = vec![Loss::ANYWHERE];
        let Some(first) = self.chunks.first() else {
            return anything;
        };
        let follows_gap = first.sequence > 0 && !read.contains(&(first.sequence - 1));
        let has_events = first.first_event.is_some();
        if follows_gap && has_events {
            return anything;
        }

        let mut losses = Vec::new();
        for (position, chunk) in self.chunks.iter().enumerate() {
            let Some(before) = chunk.continued_event else {
                continue;
            };
            if read.contains(&chunk.sequence.saturating_add(1)) {
                continue;
            }

            match self
                .chunks
                .get(position + 1)
                .and_then(|next| next.first_event)
            {
                Some(after)
                    if after.track == before.track && before.span.end <= after.span.start =>
                {
                    let span = Span::new(before.span.end, after.span.start);
                    losses.push(Loss {
                        span,
                        scope: LossScope::Track(before.track),
                    });
                }
                _ => return anything,
            }
        }
        losses
    }
}
