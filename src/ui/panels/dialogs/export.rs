//! The Export dialog: which kind of file to write, of what time, and where.

use std::path::Path;

use egui::{Button, Grid, TextEdit, Ui};

use super::answer::DialogAnswer;
use super::controls::{button_row_ui, set_dialog_width};
use super::export_figure::{height_ui, lanes_ui, look_ui, width_ui, words_ui};
use crate::export::FileKind;
use crate::model::Span;
use crate::platform::IS_BROWSER;
use crate::text::{duration, with_capital};
use crate::ui::action::{Action, ExportAction};
use crate::ui::export_plan::{ExportPlan, ExportRange, LessonChoice};
use crate::ui::text_size;
use crate::ui::widgets::{is_submitted, main_button, plain, strong, weak};

// In points.
const WIDTH: f32 = 640.0;
const ROOM_FOR_BROWSE_BUTTON: f32 = 90.0;

const ONLY_FIGURES: &str = "Only the latest part is in memory. To export data, press Stop first.";

/// The plan is kept in the window's state, so its changes go to `actions` while the dialog is open.
pub fn export_ui(
    ui: &mut Ui,
    current: &ExportPlan,
    selected: Option<Span>,
    visible: Span,
    actions: &mut Vec<Action>,
) -> DialogAnswer {
    set_dialog_width(ui, WIDTH);
    ui.label(strong("Export", text_size::TITLE));

    let mut plan = current.clone();
    Grid::new("export")
        .spacing([14.0, 8.0])
        .num_columns(2)
        .show(ui, |ui| form_ui(ui, &mut plan, selected, visible, actions));
    ui.add_space(8.0);

    let mut file = plan.file();
    if let Some(obstacle) = plan.obstacle() {
        ui.label(plain(&format!("{}.", with_capital(obstacle))));
        ui.add_space(8.0);
        file = None;
    }

    if plan != *current {
        actions.push(Action::Export(ExportAction::Plan(plan)));
    }

    button_row_ui(ui, |ui| buttons_ui(ui, file.as_deref()))
}

fn form_ui(
    ui: &mut Ui,
    plan: &mut ExportPlan,
    selected: Option<Span>,
    visible: Span,
    actions: &mut Vec<Action>,
) {
    if plan.lesson != LessonChoice::NoLesson {
        row_ui(ui, "What", |ui| lesson_choice_ui(ui, plan));
    }

    if plan.lesson == LessonChoice::Lesson {
        row_ui(ui, "", |ui| description_ui(ui, plan));
    } else {
        row_ui(ui, "Format", |ui| kinds_ui(ui, plan));
        row_ui(ui, "", |ui| description_ui(ui, plan));
        row_ui(ui, "Time", |ui| range_ui(ui, plan, selected, visible));
    }

    if plan.kind.is_picture() {
        row_ui(ui, "Width", |ui| width_ui(ui, plan));
        row_ui(ui, "Height", |ui| height_ui(ui, plan));
        row_ui(ui, "Look", |ui| look_ui(ui, plan));
        row_ui(ui, "Show", |ui| words_ui(ui, plan));

        ui.label(weak("Lanes"));
        lanes_ui(ui, &mut plan.lanes);
        ui.end_row();
    }
    row_ui(ui, "Privacy", |ui| privacy_ui(ui, plan));
    row_ui(ui, "File", |ui| path_ui(ui, &mut plan.path, actions));
}

fn row_ui(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    ui.label(weak(name));
    ui.horizontal(contents);
    ui.end_row();
}

fn lesson_choice_ui(ui: &mut Ui, plan: &mut ExportPlan) {
    let lesson = ui.radio_value(&mut plan.lesson, LessonChoice::Lesson, "The whole lesson");
    if lesson.clicked() {
        plan.change_kind(FileKind::Html);
    }

    ui.radio_value(
        &mut plan.lesson,
        LessonChoice::ShownTrace,
        "The trace of this step",
    );
}

fn privacy_ui(ui: &mut Ui, plan: &mut ExportPlan) {
    let text = match plan.lesson {
        LessonChoice::Lesson => {
            "Leave host names, user names, paths and commands out of its traces"
        }
        _ => "Leave out host names, user names, paths and command lines",
    };
    ui.checkbox(&mut plan.anonymizes, text);
}

