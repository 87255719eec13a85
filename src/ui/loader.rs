//! Loads files and runs file dialogs, off the UI thread.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::{Duration, Instant};

use egui::Context;

use super::action::{Action, ExportPlan, Overlay, SendAction};
use super::state::with_extension;
use super::task::spawn;
use crate::import::{Opened, Opener, Progress};
use crate::model::SourceId;
use crate::store::EXTENSION;
use crate::workspace::Options;

pub struct Request {
    pub paths: Vec<PathBuf>,
    pub options: Options,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Add,
    Replace,
    /// Replaces what is open, while the lesson goes on.
    Lesson,
    /// The whole file of a recording that has ended, in place of its live view.
    Complete {
        source: SourceId,
        refits: bool,
    },
}

pub struct Load {
    pub request: Request,
    pub progress: Progress,
    result: Receiver<Opened>,
}

#[derive(Default)]
pub struct Loader {
    pub current: Option<Load>,
    waiting: VecDeque<Request>,
    dialog: Option<Receiver<Option<Action>>>,
}

impl Loader {
    pub fn load(&mut self, request: Request) {
        if !request.paths.is_empty() {
            self.waiting.push_back(request);
        }
    }

    pub fn cancel(&mut self) {
        self.waiting.clear();
        self.current
            .take()
            .into_iter()
            .for_each(|load| load.progress.cancel());
    }

    pub fn is_busy(&self) -> bool {
        self.current.is_some() || !self.waiting.is_empty()
    }

    pub fn poll(&mut self, ctx: &Context, nsys: Option<&PathBuf>) -> Option<(Request, Opened)> {
        let finished = match self.current.as_ref().map(|load| load.result.try_recv()) {
            Some(Err(TryRecvError::Empty)) => return None,
            Some(result) => self
                .current
                .take()
                .map(|load| load.request)
                .zip(result.ok()),
            None => None,
        };
        self.current = self.waiting.pop_front().map(|request| {
            let (paths, opener) = (
                request.paths.clone(),
                Opener::with_nsys(request.options.nsys.as_ref().or(nsys).cloned()),
            );
            Load {
                request,
                progress: opener.progress.clone(),
                result: spawn(ctx, move || opener.open(&paths)),
            }
        });
        finished
    }

    pub fn show_dialog(&mut self, ctx: &Context, picks_folders: bool, replaces: bool) {
        self.ask(ctx, Some(Overlay::TypePath { replaces }), move || {
            let dialog = rfd::FileDialog::new().set_title("Open traces and logs");
            let paths = if picks_folders {
                dialog.pick_folders()
            } else {
                dialog.pick_files()
            }?;
            Some(Action::Open { paths, replaces })
        });
    }

    pub fn show_save_dialog(&mut self, ctx: &Context, suggested: PathBuf) {
        self.ask(ctx, Some(Overlay::TypeSavePath), move || {
            let dialog = rfd::FileDialog::new()
                .set_title("Save everything in one file")
                .add_filter("gpulanes", &[EXTENSION]);
            let name = suggested.file_name().unwrap_or_default().to_string_lossy();
            let chosen = dialog
                .set_directory(suggested.parent().unwrap_or(&suggested))
                .set_file_name(name)
                .save_file()?;
            let path = with_extension(chosen.clone());
            // The dialog has asked about replacing only the name as it was typed.
            Some(if path != chosen && path.exists() {
                Action::Show(Some(Overlay::TypeSavePath))
            } else {
                Action::SaveTo(path)
            })
        });
    }

    pub fn show_export_dialog(&mut self, ctx: &Context, plan: ExportPlan) {
        self.ask(ctx, None, move || {
            let (suggested, dialog) = (
                plan.file().unwrap_or_default(),
                rfd::FileDialog::new().set_title("Export"),
            );
            let name = suggested.file_name().unwrap_or_default().to_string_lossy();
            let chosen = dialog
                .set_directory(suggested.parent().unwrap_or(&suggested))
                .set_file_name(name)
                .save_file()?;
            Some(Action::Send(SendAction::Plan(ExportPlan {
                path: chosen.to_string_lossy().into_owned(),
                ..plan
            })))
        });
    }

    fn ask(
        &mut self,
        ctx: &Context,
        fallback: Option<Overlay>,
        dialog: impl FnOnce() -> Option<Action> + Send + 'static,
    ) {
        let choose = move || {
            let shown_at = Instant::now();
            // With no desktop portal the dialog never appears, which looks like an instant cancel.
            dialog().or_else(|| {
                fallback
                    .filter(|_| shown_at.elapsed() < Duration::from_millis(700))
                    .map(|overlay| Action::Show(Some(overlay)))
            })
        };
        self.dialog.get_or_insert_with(|| spawn(ctx, choose));
    }

    pub fn poll_dialog(&mut self) -> Option<Action> {
        match self.dialog.as_ref()?.try_recv() {
            Err(TryRecvError::Empty) => None,
            result => self.dialog.take().and(result.ok().flatten()),
        }
    }
}
