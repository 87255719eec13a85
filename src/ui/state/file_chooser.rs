//! The platform's file dialogs. Each is a task that gives an action.

use std::path::PathBuf;

use crate::platform::{self, Choice, Outcome, Wanted, WriteDialog};
use crate::store::EXTENSION;
use crate::ui::action::{Action, Dialog, ExportAction};
use crate::ui::background::{Background, Task, take_finished};
use crate::ui::export_plan::ExportPlan;
use crate::ui::paths::with_gpulanes_extension;

/// What a platform's dialog calls when it has closed.
type OnClosing<T> = Box<dyn FnOnce(Outcome<Choice<T>>) + Send>;

/// At most one dialog is open, and asking for another meanwhile does nothing.
#[derive(Default)]
pub struct FileChooser {
    dialog: Option<Task<Option<Action>>>,
}

impl FileChooser {
    pub fn choose_to_open(&mut self, background: &Background, wanted: Wanted, replaces: bool) {
        let show_dialog = |on_closing| platform::choose_to_open(wanted, on_closing);
        let open = move |paths| Action::Open { paths, replaces };

        let fallback = Some(Dialog::TypePath { replaces });
        self.ask(background, show_dialog, open, fallback);
    }

    pub fn choose_save_path(&mut self, background: &Background, suggested: PathBuf) {
        let dialog = WriteDialog {
            title: "Save everything in one file",
            extension: Some(EXTENSION),
            suggested,
        };

        let show_dialog = |on_closing| platform::choose_to_write(dialog, on_closing);
        self.ask(background, show_dialog, save_to, Some(Dialog::TypeSavePath));
    }

    /// This needs no fallback, since the Export dialog has a field for the path.
    pub fn choose_export_path(&mut self, background: &Background, mut plan: ExportPlan) {
        let dialog = WriteDialog {
            title: "Export",
            extension: None,
            suggested: plan.file().unwrap_or_default(),
        };

        let show_dialog = |on_closing| platform::choose_to_write(dialog, on_closing);
        let change_plan = move |chosen: PathBuf| {
            plan.path = chosen.to_string_lossy().into_owned();
            Action::Export(ExportAction::Plan(plan))
        };
        self.ask(background, show_dialog, change_plan, None);
    }

    pub fn is_open(&self) -> bool {
        self.dialog.is_some()
    }

    /// Gives the action that a closed dialog has led to.
    pub fn poll(&mut self) -> Option<Action> {
        take_finished(&mut self.dialog)?.ok()?
    }

    /// `fallback` is the window's own prompt, for a desktop that has no dialogs.
    fn ask<T>(
        &mut self,
        background: &Background,
        show_dialog: impl FnOnce(OnClosing<T>),
        action_for: impl FnOnce(T) -> Action + Send + 'static,
        fallback: Option<Dialog>,
    ) {
        if self.dialog.is_some() {
            return;
        }

        let action_after = move |choice| match choice {
            Choice::Made(chosen) => Some(action_for(chosen)),
            Choice::Cancelled => None,
            Choice::NoDialog => fallback.map(|prompt| Action::ShowDialog(Some(prompt))),
        };

        let (task, finish) = background.pending_task("The file dialog");
        self.dialog = Some(task);
        show_dialog(Box::new(|outcome| finish(outcome.map(action_after))));
    }
}

fn save_to(chosen: PathBuf) -> Action {
    let path = with_gpulanes_extension(chosen.clone());

    // The dialog has asked about replacing only the name as it was typed.
    if path != chosen && path.exists() {
        return Action::ShowDialog(Some(Dialog::TypeSavePath));
    }
    Action::SaveTo(path)
}
