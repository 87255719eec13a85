//! The names of processes whose rows are lower than a line of text.
//!
//! They take turns in two or three columns, each name with a mark that is level with its row:
//!
//! ```text
//! ▬ rank 0                 │ ██  ████
//!             ▬ rank 1     │  ███  ██
//! ▬ rank 2                 │ ████   █
//! ```

use super::canvas::Canvas;
use super::data::{LanePlacement, Scene};
use super::lanes::{Content, Lane};
use super::paint::TextStyle;

const TEXT_SIZE: f32 = 10.5;
const LINE_HEIGHT: f32 = 12.0;
const INDENT: f32 = 7.0;
const MARK_WIDTH: f32 = 6.0;
const GAP: f32 = 3.0;

pub fn is_thin(lane: &Lane) -> bool {
    lane.content == Content::Process && lane.height < LINE_HEIGHT
}

/// Call this after all lanes are drawn, since a name reaches into the rows around its own.
pub fn draw_thin_labels(canvas: &mut Canvas, scene: &Scene) {
    let thin_lanes = scene.visible_lanes().filter(|placed| is_thin(placed.lane));
    let first = scene.lanes.scrolled.iter().find(|lane| is_thin(lane));
    let first_top = first.map_or(0.0, |lane| lane.top);

    for LanePlacement { lane, rect, clip } in thin_lanes {
        let Some(process) = scene.process_of(lane) else {
            continue;
        };
        let labels = scene.regions.labels_of(rect);

        let column_count = (LINE_HEIGHT / lane.height).ceil();
        let column = ((lane.top - first_top) / lane.height)
            .floor()
            .rem_euclid(column_count);
        let width = (labels.width() - INDENT) / column_count;
        let left = labels.left + INDENT + column * width;

        let mark = rect
            .with_bottom(rect.bottom - 1.0)
            .strip_at(left, MARK_WIDTH);
        let y = mark.middle().min(clip.bottom - TEXT_SIZE / 2.0);
        let at = [mark.right + GAP, y];
        let style = TextStyle::new(TEXT_SIZE, canvas.theme.text);

        canvas.list.clip(clip);
        canvas.list.fill(mark, canvas.color_of(process));
        canvas
            .list
            .text(at, &process.title, style, width - MARK_WIDTH - 2.0 * GAP);
    }
}
