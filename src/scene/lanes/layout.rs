//! The two ways to get lanes: at their usual heights, or as a fit lays them out.

use super::color_slots::assign_color_slots;
use super::fit::Fit;
use super::folding::Folding;
use super::list::Lanes;
use crate::analysis::Analysis;
use crate::model::LaneSettings;

impl Lanes {
    /// Each lane has its usual height. Also gives a colour to each process that has none in
    /// `settings`.
    pub fn new(analysis: &Analysis, settings: &mut LaneSettings) -> Self {
        assign_color_slots(analysis, settings);
        Self::folded(analysis, settings, Folding::usual(analysis))
    }

    /// As [`Self::new`], but folded and stretched.
    pub fn fitted(analysis: &Analysis, settings: &mut LaneSettings, fit: Fit) -> Self {
        assign_color_slots(analysis, settings);

        let mut lanes = Self::folded(analysis, settings, fit.folding);
        for lane in lanes.pinned.iter_mut().chain(&mut lanes.scrolled) {
            lane.height = lane.heights.at(fit.stretch);
        }
        lanes.stack();
        lanes
    }
}
