//! Draws the ruler and the lanes of a figure: the window's plots, beside the figure's own labels.

use std::collections::BTreeMap;

use super::label_layout::{GAP, INDENT, Label, small_style};
use super::names::Names;
use super::plot_text::{remove_unreadable_texts, rewrite_texts};
use super::wrapping::lines_of;
use crate::model::LaneKey;
use crate::scene::axis::Axis;
use crate::scene::canvas::Canvas;
use crate::scene::data::{LanePlacement, Scene};
use crate::scene::lanes::{Content, Lane};
use crate::scene::paint::{DrawList, Rect, TextStyle, font};
use crate::scene::shared_work::map_on_threads;
use crate::scene::ticks::Ticks;
use crate::scene::{content, labels, ruler};

/// The least distances between ticks that are tried, until their labels keep clear of each other.
const TICK_SPACINGS: [f64; 4] = [44.0, 64.0, 92.0, 140.0];
/// A wider plot has enough ticks without the closest spacings.
const WIDEST_PLOT_WITH_CLOSE_TICKS: f32 = 400.0;
/// A little more than the ruler's, which leaves room for the tick itself.
const TICK_LABEL_SIZE: f32 = 12.0;
const SPACE_BETWEEN_TICK_LABELS: f32 = 8.0;
const CORNER_LINE_HEIGHT: f32 = 11.5;
const PROCESS_STRIPE_WIDTH: f32 = 3.0;

/// A lane that is pinned can also be in its place, with another label.
pub type Labels = BTreeMap<(LaneKey, bool), Label>;

pub fn label_key(lane: &Lane) -> (LaneKey, bool) {
    (lane.key, lane.is_pinned)
}

pub struct Drawing<'a> {
    pub scene: &'a Scene<'a>,
    pub labels: &'a Labels,
    pub names: &'a Names<'a>,
}

impl Drawing<'_> {
    pub fn draw(&self) -> DrawList {
        let scene = self.scene;
        let whole = scene.regions.whole;
        let axis = scene.axis(scene.viewport, scene.plot());
        let mut ticks = closest_legible_ticks(scene, &axis);

        let placements: Vec<_> = scene.visible_lanes().collect();
        let lanes = map_on_threads(&placements, |&lane| self.draw_lane(&axis, lane, &ticks));

        let mut list = DrawList::default();
        list.clip(whole);
        list.fill(whole, scene.theme.canvas);
        list.extend(lanes);

        let corner = std::mem::take(&mut ticks.corner);
        list.clip(whole);
        ruler::draw_ruler(&mut list, scene, &ticks);
        draw_corner(&mut list, scene, &corner);
        list
    }

    fn draw_lane(&self, axis: &Axis, placement: LanePlacement, ticks: &Ticks) -> DrawList {
        let scene = self.scene;
        let LanePlacement { lane, rect, clip } = placement;
        let label = &self.labels[&label_key(lane)];

        let mut list = DrawList::default();
        let canvas = &mut scene.canvas(&mut list, axis);
        canvas.list.clip(clip);

        if label.has_whole_width {
            draw_heading_backdrop(canvas, scene, lane, rect);
        } else {
            labels::draw_backdrop(canvas, scene, lane, rect, ticks);

            let plot = scene.regions.plot_of(rect);
            canvas.list.clip(plot.within(clip));
            canvas.list.extend(vec![self.contents(axis, lane, plot)]);
        }

        canvas.list.clip(rect.within(clip));
        if let Content::Ranks(job) = lane.content {
            let names = self.rank_names(axis, lane, job, rect);
            canvas.list.extend(vec![names]);
        }
        label.draw(canvas, rect);
        list
    }

    fn contents(&self, axis: &Axis, lane: &Lane, plot: Rect) -> DrawList {
        let mut list = DrawList::default();
        let canvas = &mut self.scene.canvas(&mut list, axis);
        content::draw_content(canvas, self.scene, lane, plot);

        // Only plots name processes. A kernel or a range that has the name of one keeps it.
        if matches!(lane.content, Content::Plot(_)) {
            rewrite_texts(&mut list, |text| self.names.in_text(text, &[lane.gpu]));
        }
        // The label says whose turns these are, by the name that the figure has for the process.
        if let Content::Track(track) = lane.content
            && self.scene.timeline().gpus[lane.gpu]
                .owner_of_turns(track)
                .is_some()
        {
            rewrite_texts(&mut list, |_| String::new());
        }
        // The start of the user's own words is better than none.
        if lane.content != Content::Notes {
            remove_unreadable_texts(&mut list, plot);
        }
        list
    }

    fn rank_names(&self, axis: &Axis, lane: &Lane, job: usize, rect: Rect) -> DrawList {
        let mut list = DrawList::default();
        let canvas = &mut self.scene.canvas(&mut list, axis);
        content::draw_rank_names(canvas, self.scene, lane, job, rect);

        rewrite_texts(&mut list, |text| self.names.in_text(text, &[]));
        let title_end = self.labels[&label_key(lane)].right_end();
        remove_unreadable_texts(&mut list, rect.with_left(title_end));
        list
    }
}

/// It has no line at the edge of the plot, which would run through the words.
fn draw_heading_backdrop(canvas: &mut Canvas, scene: &Scene, lane: &Lane, rect: Rect) {
    let theme = canvas.theme;
    let process = scene.process_of(lane);

    let background = match process {
        Some(_) => theme.panel,
        None => theme.header,
    };
    canvas.list.fill(rect, background);
    canvas.list.fill(rect.top_part(1.0), theme.rule);

    if let Some(process) = process {
        let stripe = rect.strip_at(rect.left, PROCESS_STRIPE_WIDTH);
        canvas.list.fill(stripe, canvas.color_of(process));
    }
}

fn closest_legible_ticks(scene: &Scene, axis: &Axis) -> Ticks {
    if scene.plot().width() > WIDEST_PLOT_WITH_CLOSE_TICKS {
        return Ticks::new(scene, axis);
    }

    let style = TextStyle::new(TICK_LABEL_SIZE, scene.theme.weak);
    let is_legible = |ticks: &Ticks| {
        ticks.marks.windows(2).all(|pair| {
            let needed = font::width(&pair[0].label, style) + SPACE_BETWEEN_TICK_LABELS;
            needed <= pair[1].x - pair[0].x
        })
    };

    let candidates = TICK_SPACINGS.iter();
    let mut candidates = candidates.map(|&spacing| Ticks::spaced(scene, axis, spacing));
    let legible = candidates.find(is_legible);
    legible.unwrap_or_else(|| Ticks::new(scene, axis))
}

/// Says what the ruler counts from, on two lines if need be.
fn draw_corner(list: &mut DrawList, scene: &Scene, text: &str) {
    let corner = scene.regions.labels_of(scene.regions.ruler);
    let style = small_style(scene.theme);
    let lines = lines_of(text, style, corner.width() - INDENT - GAP / 2.0, 2);

    let mut y = corner.middle() - (lines.len() as f32 - 1.0) * CORNER_LINE_HEIGHT / 2.0;
    for line in lines {
        list.text([INDENT, y], &line, style, f32::INFINITY);
        y += CORNER_LINE_HEIGHT;
    }
}
