//! What is exported: the open sources with their arrangement, whole or cut to a range.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

use super::cut::{Surroundings, cut};
use super::file_kind::FileKind;
use crate::harmonize::{Sources, Timeline};
use crate::model::{Declarations, LaneKey, LaneSettings, SavedView, Span, Track, TrackRef};

#[derive(Clone, Serialize, Deserialize)]
pub struct Export {
    pub sources: Sources,
    pub declarations: Declarations,
    pub lanes: LaneSettings,
    pub view: Option<SavedView>,
}

/// The new key of each lane by its old one, or `None` for a lane that is gone.
type NewLaneKeys = FxHashMap<LaneKey, Option<LaneKey>>;

impl Export {
    /// Events that reach into `range` are kept whole, so that their durations hold. Times stay
    /// what they were.
    pub fn cut_to(&mut self, range: Span, timeline: &Timeline, kind: FileKind) {
        let can_be_reopened = matches!(kind, FileKind::Gpulanes | FileKind::Html | FileKind::Json);
        let surroundings = if can_be_reopened {
            Surroundings::KeptForReopening
        } else {
            Surroundings::Dropped
        };

        let new_keys = self.cut_sources(range, timeline, surroundings);
        self.lanes
            .rename(|key| new_keys.get(&key).copied().unwrap_or(Some(key)));

        // The parts were cut from the timeline's sources, which have their declared times already.
        self.declarations.timings.clear();

        let notes = &mut self.lanes.notes;
        notes.retain(|note| timeline.span_of(note).is_some_and(|span| span.meets(range)));

        if let Some(view) = &mut self.view {
            fit_view(view, range.clipped(timeline.bounds));
        }
    }

    fn cut_sources(
        &mut self,
        range: Span,
        timeline: &Timeline,
        surroundings: Surroundings,
    ) -> NewLaneKeys {
        let mut new_keys = NewLaneKeys::default();

        // The timeline has nothing of a repeat to cut.
        let is_left_out = |id: &_| {
            timeline
                .sources
                .get(id)
                .is_some_and(|placed| placed.is_left_out)
        };
        self.sources.retain(|id, _| !is_left_out(id));

        for (&id, source) in &mut self.sources {
            if !timeline.sources.contains_key(&id) {
                continue;
            }
            let mut part = cut(timeline, id, range, surroundings);

            // An overview cannot tell which lanes are empty.
            if part.is_overview() {
                *source = Arc::new(part);
                continue;
            }

            let track_lane = |track| LaneKey::Track(TrackRef { source: id, track });
            let new_ids = drop_empty(&mut part.tracks, Track::is_empty);
            for (old, new) in new_ids.into_iter_enumerated() {
                new_keys.insert(track_lane(old), new.map(track_lane));
            }

            let counter_lane = |counter| LaneKey::Counter(id, counter);
            let new_ids = drop_empty(&mut part.counters, |counter| counter.values.is_empty());
            for (old, new) in new_ids.into_iter_enumerated() {
                new_keys.insert(counter_lane(old), new.map(counter_lane));
            }

            *source = Arc::new(part);
        }
        new_keys
    }
}

/// A view that misses the range, or shows mostly what was cut away, moves to the range.
fn fit_view(view: &mut SavedView, range: Span) {
    let is_too_wide = view.visible.duration() > range.duration().saturating_mul(2);
    if is_too_wide || !view.visible.meets(range) {
        view.visible = range;
    }

    view.range = view.range.filter(|chosen| chosen.meets(range));
}

/// Removes the empty items, and gives each item's new id by its old one.
fn drop_empty<Id: From<usize>, T>(
    items: &mut TiVec<Id, T>,
    is_empty: impl Fn(&T) -> bool,
) -> TiVec<Id, Option<Id>> {
    let mut new_ids = TiVec::new();
    for item in std::mem::take(items) {
        if is_empty(&item) {
            new_ids.push(None);
        } else {
            new_ids.push(Some(items.push_and_get_key(item)));
        }
    }
    new_ids
}
