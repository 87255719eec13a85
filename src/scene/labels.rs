//! Each lane's background and label.
//!
//! ```text
//! ▾ Title  subtitle       │ (badge) (badge)      a heading
//!     Title         scale │                      a lane that is tall enough for two lines
//!     subtitle            │
//! ```

use super::badges::{draw_badges, draw_client_badge};
use super::canvas::Canvas;
use super::content::{draw_rank_names, scale_label};
use super::data::Scene;
use super::lanes::{Content, Fold, Lane, TrackRows};
use super::owner::LaneOwner;
use super::paint::{Align, Point, Rect, TextStyle, Theme, font};
use super::scale::scaled_area;
use super::thin_labels::is_thin;
use super::ticks::Ticks;

const HEADING_INDENT: f32 = 26.0;
const LANE_INDENT: f32 = 32.0;
/// The space between things in a label, and between them and the plot.
const GAP: f32 = 6.0;
const PROCESS_STRIPE_WIDTH: f32 = 3.0;
const LOWEST_LANE_WITH_SCALE: f32 = 26.0;
const LOWEST_LANE_WITH_TWO_LINES: f32 = 28.0;
/// In a lower lane, text is smaller, and a heading has no badges.
const LOWEST_LANE_WITH_FULL_TEXT: f32 = 18.0;
/// In a lower lane the scale is on the line of the title.
const LOWEST_LANE_WITH_SCALE_APART: f32 = 50.0;
/// A taller track has its title at the top, and not in the middle.
const TALLEST_CENTRED_TRACK: f32 = 48.0;
const TITLE_LINE_HEIGHT: f32 = 26.0;
/// From the middle of a title to that of the subtitle below it, where the lane has room.
const LINE_DISTANCE: f32 = 15.0;
/// What a lane needs beyond that distance.
const ROOM_AROUND_LINES: f32 = 16.0;
/// From the middle of the triangle to the start of the title.
const TRIANGLE_DISTANCE: f32 = 11.0;
const GAP_AFTER_TITLE: f32 = 8.0;
const MOST_SUBTITLE_SHARE: f32 = 0.6;
// The least distances of a scale's label from the top and from the middle of its lane.
const SCALE_BELOW_TOP: f32 = 8.0;
const SCALE_ABOVE_MIDDLE: f32 = 5.0;
const WIDEST_SCALE: f32 = 90.0;

pub fn draw_backdrop(canvas: &mut Canvas, scene: &Scene, lane: &Lane, rect: Rect, ticks: &Ticks) {
    let theme = canvas.theme;
    let is_gpu = lane.content == Content::Gpu;

    if lane.is_heading() {
        let background = if is_gpu { theme.header } else { theme.panel };
        canvas.list.fill(rect, background);
        if !is_thin(lane) {
            canvas.list.fill(rect.top_part(1.0), theme.rule);
        }
    } else {
        if !is_all_text(lane) {
            for tick in &ticks.marks {
                canvas.list.fill(rect.strip_at(tick.x, 1.0), theme.grid);
            }
        }
        if lane.process.is_none() {
            canvas.list.fill(rect.top_part(1.0), theme.grid);
        }
    }

    if !is_gpu {
        let labels = scene.regions.labels_of(rect);
        canvas
            .list
            .fill(labels.with_left(labels.right - 1.0), theme.rule);
    }
    if let Some(process) = scene.process_of(lane) {
        let stripe = rect.strip_at(rect.left, PROCESS_STRIPE_WIDTH);
        canvas.list.fill(stripe, canvas.color_of(process));
    }
}

pub fn draw_label(canvas: &mut Canvas, scene: &Scene, lane: &Lane, rect: Rect) {
    if is_thin(lane) {
        return;
    }

    let indent = if lane.is_heading() {
        HEADING_INDENT
    } else {
        LANE_INDENT
    };
    let left = rect.left + indent;
    let y = title_y(scene, lane, rect);

    if lane.collapsed.is_some() {
        draw_disclosure_triangle(canvas, lane, [left - TRIANGLE_DISTANCE, y]);
    }
    if let Content::Ranks(job) = lane.content {
        draw_rank_names(canvas, scene, lane, job, rect);
    }

    if lane.is_heading() {
        draw_heading(canvas, scene, lane, [left, y], rect);
    } else {
        draw_title_and_subtitle(canvas, scene, lane, [left, y], rect);
    }
}

