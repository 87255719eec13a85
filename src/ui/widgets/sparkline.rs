//! A small plot of the last values of a series.

use egui::{Mesh, Rect, Ui, pos2};

use crate::scene::Color;
use crate::ui::style::{color, theme};

/// A value of zero still shows, unlike one that is missing. In points.
const LEAST_HEIGHT: f32 = 1.0;

/// Paints a column for each value, the newest at the right. `top` is the value that fills `rect`.
pub fn paint_sparkline(ui: &Ui, rect: Rect, values: &[Option<f64>], top: f64, fill: Color) {
    let painter = ui.painter();
    let ground = theme(ui.ctx()).idle.faded(0.45);
    painter.rect_filled(rect, 0.0, color(ground));

    // One mesh leaves no seams between its columns.
    let mut mesh = Mesh::default();
    let width = rect.width() / values.len().max(1) as f32;

    for (position, value) in values.iter().enumerate() {
        let Some(value) = value else { continue };
        let share = (value / top.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0) as f32;
        let height = (share * rect.height()).max(LEAST_HEIGHT);

        let left = rect.left() + position as f32 * width;
        let top_left = pos2(left, rect.bottom() - height);
        let column = Rect::from_min_max(top_left, pos2(left + width, rect.bottom()));
        mesh.add_colored_rect(column, color(fill));
    }
    painter.add(mesh);
}
