//! The rows of the Export dialog that only a figure has: its size, its words and its lanes.

use std::ops::RangeInclusive;

use egui::{
    Align, Button, Checkbox, DragValue, Layout, ScrollArea, TextEdit, TextWrapMode, Ui, vec2,
};

use crate::export::FileKind;
use crate::scene::FigureOptions;
use crate::text::printable;
use crate::ui::export_plan::{ExportPlan, PlannedLane};

// In points.
const FIRST_HEIGHT: u16 = 600;
const USUAL_WIDTHS: [(&str, u16); 3] = [
    ("One column", 240),
    ("Two columns", 500),
    ("Slide", ExportPlan::FIRST_WIDTH),
];
const LIST_HEIGHT: f32 = 200.0;
const LANE_NAME_WIDTH: f32 = 250.0;
const NEW_NAME_WIDTH: f32 = 220.0;

pub fn width_ui(ui: &mut Ui, plan: &mut ExportPlan) {
    for (name, width) in USUAL_WIDTHS {
        if ui
            .add(Button::new(name).selected(plan.width == width))
            .clicked()
        {
            plan.width = width;
        }
    }

    let width_field = length_field(&mut plan.width, FigureOptions::WIDTHS).suffix(" points");
    ui.add(width_field).accessible_name("Width");

    if plan.kind == FileKind::Png {
        let scale_field = DragValue::new(&mut plan.scale)
            .range(FigureOptions::PIXELS_PER_POINT)
            .speed(0.05)
            .suffix("× pixels");
        ui.add(scale_field).accessible_name("Pixels per point");
    }
}

pub fn height_ui(ui: &mut Ui, plan: &mut ExportPlan) {
    let mut fits_lanes = plan.height.is_none();
    if ui
        .checkbox(&mut fits_lanes, "As tall as the lanes")
        .changed()
    {
        plan.height = if fits_lanes { None } else { Some(FIRST_HEIGHT) };
    }

    if let Some(height) = &mut plan.height {
        let height_field = length_field(height, FigureOptions::HEIGHTS).suffix(" points");
        ui.add(height_field).accessible_name("Height");
    }
}

fn length_field(length: &mut u16, allowed: RangeInclusive<u16>) -> DragValue<'_> {
    DragValue::new(length).range(allowed).speed(5.0)
}

/// The size of the text follows the width, until the user sets it.
pub fn look_ui(ui: &mut Ui, plan: &mut ExportPlan) {
    let usual_size = FigureOptions::usual_text_size(plan.width.into());
    let mut size = plan.text_size.unwrap_or(usual_size);

    let size_field = DragValue::new(&mut size)
        .range(FigureOptions::TEXT_SIZES)
        .speed(0.1)
        .suffix("-point text");
    if ui.add(size_field).accessible_name("Text size").changed() {
        plan.text_size = Some(size).filter(|&size| size != usual_size);
    }

    ui.checkbox(&mut plan.is_light, "Light theme");
}

pub fn words_ui(ui: &mut Ui, plan: &mut ExportPlan) {
    ui.checkbox(&mut plan.shows_legend, "Legend");
    ui.checkbox(&mut plan.shows_caption, "Caption")
        .on_hover_text(
            "How each GPU was shared. “Simulated” and “approximate” show without it too.",
        );
    ui.checkbox(&mut plan.shows_details, "Details")
        .on_hover_text("Pids, threads, the evidence for verdicts, and the names of files.");
    ui.checkbox(&mut plan.shows_hosts, "Host names");
}

/// A row for each name. Only the rows in sight are made, since a trace may have thousands.
pub fn lanes_ui(ui: &mut Ui, lanes: &mut [PlannedLane]) {
    let row_height = ui.spacing().interact_size.y;
    let full_height = lanes.len() as f32 * (row_height + ui.spacing().item_spacing.y);
    let size = vec2(ui.available_width(), full_height.min(LIST_HEIGHT));

    // A grid centres its cells, so it has to know the size beforehand.
    ui.allocate_ui_with_layout(size, Layout::top_down(Align::Min), |ui| {
        let list = ScrollArea::vertical()
            .max_height(size.y)
            .min_scrolled_height(size.y)
            .auto_shrink(false);
        list.show_rows(ui, row_height, lanes.len(), |ui, in_sight| {
            for position in in_sight {
                let row_ui = |ui: &mut Ui| lane_ui(ui, &mut lanes[position], row_height);
                ui.push_id(position, |ui| ui.horizontal(row_ui));
            }
        });
    });
}

fn lane_ui(ui: &mut Ui, lane: &mut PlannedLane, height: f32) {
    let name = printable(&lane.name).into_owned();

    ui.allocate_ui(vec2(LANE_NAME_WIDTH, height), |ui| {
        ui.set_width(LANE_NAME_WIDTH);
        ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
        ui.add(Checkbox::new(&mut lane.is_shown, &name))
            .accessible_name(format!("Show {name} in the figure"));
    });

    let field = TextEdit::singleline(&mut lane.new_name)
        .hint_text("Another label")
        .desired_width(NEW_NAME_WIDTH)
        .return_key(None);
    ui.add_enabled(lane.is_shown, field)
        .accessible_name(format!("Another label for {name}"));
}