fn kinds_ui(ui: &mut Ui, plan: &mut ExportPlan) {
    for kind in FileKind::ALL {
        let name = kind_name(kind);
        let button = Button::new(name).selected(plan.kind == kind);

        let is_possible = kind.is_picture() || !plan.is_partial;
        let response = ui
            .add_enabled(is_possible, button)
            .accessible_name(format!("As {name}"));
        if response.clicked() {
            plan.change_kind(kind);
        }
    }
}

fn kind_name(kind: FileKind) -> &'static str {
    match kind {
        FileKind::Gpulanes => "gpulanes",
        FileKind::Html => "Web page",
        FileKind::Json => "Chrome JSON",
        FileKind::Csv => "CSV",
        FileKind::Parquet => "Parquet",
        FileKind::Pdf => "PDF",
        FileKind::Svg => "SVG",
        FileKind::Png => "PNG",
    }
}

fn description_ui(ui: &mut Ui, plan: &ExportPlan) {
    let text = match plan.lesson {
        LessonChoice::Lesson => "A web page with the viewer, the steps and all that they show.",
        _ if plan.is_partial => ONLY_FIGURES,
        _ => kind_description(plan.kind),
    };
    ui.label(weak(text));
}

fn kind_description(kind: FileKind) -> &'static str {
    match kind {
        FileKind::Gpulanes => {
            "One file that opens here as it is now, with notes, pins and the view."
        }
        FileKind::Html => "The viewer with the trace, notes and view inside, for any browser.",
        FileKind::Json => "For Perfetto. It keeps events, counters and notes, but no MPS evidence.",
        FileKind::Csv => "A row for each event and sample, safe to open in a spreadsheet.",
        FileKind::Parquet => "A row for each event and sample, for pandas, DuckDB or Spark.",
        FileKind::Pdf => "The lanes as a figure for a paper, with its typeface embedded.",
        FileKind::Svg => "The lanes as a figure with a legend, in which text stays text.",
        FileKind::Png => "The lanes as a picture with a legend.",
    }
}

fn range_ui(ui: &mut Ui, plan: &mut ExportPlan, selected: Option<Span>, visible: Span) {
    // A picture is always of some view, so for it the visible range stands in for everything.
    let is_picture = plan.kind.is_picture();
    let marked = match plan.range {
        ExportRange::Everything if is_picture => ExportRange::View,
        range => range,
    };

    let mut choice_ui = |range: ExportRange, text: &str| {
        if ui.radio(range == marked, text).clicked() {
            plan.change_range(range);
        }
    };

    if !is_picture {
        choice_ui(ExportRange::Everything, "Everything");
    }
    if let Some(selected) = selected {
        let text = format!("The selection, {}", duration(selected.duration()));
        choice_ui(ExportRange::Selection, &text);
    }
    let text = format!("What is in view, {}", duration(visible.duration()));
    choice_ui(ExportRange::View, &text);
}

fn path_ui(ui: &mut Ui, path: &mut String, actions: &mut Vec<Action>) {
    let field = TextEdit::singleline(path)
        .desired_width(ui.available_width() - ROOM_FOR_BROWSE_BUTTON)
        .return_key(None);
    ui.add(field).accessible_name("File to export to");

    if !IS_BROWSER && ui.button("Browse…").clicked() {
        actions.push(Action::Export(ExportAction::ChoosePath));
    }
}

fn buttons_ui(ui: &mut Ui, file: Option<&Path>) -> DialogAnswer {
    let exists = file.is_some_and(Path::exists);
    // Enter in a field is not enough to replace a file.
    let is_written_by_enter = is_submitted(ui) && file.is_some() && !exists;

    let text = if IS_BROWSER {
        "Download"
    } else if exists {
        "Replace the file"
    } else {
        "Write the file"
    };
    let write = ui.add_enabled(file.is_some(), main_button(ui, text, text_size::BODY));
    let cancel = ui.button("Cancel");

    if write.clicked() || is_written_by_enter {
        DialogAnswer::action(Action::Export(ExportAction::WriteFile))
    } else if cancel.clicked() {
        DialogAnswer::Dismissed
    } else {
        DialogAnswer::Pending
    }
}
