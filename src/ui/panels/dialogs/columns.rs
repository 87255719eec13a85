//! The dialog in which the user says what each column of a table holds.

use egui::{ComboBox, Grid, Label, ScrollArea, TextEdit, Ui, vec2};

use super::answer::DialogAnswer;
use super::controls::{button_row_ui, main_button_ui, set_dialog_width};
use crate::model::LogColumn;
use crate::ui::action::{Action, ColumnsAction};
use crate::ui::column_form::{ColumnField, ColumnForm};
use crate::ui::text_size;
use crate::ui::widgets::{plain, strong, weak, weak_with_code};

// In points.
const WIDTH: f32 = 780.0;
const TITLE_WIDTH: f32 = 150.0;
const EXAMPLES_WIDTH: f32 = 200.0;
const MENU_WIDTH: f32 = 220.0;
const MENU_HEIGHT: f32 = 340.0;
const FIELD_WIDTH: f32 = 140.0;
const ROOM_AROUND_LIST: f32 = 270.0;

const HELP: &str = "Choose what each column holds, or type a title for it. A title such as \
                    gpu1_util gives a column to one GPU.";

/// What a column can be read as, each with the title that says so.
const CHOICES: [(&str, &str); 24] = [
    ("Not read", "skip"),
    ("Time or date", "time"),
    ("Date, day first", "date_dmy"),
    ("Date, month first", "date_mdy"),
    ("Elapsed time (s)", "elapsed_s"),
    ("Elapsed time (ms)", "elapsed_ms"),
    ("Which GPU", "index"),
    ("GPU-Util (%)", "gpu_util"),
    ("GPU-Util (0 to 1)", "gpu_util_ratio"),
    ("Memory used (MiB)", "mem_used_mib"),
    ("Memory used (GiB)", "mem_used_gib"),
    ("Memory used (bytes)", "mem_used_bytes"),
    ("Memory total (MiB)", "mem_total_mib"),
    ("Memory active (%)", "mem_util"),
    ("Power (W)", "power_w"),
    ("Power (mW)", "power_mw"),
    ("Temperature (°C)", "temp_c"),
    ("SM clock (MHz)", "sm_clock_mhz"),
    ("Memory clock (MHz)", "mem_clock_mhz"),
    ("Fan speed (%)", "fan_speed"),
    ("GPU name", "gpu_name"),
    ("Host", "host"),
    ("Pid", "pid"),
    ("Process name", "process_name"),
];

pub fn columns_ui(ui: &mut Ui, form: &ColumnForm, actions: &mut Vec<Action>) -> DialogAnswer {
    set_dialog_width(ui, WIDTH);

    let name = form.path.file_name().unwrap_or_default().to_string_lossy();
    ui.label(strong(&format!("Columns of {name}"), text_size::TITLE));
    ui.label(weak(HELP));
    ui.add_space(6.0);

    let mut edited = form.clone();
    let height = ui.ctx().content_rect().height() - ROOM_AROUND_LIST;
    let area = ScrollArea::vertical().auto_shrink([false, true]);
    area.max_height(height)
        .min_scrolled_height(height)
        .show(ui, |ui| fields_ui(ui, &mut edited.fields));
    if edited != *form {
        actions.push(Action::Columns(ColumnsAction::Edit(edited.clone())));
    }

    ui.add_space(6.0);
    flag_ui(ui, &edited);
    button_row_ui(ui, |ui| {
        let reads = main_button_ui(ui, "Read it so");
        let cancel = ui.button("Cancel");

        if reads {
            DialogAnswer::action(Action::Columns(ColumnsAction::Read(edited)))
        } else if cancel.clicked() {
            DialogAnswer::Dismissed
        } else {
            DialogAnswer::Pending
        }
    })
}

fn fields_ui(ui: &mut Ui, fields: &mut [ColumnField]) {
    Grid::new("columns").show(ui, |ui| {
        for heading in ["Column", "First cells", "Read as", "New title"] {
            ui.label(weak(heading));
        }
        ui.end_row();

        for (number, field) in (1..).zip(fields) {
            field_ui(ui, number, field);
            ui.end_row();
        }
    });
}

fn field_ui(ui: &mut Ui, number: usize, field: &mut ColumnField) {
    let column = &field.column;

    let mut title = plain(&column.title);
    if column.is_in_doubt {
        title = plain(&format!("{} (in doubt)", column.title)).color(ui.visuals().warn_fg_color);
    }
    cut_label_ui(ui, Label::new(title), TITLE_WIDTH);
    let examples = weak(&column.examples.join("  ·  "));
    cut_label_ui(ui, Label::new(examples), EXAMPLES_WIDTH);

    let menu = ComboBox::from_id_salt(number)
        .width(MENU_WIDTH)
        .height(MENU_HEIGHT)
        .truncate()
        .selected_text(plain(&meaning_of(&field.title, column)));
    let shown = ui.scope(|ui| {
        ui.set_width(MENU_WIDTH);
        menu.show_ui(ui, |ui| {
            ui.selectable_value(&mut field.title, String::new(), "As the file has it");
            for (meaning, title) in CHOICES {
                ui.selectable_value(&mut field.title, title.to_owned(), meaning);
            }
        })
    });
    let menu = shown.inner.response;
    menu.accessible_name(format!("Meaning of column {number}"));

    let text_field = TextEdit::singleline(&mut field.title)
        .hint_text("Type a title")
        .min_size(vec2(FIELD_WIDTH, 0.0));
    ui.add(text_field)
        .accessible_name(format!("New title of column {number}"));
}

fn cut_label_ui(ui: &mut Ui, label: Label, width: f32) {
    ui.scope(|ui| {
        ui.set_width(width);
        ui.add(label.truncate());
    });
}

/// What a typed title means is known only once the file has been read with it.
fn meaning_of(title: &str, column: &LogColumn) -> String {
    if title == column.assigned_title.as_deref().unwrap_or("") {
        return column.read_as.to_string();
    }

    let choice = CHOICES.iter().find(|(_, own)| *own == title);
    let meaning = match choice {
        Some((meaning, _)) => meaning,
        None if title.is_empty() => "As the file has it",
        None => "As its new title says",
    };
    meaning.to_owned()
}

fn flag_ui(ui: &mut Ui, form: &ColumnForm) {
    let assigned = form.assigned();
    let items = assigned
        .iter()
        .map(|(number, title)| format!("{number}:{title}"));
    let items: Vec<_> = items.collect();

    // The line is always there, so that the buttons under it stay in place.
    if items.is_empty() {
        ui.label(weak("No column is assigned yet."));
    } else {
        let value = items.join(",");
        let flag = format!(
            "On the command line: `--columns {}`",
            shell_words::quote(&value)
        );
        ui.add(Label::new(weak_with_code(ui, &flag)).selectable(true));
    }
}
