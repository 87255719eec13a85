//! Paints histograms of durations, for the inspector and the Neighbours tab.

use egui::{Rect, Ui, pos2};

use crate::analysis::NeighbourCost;
use crate::scene::Color;
use crate::ui::style::{color, theme};

// In points.
const LOWEST_BAR: f32 = 2.0;
const NARROWEST_BAR: f32 = 1.0;
const GAP_BETWEEN_BARS: f32 = 1.0;

/// The grey histogram shows through the one that is painted over it.
const UPPER_OPACITY: f32 = 0.75;

/// Paints a bar for each bin, and the axis under them. The tallest bar is as high as `area`.
pub fn paint_bins(ui: &Ui, area: Rect, bins: &[u32], fill_of_bin: impl Fn(usize) -> Color) {
    let painter = ui.painter();
    let largest_count = bins.iter().copied().max().unwrap_or(1) as f32;
    let bin_width = area.width() / bins.len() as f32;
    let bar_width = (bin_width - GAP_BETWEEN_BARS).max(NARROWEST_BAR);

    for (bin, &count) in bins.iter().enumerate() {
        if count == 0 {
            continue;
        }

        let left = area.left() + bin as f32 * bin_width;
        let height = (count as f32 / largest_count * area.height()).max(LOWEST_BAR);
        let bar = Rect::from_min_max(
            pos2(left, area.bottom() - height),
            pos2(left + bar_width, area.bottom()),
        );
        painter.rect_filled(bar, 0.0, color(fill_of_bin(bin)));
    }

    let axis_stroke = ui.visuals().widgets.noninteractive.bg_stroke;
    painter.hline(area.x_range(), area.bottom() + 0.5, axis_stroke);
}

/// Paints a kernel's durations alone in grey, and over them its durations beside a neighbour in the
/// neighbour's colour. Each histogram is scaled to its own peak.
pub fn paint_alone_and_beside<Neighbour>(
    ui: &Ui,
    area: Rect,
    cost: &NeighbourCost<Neighbour>,
    neighbour: Color,
) {
    let grey = theme(ui.ctx()).weak;

    paint_bins(ui, area, &cost.histogram_alone, |_| grey);
    paint_bins(ui, area, &cost.histogram_beside, |_| {
        neighbour.faded(UPPER_OPACITY)
    });
}
