//! Decides which names a query accepts.
//!
//! A query in quotes is one whole name. Otherwise each of its words must occur, in any case.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

use crate::harmonize::Timeline;
use crate::model::{EventTypeId, Source, SourceId};

/// A query's answer for each type of event, so that no text is compared for each event.
pub struct NameFilter {
    accepted: BTreeMap<SourceId, TiVec<EventTypeId, bool>>,
}

impl NameFilter {
    pub fn new(timeline: &Timeline, query: &str) -> Self {
        let test = Self::test_for(query);

        let mut accepted = BTreeMap::new();
        for (&id, placed) in &timeline.sources {
            accepted.insert(id, accepted_types(&placed.source, &test));
        }
        Self { accepted }
    }

    /// The query as a test of a full name and its short form.
    pub fn test_for(query: &str) -> impl Fn(&str, &str) -> bool + '_ {
        let whole_name = inside_quotes(query.trim());
        let words: Vec<_> = query.split_whitespace().map(str::to_lowercase).collect();

        move |full, short| {
            if let Some(name) = whole_name {
                return name == full || name == short;
            }

            let text = format!("{full} {short}").to_lowercase();
            words.iter().all(|word| text.contains(word))
        }
    }

    /// The query as a test of one source's types of event.
    pub fn for_source(&self, source: SourceId) -> impl Fn(EventTypeId) -> bool + '_ {
        let accepted = &self.accepted[&source];
        |type_id| accepted[type_id]
    }
}

fn inside_quotes(text: &str) -> Option<&str> {
    text.strip_prefix('"')?.strip_suffix('"')
}

/// Many types share a name, and each name is tested once.
fn accepted_types(source: &Source, test: impl Fn(&str, &str) -> bool) -> TiVec<EventTypeId, bool> {
    let names = &source.names;
    let mut by_name = FxHashMap::default();

    let mut accepted = TiVec::with_capacity(source.event_types.len());
    for event_type in &source.event_types {
        let name = event_type.name;
        let is_accepted = by_name
            .entry(name)
            .or_insert_with(|| test(names.full(name), names.short(name)));
        accepted.push(*is_accepted);
    }
    accepted
}
