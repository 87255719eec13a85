//! Frames round the selected and the hovered event, and arrows from a call to what it launched.

use super::canvas::Canvas;
use super::data::Scene;
use super::paint::{Point, Stroke};
use super::picking::{event_at, row_of};
use crate::model::EventRef;

/// A graph launch can start thousands of kernels, whose arrows would hide them.
const MOST_ARROWS: usize = 32;
const ARROWHEAD_LENGTH: f32 = 8.0;
const ARROWHEAD_HALF_WIDTH: f32 = 4.0;
const THIN_FRAME: f32 = 1.0;
const THICK_FRAME: f32 = 2.0;

pub fn draw_selection(canvas: &mut Canvas, scene: &Scene) {
    if let Some(links) = scene.marks.links
        && let Some(call) = links.call
    {
        let launched = &links.launched[..links.launched.len().min(MOST_ARROWS)];
        draw_launch_arrows(canvas, scene, call, launched);

        for &work in launched {
            frame_event(canvas, scene, work, THIN_FRAME);
        }
        frame_event(canvas, scene, call, THIN_FRAME);
    }

    if let Some(cursor) = scene.marks.cursor
        && let Some(hovered) = event_at(scene, cursor)
    {
        frame_event(canvas, scene, hovered, THIN_FRAME);
    }

    if let Some(selected) = scene.marks.selected {
        frame_event(canvas, scene, selected, THICK_FRAME);
    }
    if let Some(second) = scene.marks.second {
        frame_event(canvas, scene, second, THICK_FRAME);
    }
}

fn frame_event(canvas: &mut Canvas, scene: &Scene, event: EventRef, width: f32) {
    let span = scene.timeline().event(event).span;
    if !canvas.axis.is_visible(span) {
        return;
    }
    let Some(row) = row_of(scene, event) else {
        return;
    };

    let frame = canvas.axis.bar(span, row.rect).inset(-0.5, -0.5);
    let stroke = Stroke::solid(width, canvas.theme.text);
    canvas.list.clip(scene.regions.plot_of(row.clip));
    canvas.list.outline(frame, 2.0, stroke);
}

fn draw_launch_arrows(canvas: &mut Canvas, scene: &Scene, call: EventRef, launched: &[EventRef]) {
    let Some(call_row) = row_of(scene, call) else {
        return;
    };
    let axis = canvas.axis;
    let start_x = |event| axis.x(scene.timeline().event(event).span.start);

    for &work in launched {
        let Some(work_row) = row_of(scene, work) else {
            continue;
        };

        // An arrow joins the edges of the two rows that face each other.
        let from = call_row.rect;
        let to = work_row.rect;
        let points_up = from.top > to.top;
        let tail_y = if points_up { from.top } else { from.bottom };
        let tip_y = if points_up {
            to.bottom + 1.0
        } else {
            to.top - 1.0
        };
        draw_arrow(canvas, [start_x(call), tail_y], [start_x(work), tip_y]);
    }
}

fn draw_arrow(canvas: &mut Canvas, tail: Point, tip: Point) {
    let [tail_x, tail_y] = tail;
    let [tip_x, tip_y] = tip;
    let length = (tip_x - tail_x).hypot(tip_y - tail_y).max(1.0);
    let along_x = (tip_x - tail_x) / length;
    let along_y = (tip_y - tail_y) / length;

    let color = canvas.theme.text;
    let neck_x = tip_x - ARROWHEAD_LENGTH * along_x;
    let neck_y = tip_y - ARROWHEAD_LENGTH * along_y;
    canvas
        .list
        .line(tail, [neck_x, neck_y], Stroke::solid(1.5, color));

    let across_x = ARROWHEAD_HALF_WIDTH * along_y;
    let across_y = ARROWHEAD_HALF_WIDTH * along_x;
    let one_barb = [neck_x - across_x, neck_y + across_y];
    let other_barb = [neck_x + across_x, neck_y - across_y];
    canvas.list.triangle([tip, one_barb, other_barb], color);
}
