//! The tooltip that follows the pointer over the lanes' contents.

use egui::text::LayoutJob;
use egui::{PopupAnchor, Response, Tooltip, Ui};

use super::event::{event_lines, projected_lines};
use super::mps::{membership_lines, servers_lines};
use super::sharing::{in_flight_lines, sharing_lines};
use crate::model::LaneKey;
use crate::scene::{Content, Point, Scene, rank_lines};
use crate::text::with_capital;
use crate::ui::text_size;
use crate::ui::widgets::{strong, with_code};

// In points.
const WIDTH: f32 = 460.0;
const GAP_TO_POINTER: f32 = 16.0;

pub fn show_plot_tooltip(plot: &Response, scene: &Scene) {
    let Some(cursor) = scene.marks.cursor else {
        return;
    };
    let mut lines = lines_at(scene, cursor);
    add_mark_lines(&mut lines, scene, cursor);
    if lines.is_empty() {
        return;
    }

    let ctx = plot.ctx.clone();
    Tooltip::always_open(ctx, plot.layer_id, plot.id, PopupAnchor::Pointer)
        .gap(GAP_TO_POINTER)
        .width(WIDTH)
        .show(|ui| lines_ui(ui, &lines));
}

/// Explains the hatching or other mark under the pointer.
fn add_mark_lines(lines: &mut Vec<String>, scene: &Scene, cursor: Point) {
    let [x, _] = cursor;
    let Some(placement) = scene.lane_at(cursor) else {
        return;
    };
    let Some(mark) = scene.mark_at(placement.lane, scene.column_at(x)) else {
        return;
    };

    let name = with_capital(mark.name);
    if lines.is_empty() {
        lines.extend([name, mark.meaning.to_owned()]);
    } else {
        lines.push(format!("{name} here. {}", mark.meaning));
    }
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
        match position {
            0 => ui.label(strong(line, text_size::BODY)),
            1 => ui.label(with_code(ui, line, text_size::BODY)),
            _ => ui.label(small_print(ui, line)),
        };
    }
}

fn small_print(ui: &Ui, line: &str) -> LayoutJob {
    let mut job = with_code(ui, line, text_size::NOTE);
    for section in &mut job.sections {
        section.format.color = ui.visuals().weak_text_color();
    }
    job
}
