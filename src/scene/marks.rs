//! What lies over the lanes: the selection, the range, a lesson's pointer and the cursor.

use super::canvas::Canvas;
use super::content::reading;
use super::data::{LanePlacement, Scene};
use super::paint::{Rect, Stroke, TextStyle, pill_width};
use super::selection::draw_selection;
use crate::model::{LaneKey, Span};

/// The space between the cursor's line and a reading.
const READING_GAP: f32 = 6.0;
/// What a reading to the right of the cursor needs, beyond its own width.
const READING_CLEARANCE: f32 = 8.0;

pub fn draw_marks(canvas: &mut Canvas, scene: &Scene) {
    let lanes = scene.regions.plot_of(scene.regions.lanes());
    canvas.list.clip(lanes);
    draw_selection(canvas, scene);

    canvas.list.clip(lanes);
    if let Some(range) = scene.marks.range
        && canvas.axis.is_visible(range)
    {
        draw_range(canvas, range, lanes);
    }
    if let Some(instant) = scene.marks.instant {
        let line = lanes.strip_at(canvas.axis.x(instant), 1.0);
        canvas.list.fill(line, canvas.theme.accent);
    }
    if let Some(pointer) = scene.marks.pointed {
        draw_lesson_pointer(canvas, scene, pointer.lane, pointer.span);
    }

    canvas.list.clip(lanes);
    if let Some(x) = scene.cursor_x() {
        let x = canvas.axis.snap(x);
        canvas
            .list
            .fill(lanes.strip_at(x, 1.0), canvas.theme.text.faded(0.3));
        draw_readings(canvas, scene, x);
    } else if let Some(instant) = scene.marks.instant
        && scene.viewport.span().contains(instant)
    {
        draw_readings(canvas, scene, canvas.axis.x(instant));
    }
}

fn draw_range(canvas: &mut Canvas, range: Span, lanes: Rect) {
    let color = canvas.theme.text;
    let band = canvas.axis.bar(range, lanes);

    canvas.list.fill(band, color.faded(0.06));
    for edge in [band.left, band.right] {
        canvas.list.fill(band.strip_at(edge, 1.0), color.faded(0.7));
    }
}

/// A frame round part of a lane, or for all of time round the whole lane with its label.
fn draw_lesson_pointer(canvas: &mut Canvas, scene: &Scene, key: LaneKey, span: Span) {
    let pointed = scene.visible_lanes().find(|placed| placed.lane.key == key);
    let Some(LanePlacement { rect, clip, .. }) = pointed else {
        return;
    };

    let stroke = Stroke::solid(2.5, canvas.theme.error);
    if span == Span::ALL {
        canvas.list.clip(clip);
        canvas.list.outline(rect.inset(3.0, 0.0), 6.0, stroke);
    } else {
        let bar = canvas.axis.bar(span, scene.regions.plot_of(rect));
        canvas.list.clip(scene.regions.plot_of(clip));
        canvas.list.outline(bar.inset(-3.0, -1.0), 6.0, stroke);
    }
}

/// Each lane's value at the cursor or the selected instant, to its right if there is room.
fn draw_readings(canvas: &mut Canvas, scene: &Scene, x: f32) {
    let column = scene.column_at(x);
    let style = TextStyle::new(11.0, canvas.theme.text);
    let plate_color = canvas.theme.header.faded(0.94);

    for LanePlacement { lane, rect, clip } in scene.visible_lanes() {
        // A reading that stays on show would cover the labels of the caps.
        if scene.cursor_x().is_none() && matches!(lane.key, LaneKey::Caps(_)) {
            continue;
        }
        let Some(mut text) = reading(scene, lane, column) else {
            continue;
        };
        if scene.timeline().is_overview() {
            text.push_str(" (overview)");
        }

        let width = pill_width(&text, style);
        let fits_on_right = x + width + READING_CLEARANCE < rect.right;
        let left = if fits_on_right {
            x + READING_GAP
        } else {
            x - width - READING_GAP
        };

        let at = [left, rect.middle()];
        canvas.list.clip(scene.regions.plot_of(clip));
        canvas
            .list
            .pill(at, &text, style, plate_color, f32::INFINITY);
    }
}
