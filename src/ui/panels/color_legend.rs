//! In the status bar: what the colours of kernels stand for, and the menu that changes it.

use egui::{Popup, TextWrapMode, Ui};

use crate::model::ColorBy;
use crate::scene::{Coloring, LegendEntry, TextStyle, font};
use crate::ui::action::{Action, LaneAction};
use crate::ui::state::ShownTrace;
use crate::ui::style::theme;
use crate::ui::text_size;
use crate::ui::widgets::{plain, swatch, switch, weak};

const CHOICES: [(&str, ColorBy); 4] = [
    ("process", ColorBy::Process),
    ("category", ColorBy::Category),
    ("name", ColorBy::Name),
    ("stream", ColorBy::Stream),
];

// In points.
const WIDEST_ENTRY: f32 = 150.0;
const ROOM_AROUND_ENTRY: f32 = 50.0;
const GAP_AFTER_SWATCH: f32 = 4.0;
const GAP_AFTER_ENTRY: f32 = 6.0;

pub fn color_legend_ui(ui: &mut Ui, trace: ShownTrace, actions: &mut Vec<Action>) {
    if trace.analysis.kernel_mix().names.is_empty() {
        return;
    }

    let coloring = Coloring::new(trace.analysis, trace.lane_settings(), theme(ui.ctx()));
    let entries = coloring.legend();
    menu_ui(ui, coloring.by, &entries, actions);

    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = GAP_AFTER_SWATCH;

        for (position, entry) in entries.iter().enumerate() {
            let style = TextStyle::new(text_size::NOTE, entry.color);
            let (text, width) = font::fit(&entry.text, style, WIDEST_ENTRY).unwrap_or_default();

            if ui.available_width() < width + ROOM_AROUND_ENTRY {
                let rest = ui.label(weak(&format!("+{}", entries.len() - position)).small());
                rest.on_hover_ui(|ui| list_ui(ui, &entries[position..]));
                break;
            }

            swatch(ui, entry.color);
            ui.label(plain(&text).small())
                .on_hover_text(plain(&entry.text));
            ui.add_space(GAP_AFTER_ENTRY);
        }
    });
}

fn menu_ui(ui: &mut Ui, current: ColorBy, entries: &[LegendEntry], actions: &mut Vec<Action>) {
    let mut title = String::new();
    for (noun, choice) in CHOICES {
        if choice == current {
            title = format!("Colour by {noun}");
        }
    }

    let link = ui.link(plain(&title).small());
    Popup::menu(&link).show(|ui| {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        list_ui(ui, entries);

        let chosen = ui.horizontal(|ui| switch(ui, &CHOICES, current)).inner;
        if chosen.is_some() {
            actions.push(Action::Lane(LaneAction::ColorBy(chosen)));
        }
    });
}

fn list_ui(ui: &mut Ui, entries: &[LegendEntry]) {
    for entry in entries {
        ui.horizontal(|ui| {
            swatch(ui, entry.color);
            ui.label(plain(&entry.text));
        });
    }
}
