//! The desktop's file dialogs. Each blocks its thread.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rfd::FileDialog;

use super::work::start_work;
use crate::platform::interface::{Choice, Outcome, Wanted, WriteDialog};

/// A dialog that ends with no choice sooner than this is taken never to have appeared.
///
/// With neither a desktop portal nor zenity, rfd only logs the failure and returns `None`, as it
/// does for a cancel. The time is all that tells the two apart.
const QUICKEST_CANCEL: Duration = Duration::from_millis(700);

pub fn choose_to_open(
    wanted: Wanted,
    finish: impl FnOnce(Outcome<Choice<Vec<PathBuf>>>) + Send + 'static,
) {
    let pick = move || {
        let dialog = FileDialog::new().set_title("Open traces and logs");
        match wanted {
            Wanted::Files => dialog.pick_files(),
            Wanted::Folders => dialog.pick_folders(),
        }
    };
    start_work(move || choice_of(pick), finish);
}

pub fn choose_to_write(
    wanted: WriteDialog,
    finish: impl FnOnce(Outcome<Choice<PathBuf>>) + Send + 'static,
) {
    start_work(move || choice_of(|| pick_file_to_write(&wanted)), finish);
}

fn pick_file_to_write(wanted: &WriteDialog) -> Option<PathBuf> {
    let suggested = &wanted.suggested;
    let folder = suggested.parent().unwrap_or(suggested);
    let name = suggested.file_name().unwrap_or_default().to_string_lossy();

    let mut dialog = FileDialog::new().set_title(wanted.title);
    if let Some(extension) = wanted.extension {
        dialog = dialog.add_filter(extension, &[extension]);
    }
    dialog.set_directory(folder).set_file_name(name).save_file()
}

fn choice_of<T>(show_dialog: impl FnOnce() -> Option<T>) -> Choice<T> {
    let shown_at = Instant::now();

    match show_dialog() {
        Some(chosen) => Choice::Made(chosen),
        None if shown_at.elapsed() < QUICKEST_CANCEL => Choice::NoDialog,
        None => Choice::Cancelled,
    }
}
