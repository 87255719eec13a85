//! Keeps the latest part of a running recording in memory, for the live view.

use std::collections::VecDeque;
use std::path::Path;

use crate::model::{Ns, Source};
use crate::store::{Chunk, LiveSource};

/// A new name, track or process takes about as much memory, and time in each snapshot, as this many
/// events do.
const ITEMS_IN_A_DESCRIPTION: usize = 32;

pub struct LatestPart {
    source: LiveSource,
    kept: VecDeque<KeptChunk>,
    /// The number of events and samples in the kept chunks, with an allowance for the rest.
    item_count: usize,
    most_items: usize,
    forgotten_before: Ns,
}

struct KeptChunk {
    /// Forgetting up to here leaves all of it.
    start: Ns,
    item_count: usize,
}

impl LatestPart {
    pub fn new(path: &Path, most_items: usize) -> Self {
        Self {
            source: LiveSource::new(path),
            kept: VecDeque::new(),
            item_count: 0,
            most_items,
            forgotten_before: Ns::MIN,
        }
    }

    pub fn add(&mut self, chunk: Chunk) {
        let start = start_with_late_events(&chunk);
        // An empty chunk still takes a place in `kept`.
        let mut item_count = (chunk.event_count() + chunk.sample_count()).max(1);

        let described_before = self.source.description_count();
        self.source.add(chunk);
        let newly_described = self.source.description_count() - described_before;
        item_count += ITEMS_IN_A_DESCRIPTION * newly_described;

        self.kept.push_back(KeptChunk { start, item_count });
        self.item_count += item_count;

        if self.item_count > self.most_items {
            self.forget_oldest();
        }
    }

    /// There is none while the recording holds nothing to show.
    pub fn snapshot(&self) -> Option<Source> {
        self.source.snapshot()
    }

    /// All that it still holds, once the recording has ended.
    pub fn finish(self) -> Option<Source> {
        self.source.finish()
    }

    /// Forgetting goes through all that is kept, so it drops up to a fifth at a time. It never drops
    /// more, or a burst of kernels above the limit would be gone with the next chunk of samples.
    fn forget_oldest(&mut self) {
        let fewest_items = (self.most_items / 5 * 4).max(1);

        while self.item_count - self.kept[0].item_count >= fewest_items {
            self.item_count -= self.kept[0].item_count;
            self.kept.pop_front();
        }

        let starts = self.kept.iter().map(|chunk| chunk.start);
        if let Some(start) = starts.min()
            && start > self.forgotten_before
        {
            self.forgotten_before = start;
            self.source.forget_before(start);
        }
    }
}

/// Kernels are delivered a second or so after they ran, in a chunk that speaks for a later time.
fn start_with_late_events(chunk: &Chunk) -> Ns {
    let events = chunk.tracks.iter().flat_map(|track| &track.events);
    let ends = events.map(|event| event.span.end);
    ends.fold(chunk.span.start, Ns::min)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{
        ArgumentBuffer, Detail, EventKind, EventRef, SourceId, Span, TrackId, TrackKey, TrackKind,
        TrackRef,
    };
    use crate::store::{Draft, StoredEvent, StoredType};

    /// Ten calls in 100 ns, on a thread that changes with every tenth chunk.
    fn chunk(number: Ns) -> Chunk {
        let mut draft = Draft::default();
        let name = draft.name("call");
        let type_index = draft.event_type(StoredType {
            kind: EventKind::Call,
            name,
            detail: Detail::None,
        });
        let key = TrackKey {
            kind: TrackKind::Calls {
                thread: -number / 10,
            },
            process: None,
            gpu: None,
        };
        let track = draft.track(key, None, None);

        let span = Span::new(number * 100, number * 100 + 100);
        for start in (span.start..span.end).step_by(10) {
            let mut arguments = ArgumentBuffer::default();
            arguments.push("start", (start + 1).to_string());

            let call = StoredEvent {
                span: Span::new(start + 1, start + 5),
                type_index,
                correlation: 0,
                arguments: draft.add_arguments(track, arguments.list()),
            };
            draft.add_event(track, call);
        }

        Chunk {
            span,
            ..draft.finish()
        }
    }

    fn snapshot_after(part: &mut LatestPart, chunks: std::ops::Range<Ns>) -> Source {
        for number in chunks {
            part.add(chunk(number));
        }
        part.snapshot().unwrap()
    }

    fn call_on_last_thread(index: u32) -> EventRef {
        let track = TrackRef {
            source: SourceId(0),
            track: TrackId::new(4),
        };
        EventRef {
            track,
            row: 0,
            index,
        }
    }

    #[test]
    fn the_view_stays_bounded_and_events_are_found_again_in_it() {
        let mut part = LatestPart::new(Path::new("live"), 50);
        let earlier = snapshot_after(&mut part, 0..45);
        let later = snapshot_after(&mut part, 45..47);

        let tracks = later.tracks.iter();
        let event_counts: Vec<_> = tracks.map(|track| track.event_count()).collect();
        assert_eq!(event_counts, [0, 0, 0, 0, 40]);
        assert_eq!(later.coverage.forgotten_before, Some(4_300));
        assert_eq!(later.bounds, Span::new(4_300, 4_700));

        assert_eq!(later.find_again(&earlier, call_on_last_thread(0)), None);
        assert_eq!(
            later.find_again(&earlier, call_on_last_thread(23)),
            Some(call_on_last_thread(3))
        );
    }

    #[test]
    fn the_newest_events_stay_when_they_come_late_and_exceed_the_limit() {
        let mut part = LatestPart::new(Path::new("live"), 8);

        for number in 0..9 {
            let delivered = Span::new(number * 100 + 1_000, number * 100 + 1_050);
            part.add(Chunk {
                span: delivered,
                ..chunk(number)
            });
            part.add(Chunk {
                span: delivered.shifted(50),
                ..Chunk::default()
            });

            let source = part.snapshot().unwrap();
            let event_counts = source.tracks.iter().map(|track| track.event_count());
            assert_eq!(event_counts.sum::<usize>(), 10);
        }
    }

    #[test]
    fn arguments_are_forgotten_with_their_events_and_no_sooner() {
        let mut part = LatestPart::new(Path::new("live"), 50);
        let source = snapshot_after(&mut part, 0..47);

        let tracks = source.tracks.iter();
        let block_counts: Vec<_> = tracks
            .map(|track| track.arguments().blocks().len())
            .collect();
        assert_eq!(block_counts, [0, 0, 0, 0, 4]);

        let track = &source.tracks[TrackId::new(4)];
        let mut arguments = track.arguments().reader();
        for call in track.rows()[0].events() {
            let start = arguments.list(call.arguments).value_of("start").unwrap();
            assert_eq!(start, call.span.start.to_string());
        }
    }
}
