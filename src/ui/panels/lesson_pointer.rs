//! The frame with which a lesson's step points at a panel.

use egui::{StrokeKind, Ui, Vec2, vec2};

use crate::lesson::PanelTarget;
use crate::ui::state::ActiveLesson;
use crate::ui::style::{color, theme};

// In points.
const FRAME_MARGIN: Vec2 = vec2(6.0, 2.0);
const FRAME_ROUNDING: f32 = 6.0;
const FRAME_WIDTH: f32 = 2.5;

/// The frame lies outside the contents, so it may reach this far beyond their clip.
const CLIP_MARGIN: f32 = 10.0;

/// Shows the contents, with a frame around them while a lesson points at `panel`.
pub fn pointed_ui(
    ui: &mut Ui,
    lesson: Option<&ActiveLesson>,
    panel: PanelTarget,
    contents: impl FnOnce(&mut Ui),
) {
    let shown = ui.scope(contents);

    let is_pointed_at = lesson.is_some_and(|lesson| lesson.points_at(panel));
    if !is_pointed_at {
        return;
    }

    let clip = ui.clip_rect().expand(CLIP_MARGIN);
    let painter = ui.ctx().layer_painter(ui.layer_id()).with_clip_rect(clip);

    let frame = shown.response.rect.expand2(FRAME_MARGIN);
    let stroke = (FRAME_WIDTH, color(theme(ui.ctx()).error));
    painter.rect_stroke(frame, FRAME_ROUNDING, stroke, StrokeKind::Middle);
}
