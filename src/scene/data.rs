//! All that one picture of the timeline is drawn from, and where its lanes and times are on screen.

use super::axis::{Axis, column_length, exact_x};
use super::canvas::Canvas;
use super::coloring::Coloring;
use super::lanes::{Lane, Lanes};
use super::look::Looks;
use super::owner::LaneOwner;
use super::paint::{DrawList, Point, Rect, Theme};
use super::regions::Regions;
use crate::analysis::{Analysis, Links, Matches};
use crate::harmonize::{Gpu, GpuId, Process, Timeline};
use crate::model::{EventRef, LaneKey, LaneSettings, Ns, Span, Viewport};

pub struct Scene<'a> {
    pub analysis: &'a Analysis,
    /// An overview of all the time, where `analysis` may be of only a part.
    pub whole: Option<&'a Analysis>,
    pub lanes: &'a Lanes,
    pub settings: &'a LaneSettings,
    pub theme: &'a Theme,
    pub viewport: Viewport,
    pub regions: Regions,
    pub pixels_per_point: f32,
    /// How far the unpinned lanes are scrolled.
    pub scroll: f32,
    pub shows_wall_clock: bool,
    pub marks: Marks<'a>,
}

/// What the user points at or has chosen.
#[derive(Default)]
pub struct Marks<'a> {
    pub cursor: Option<Point>,
    pub range: Option<Span>,
    /// The instant whose kernels the inspector lists.
    pub instant: Option<Ns>,
    pub selected: Option<EventRef>,
    /// The call and the launched work that belong with the selected event.
    pub links: Option<&'a Links>,
    /// The events that a search found.
    pub matches: Option<&'a Matches>,
    /// The work that the selected range launched.
    pub launched: Option<&'a Matches>,
    /// The event that is measured against the selected one.
    pub second: Option<EventRef>,
    pub pointed: Option<LessonPointer>,
    /// What a recording has gained since its view was paused.
    pub not_loaded: Option<Span>,
}

/// The lane that a lesson points at, and the part of it.
#[derive(Clone, Copy)]
pub struct LessonPointer {
    pub lane: LaneKey,
    pub span: Span,
}

/// A lane and its place on screen.
#[derive(Clone, Copy)]
pub struct LanePlacement<'a> {
    pub lane: &'a Lane,
    pub rect: Rect,
    /// The region that the lane scrolls in.
    pub clip: Rect,
}

impl<'a> Scene<'a> {
    pub(super) fn timeline(&self) -> &'a Timeline {
        &self.analysis.timeline
    }

    pub(super) fn owner_of(&self, lane: &Lane) -> LaneOwner<'a> {
        lane.owner(self.analysis)
    }

    pub fn gpu(&self, id: GpuId) -> &'a Gpu {
        &self.timeline().gpus[id]
    }

    pub fn process_of(&self, lane: &Lane) -> Option<&'a Process> {
        self.owner_of(lane).process()
    }

    pub(super) fn axis(&self, viewport: Viewport, plot: Rect) -> Axis {
        let steps = self.timeline().overview_steps;
        Axis::new(viewport, plot, self.pixels_per_point, steps)
    }

    /// A canvas in this scene's colours.
    pub(super) fn canvas<'c>(&'c self, list: &'c mut DrawList, axis: &'c Axis) -> Canvas<'c> {
        Canvas {
            list,
            axis,
            theme: self.theme,
            settings: self.settings,
            tells_processes_apart: Coloring::new(self.analysis, self.settings, self.theme)
                .tells_processes_apart(),
            looks: Looks::new(),
        }
    }

    pub(super) fn place(&self, lane: &'a Lane) -> LanePlacement<'a> {
        let clip = if lane.is_pinned {
            self.regions.pinned
        } else {
            self.regions.body
        };
        let scroll = if lane.is_pinned { 0.0 } else { self.scroll };

        let exact_top = clip.top + lane.top - scroll;
        let top = (exact_top * self.pixels_per_point).round() / self.pixels_per_point;
        let rect = clip.with_top(top).with_bottom(top + lane.height);
        LanePlacement { lane, rect, clip }
    }

    /// The pinned lanes, and then the others that are not scrolled out of sight.
    pub fn visible_lanes(&self) -> impl Iterator<Item = LanePlacement<'a>> + '_ {
        let until_out_of_sight = |lanes: &'a [Lane]| {
            let placed = lanes.iter().map(|lane| self.place(lane));
            placed.take_while(|placed| placed.rect.top < placed.clip.bottom)
        };

        let scrolled = &self.lanes.scrolled;
        let first = scrolled.partition_point(|lane| lane.bottom() <= self.scroll);
        until_out_of_sight(&self.lanes.pinned).chain(until_out_of_sight(&scrolled[first..]))
    }

    pub fn lane_at(&self, point: Point) -> Option<LanePlacement<'a>> {
        self.visible_lanes()
            .find(|placed| placed.rect.within(placed.clip).contains(point))
    }

    /// The whole picture, less the labels.
    pub(super) fn plot(&self) -> Rect {
        self.regions.plot_of(self.regions.whole)
    }

    pub fn time_at(&self, x: f32) -> Ns {
        self.viewport.time_at(self.regions.fraction_at(x))
    }

    pub fn x_of(&self, time: Ns) -> f32 {
        exact_x(self.viewport, self.plot(), time)
    }

    /// The time that the pixel column at `x` covers.
    pub fn column_at(&self, x: f32) -> Span {
        let pixels = self.plot().width() * self.pixels_per_point;
        let length = column_length(self.viewport, pixels, self.timeline().overview_steps);

        let start = self.time_at(x).div_euclid(length) * length;
        Span::new(start, start.saturating_add(length))
    }

    /// The cursor's x, while it stands for a time.
    pub(super) fn cursor_x(&self) -> Option<f32> {
        let [x, y] = self.marks.cursor?;
        if self.regions.time_area().contains([x, y]) {
            Some(x)
        } else {
            None
        }
    }
}
