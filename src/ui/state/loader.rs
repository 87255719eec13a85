//! Reads files in the background, one request after another.

use std::collections::VecDeque;
use std::path::PathBuf;

use crate::import::{Opened, Opener, Progress};
use crate::lesson::CarriedTrace;
use crate::model::SourceId;
use crate::ui::background::{Background, Task};
use crate::workspace::Options;

pub struct LoadRequest {
    pub paths: Vec<PathBuf>,
    /// Is read in place of the paths, which then name the page that it came in.
    pub carried: Option<CarriedTrace>,
    pub options: Options,
    pub purpose: LoadPurpose,
}

/// What becomes of the files once they are read.
#[derive(Clone, Copy, PartialEq)]
pub enum LoadPurpose {
    Add,
    Replace,
    /// They replace what is open, while the lesson goes on.
    Lesson,
    /// The table that the options name takes the place of an earlier reading of it.
    AssignedTable,
    /// The whole file of a recording that has ended takes the place of its live view.
    CompleteRecording {
        source: SourceId,
        refits_view: bool,
    },
}

/// The request that is being read.
pub struct RunningLoad {
    pub request: LoadRequest,
    pub progress: Progress,
    task: Task<Opened>,
}

#[derive(Default)]
pub struct Loader {
    running: Option<RunningLoad>,
    waiting: VecDeque<LoadRequest>,
}

impl LoadRequest {
    /// A request with none of the command line's options.
    pub fn new(paths: Vec<PathBuf>, purpose: LoadPurpose) -> Self {
        Self {
            paths,
            carried: None,
            options: Options::default(),
            purpose,
        }
    }
}

impl Loader {
    pub fn load(&mut self, request: LoadRequest) {
        if !request.paths.is_empty() {
            self.waiting.push_back(request);
        }
    }

    pub fn cancel(&mut self) {
        self.waiting.clear();
        self.running = None;
    }

    /// Drops the request for the whole file of this recording, if there is one.
    pub fn cancel_completion_of(&mut self, recording: SourceId) {
        let completes_it = |request: &LoadRequest| match request.purpose {
            LoadPurpose::CompleteRecording { source, .. } => source == recording,
            _ => false,
        };

        self.waiting.retain(|request| !completes_it(request));
        self.running
            .take_if(|running| completes_it(&running.request));
    }

    pub fn running(&self) -> Option<&RunningLoad> {
        self.running.as_ref()
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some() || !self.waiting.is_empty()
    }

    /// Gives what a finished request has read, and starts the next one.
    ///
    /// `nsys` is the program that the settings name. One on the command line comes first.
    pub fn poll(
        &mut self,
        background: &Background,
        nsys: Option<&PathBuf>,
    ) -> Option<(LoadRequest, Opened)> {
        let finished = self.take_finished();

        if self.running.is_none()
            && let Some(request) = self.waiting.pop_front()
        {
            self.running = Some(start(background, request, nsys));
        }
        finished
    }

    fn take_finished(&mut self) -> Option<(LoadRequest, Opened)> {
        let outcome = self.running.as_mut()?.task.poll()?;
        let request = self.running.take()?.request;

        // A panic is shown like that of any task.
        Some((request, outcome.ok()?))
    }
}

fn start(background: &Background, request: LoadRequest, nsys: Option<&PathBuf>) -> RunningLoad {
    let nsys = request.options.nsys.as_ref().or(nsys);
    let opener = Opener::with_nsys(nsys.cloned()).with_columns(&request.options.columns);
    let paths = request.paths.clone();
    let carried = request.carried.clone();

    let progress = opener.progress.clone();
    let progress_to_cancel = progress.clone();
    let task = background
        .start("Loading", move || match carried {
            Some(trace) => trace.open(&opener),
            None => opener.open(&paths),
        })
        .on_cancel(move || progress_to_cancel.cancel());

    RunningLoad {
        request,
        progress,
        task,
    }
}

#[cfg(test)]
mod tests {
    use egui::Context;

    use super::*;

    #[test]
    fn cancelling_stops_the_reader_and_drops_the_waiting_requests() {
        let background = Background::new(&Context::default());
        let mut loader = Loader::default();
        for name in ["first missing file", "second missing file"] {
            loader.load(LoadRequest::new(vec![name.into()], LoadPurpose::Add));
        }
        loader.poll(&background, None);
        let progress = loader.running().unwrap().progress.clone();

        loader.cancel();

        assert!(progress.is_cancelled());
        assert!(!loader.is_busy());
        assert!(loader.poll(&background, None).is_none());
    }
}
