//! How to read the timeline: a swatch of each colour and mark on screen, and what it means.

use egui::{Ui, Vec2, vec2};

use crate::scene::{LegendItem, Topic};
use crate::text::with_capital;
use crate::ui::shown_legend::{shown_legend, swatch_ui};
use crate::ui::text_size;
use crate::ui::widgets::{strong, weak};

const SWATCH_SIZE: Vec2 = vec2(30.0, 16.0);

pub fn legend_ui(ui: &mut Ui) {
    ui.label(strong("Reading the timeline", text_size::SECTION));
    ui.label(weak(
        "Click a bar to inspect it. Drag across the lanes for the figures of a range.",
    ));
    ui.add_space(2.0);

    for item in &shown_legend(ui.ctx()).items {
        ui.horizontal_top(|ui| {
            swatch_ui(ui, item.swatch, SWATCH_SIZE);
            ui.vertical(|ui| ui.label(weak(&text_of(item)).size(text_size::NOTE)));
        });
    }
}

fn text_of(item: &LegendItem) -> String {
    // The names of kernels and processes are the user's.
    let name = match item.topic {
        Topic::Kernels | Topic::Process => item.name.clone(),
        Topic::State | Topic::Drawing => with_capital(&item.name),
    };

    if item.meaning.is_empty() {
        name
    } else {
        format!("{name}. {}", item.meaning)
    }
}
