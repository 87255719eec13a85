//! The desktop's file dialogs. Each blocks its thread, so it runs as a task that gives an action.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rfd::FileDialog;

use crate::store::EXTENSION;
use crate::ui::action::{Action, Dialog, ExportAction};
use crate::ui::background::{Background, Task, take_finished};
use crate::ui::export_plan::ExportPlan;
use crate::ui::paths::with_gpulanes_extension;

/// A dialog that ends with no choice sooner than this is taken never to have appeared.
///
/// With neither a desktop portal nor zenity, rfd only logs the failure and returns `None`, as it
/// does for a cancel. The time is all that tells the two apart.
const QUICKEST_CANCEL: Duration = Duration::from_millis(700);

/// At most one dialog is open, and asking for another meanwhile does nothing.
#[derive(Default)]
pub struct FileChooser {
    dialog: Option<Task<Option<Action>>>,
}

impl FileChooser {
    pub fn choose_files(&mut self, background: &Background, replaces: bool) {
        self.choose_to_open(background, FileDialog::pick_files, replaces);
    }

    pub fn choose_folders(&mut self, background: &Background, replaces: bool) {
        self.choose_to_open(background, FileDialog::pick_folders, replaces);
    }

    fn choose_to_open(
        &mut self,
        background: &Background,
        pick: fn(FileDialog) -> Option<Vec<PathBuf>>,
        replaces: bool,
    ) {
        self.ask(background, Some(Dialog::TypePath { replaces }), move || {
            let paths = pick(FileDialog::new().set_title("Open traces and logs"))?;
            Some(Action::Open { paths, replaces })
        });
    }

    pub fn choose_save_path(&mut self, background: &Background, suggested: PathBuf) {
        self.ask(background, Some(Dialog::TypeSavePath), move || {
            let dialog = FileDialog::new()
                .set_title("Save everything in one file")
                .add_filter("gpulanes", &[EXTENSION]);
            let chosen = pick_file_to_write(dialog, &suggested)?;
            let path = with_gpulanes_extension(chosen.clone());

            // The dialog has asked about replacing only the name as it was typed.
            if path != chosen && path.exists() {
                return Some(Action::ShowDialog(Some(Dialog::TypeSavePath)));
            }
            Some(Action::SaveTo(path))
        });
    }

    /// This needs no fallback, since the Export dialog has a field for the path.
    pub fn choose_export_path(&mut self, background: &Background, mut plan: ExportPlan) {
        self.ask(background, None, move || {
            let suggested = plan.file().unwrap_or_default();
            let chosen = pick_file_to_write(FileDialog::new().set_title("Export"), &suggested)?;

            plan.path = chosen.to_string_lossy().into_owned();
            Some(Action::Export(ExportAction::Plan(plan)))
        });
    }

    /// Gives the action that a closed dialog has led to.
    pub fn poll(&mut self) -> Option<Action> {
        take_finished(&mut self.dialog)?.ok()?
    }

    /// `fallback` is the window's own prompt, for a desktop that has no dialogs.
    fn ask(
        &mut self,
        background: &Background,
        fallback: Option<Dialog>,
        show_dialog: impl FnOnce() -> Option<Action> + Send + 'static,
    ) {
        if self.dialog.is_some() {
            return;
        }

        self.dialog = Some(background.start("The file dialog", move || {
            let shown_at = Instant::now();
            let action = show_dialog();

            if action.is_none() && shown_at.elapsed() < QUICKEST_CANCEL {
                return fallback.map(|prompt| Action::ShowDialog(Some(prompt)));
            }
            action
        }));
    }
}

fn pick_file_to_write(dialog: FileDialog, suggested: &Path) -> Option<PathBuf> {
    let folder = suggested.parent().unwrap_or(suggested);
    let name = suggested.file_name().unwrap_or_default().to_string_lossy();

    dialog.set_directory(folder).set_file_name(name).save_file()
}
