//! Finds events by name.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::harmonize::Timeline;
use crate::model::{EventRef, EventTypeId, Intervals, Ns, SourceId, Span, TrackRef};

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
            let accepts =
                |name| *known.entry(name).or_insert_with(|| test(source.names.full(name), source.names.short(name)));
            source.event_types.iter().map(|event_type| event_type.name).map(accepts).collect()
        };
        Self { types: timeline.sources.iter().map(|(&id, placed)| (id, of_source(&placed.source))).collect() }
    }

    /// Judges a full name and its short form.
    pub fn test_for(query: &str) -> impl Fn(&str, &str) -> bool + '_ {
        let exact = query.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let words: Vec<_> = query.split_whitespace().map(str::to_lowercase).collect();
        move |full, short| match exact {
            Some(name) => name == full || name == short,
            None => {
                let text = format!("{full} {short}").to_lowercase();
                words.iter().all(|word| text.contains(word))
            }
        }
    }

    pub(super) fn for_source(&self, source: SourceId) -> impl Fn(EventTypeId) -> bool + '_ {
        let types = &self.types[&source];
        |id| types[id.0 as usize]
    }
}

/// The matching events of one row, indexed like the row itself so that drawing them costs no more.
#[derive(Default)]
pub struct MatchedRow {
    pub spans: Intervals,
    /// Each one's index in the whole row.
    pub indexes: Vec<u32>,
}

pub struct Matches {
    rows: FxHashMap<(TrackRef, u32), MatchedRow>,
    /// With their starts, in that order.
    pub events: Vec<(Ns, EventRef)>,
}

impl Matches {
    pub fn find(timeline: &Timeline, query: &str) -> Self {
        let filter = NameFilter::new(timeline, query);
        let (mut rows, mut events) = (FxHashMap::<_, MatchedRow>::default(), Vec::new());
        for track in timeline.tracks() {
            let accepts = filter.for_source(track.source);
            timeline.for_each_event(track, Span::ALL, |event, row, span| {
                if accepts(row.types[event.index as usize]) {
                    let matched = rows.entry((track, event.row)).or_default();
                    matched.spans.push(row.spans.get(event.index as usize));
                    matched.indexes.push(event.index);
                    events.push((span.start, event));
                }
            });
        }
        events.par_sort_unstable();
        Self { rows, events }
    }

    pub fn in_row(&self, track: TrackRef, row: u32) -> Option<&MatchedRow> {
        self.rows.get(&(track, row))
    }

    pub fn position(&self, start: Ns, event: EventRef) -> Option<usize> {
        self.events.binary_search(&(start, event)).ok()
    }
}
