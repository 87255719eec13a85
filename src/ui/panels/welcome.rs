//! The welcome screen, which shows while nothing is open: the ways to get a trace on screen.

use std::path::{Path, PathBuf};

use egui::{
    Button, ColorImage, Grid, Image, Label, ScrollArea, TextureHandle, TextureOptions, Ui, Vec2,
    vec2,
};

use super::teaching_catalog::{self, CatalogItem};
use crate::platform::{IS_BROWSER, Wanted};
use crate::ui::action::{Action, Dialog, FileAction, HelpAction, RecordAction};
use crate::ui::icon::icon;
use crate::ui::manual::CONTENTS;
use crate::ui::tab::Tab;
use crate::ui::text_size;
use crate::ui::widgets::{main_button, plain, strong, weak};

// In points.
const PAGE_WIDTH: f32 = 720.0;
const USUAL_PAGE_HEIGHT: f32 = 800.0;
const LEAST_TOP_MARGIN: f32 = 20.0;
const LEAST_SIDE_MARGIN: f32 = 16.0;
const ICON_SIZE: Vec2 = vec2(64.0, 64.0);
const BUTTON_SIZE: Vec2 = vec2(144.0, 34.0);
const NAME_TEXT_SIZE: f32 = 28.0;
const LARGE_TEXT_SIZE: f32 = 14.0;

const SAMPLE_COLUMNS: usize = 4;
const LESSON_COLUMNS: usize = 3;

/// The File menu has all of them.
const MOST_RECENT_FILES: usize = 3;

const NOTE_IN_BROWSER: &str =
    "Your files stay on this computer: the page sends nothing. Recording needs the desktop app.";

/// The tools whose files can be opened, and how to get such a file from each.
const RECIPES: [(&str, &str); 7] = [
    (
        "Its own recordings",
        "gpulanes record -o run.gpulanes -- ./run.sh",
    ),
    ("Nsight Systems", "nsys profile --gpuctxsw=true ./run.sh"),
    (
        "PyTorch profiler",
        "prof.export_chrome_trace(\"trace.json\")",
    ),
    (
        "MPS logs",
        "/var/log/nvidia-mps, or $CUDA_MPS_LOG_DIRECTORY",
    ),
    (
        "nvidia-smi",
        "nvidia-smi --query-gpu=timestamp,uuid,utilization.gpu --format=csv -l 1",
    ),
    (
        "Other profilers",
        "Nsight Compute, nvprof, rocprof, JAX, TensorFlow, ONNX Runtime, Perfetto",
    ),
    (
        "And more",
        "Chrome JSON, HyperQueue, dmon, pmon, dcgmi, tegrastats, your own CSV logs",
    ),
];

pub fn welcome_ui(ui: &mut Ui, recent: &[PathBuf], is_recording: bool, actions: &mut Vec<Action>) {
    // The page is centred from side to side, and sits a little above the middle.
    let room = ui.available_size();
    let top_margin = ((room.y - USUAL_PAGE_HEIGHT) / 2.5).max(LEAST_TOP_MARGIN);
    let side_margin = ((room.x - PAGE_WIDTH) / 2.0).max(LEAST_SIDE_MARGIN);
    let width = PAGE_WIDTH.min(room.x - 2.0 * LEAST_SIDE_MARGIN);

    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.add_space(top_margin);
        ui.horizontal(|ui| {
            ui.add_space(side_margin);
            ui.vertical(|ui| {
                ui.set_max_width(width);
                page_ui(ui, recent, is_recording, actions);
            });
        });
    });
}

fn page_ui(ui: &mut Ui, recent: &[PathBuf], is_recording: bool, actions: &mut Vec<Action>) {
    ui.horizontal(title_ui);
    ui.add_space(22.0);

    ui.horizontal(|ui| open_buttons_ui(ui, actions));
    if !IS_BROWSER {
        ui.horizontal(|ui| record_buttons_ui(ui, is_recording, actions));
        ui.horizontal(|ui| sweep_button_ui(ui, actions));
    }
    ui.horizontal(|ui| learn_buttons_ui(ui, actions));

    if IS_BROWSER {
        ui.add_space(6.0);
        ui.label(weak(NOTE_IN_BROWSER));
    }

    recent_files_ui(ui, recent, actions);
    catalogs_ui(ui, actions);
    recipes_ui(ui);
}

fn title_ui(ui: &mut Ui) {
    let texture = icon_texture(ui);
    let image = Image::new(&texture)
        .fit_to_exact_size(ICON_SIZE)
        .alt_text("The gpulanes icon");
    ui.add(image);

    ui.vertical(|ui| {
        let question = "Did these processes run together on the GPU, and under what cap?";
        ui.label(strong("gpulanes", NAME_TEXT_SIZE));
        ui.label(weak(question).size(text_size::SECTION));
    });
}

/// The texture is made once, and kept in egui's memory.
fn icon_texture(ui: &Ui) -> TextureHandle {
    let id = ui.scope_id().with("icon");
    if let Some(texture) = ui.data(|data| data.get_temp(id)) {
        return texture;
    }

    let image = ColorImage::from(icon());
    let texture = ui
        .ctx()
        .load_texture("icon", image, TextureOptions::default());
    ui.data_mut(|data| data.insert_temp(id, texture.clone()));
    texture
}

