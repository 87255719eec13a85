//! A process's rate as a bar, and the times of its steps as a range, each above a grey one for
//! what it is compared with. Both scales begin at zero.

use egui::{Color32, Painter, Rect, Response, Sense, Ui, vec2};

use crate::model::Ns;
use crate::scene::Color;
use crate::simulate::SteadyPace;
use crate::ui::style::{color, theme};

// In points.
const HEIGHT: f32 = 15.0;
const OWN_HEIGHT: f32 = 8.0;
const GAP_BETWEEN_ROWS: f32 = 2.0;
const GAP_BETWEEN_HALVES: f32 = 14.0;
const ROUNDING: f32 = 1.5;
const MEDIAN_MARK_WIDTH: f32 = 2.0;

/// How strong a range is, beside the mark at its median.
const RANGE_OPACITY: f32 = 0.55;

/// What the right ends of the two halves stand for.
#[derive(Clone, Copy)]
struct Scales {
    rate: f64,
    time: Ns,
}

pub fn bars_ui(
    ui: &mut Ui,
    own: SteadyPace,
    reference: Option<SteadyPace>,
    tint: Color,
) -> Response {
    let size = vec2(ui.available_width(), HEIGHT);
    let (area, response) = ui.allocate_exact_size(size, Sense::hover());
    let theme = theme(ui.ctx());

    // The scales follow the reference, which holds still while a slider moves.
    let anchor = reference.unwrap_or(own);
    let scales = Scales {
        rate: own.steps_per_second.max(2.0 * anchor.steps_per_second),
        time: own.slowest.max(anchor.slowest).max(2 * anchor.median),
    };

    for half in halves_of(area) {
        ui.painter()
            .rect_filled(half, ROUNDING, color(theme.canvas));
    }
    let own_row = area.with_max_y(area.top() + OWN_HEIGHT);
    paint_row(ui.painter(), own_row, own, scales, color(tint));

    if let Some(reference) = reference {
        let row = area.with_min_y(own_row.bottom() + GAP_BETWEEN_ROWS);
        paint_row(ui.painter(), row, reference, scales, color(theme.weak));
    }
    response
}

fn halves_of(row: Rect) -> [Rect; 2] {
    let middle = row.center().x;
    let margin = GAP_BETWEEN_HALVES / 2.0;
    [
        row.with_max_x(middle - margin),
        row.with_min_x(middle + margin),
    ]
}

fn paint_row(painter: &Painter, row: Rect, pace: SteadyPace, scales: Scales, fill: Color32) {
    let [left, right] = halves_of(row);

    let length = left.width() * (pace.steps_per_second / scales.rate) as f32;
    painter.rect_filled(left.with_max_x(left.left() + length), ROUNDING, fill);

    let x_of = |time: Ns| right.left() + right.width() * time as f32 / scales.time.max(1) as f32;
    let range = right
        .with_min_x(x_of(pace.fastest))
        .with_max_x(x_of(pace.slowest));
    painter.rect_filled(range, ROUNDING, fill.gamma_multiply(RANGE_OPACITY));
    painter.vline(
        x_of(pace.median),
        right.y_range(),
        (MEDIAN_MARK_WIDTH, fill),
    );
}
