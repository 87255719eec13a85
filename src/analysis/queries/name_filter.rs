//! Decides which events a query accepts.
//!
//! A query in quotes is one whole name. Otherwise each of its words must occur, in any case, in the
//! event's name or in its arguments.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

use super::argument_filter::{MOST_WORDS, WordSet, words_in_lists};
use crate::harmonize::Timeline;
use crate::model::{ArgumentsId, EventTypeId, Source, SourceId, TrackRef};

/// The words in each type of event and each list of arguments, so that no text is compared for
/// each event.
pub struct NameFilter {
    all_words: WordSet,
    in_types: BTreeMap<SourceId, TiVec<EventTypeId, WordSet>>,
    /// By the id of the list. Tracks whose arguments hold none of the words are left out.
    in_arguments: FxHashMap<TrackRef, Vec<WordSet>>,
}

enum Query<'a> {
    WholeName(&'a str),
    /// In lower case.
    Words(Vec<String>),
}

impl<'a> Query<'a> {
    fn parse(text: &'a str) -> Self {
        if let Some(name) = inside_quotes(text.trim()) {
            return Self::WholeName(name);
        }
        let words = text.split_whitespace().take(MOST_WORDS);
        Self::Words(words.map(str::to_lowercase).collect())
    }

    fn all_words(&self) -> WordSet {
        match self {
            Self::WholeName(_) => 1,
            Self::Words(words) => (0..words.len()).map(|position| 1 << position).sum(),
        }
    }

    fn words_in_name(&self, full: &str, short: &str) -> WordSet {
        let words = match self {
            Self::WholeName(name) => return WordSet::from(*name == full || *name == short),
            Self::Words(words) => words,
        };

        let text = format!("{full} {short}").to_lowercase();
        let mut found = 0;
        for (position, word) in words.iter().enumerate() {
            if text.contains(word) {
                found |= 1 << position;
            }
        }
        found
    }
}

impl NameFilter {
    pub fn new(timeline: &Timeline, text: &str) -> Self {
        let query = Query::parse(text);

        let mut in_types = BTreeMap::new();
        for (&id, placed) in &timeline.sources {
            in_types.insert(id, words_in_types(&placed.source, &query));
        }

        let in_arguments = match &query {
            Query::Words(words) if !words.is_empty() => words_in_arguments(timeline, words),
            _ => FxHashMap::default(),
        };

        Self {
            all_words: query.all_words(),
            in_types,
            in_arguments,
        }
    }

    /// The query as a test of a full name and its short form.
    pub fn test_for(text: &str) -> impl Fn(&str, &str) -> bool + '_ {
        let query = Query::parse(text);
        move |full, short| query.words_in_name(full, short) == query.all_words()
    }

    /// The query as a test of one track's events.
    pub fn for_track(&self, track: TrackRef) -> impl Fn(EventTypeId, ArgumentsId) -> bool + '_ {
        let in_types = &self.in_types[&track.source];
        let in_lists = self.in_arguments.get(&track).map_or(&[][..], Vec::as_slice);

        move |type_id, arguments| {
            let in_list = in_lists.get(arguments as usize).copied().unwrap_or(0);
            in_types[type_id] | in_list == self.all_words
        }
    }
}

fn inside_quotes(text: &str) -> Option<&str> {
    text.strip_prefix('"')?.strip_suffix('"')
}

/// Many types share a name, and each name is tested once.
fn words_in_types(source: &Source, query: &Query) -> TiVec<EventTypeId, WordSet> {
    let names = &source.names;
    let mut by_name = FxHashMap::default();
    let mut by_type = TiVec::with_capacity(source.event_types.len());

    for event_type in &source.event_types {
        let name = event_type.name;
        let found = by_name
            .entry(name)
            .or_insert_with(|| query.words_in_name(names.full(name), names.short(name)));
        by_type.push(*found);
    }
    by_type
}

fn words_in_arguments(timeline: &Timeline, words: &[String]) -> FxHashMap<TrackRef, Vec<WordSet>> {
    let tracks: Vec<_> = timeline.tracks().collect();
    let words_in = |track| words_in_lists(timeline.track(track).arguments(), words);

    tracks
        .into_par_iter()
        .map(|track| (track, words_in(track)))
        .filter(|(_, by_list)| by_list.iter().any(|&found| found != 0))
        .collect()
}
