//! Reads files in the background, one request after another.

use std::collections::VecDeque;
use std::path::PathBuf;

use crate::harmonize::Sources;
use crate::import::{ByteSource, Progress};
use crate::lesson::CarriedTrace;
use crate::model::SourceId;
use crate::store::PartLimits;
use crate::ui::background::{Background, Task};
use crate::ui::jobs::{LoadJob, Loaded};
use crate::workspace::{Options, USUAL_COLUMNS};

pub struct LoadRequest {
    pub paths: Vec<PathBuf>,
    /// Is read in place of the paths, which then name the page that it came in.
    pub carried: Option<CarriedTrace>,
    /// Is read in place of the paths, which then have its name.
    pub watched: Option<ByteSource>,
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
    /// The file of a running recording takes the place of its paused live view.
    RecordingSoFar(SourceId),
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
    task: Task<Loaded>,
}

#[derive(Default)]
pub struct Loader {
    running: Option<RunningLoad>,
    waiting: VecDeque<LoadRequest>,
    /// The limit from the command line, which also holds for all that is opened later.
    pub most_records: Option<u64>,
}

impl LoadRequest {
    /// A request with none of the command line's options.
    pub fn new(paths: Vec<PathBuf>, purpose: LoadPurpose) -> Self {
        Self {
            paths,
            carried: None,
            watched: None,
            options: Options::default(),
            purpose,
        }
    }
}

impl Loader {
    pub fn load(&mut self, mut request: LoadRequest) {
        request.options.most_records = self.most_records;
        if !request.paths.is_empty() {
            self.waiting.push_back(request);
        }
    }

    /// The limits for a file that is opened with no other option.
    pub fn usual_limits(&self) -> PartLimits {
        window_limits(&Options {
            most_records: self.most_records,
            ..Options::default()
        })
    }

    pub fn cancel(&mut self) {
        self.waiting.clear();
        self.running = None;
    }

    /// Drops the request for the whole file of this recording, if there is one.
    pub fn cancel_completion_of(&mut self, recording: SourceId) {
        self.cancel_if(|purpose| match purpose {
            LoadPurpose::CompleteRecording { source, .. } => source == recording,
            _ => false,
        });
    }

    /// Drops the requests that would arrive late, and close what the user has chosen since.
    pub fn cancel_replacements(&mut self) {
        self.cancel_if(|purpose| matches!(purpose, LoadPurpose::Replace | LoadPurpose::Lesson));
    }

    fn cancel_if(&mut self, is_unwanted: impl Fn(LoadPurpose) -> bool) {
        self.waiting.retain(|request| !is_unwanted(request.purpose));
        self.running
            .take_if(|running| is_unwanted(running.request.purpose));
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
        open: &Sources,
    ) -> Option<(LoadRequest, Loaded)> {
        // The next request waits until the caller has taken these sources in.
        if let Some(finished) = self.take_finished() {
            return Some(finished);
        }

        if self.running.is_none()
            && let Some(request) = self.waiting.pop_front()
        {
            self.running = Some(start(background, request, nsys, open));
        }
        None
    }

    fn take_finished(&mut self) -> Option<(LoadRequest, Loaded)> {
        let outcome = self.running.as_mut()?.task.poll()?;
        let request = self.running.take()?.request;

        // A panic is shown like that of any task.
        Some((request, outcome.ok()?))
    }
}

fn window_limits(options: &Options) -> PartLimits {
    PartLimits {
        first_steps: USUAL_COLUMNS,
        ..options.usual_limits()
    }
}

/// A lesson may point at any event, so its traces are read whole.
fn part_limits(request: &LoadRequest) -> Option<PartLimits> {
    let limits = window_limits(&request.options);
    (request.purpose != LoadPurpose::Lesson).then_some(limits)
}

fn start(
    background: &Background,
    request: LoadRequest,
    nsys: Option<&PathBuf>,
    open: &Sources,
) -> RunningLoad {
    let kept_record_count = match request.purpose {
        LoadPurpose::Add => open.values().map(|source| source.record_count()).sum(),
        _ => 0,
    };

    let progress = Progress::default();
    let job = LoadJob {
        paths: request.paths.clone(),
        carried: request.carried.clone(),
        watched: request.watched.clone(),
        columns: request.options.columns.clone(),
        nsys: request.options.nsys.as_ref().or(nsys).cloned(),
        part_limits: part_limits(&request),
        kept_record_count,
        progress: progress.clone(),
    };

    let progress_to_cancel = progress.clone();
    let task = background
        .start_job(job)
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
        loader.poll(&background, None, &Sources::new());
        let progress = loader.running().unwrap().progress.clone();

        loader.cancel();

        assert!(progress.is_cancelled());
        assert!(!loader.is_busy());
        assert!(loader.poll(&background, None, &Sources::new()).is_none());
    }

    #[test]
    fn a_later_choice_cancels_only_the_loads_that_would_close_it() {
        let mut loader = Loader::default();
        for purpose in [LoadPurpose::Replace, LoadPurpose::Add, LoadPurpose::Lesson] {
            loader.load(LoadRequest::new(vec!["missing file".into()], purpose));
        }
        loader.poll(&Background::new(&Context::default()), None, &Sources::new());

        loader.cancel_replacements();

        assert!(loader.running().is_none());
        assert_eq!(loader.waiting.len(), 1);
        assert!(loader.waiting[0].purpose == LoadPurpose::Add);
    }
}
