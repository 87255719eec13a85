//! Finds events by name or argument, and steps from one match to the next.
//!
//! There may be millions of matches, so they are never sorted into one list. Each row keeps its
//! own, which are in order already, and a step takes one search in each row.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::name_filter::NameFilter;
use crate::harmonize::Timeline;
use crate::model::{Direction, EventRef, Intervals, Ns, Source, TrackRef, search_from};

/// A place in the order of matches: a start, and the event that breaks a tie. Without an event, it
/// lies before all those that start at that time.
type MatchPlace = (Ns, Option<EventRef>);

/// The matching events of one row, indexed like the row itself so that drawing them costs no more.
pub struct MatchedRow {
    source: Arc<Source>,
    track: TrackRef,
    row: u32,
    /// What turns the source's times into the timeline's.
    offset: Ns,
    /// It is `None` where every event matches, so that the row's own index serves.
    chosen: Option<ChosenEvents>,
}

struct ChosenEvents {
    /// The position of each in the whole row.
    indexes: Vec<u32>,
    /// Only drawing needs them, and they take longer to make than the search.
    spans: OnceLock<Intervals>,
}

impl MatchedRow {
    fn find(timeline: &Timeline, filter: &NameFilter, track: TrackRef, row: u32) -> Self {
        let events = &timeline.track(track).rows()[row as usize];
        let accepts = filter.for_track(track);

        // Each position is written, and kept only if it matches. A branch would often be mispredicted.
        let mut indexes = vec![0; events.len()];
        let mut count = 0;
        for (position, type_id) in events.type_ids().enumerate() {
            indexes[count] = position as u32;
            count += usize::from(accepts(type_id, events.arguments(position)));
        }
        indexes.truncate(count);
        indexes.shrink_to_fit();

        Self::new(timeline, track, row, indexes)
    }

    /// `indexes` must ascend.
    fn new(timeline: &Timeline, track: TrackRef, row: u32, indexes: Vec<u32>) -> Self {
        let events = &timeline.track(track).rows()[row as usize];

        let chosen = (indexes.len() < events.len()).then(|| ChosenEvents {
            indexes,
            spans: OnceLock::new(),
        });

        Self {
            source: timeline.sources[&track.source].source.clone(),
            track,
            row,
            offset: timeline.offset(track.source),
            chosen,
        }
    }

    fn whole_row(&self) -> &Intervals {
        self.source.tracks[self.track.track].rows()[self.row as usize].spans()
    }

    /// The times of the matches, on the source's clock.
    pub fn spans(&self) -> &Intervals {
        let whole_row = self.whole_row();
        let Some(chosen) = &self.chosen else {
            return whole_row;
        };

        chosen.spans.get_or_init(|| {
            let mut spans = Intervals::with_capacity(chosen.indexes.len());
            for &index in &chosen.indexes {
                spans.push(whole_row.get(index as usize));
            }
            spans
        })
    }

    /// The position of a match in the whole row.
    pub fn index(&self, number: usize) -> u32 {
        match &self.chosen {
            Some(chosen) => chosen.indexes[number],
            None => number as u32,
        }
    }

    fn len(&self) -> usize {
        match &self.chosen {
            Some(chosen) => chosen.indexes.len(),
            None => self.whole_row().len(),
        }
    }

    fn contains(&self, index: u32) -> bool {
        let chosen = self.chosen.as_ref();
        chosen.is_none_or(|chosen| chosen.indexes.binary_search(&index).is_ok())
    }

    fn place_of(&self, number: usize) -> MatchPlace {
        let event = EventRef {
            track: self.track,
            row: self.row,
            index: self.index(number),
        };
        let start = self.whole_row().start(event.index as usize);
        (start + self.offset, Some(event))
    }

    fn count_before(&self, place: MatchPlace) -> usize {
        search_from(0, self.len(), |number| self.place_of(number) < place)
    }

    fn last_before(&self, place: MatchPlace) -> Option<MatchPlace> {
        let number = self.count_before(place).checked_sub(1)?;
        Some(self.place_of(number))
    }

    fn first_after(&self, place: MatchPlace) -> Option<MatchPlace> {
        let count = self.len();
        let number = search_from(0, count, |number| self.place_of(number) <= place);
        if number == count {
            return None;
        }
        Some(self.place_of(number))
    }
}

/// All the events that a query accepts.
pub struct Matches {
    /// The rows with a match, by track and row number.
    rows: FxHashMap<(TrackRef, u32), MatchedRow>,
    pub count: usize,
}

impl Matches {
    pub fn find(timeline: &Timeline, query: &str) -> Self {
        let filter = NameFilter::new(timeline, query);

        let mut all_rows = Vec::new();
        for track in timeline.tracks() {
            for row in 0..timeline.track(track).rows().len() as u32 {
                all_rows.push((track, row));
            }
        }

        let rows: FxHashMap<_, _> = all_rows
            .into_par_iter()
            .map(|(track, row)| MatchedRow::find(timeline, &filter, track, row))
            .filter(|matched| matched.len() > 0)
            .map(|matched| ((matched.track, matched.row), matched))
            .collect();
        let count = rows.values().map(MatchedRow::len).sum();
        Self { rows, count }
    }