fn draw_heading(canvas: &mut Canvas, scene: &Scene, lane: &Lane, [left, y]: Point, rect: Rect) {
    let owner = scene.owner_of(lane);

    // The heading of a GPU has the whole width, unless work is drawn in it.
    let shows_activity = lane.shows_merged_activity(scene.analysis);
    let has_whole_width = lane.content == Content::Gpu && !shows_activity;
    let edge = if has_whole_width {
        rect.right
    } else {
        scene.regions.plot_left
    };
    let mut right = edge - GAP;
    if shows_activity {
        right = draw_client_badge(canvas, owner, [right, y], rect.height());
    }

    let title = title_style(scene, lane);
    let subtitle = subtitle_style(scene.theme, lane);
    let room = right - left;

    // A GPU's row that stands in for its only rank says which that is.
    let is_gpu_row = lane.content == Content::Gpu && shows_activity;
    let rank = if is_gpu_row { only_rank(owner) } else { None };
    let subtitle_text = rank.as_ref().unwrap_or(&lane.subtitle);

    // A pid or a rank tells rows apart better than the end of a long name does.
    let kept_for_subtitle = if lane.content == Content::Process || rank.is_some() {
        // One point to spare keeps rounding from cutting it.
        let needed = font::width(subtitle_text, subtitle) + (GAP_AFTER_TITLE + 1.0);
        needed.min(MOST_SUBTITLE_SHARE * room)
    } else {
        0.0
    };
    let title_room = room - kept_for_subtitle;
    let title_width = canvas.list.text([left, y], &lane.title, title, title_room);

    let mut x = left + (title_width + GAP_AFTER_TITLE);
    x += canvas.list.text([x, y], subtitle_text, subtitle, right - x);

    if !shows_activity && rect.height() >= LOWEST_LANE_WITH_FULL_TEXT {
        let x = (x + 2.0 * GAP).max(scene.regions.plot_left + GAP);
        draw_badges(canvas, owner, [x, y], rect.right);
    }
}

fn only_rank(owner: LaneOwner) -> Option<String> {
    let processes = owner.gpu().processes.iter();
    let ranks: Vec<_> = processes.filter_map(|process| process.rank).collect();

    match ranks[..] {
        [rank] => Some(format!("rank {rank}")),
        _ => None,
    }
}

fn draw_title_and_subtitle(
    canvas: &mut Canvas,
    scene: &Scene,
    lane: &Lane,
    [left, y]: Point,
    rect: Rect,
) {
    let title = title_style(scene, lane);
    let subtitle = subtitle_style(scene.theme, lane);
    let right = scene.regions.plot_left - GAP;

    let room = right - left;
    let title_room = room - draw_scale(canvas, scene, lane, rect);
    let title_width = canvas.list.text([left, y], &lane.title, title, title_room);

    if is_all_text(lane) {
        let x = scene.regions.plot_left + GAP;
        let room = rect.right - GAP - x;
        canvas.list.text([x, y], &lane.subtitle, subtitle, room);
    } else if has_two_lines(lane, rect) {
        let at = [left, y + line_distance(rect)];
        canvas.list.text(at, &lane.subtitle, subtitle, room);
    } else {
        let taken = title_width + GAP_AFTER_TITLE;
        let room = title_room - taken;

        // Beside the title, there is room only for the name of the counter on show.
        let text = match lane.content {
            Content::Counters(Some(id)) => &scene.timeline().counter(id).info.name,
            _ => &lane.subtitle,
        };

        // Half of a plot's explanation would say nothing. Its tooltip has all of it.
        let is_explanation = matches!(lane.content, Content::Plot(_));
        if !is_explanation || font::width(text, subtitle) <= room {
            canvas.list.text([left + taken, y], text, subtitle, room);
        }
    }
}

/// A fold of minor lanes lists them where other lanes have their data.
fn is_all_text(lane: &Lane) -> bool {
    lane.content == Content::Fold(Fold::MinorLanes)
}

