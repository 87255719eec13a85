//! The band of a process that has no events, for as long as a recording saw it.

use crate::scene::canvas::Canvas;
use crate::scene::owner::LaneOwner;
use crate::scene::paint::Rect;
use crate::scene::scale::band_area;

pub fn draw_presence(canvas: &mut Canvas, owner: LaneOwner, plot: Rect) {
    let Some(process) = owner.process() else {
        return;
    };
    // An MPS client has the band of its membership instead.
    if process.has_events() || process.membership.client().is_some() {
        return;
    }
    let Some(lifetime) = process.lifetime else {
        return;
    };
    if !canvas.axis.is_visible(lifetime) {
        return;
    }

    let color = canvas.color_of(process);
    let row = band_area(plot, 3.0);
    let band = canvas.axis.bar(lifetime, row);
    canvas.list.fill(band, color.faded(0.3));

    let kernels = if process.incomplete.is_some() {
        "no kernel delivered"
    } else if owner.timeline().live_edge().is_some() {
        "samples only"
    } else {
        "no kernel data"
    };
    let label = match process.membership.text(&owner.gpu().info) {
        Some(membership) => format!("{membership} · {kernels}"),
        None => kernels.to_owned(),
    };
    canvas.label_band(band, row, &label, color);
}
