//! The tooltip that follows the pointer over the lanes' contents.

use egui::{PopupAnchor, Response, Tooltip, Ui};

use super::event::{event_lines, projected_lines};
use super::mps::{membership_lines, servers_lines};
use super::sharing::{in_flight_lines, sharing_lines};
use crate::model::LaneKey;
use crate::scene::{Content, Point, Scene, rank_lines};
use crate::ui::text_size;
use crate::ui::widgets::{plain, strong, weak};

// In points.
const WIDTH: f32 = 460.0;
const GAP_TO_POINTER: f32 = 16.0;

pub fn show_plot_tooltip(plot: &Response, scene: &Scene) {
    let Some(cursor) = scene.marks.cursor else {
        return;
    };
    let lines = lines_at(scene, cursor);
    if lines.is_empty() {
        return;
    }

    let ctx = plot.ctx.clone();
    Tooltip::always_open(ctx, plot.layer_id, plot.id, PopupAnchor::Pointer)
        .gap(GAP_TO_POINTER)
        .width(WIDTH)
        .show(|ui| lines_ui(ui, &lines));
}

fn lines_at(scene: &Scene, cursor: Point) -> Vec<String> {
    let Some(placement) = scene.lane_at(cursor) else {
        return Vec::new();
    };
    let lane = placement.lane;
    let [x, _] = cursor;
    let column = scene.column_at(x);

    if let Some(rank) = scene.rank_at(cursor) {
        return rank_lines(scene.analysis, rank, column);
    }

    if let Some(bar) = scene.bar_at(cursor) {
        let timeline = &scene.analysis.timeline;
        if lane.content == Content::Projection {
            return projected_lines(timeline, bar.event, bar.span);
        }
        return event_lines(timeline, bar.event, column);
    }

    match lane.key {
        LaneKey::Sharing(_) if scene.analysis.timeline.is_overview() => {
            let mut lines = sharing_lines(scene, lane.gpu, column);
            lines.push("From the overview, and approximate. Zoom in for kernels.".into());
            lines
        }
        LaneKey::Sharing(_) => {
            let mut lines = sharing_lines(scene, lane.gpu, column);
            lines.extend(in_flight_lines(scene.analysis, lane.gpu, scene.time_at(x)));
            lines
        }
        LaneKey::Servers(_) => servers_lines(&scene.analysis.timeline, lane.gpu, column),
        LaneKey::Process(..) => membership_lines(scene, lane),
        _ => Vec::new(),
    }
}

/// The first line is the title, the second the main fact, and the others are small print.
fn lines_ui(ui: &mut Ui, lines: &[String]) {
    ui.set_max_width(WIDTH);

    for (position, line) in lines.iter().enumerate() {
        let text = match position {
            0 => strong(line, text_size::BODY),
            1 => plain(line),
            _ => weak(line).small(),
        };
        ui.label(text);
    }
}
