//! The progress bar that shows while files are read and first analysed.

use std::path::PathBuf;
use std::time::Duration;

use egui::{ProgressBar, Ui};

use crate::text::counted;
use crate::ui::action::{Action, FileAction};
use crate::ui::state::Loader;
use crate::ui::style::{color, theme};
use crate::ui::widgets::plain;

/// Progress does not wake the window, so the bar asks to be drawn again this often.
const REPAINT_INTERVAL: Duration = Duration::from_millis(100);

// In points.
const BAR_WIDTH: f32 = 220.0;
const BAR_HEIGHT: f32 = 8.0;

pub fn loading_ui(ui: &mut Ui, loader: &Loader, actions: &mut Vec<Action>) {
    ui.ctx().request_repaint_after(REPAINT_INTERVAL);

    let Some(load) = loader.running() else {
        progress_bar_ui(ui, 1.0);
        ui.label("Indexing…");
        return;
    };

    let fraction = load.progress.fraction();
    progress_bar_ui(ui, fraction);

    if ui.button("Cancel").clicked() {
        actions.push(Action::File(FileAction::CancelLoading));
    }

    let files = paths_text(&load.request.paths);
    let percentage = 100.0 * fraction;
    ui.label(plain(&format!("Reading {files}… {percentage:.0} %")));
}

fn progress_bar_ui(ui: &mut Ui, fraction: f32) {
    let bar = ProgressBar::new(fraction)
        .desired_width(BAR_WIDTH)
        .desired_height(BAR_HEIGHT)
        .fill(color(theme(ui.ctx()).accent));
    ui.add(bar).accessible_name("Loading");
}

/// The name of a single path, or else their number.
fn paths_text(paths: &[PathBuf]) -> String {
    let [path] = paths else {
        return counted(paths.len(), "path");
    };

    let name = path.file_name().unwrap_or(path.as_os_str());
    name.to_string_lossy().into_owned()
}
