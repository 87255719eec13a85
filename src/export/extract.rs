//! What is sent: the open sources with their arrangement, whole or cut to a range.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::FileKind;
use super::cut::{Context, cut};
use crate::harmonize::{Sources, Timeline};
use crate::model::{Declarations, LaneKey, LaneSettings, SavedView, Span, TrackRef};

#[derive(Clone)]
pub struct Export {
    pub sources: Sources,
    pub declarations: Declarations,
    pub lanes: LaneSettings,
    pub view: Option<SavedView>,
}

impl Export {
    /// Events that reach into `range` are kept whole, so that their durations hold. Times stay what they were.
    pub fn cut_to(&mut self, range: Span, timeline: &Timeline, kind: FileKind) {
        let context = if matches!(kind, FileKind::Gpulanes | FileKind::Json) {
            Context::ForReopening
        } else {
            Context::None
        };

        // The timeline's sources have their declared times already.
        self.declarations.timings.clear();

        let mut moved = FxHashMap::default();
        for (&id, source) in self
            .sources
            .iter_mut()
            .filter(|(id, _)| timeline.sources.contains_key(id))
        {
            let mut part = cut(timeline, id, range, context);

            let track = |index: usize| {
                LaneKey::Track(TrackRef {
                    source: id,
                    track: index.into(),
                })
            };
            for (old, new) in drop_empty(&mut part.tracks.raw, |track| track.rows().is_empty())
                .into_iter()
                .enumerate()
            {
                moved.insert(track(old), new.map(track));
            }

            let counter = |index: usize| LaneKey::Counter(id, index.into());
            for (old, new) in
                drop_empty(&mut part.counters.raw, |counter| counter.values.is_empty())
                    .into_iter()
                    .enumerate()
            {
                moved.insert(counter(old), new.map(counter));
            }
            *source = Arc::new(part);
        }

        self.lanes
            .rename(|key| moved.get(&key).copied().unwrap_or(Some(key)));
        self.lanes
            .notes
            .retain(|note| timeline.span_of(note).is_some_and(|span| span.meets(range)));
        if let Some(view) = &mut self.view {
            let range = range.clipped(timeline.bounds);
            view.visible = if view.visible.meets(range)
                && view.visible.duration() <= range.duration().saturating_mul(2)
            {
                view.visible
            } else {
                range
            };
            view.range = view.range.filter(|chosen| chosen.meets(range));
        }
    }
}

/// Gives each item's new index, by its old one.
fn drop_empty<T>(items: &mut Vec<T>, is_empty: impl Fn(&T) -> bool) -> Vec<Option<usize>> {
    let mut new_indexes = Vec::new();
    for item in std::mem::take(items) {
        if is_empty(&item) {
            new_indexes.push(None);
        } else {
            new_indexes.push(Some(items.len()));
            items.push(item);
        }
    }
    new_indexes
}
