//! Turns lanes and a viewport into a plain draw list, which the window, SVG and PNG all paint.
//!
//! Only visible lanes are drawn, each with one index search per pixel column, so cost follows the picture's size.

mod axis;
mod bars;
mod counters;
mod draw;
mod figure;
pub mod font;
mod hatching;
mod labels;
mod lanes;
mod losses;
mod marks;
mod membership;
mod notes;
mod overview;
mod plots;
mod presence;
mod ruler;
mod theme;

pub use draw::{Align, Color, DrawList, Point, Rect, Shape, Stroke, TextStyle};
pub use figure::{Figure, FigureOptions};
pub use lanes::{Content, Lane, Lanes, track_title};
pub use plots::server_text;
pub use ruler::time_text;
pub use theme::Theme;

use crate::analysis::{Analysis, Links, Matches};
use crate::harmonize::GpuId;
use crate::harmonize::{Gpu, Process};
use crate::model::{EventRef, LaneKey, LaneSettings, Ns, Span, Viewport};
use axis::Axis;

const OVERVIEW_HEIGHT: f32 = 34.0;
const RULER_HEIGHT: f32 = 26.0;
const PINNED_SHARE: f32 = 0.6;

pub struct Scene<'a> {
    pub analysis: &'a Analysis,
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
    /// The one whose kernels the inspector lists.
    pub instant: Option<Ns>,
    pub selected: Option<EventRef>,
    pub links: Option<&'a Links>,
    pub matches: Option<&'a Matches>,
    /// The lane that a lesson points at, and the part of it.
    pub pointed: Option<(LaneKey, Span)>,
}

/// The parts of the picture, top to bottom. Each has labels left of `plot_left`.
#[derive(Clone, Copy, Debug)]
pub struct Regions {
    pub whole: Rect,
    pub overview: Rect,
    pub ruler: Rect,
    pub pinned: Rect,
    pub body: Rect,
    pub plot_left: f32,
}

impl Regions {
    pub fn new(whole: Rect, label_width: f32, lanes: &Lanes, has_overview: bool) -> Self {
        let (overview, rest) = whole.split_top(if has_overview { OVERVIEW_HEIGHT } else { 0.0 });
        let (ruler, rest) = rest.split_top(RULER_HEIGHT);
        let (pinned, body) =
            rest.split_top(lanes::height_of(&lanes.pinned).min(PINNED_SHARE * rest.height()));
        Self {
            whole,
            overview,
            ruler,
            pinned,
            body,
            plot_left: (whole.left + label_width.min(0.6 * whole.width())).round(),
        }
    }

    pub fn plot_of(&self, rect: Rect) -> Rect {
        Rect {
            left: self.plot_left,
            ..rect
        }
    }

    pub fn labels_of(&self, rect: Rect) -> Rect {
        Rect {
            right: self.plot_left,
            ..rect
        }
    }

    /// Both the pinned lanes and the others.
    pub fn lanes(&self) -> Rect {
        Rect {
            top: self.pinned.top,
            ..self.body
        }
    }

    /// Where the pointer stands for a time: the ruler and the lanes, less their names.
    pub fn time_area(&self) -> Rect {
        self.plot_of(Rect {
            top: self.ruler.top,
            ..self.body
        })
    }

    /// From 0 at the plot's left edge to 1 at its right.
    pub fn fraction_at(&self, x: f32) -> f64 {
        f64::from(x - self.plot_left) / f64::from((self.whole.right - self.plot_left).max(1.0))
    }
}

/// A lane where it is on screen.
#[derive(Clone, Copy)]
pub struct Placement<'a> {
    pub lane: &'a Lane,
    pub rect: Rect,
    /// The region that it scrolls in.
    pub clip: Rect,
}

impl<'a> Scene<'a> {
    pub fn draw(&self) -> DrawList {
        let (mut list, regions) = (DrawList::default(), &self.regions);
        let axis = Axis::new(
            self.viewport,
            regions.plot_of(regions.whole),
            self.pixels_per_point,
        );
        let ticks = self.ticks(&axis);
        list.clip(regions.whole);
        list.fill(regions.whole, self.theme.canvas);
        for Placement { lane, rect, clip } in self.visible_lanes() {
            list.clip(clip);
            self.draw_backdrop(&mut list, lane, rect, &ticks);
            list.clip(regions.plot_of(rect).within(clip));
            self.draw_content(&mut list, &axis, lane, regions.plot_of(rect));
            list.clip(rect.within(clip));
            self.draw_label(&mut list, lane, rect);
        }
        list.clip(regions.whole);
        self.draw_overview(&mut list);
        self.draw_ruler(&mut list, &ticks);
        self.draw_marks(&mut list, &axis);
        list
    }

