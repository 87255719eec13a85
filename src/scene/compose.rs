//! Draws a whole scene from its parts, and answers the window's questions about it.

use super::axis::Axis;
use super::data::{LanePlacement, Scene};
use super::lanes::Lane;
use super::legend::Legend;
use super::look::{Explanation, Looks};
use super::owner::LaneOwner;
use super::paint::{DrawList, Point};
use super::picking::{PickedBar, RowPlacement};
use super::shared_work::map_on_threads;
use super::ticks::Ticks;
use super::{badges, content, labels, marks, overview, picking, ruler, thin_labels};
use crate::analysis::Rank;
use crate::harmonize::GpuId;
use crate::model::{EventRef, Ns, Span};

impl Scene<'_> {
    /// What the visible lanes draw in the time in view.
    pub fn legend(&self) -> Legend {
        let (_, legend) = self.draw_with_legend();
        legend
    }

    pub fn draw_with_legend(&self) -> (DrawList, Legend) {
        let whole = self.regions.whole;
        let axis = self.axis(self.viewport, self.plot());
        let ticks = Ticks::new(self, &axis);

        let placements: Vec<_> = self.visible_lanes().collect();
        let drawn = map_on_threads(&placements, |&lane| self.draw_lane(&axis, lane, &ticks));
        let (lanes, looks): (Vec<_>, Vec<_>) = drawn.into_iter().unzip();
        let looks = looks.into_iter().flatten().collect();

        let mut list = DrawList::default();
        list.clip(whole);
        list.fill(whole, self.theme.canvas);
        list.extend(lanes);

        let canvas = &mut self.canvas(&mut list, &axis);
        thin_labels::draw_thin_labels(canvas, self);

        canvas.list.clip(whole);
        overview::draw_overview(canvas.list, self);
        ruler::draw_ruler(canvas.list, self, &ticks);
        marks::draw_marks(canvas, self);
        (list, Legend::new(self, &looks))
    }

    fn draw_lane(&self, axis: &Axis, placement: LanePlacement, ticks: &Ticks) -> (DrawList, Looks) {
        let mut list = DrawList::default();
        let canvas = &mut self.canvas(&mut list, axis);
        let LanePlacement { lane, rect, clip } = placement;
        let plot = self.regions.plot_of(rect);

        canvas.list.clip(clip);
        labels::draw_backdrop(canvas, self, lane, rect, ticks);

        canvas.list.clip(plot.within(clip));
        content::draw_content(canvas, self, lane, plot);

        canvas.list.clip(rect.within(clip));
        labels::draw_label(canvas, self, lane, rect);

        let looks = std::mem::take(&mut canvas.looks);
        (list, looks)
    }

    /// Explains the hatching or another mark in one pixel column of a lane.
    pub fn mark_at(&self, lane: &Lane, column: Span) -> Option<Explanation> {
        content::mark_at(self, lane, column)
    }

    /// The event under a point, or one too narrow to hit that is close by.
    pub fn bar_at(&self, point: Point) -> Option<PickedBar> {
        picking::bar_at(self, point)
    }

    /// The time at a point, or the edge of an event that is close by.
    pub fn snapped_time_at(&self, point: Point) -> Ns {
        picking::snapped_time_at(self, point)
    }

    /// The rank whose thin row is under a point.
    pub fn rank_at(&self, point: Point) -> Option<&Rank> {
        content::rank_at(self, point)
    }

    /// The row that shows an event, and the region in which that row is visible.
    pub fn row_of(&self, event: EventRef) -> Option<RowPlacement> {
        picking::row_of(self, event)
    }

    /// The time that the overview covers.
    pub fn overview_span(&self) -> Span {
        overview::OverviewScope::of(self).span
    }

    /// The time of which a GPU's sources speak. An extract's long events reach beyond it.
    pub fn exported_range(&self, gpu: GpuId) -> Span {
        LaneOwner::whole_gpu(self.analysis, gpu).exported_range()
    }

    /// The badge of an untraced neighbour's lane.
    pub fn untraced_text(&self, lane: &Lane) -> String {
        badges::untraced_text(self.owner_of(lane))
    }
}
