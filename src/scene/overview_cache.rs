//! Keeps the overview's shapes between frames.
//!
//! Drawing them searches all of every GPU's work, and they do not change as the view moves.

use std::sync::{Mutex, PoisonError};

use super::paint::{DrawList, Rect};
use crate::model::Span;

/// All that the shapes depend on, besides the data.
#[derive(Clone, Copy, PartialEq)]
pub struct OverviewKey {
    pub span: Span,
    pub area: Rect,
    pub pixels_per_point: f32,
    pub is_dark: bool,
    /// The overview of all of a large file arrives a moment after its lanes.
    pub is_of_whole: bool,
}

#[derive(Default)]
pub struct OverviewCache(Mutex<Option<CachedOverview>>);

struct CachedOverview {
    key: OverviewKey,
    list: DrawList,
}

impl OverviewCache {
    /// Adds the shapes for `key` to `list`. Calls `draw` only if they are not at hand.
    pub fn append_to(
        &self,
        list: &mut DrawList,
        key: OverviewKey,
        draw: impl FnOnce() -> DrawList,
    ) {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if slot.as_ref().is_some_and(|cached| cached.key != key) {
            *slot = None;
        }

        let cached = slot.get_or_insert_with(|| CachedOverview { key, list: draw() });
        list.shapes.extend_from_slice(&cached.list.shapes);
    }
}
