//! Finds events by name.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::harmonize::Timeline;
use crate::model::{EventRef, EventTypeId, Intervals, Ns, SourceId, TrackRef, search_from};

/// A query as names to accept. In quotes it is one whole name; otherwise each word must occur, in any case.
pub struct NameFilter {
    /// Whether each event type of each source matches.
    types: BTreeMap<SourceId, Vec<bool>>,
}

impl NameFilter {
    pub fn new(timeline: &Timeline, query: &str) -> Self {
        let test = Self::test_for(query);
        let of_source = |source: &crate::model::Source| {
            let mut known = FxHashMap::default();
            let accepts = |name| {
                *known
                    .entry(name)
                    .or_insert_with(|| test(source.names.full(name), source.names.short(name)))
            };
            source
                .event_types
                .iter()
                .map(|event_type| event_type.name)
                .map(accepts)
                .collect()
        };
        Self {
            types: timeline
                .sources
                .iter()
                .map(|(&id, placed)| (id, of_source(&placed.source)))
                .collect(),
        }
    }

    /// Judges a full name and its short form.
    pub fn test_for(query: &str) -> impl Fn(&str, &str) -> bool + '_ {
        let exact = query
            .trim()
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'));
        let words: Vec<_> = query.split_whitespace().map(str::to_lowercase).collect();
        move |full, short| match exact {
            Some(name) => name == full || name == short,
            None => {
                let text = format!("{full} {short}").to_lowercase();
                words.iter().all(|word| text.contains(word))
            }
        }
    }

    pub fn for_source(&self, source: SourceId) -> impl Fn(EventTypeId) -> bool + '_ {
        let types = &self.types[&source];
        |id| types[id.index()]
    }
}

/// The matching events of one row, indexed like the row itself so that drawing them costs no more.
#[derive(Default)]
pub struct MatchedRow {
    pub spans: Intervals,
    /// Each one's index in the whole row.
    pub indexes: Vec<u32>,
}

/// Matches are in order of start, and of equal starts in that of their references.
pub struct Matches {
    /// Each with its source's offset.
    rows: FxHashMap<(TrackRef, u32), (MatchedRow, Ns)>,
    pub count: usize,
}

impl Matches {
    pub fn find(timeline: &Timeline, query: &str) -> Self {
        let filter = NameFilter::new(timeline, query);
        let places = timeline.tracks().flat_map(|track| {
            (0..timeline.track(track).rows().len() as u32).map(move |row| (track, row))
        });
        let search = |(track, number): (TrackRef, u32)| {
            let (row, accepts) = (
                &timeline.track(track).rows()[number as usize],
                filter.for_source(track.source),
            );
            let mut matched = MatchedRow::default();
            for (index, _) in row
                .type_ids()
                .enumerate()
                .filter(|&(_, type_id)| accepts(type_id))
            {
                matched.spans.push(row.span(index));
                matched.indexes.push(index as u32);
            }
            (!matched.indexes.is_empty())
                .then(|| ((track, number), (matched, timeline.offset(track.source))))
        };
        let rows: FxHashMap<_, _> = places
            .collect::<Vec<_>>()
            .into_par_iter()
            .filter_map(search)
            .collect();
        Self {
            count: rows
                .values()
                .map(|(matched, _)| matched.indexes.len())
                .sum(),
            rows,
        }
    }

    pub fn in_row(&self, track: TrackRef, row: u32) -> Option<&MatchedRow> {
        self.rows.get(&(track, row)).map(|(matched, _)| matched)
    }

    /// Its place among the matches, if it is one.
    pub fn position(&self, start: Ns, event: EventRef) -> Option<usize> {
        self.in_row(event.track, event.row)?
            .indexes
            .binary_search(&event.index)
            .ok()?;
        Some(
            self.around(|key| key < (start, Some(event)))
                .map(|(before, _)| before)
                .sum(),
        )
    }

    /// The match after or before `from`, going round at the ends. A time alone lies before the events that start then.
    pub fn step(&self, from: Key, is_next: bool) -> Option<EventRef> {
        let nearest = |from: Key| match is_next {
            true => self
                .around(|key| key <= from)
                .filter_map(|(_, [_, after])| after)
                .min(),
            false => self
                .around(|key| key < from)
                .filter_map(|(_, [before, _])| before)
                .max(),
        };
        nearest(from)
            .or_else(|| nearest((if is_next { Ns::MIN } else { Ns::MAX }, None)))?
            .1
    }

    /// For each row, how many of its matches are before a place, and those on either side of that.
    fn around(
        &self,
        is_before: impl Fn(Key) -> bool,
    ) -> impl Iterator<Item = (usize, [Option<Key>; 2])> {
        self.rows
            .iter()
            .map(move |(&(track, row), (matched, offset))| {
                let key = |at: usize| {
                    (
                        matched.spans.start(at) + offset,
                        Some(EventRef {
                            track,
                            row,
                            index: matched.indexes[at],
                        }),
                    )
                };
                let count = search_from(0, matched.indexes.len(), |at| is_before(key(at)));
                (
                    count,
                    [
                        count.checked_sub(1).map(key),
                        (count < matched.indexes.len()).then(|| key(count)),
                    ],
                )
            })
    }
}

type Key = (Ns, Option<EventRef>);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harmonize::harmonize;
    use crate::model::{
        Detail, EventKind, EventType, ProcessInfo, SourceBuilder, TrackKey, TrackKind,
    };
    use crate::testing::{seeded, spans};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn stepping_follows_a_sorted_list_of_the_matches(spans in spans(40)) {
            let mut builder = SourceBuilder::default();
            let process = Some(builder.add_process(ProcessInfo::default()));
            builder.note_time(0);
            for (number, &span) in spans.iter().enumerate() {
                let name = builder.source.names.intern(if number % 3 == 0 { "other" } else { "sought" });
                let type_id = builder.event_type(EventType { kind: EventKind::Call, name, detail: Detail::None });
                let track = builder.track(TrackKey { kind: TrackKind::Calls { thread: number as i64 % 2 }, process, gpu: None });
                builder.add_event(track, span, type_id, 0);
            }
            let timeline = harmonize(&[(SourceId(0), builder.finish().unwrap().into())].into(), &Default::default());
            let (matches, mut sorted) = (Matches::find(&timeline, "sought"), Vec::new());
            for track in timeline.tracks() {
                timeline.for_each_event(track, crate::model::Span::ALL, |found| sorted.push((found.span.start, found.reference)));
            }
            sorted.retain(|&(_, event)| timeline.event(event).short_name() == "sought");
            sorted.sort();
            prop_assert_eq!((matches.count, sorted.len()), (spans.len() * 2 / 3, spans.len() * 2 / 3));
            for (at, &(start, event)) in sorted.iter().enumerate() {
                let [before, after] = [at + sorted.len() - 1, at + 1].map(|at| Some(sorted[at % sorted.len()].1));
                prop_assert_eq!(matches.position(start, event), Some(at));
                prop_assert_eq!([false, true].map(|is_next| matches.step((start, Some(event)), is_next)), [before, after]);
            }
        }
    }
}