    /// Holds the given events as if a query had found them.
    pub fn of_events(timeline: &Timeline, events: &[EventRef]) -> Self {
        let mut sorted = events.to_vec();
        sorted.sort_unstable();

        let mut rows = FxHashMap::default();
        for of_row in sorted.chunk_by(|a, b| (a.track, a.row) == (b.track, b.row)) {
            let EventRef { track, row, .. } = of_row[0];
            let indexes = of_row.iter().map(|event| event.index).collect();
            rows.insert((track, row), MatchedRow::new(timeline, track, row, indexes));
        }

        let matches = Self {
            rows,
            count: events.len(),
        };
        matches.prepare_for_drawing();
        matches
    }

    /// Does now what the first frame would otherwise have to.
    pub fn prepare_for_drawing(&self) {
        self.rows.par_iter().for_each(|(_, row)| {
            row.spans();
        });
    }

    pub fn contains(&self, event: EventRef) -> bool {
        let row = self.in_row(event.track, event.row);
        row.is_some_and(|row| row.contains(event.index))
    }

    pub fn in_row(&self, track: TrackRef, row: u32) -> Option<&MatchedRow> {
        self.rows.get(&(track, row))
    }

    /// How many matches come before an event, if it is a match itself.
    pub fn position(&self, start: Ns, event: EventRef) -> Option<usize> {
        if !self.contains(event) {
            return None;
        }

        let place = (start, Some(event));
        Some(self.rows.values().map(|row| row.count_before(place)).sum())
    }

    /// The match after or before `from`, going round at the ends.
    pub fn step(&self, from: MatchPlace, direction: Direction) -> Option<EventRef> {
        let (_, event) = if direction == Direction::Next {
            self.first_after(from)
                .or_else(|| self.first_after((Ns::MIN, None)))?
        } else {
            self.last_before(from)
                .or_else(|| self.last_before((Ns::MAX, None)))?
        };
        event
    }

    fn first_after(&self, place: MatchPlace) -> Option<MatchPlace> {
        let rows = self.rows.values();
        rows.filter_map(|row| row.first_after(place)).min()
    }

    fn last_before(&self, place: MatchPlace) -> Option<MatchPlace> {
        let rows = self.rows.values();
        rows.filter_map(|row| row.last_before(place)).max()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harmonize::harmonize;
    use crate::model::{
        Declarations, Detail, EventKind, EventType, ProcessInfo, SourceBuilder, SourceId, Span,
        TrackKey, TrackKind,
    };
    use crate::testing::{seeded, spans};

    /// Calls on two threads, of which two in three are named `sought`. Some rows have only those.
    fn timeline_of_calls(spans: &[Span]) -> Timeline {
        let mut builder = SourceBuilder::default();
        let process = builder.add_process(ProcessInfo::default());
        builder.note_time(0);

        for (number, &span) in spans.iter().enumerate() {
            let name = if number % 3 == 0 { "other" } else { "sought" };
            let name = builder.source.names.intern(name);
            let type_id = builder.event_type(EventType {
                kind: EventKind::Call,
                name,
                detail: Detail::None,
            });

            let thread = number as i64 % 2;
            let track = builder.track(TrackKey {
                kind: TrackKind::Calls { thread },
                process: Some(process),
                gpu: None,
            });
            builder.add_event(track, span, type_id, 0);
        }

        let sources = [(SourceId(0), builder.finish().unwrap().into())].into();
        harmonize(&sources, &Declarations::default())
    }

    fn sorted_events_named(timeline: &Timeline, name: &str) -> Vec<(Ns, EventRef)> {
        let mut events = Vec::new();
        for track in timeline.tracks() {
            timeline.for_each_event(track, Span::ALL, |found| {
                if timeline.event(found.reference).short_name() == name {
                    events.push((found.span.start, found.reference));
                }
            });
        }
        events.sort();
        events
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn stepping_follows_a_sorted_list_of_the_matches(spans in spans(40)) {
            let timeline = timeline_of_calls(&spans);
            let matches = Matches::find(&timeline, "sought");
            let sorted = sorted_events_named(&timeline, "sought");

            let count = spans.len() * 2 / 3;
            prop_assert_eq!(matches.count, count);
            prop_assert_eq!(sorted.len(), count);

            for (position, &(start, event)) in sorted.iter().enumerate() {
                let (_, previous) = sorted[(position + count - 1) % count];
                let (_, next) = sorted[(position + 1) % count];

                prop_assert_eq!(matches.position(start, event), Some(position));
                prop_assert_eq!(matches.step((start, Some(event)), Direction::Previous), Some(previous));
                prop_assert_eq!(matches.step((start, Some(event)), Direction::Next), Some(next));
            }
        }
    }
}
