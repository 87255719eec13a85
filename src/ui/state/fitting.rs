//! When the lanes are fitted to the timeline's height anew, and when they stay as they are.
//!
//! A lane that the user opens or resizes must stay under the pointer, so that moves no other lane.
//! Only the next fitting takes it into account. Data that keeps changing, as that of a recording
//! does, can make the lanes tighter but never looser.

use std::collections::BTreeMap;

use crate::analysis::Analysis;
use crate::model::{Density, LaneKey, LaneSettings};
use crate::scene::Fit;

/// While data keeps changing, the lanes spread out again only if the room grows by this factor.
const LEAST_GROWTH: f32 = 1.2;

#[derive(Default)]
pub struct Fitting {
    pub density: Density,
    /// The height that the timeline has for lanes, in points.
    pub room: Option<f32>,
    /// All the lanes that a lesson leaves have to be seen.
    pub is_for_lesson: bool,
    latest: Option<LatestFit>,
}

/// A fit, and what it was made for.
struct LatestFit {
    fit: Fit,
    room: f32,
    collapsed: BTreeMap<LaneKey, bool>,
    heights: BTreeMap<LaneKey, f32>,
}

impl Fitting {
    /// Has the next fit start afresh, from the lanes as the user has them then.
    pub fn restart(&mut self) {
        self.latest = None;
    }

    pub fn set_room(&mut self, analysis: Option<&Analysis>, room: f32) {
        self.room = Some(room);

        let latest = self.latest.as_ref();
        let has_grown = latest.is_none_or(|latest| room > LEAST_GROWTH * latest.room);
        if has_grown || !analysis.is_some_and(keeps_changing) {
            self.restart();
        }
    }

    pub fn fit(&mut self, analysis: &Analysis, settings: &LaneSettings) -> Fit {
        let (Density::Fit, Some(room)) = (self.density, self.room) else {
            return Fit::new(analysis, settings, self.density, self.room);
        };

        let mut as_fitted = settings.clone();
        if let Some(latest) = &self.latest {
            as_fitted.collapsed.clone_from(&latest.collapsed);
            as_fitted.heights.clone_from(&latest.heights);
        }

        let fit = match &self.latest {
            _ if self.is_for_lesson => Fit::of_chosen_lanes(analysis, &as_fitted, room),
            Some(latest) if keeps_changing(analysis) => {
                latest.fit.kept_or_tightened(analysis, &as_fitted, room)
            }
            _ => Fit::new(analysis, &as_fitted, self.density, self.room),
        };

        let least_room = self.latest.as_ref().map_or(room, |latest| latest.room);
        self.latest = Some(LatestFit {
            fit,
            room: least_room.min(room),
            collapsed: as_fitted.collapsed,
            heights: as_fitted.heights,
        });
        fit
    }
}

/// A recording's view is renewed several times a second, and a large file's as the user moves.
fn keeps_changing(analysis: &Analysis) -> bool {
    let timeline = &analysis.timeline;
    timeline.live_edge().is_some() || timeline.span_in_memory.is_some() || timeline.is_overview()
}
