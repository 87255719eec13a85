//! Hands the timeline's legend to the panels that show it, and paints its swatches.
//!
//! Only drawing the lanes tells what is on screen, and the panels are laid out before that. So
//! they show the legend of the frame before, and a change asks for one more frame.

use std::sync::Arc;

use egui::{Context, Id, Sense, Ui, Vec2};

use super::paint::{from_egui, paint};
use super::style::theme;
use crate::scene::{DrawList, Legend, Swatch};

fn id() -> Id {
    Id::unique("shown legend")
}

pub fn shown_legend(ctx: &Context) -> Arc<Legend> {
    ctx.data(|data| data.get_temp(id())).unwrap_or_default()
}

pub fn show_legend(ctx: &Context, legend: Legend) {
    if *shown_legend(ctx) != legend {
        ctx.data_mut(|data| data.insert_temp(id(), Arc::new(legend)));
        ctx.request_repaint();
    }
}

pub fn swatch_ui(ui: &mut Ui, swatch: Swatch, size: Vec2) {
    let (area, _) = ui.allocate_exact_size(size, Sense::hover());

    let mut list = DrawList::default();
    swatch.draw(&mut list, from_egui(area).inset(1.0, 2.0), theme(ui.ctx()));
    paint(ui.painter(), list);
}