fn open_buttons_ui(ui: &mut Ui, actions: &mut Vec<Action>) {
    let files_button = main_button(ui, "Open files…", LARGE_TEXT_SIZE).min_size(BUTTON_SIZE);
    if ui.add(files_button).clicked() {
        actions.push(Action::File(FileAction::Choose {
            wanted: Wanted::Files,
            replaces: true,
        }));
    }

    if ui.add(large_button("Open folder…")).clicked() {
        actions.push(Action::File(FileAction::Choose {
            wanted: Wanted::Folders,
            replaces: true,
        }));
    }

    ui.label(weak("or drop them here. Several files go on one timeline."));
}

fn record_buttons_ui(ui: &mut Ui, is_recording: bool, actions: &mut Vec<Action>) {
    let watch = ui.add_enabled(!is_recording, large_button("Watch the GPUs"));
    if watch.clicked() {
        actions.push(Action::Record(RecordAction::Watch(Box::default())));
    }

    let record = ui.add_enabled(!is_recording, large_button("Record live"));
    if record.clicked() {
        actions.push(Action::Record(RecordAction::Toggle));
    }

    let run_command = ui.add_enabled(!is_recording, large_button("Run a command…"));
    if run_command.clicked() {
        actions.push(Action::ShowDialog(Some(Dialog::RecordSetup)));
    }

    ui.label(weak("A command gets kernel lanes."));
}

fn sweep_button_ui(ui: &mut Ui, actions: &mut Vec<Action>) {
    if ui.add(large_button("Sweep…")).clicked() {
        actions.push(Action::ShowDialog(Some(Dialog::SweepSetup)));
    }

    ui.label(weak(
        "measures whether MPS helps your programs, and with what split.",
    ));
}

fn learn_buttons_ui(ui: &mut Ui, actions: &mut Vec<Action>) {
    if ui.add(large_button("Playground")).clicked() {
        actions.push(Action::ShowTab(Tab::Playground));
    }

    if let Some(first_lesson) = teaching_catalog::lessons().first()
        && ui.add(large_button("First lesson")).clicked()
    {
        actions.push(first_lesson.action.clone());
    }

    if ui.add(large_button("Manual")).clicked() {
        actions.push(Action::Help(HelpAction::Open(CONTENTS)));
    }

    ui.label(weak("These need no GPU."));
}

fn large_button(text: &str) -> Button<'static> {
    Button::new(plain(text).size(LARGE_TEXT_SIZE)).min_size(BUTTON_SIZE)
}

fn catalogs_ui(ui: &mut Ui, actions: &mut Vec<Action>) {
    let width = ui.available_width();

    let mut catalog_ui = |title: &str, items: &[CatalogItem], columns: usize| {
        ui.add_space(18.0);
        ui.label(strong(title, LARGE_TEXT_SIZE));

        Grid::new(title)
            .spacing([0.0, 0.0])
            .min_col_width(width / columns as f32)
            .show(ui, |ui| catalog_links_ui(ui, items, columns, actions));
    };

    let samples = teaching_catalog::samples();
    let lessons = teaching_catalog::lessons();
    catalog_ui("Sample traces, simulated", samples, SAMPLE_COLUMNS);
    catalog_ui("Lessons", lessons, LESSON_COLUMNS);
}

/// The items read down each column in turn, while a grid is filled row by row.
fn catalog_links_ui(ui: &mut Ui, items: &[CatalogItem], columns: usize, actions: &mut Vec<Action>) {
    let rows = items.len().div_ceil(columns);

    for row in 0..rows {
        for item in items.iter().skip(row).step_by(rows) {
            if ui.link(&item.name).on_hover_text(&item.hint).clicked() {
                actions.push(item.action.clone());
            }
        }
        ui.end_row();
    }
}

fn recipes_ui(ui: &mut Ui) {
    let heading = "What it opens, plain, compressed or in a zip or tar";
    ui.add_space(18.0);
    ui.label(strong(heading, LARGE_TEXT_SIZE));

    Grid::new("recipes").spacing([20.0, 4.0]).show(ui, |ui| {
        for (tool, recipe) in RECIPES {
            let code = weak(recipe).monospace().size(text_size::NOTE);
            ui.label(tool);
            ui.add(Label::new(code).selectable(true));
            ui.end_row();
        }
    });
}

fn recent_files_ui(ui: &mut Ui, recent: &[PathBuf], actions: &mut Vec<Action>) {
    if recent.is_empty() {
        return;
    }

    ui.add_space(18.0);
    ui.label(strong("Recent", LARGE_TEXT_SIZE));

    for path in recent.iter().take(MOST_RECENT_FILES) {
        ui.horizontal(|ui| recent_file_ui(ui, path, actions));
    }
}

fn recent_file_ui(ui: &mut Ui, path: &Path, actions: &mut Vec<Action>) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if ui.link(plain(&name)).clicked() {
        actions.push(Action::Open {
            paths: vec![path.to_owned()],
            replaces: true,
        });
    }

    let folder = path.parent().unwrap_or(path).to_string_lossy();
    ui.add(Label::new(weak(&folder).small()).truncate());
}
