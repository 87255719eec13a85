//! Saving all that is open, with the notes and the view, in one `.gpulanes` file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use egui::Context;

use crate::export::FileExport;
use crate::model::{Source, WarningKind};
use crate::store;
use crate::ui::action::{Action, Dialog};
use crate::ui::background::Panicked;
use crate::ui::jobs::{FileContents, WriteJob, place_of};
use crate::ui::state::{OutcomeNotice, RunningSave, WindowState};

/// So many bytes of a file are enough to tell its kind and version.
const HEAD_LENGTH: u64 = 100;

const STILL_RECORDING: &str = "the live view is still running. Press Stop first";

impl WindowState {
    pub(super) fn choose_save_path(&mut self) {
        if self.recording.is_some() {
            self.fail_to_save(STILL_RECORDING);
        } else if self.document.analysis().is_some() {
            let suggested = self.document.suggested_save_path();
            self.file_chooser
                .choose_save_path(&self.background, suggested);
        }
    }

    pub(super) fn save_before(&mut self, action: Action) {
        self.dialogs.action_after_save = Some(action);
        self.choose_save_path();
    }

    /// Drops the action that was to follow a save, if the user has cancelled that save.
    pub(super) fn follow_choice_of_save_path(&mut self) {
        let is_typing = self.dialogs.dialog == Some(Dialog::TypeSavePath);
        if !is_typing && !self.file_chooser.is_open() {
            self.dialogs.action_after_save = None;
        }
    }

    pub(super) fn save(&mut self, path: PathBuf) {
        if let Some(obstacle) = self.obstacle_to_saving(&path) {
            self.fail_to_save(&obstacle);
            return;
        }

        let export = FileExport::saving(self.export_of_everything());
        let notes = export.contents.lanes.notes.clone();
        let task = self.background.start_job(WriteJob {
            path: path.clone(),
            contents: FileContents::Trace(Box::new(export)),
            analysis: None,
        });
        self.saving = Some(RunningSave { task, path, notes });

        if let Some(action) = self.dialogs.action_after_save.take() {
            self.dialogs.held_action = Some(action);
        }
    }

    pub(super) fn receive_finished_save(&mut self, ctx: &Context) {
        let Some(mut save) = self.saving.take() else {
            return;
        };

        match save.task.poll() {
            None => self.saving = Some(save),
            Some(Ok(Ok(()))) => {
                let text = format!("Saved to {}.", place_of(&save.path));
                self.notices.outcome = Some(OutcomeNotice::success(text));
                self.settings.remember(&save.path);
                self.document.note_save(save.path, save.notes);
                self.name_window(ctx);
                self.retry_held_action(ctx);
            }
            Some(Ok(Err(cause))) => self.fail_to_save(&cause),
            Some(Err(Panicked)) => self.fail_to_save("saving stopped unexpectedly"),
        }
    }

    /// An action that waited for the save is withdrawn, since it would lose what was not saved.
    fn fail_to_save(&mut self, cause: &str) {
        self.notices.outcome = Some(OutcomeNotice::failure(format!("Not saved: {cause}.")));
        self.dialogs.held_action = None;
    }

    fn obstacle_to_saving(&self, path: &Path) -> Option<String> {
        let sources = self.document.sources();
        let name = path.display();

        if self.recording.is_some() {
            return Some(STILL_RECORDING.into());
        }
        if self.saving.is_some() || self.loader.is_busy() || sources.is_empty() {
            return Some("a load or another save is under way. Try again when it is done".into());
        }
        if self.document.has_live_view() {
            return Some("the recording was not read in whole. Open its file first".into());
        }
        if is_foreign_file(path) {
            return Some(format!(
                "{name} is a file of another kind or a newer version. Choose another name"
            ));
        }
        if sources.values().any(|source| is_damaged_at(source, path)) {
            return Some(format!(
                "{name} is damaged or still being recorded, and is left as it is. Choose another name"
            ));
        }
        None
    }
}

/// Whether there is a file at the path that this release cannot have written.
fn is_foreign_file(path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }

    let mut head = Vec::new();
    let read = File::open(path).and_then(|file| file.take(HEAD_LENGTH).read_to_end(&mut head));
    if let Err(error) = read {
        log::debug!("cannot tell the kind of {}: {error}", path.display());
    }

    !head.is_empty() && store::version_of(&head).is_none_or(|version| version > store::VERSION)
}

/// Whether the source is a damaged recording from this very path. Saving over it would lose the
/// part that was not read.
fn is_damaged_at(source: &Source, path: &Path) -> bool {
    let warnings = &source.warnings;
    let is_damaged = warnings.has(WarningKind::Truncated) || warnings.has(WarningKind::Malformed);
    if !source.is_recording() || !is_damaged {
        return false;
    }

    match (path.canonicalize(), source.file().canonicalize()) {
        (Ok(target), Ok(original)) => target == original,
        _ => false,
    }
}
