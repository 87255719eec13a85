//! In the status bar: what the colours and marks on screen stand for, and the menu that changes
//! the colours of kernels.

use egui::{Popup, TextWrapMode, Ui, Vec2, vec2};

use crate::model::ColorBy;
use crate::scene::{Coloring, LegendItem, TextStyle, Topic, font};
use crate::ui::action::{Action, LaneAction};
use crate::ui::shown_legend::{shown_legend, swatch_ui};
use crate::ui::state::ShownTrace;
use crate::ui::style::theme;
use crate::ui::text_size;
use crate::ui::widgets::{plain, switch, weak};

const CHOICES: [(&str, ColorBy); 4] = [
    ("process", ColorBy::Process),
    ("category", ColorBy::Category),
    ("name", ColorBy::Name),
    ("stream", ColorBy::Stream),
];

// In points.
const WIDEST_ENTRY: f32 = 150.0;
const ROOM_AROUND_ENTRY: f32 = 56.0;
const SWATCH_SIZE: Vec2 = vec2(16.0, 14.0);
const GAP_AFTER_SWATCH: f32 = 4.0;
const GAP_AFTER_ENTRY: f32 = 6.0;

pub fn color_legend_ui(ui: &mut Ui, trace: ShownTrace, actions: &mut Vec<Action>) {
    // The lanes name their processes, and the inspector says how they are drawn.
    let legend = shown_legend(ui.ctx());
    let mut entries: Vec<&LegendItem> = legend.items.iter().collect();
    entries.retain(|item| match item.topic {
        Topic::Kernels | Topic::State => true,
        Topic::Drawing => item.is_color(),
        Topic::Process => false,
    });

    let theme = theme(ui.ctx());
    if !trace.analysis.kernel_mix().names.is_empty() {
        let coloring = Coloring::new(trace.analysis, trace.lane_settings(), theme);
        menu_ui(ui, coloring.by, &entries, actions);
    }

    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = GAP_AFTER_SWATCH;

        for (position, entry) in entries.iter().enumerate() {
            let style = TextStyle::new(text_size::NOTE, theme.text);
            let (text, width) = font::fit(&entry.name, style, WIDEST_ENTRY).unwrap_or_default();

            if ui.available_width() < width + ROOM_AROUND_ENTRY {
                let rest = ui.label(weak(&format!("+{}", entries.len() - position)).small());
                rest.on_hover_ui(|ui| list_ui(ui, &entries[position..]));
                break;
            }

            let whole_text = match entry.meaning {
                "" => &entry.name,
                meaning => meaning,
            };
            swatch_ui(ui, entry.swatch, SWATCH_SIZE);
            ui.label(plain(&text).small())
                .on_hover_text(plain(whole_text));
            ui.add_space(GAP_AFTER_ENTRY);
        }
    });
}

fn menu_ui(ui: &mut Ui, current: ColorBy, entries: &[&LegendItem], actions: &mut Vec<Action>) {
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

fn list_ui(ui: &mut Ui, entries: &[&LegendItem]) {
    for entry in entries {
        ui.horizontal(|ui| {
            swatch_ui(ui, entry.swatch, SWATCH_SIZE);
            ui.label(plain(&entry.name));
        });
    }
}
