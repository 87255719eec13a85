//! Histograms of durations.

use egui::{Rect, Ui, pos2};

use crate::analysis::NeighbourCost;
use crate::scene::Color;
use crate::ui::style::{color, theme};

/// The tallest bar fills `area`.
pub fn paint_bins(ui: &Ui, area: Rect, bins: &[u32], fill: impl Fn(usize) -> Color) {
    let (tallest, width) = (
        bins.iter().copied().max().unwrap_or(1) as f32,
        area.width() / bins.len() as f32,
    );
    for (bin, &number) in bins.iter().enumerate().filter(|(_, number)| **number > 0) {
        let (left, height) = (
            area.left() + bin as f32 * width,
            (number as f32 / tallest * area.height()).max(2.0),
        );
        let bar = Rect::from_min_max(
            pos2(left, area.bottom() - height),
            pos2(left + (width - 1.0).max(1.0), area.bottom()),
        );
        ui.painter().rect_filled(bar, 0.0, color(fill(bin)));
    }
    ui.painter().hline(
        area.x_range(),
        area.bottom() + 0.5,
        ui.visuals().widgets.noninteractive.bg_stroke,
    );
}

/// The runs alone in grey, and over them those beside the neighbour in its colour. Each is scaled to its own peak.
pub fn paint_alone_and_beside(ui: &Ui, area: Rect, cost: &NeighbourCost, neighbour: Color) {
    for (bins, fill) in cost
        .histograms
        .iter()
        .zip([theme(ui.ctx()).weak, neighbour.faded(0.75)])
    {
        paint_bins(ui, area, bins, |_| fill);
    }
}