    fn draw_content(&self, list: &mut DrawList, axis: &Axis, lane: &Lane, plot: Rect) {
        self.draw_membership(list, axis, lane, plot);
        self.draw_presence(list, axis, lane, plot);
        match lane.content {
            Content::Gpu | Content::Process => self.draw_merged_activity(list, axis, lane, plot),
            Content::Plot(kind) => (kind.draw)(self, list, axis, lane, plot),
            Content::Counters(preview) => preview
                .into_iter()
                .for_each(|counter| self.draw_sparkline(list, axis, counter, plot)),
            Content::Counter(counter) => self.draw_counter(list, axis, counter, plot),
            Content::Track(track) => self.draw_track(list, axis, lane, track, plot),
            Content::Notes => self.draw_notes(list, axis, plot),
        }
        self.draw_losses(list, axis, lane, plot);
    }

    fn scale_text(&self, lane: &Lane) -> Option<plots::Scale> {
        match lane.content {
            Content::Plot(kind) => (kind.scale)(self, lane),
            Content::Counter(id) | Content::Counters(Some(id)) => Some(self.counter_scale(id)),
            _ => None,
        }
    }

    /// A lane's value in one pixel column.
    pub fn reading(&self, lane: &Lane, column: Span) -> Option<String> {
        match lane.content {
            Content::Plot(kind) => (kind.reading)(self, lane, column),
            Content::Counter(id) | Content::Counters(Some(id)) => {
                Some(self.sample_reading(id, column))
            }
            _ => None,
        }
    }

    fn place(&self, lane: &'a Lane) -> Placement<'a> {
        let (clip, scroll) = if lane.is_pinned {
            (self.regions.pinned, 0.0)
        } else {
            (self.regions.body, self.scroll)
        };
        let top = ((clip.top + lane.top - scroll) * self.pixels_per_point).round()
            / self.pixels_per_point;
        Placement {
            lane,
            rect: Rect {
                top,
                bottom: top + lane.height,
                ..clip
            },
            clip,
        }
    }

    pub fn visible_lanes(&self) -> impl Iterator<Item = Placement<'a>> + '_ {
        let first = self
            .lanes
            .scrolled
            .partition_point(|lane| lane.top + lane.height <= self.scroll);
        let in_view = |lanes: &'a [Lane]| {
            lanes
                .iter()
                .map(|lane| self.place(lane))
                .take_while(|placed| placed.rect.top < placed.clip.bottom)
        };
        in_view(&self.lanes.pinned).chain(in_view(&self.lanes.scrolled[first..]))
    }

    pub fn lane_at(&self, point: Point) -> Option<Placement<'a>> {
        self.visible_lanes()
            .find(|placed| placed.rect.within(placed.clip).contains(point))
    }

    pub fn time_at(&self, x: f32) -> Ns {
        self.viewport.time_at(self.regions.fraction_at(x))
    }

    pub fn x_of(&self, time: Ns) -> f32 {
        axis::x_in(
            self.viewport,
            self.regions.plot_of(self.regions.whole),
            time,
        )
    }

    /// The time that one pixel column at `x` covers.
    pub fn column_at(&self, x: f32) -> Span {
        let length = self.viewport.column_length(
            self.regions.plot_of(self.regions.whole).width() * self.pixels_per_point,
        );
        let start = self.time_at(x).div_euclid(length) * length;
        Span::new(start, start.saturating_add(length))
    }

    pub fn gpu(&self, index: GpuId) -> &'a Gpu {
        &self.analysis.timeline.gpus[index]
    }

    pub fn process_of(&self, lane: &Lane) -> Option<&'a Process> {
        Some(&self.gpu(lane.gpu).processes[lane.process?])
    }

    fn color_of(&self, process: &Process) -> Color {
        self.theme.process(self.settings, process.key)
    }
}
