//! Loads files and runs file dialogs, off the UI thread.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::{Duration, Instant};

use eframe::egui::Context;

use super::action::{Action, Overlay};
use super::task::spawn;
use crate::import::{self, Opened, Progress};
use crate::model::Options;

pub struct Request {
    pub paths: Vec<PathBuf>,
    pub options: Options,
    /// Whether it takes the place of what is open.
    pub replaces: bool,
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
        self.current.take().into_iter().for_each(|load| load.progress.cancel());
    }

    pub fn is_busy(&self) -> bool {
        self.current.is_some() || !self.waiting.is_empty()
    }

    pub fn poll(&mut self, ctx: &Context) -> Option<(Request, Opened)> {
        let finished = match self.current.as_ref().map(|load| load.result.try_recv()) {
            Some(Err(TryRecvError::Empty)) => return None,
            Some(result) => self.current.take().map(|load| load.request).zip(result.ok()),
            None => None,
        };
        self.current = self.waiting.pop_front().map(|request| {
            let (paths, progress) = (request.paths.clone(), Progress::default());
            Load { request, progress: progress.clone(), result: spawn(ctx, move || import::open(&paths, &progress)) }
        });
        finished
    }

    pub fn show_dialog(&mut self, ctx: &Context, picks_folders: bool, replaces: bool) {
        let choose = move || {
            let (dialog, shown_at) = (rfd::FileDialog::new().set_title("Open traces and logs"), Instant::now());
            match if picks_folders { dialog.pick_folders() } else { dialog.pick_files() } {
                Some(paths) => Some(Action::Open { paths, replaces }),
                // With no desktop portal the dialog never appears, which looks like an instant cancel.
                None => (shown_at.elapsed() < Duration::from_millis(700))
                    .then_some(Action::Show(Some(Overlay::TypePath { replaces }))),
            }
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
