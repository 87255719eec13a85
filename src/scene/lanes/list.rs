//! All the lanes on show: those pinned at the top, and those that scroll below them.

use super::lane::Lane;
use crate::model::LaneKey;
use crate::scene::overview_cache::OverviewCache;

#[derive(Default)]
pub struct Lanes {
    pub pinned: Vec<Lane>,
    pub scrolled: Vec<Lane>,
    /// The cache is kept here because lanes are made anew whenever the data changes.
    pub(in crate::scene) overview_cache: OverviewCache,
}

impl Lanes {
    pub fn all(&self) -> impl Iterator<Item = &Lane> {
        self.pinned.iter().chain(&self.scrolled)
    }

    /// The scroll that shows a lane down to `bottom` under the heading of its process, if `room` has
    /// the height for both.
    pub fn scroll_with_heading(&self, key: LaneKey, bottom: f32, room: f32) -> Option<f32> {
        let lane = self.scrolled.iter().find(|lane| lane.key == key)?;
        let is_its_heading = |other: &&Lane| {
            other.is_heading() && other.gpu == lane.gpu && other.process == lane.process
        };

        let heading = self.scrolled.iter().find(is_its_heading)?;
        (bottom - heading.top <= room).then_some(heading.top)
    }

    pub fn pinned_height(&self) -> f32 {
        self.pinned.last().map_or(0.0, Lane::bottom)
    }

    pub fn scrolled_height(&self) -> f32 {
        self.scrolled.last().map_or(0.0, Lane::bottom)
    }

    /// The height that all lanes would have at a stretch.
    pub(super) fn height_at(&self, stretch: f32) -> f32 {
        self.all().map(|lane| lane.heights.at(stretch)).sum()
    }

    /// Puts each lane directly below the one before it in its list.
    pub(in crate::scene) fn stack(&mut self) {
        for list in [&mut self.pinned, &mut self.scrolled] {
            let mut top = 0.0;
            for lane in list {
                lane.top = top;
                top += lane.height;
            }
        }
    }
}