fn has_two_lines(lane: &Lane, rect: Rect) -> bool {
    let has_subtitle_below = !lane.is_heading() && !is_all_text(lane) && !lane.subtitle.is_empty();
    has_subtitle_below && rect.height() >= LOWEST_LANE_WITH_TWO_LINES
}

fn line_distance(rect: Rect) -> f32 {
    LINE_DISTANCE.min(rect.height() - ROOM_AROUND_LINES)
}

fn title_y(scene: &Scene, lane: &Lane, rect: Rect) -> f32 {
    let has_rows = matches!(
        lane.content,
        Content::Track(_) | Content::Projection | Content::Ranks(_)
    );
    let has_one_row =
        TrackRows::shown_by(lane, scene.analysis).is_some_and(|rows| rows.last() == 0);
    if has_rows && !has_one_row && rect.height() > TALLEST_CENTRED_TRACK {
        // The title stays in sight while the top of the lane is scrolled away.
        let visible_top = if lane.is_pinned {
            rect.top
        } else {
            rect.top.max(scene.regions.body.top)
        };
        let top = visible_top
            .min(rect.bottom - TITLE_LINE_HEIGHT)
            .max(rect.top);
        return top + TITLE_LINE_HEIGHT / 2.0;
    }

    if has_two_lines(lane, rect) {
        rect.middle() - (line_distance(rect) / 2.0).floor()
    } else {
        rect.middle()
    }
}

fn title_style(scene: &Scene, lane: &Lane) -> TextStyle {
    let theme = scene.theme;
    if lane.is_heading() {
        return TextStyle::new(text_size(lane, 13.0), theme.text).bold();
    }
    if matches!(lane.content, Content::Fold(Fold::MinorLanes | Fold::Copies)) {
        return TextStyle::new(11.0, theme.weak);
    }

    let is_minor = match lane.content {
        Content::Counters(_) | Content::Projection => true,
        Content::Counter(_) => lane.process.is_some(),
        Content::Track(track) => !scene.timeline().track(track).is_work(),
        _ => false,
    };
    let color = if is_minor { theme.weak } else { theme.text };
    TextStyle::new(text_size(lane, 12.5), color)
}

fn subtitle_style(theme: &Theme, lane: &Lane) -> TextStyle {
    let size = if lane.is_heading() {
        text_size(lane, 12.0)
    } else {
        10.5
    };
    TextStyle::new(size, theme.weak)
}

fn text_size(lane: &Lane, full_size: f32) -> f32 {
    if lane.height < LOWEST_LANE_WITH_FULL_TEXT {
        full_size - 1.5
    } else {
        full_size
    }
}

fn draw_disclosure_triangle(canvas: &mut Canvas, lane: &Lane, [x, y]: Point) {
    let corners = if lane.is_collapsed() {
        [[x - 2.5, y - 4.0], [x + 3.5, y], [x - 2.5, y + 4.0]]
    } else {
        [[x - 4.0, y - 2.5], [x + 4.0, y - 2.5], [x, y + 3.5]]
    };

    let theme = canvas.theme;
    let color = if lane.is_heading() {
        theme.text
    } else {
        theme.weak
    };
    canvas.list.triangle(corners, color);
}

/// Returns the width that the scale takes from the line of the title.
fn draw_scale(canvas: &mut Canvas, scene: &Scene, lane: &Lane, rect: Rect) -> f32 {
    if rect.height() < LOWEST_LANE_WITH_SCALE {
        return 0.0;
    }
    let Some(scale) = scale_label(scene, lane) else {
        return 0.0;
    };

    // The scale stays in the upper half, clear of the subtitle.
    let exact_y = scaled_area(rect).y_at(scale.fraction);
    let lowest = rect.middle() - SCALE_ABOVE_MIDDLE;
    let y = exact_y.min(lowest).max(rect.top + SCALE_BELOW_TOP);

    let right = scene.regions.plot_left - GAP;
    let style = TextStyle::new(10.5, canvas.theme.weak).aligned(Align::Right);
    canvas
        .list
        .text([right, y], &scale.text, style, WIDEST_SCALE);

    if rect.height() < LOWEST_LANE_WITH_SCALE_APART {
        font::width(&scale.text, style) + GAP
    } else {
        0.0
    }
}
