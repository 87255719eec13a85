//! A running recording, as the window follows it. `live_tasks.rs` does the work.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use egui::Context;

use super::latest_part::LatestPart;
use super::live_tasks::{
    Destination, LiveEvent, LiveProgress, LiveStatus, SampleNews, TaskLines, WindowLine,
    keep_present, keep_view, run_recorder,
};
use super::loader::{LoadPurpose, LoadRequest};
use super::watch_history::WatchHistory;
use crate::analysis::{Present, SamplingPace};
use crate::model::{Ns, Source, SourceId};
use crate::record::{self, CommandIo, Control, RecordingPlan};
use crate::store::{Chunk, PartLimits};
use crate::ui::background::{Background, Panicked, Task, take_finished};

/// How long the recording's clock runs on after the last chunk.
const LONGEST_EXTRAPOLATION: Duration = Duration::from_secs(1);

/// A command that is asked to end gets this long before killing it is offered.
const TIME_TO_END: Duration = Duration::from_secs(3);

/// The view is so small that this many would fit in the limit on records. It is indexed anew for each
/// snapshot, so its size bounds how late kernels show.
const SNAPSHOTS_IN_MEMORY: u64 = 16;

pub struct LiveRecording {
    /// Absent where the user only watches.
    pub path: Option<PathBuf>,
    pub remote_host: Option<String>,
    pub has_command: bool,
    pub source: SourceId,
    /// Whether what is open gives way to the recording.
    pub replaces: bool,
    /// Whether the view keeps to the newest data.
    pub is_following: bool,
    /// Whether the paused view has gone back so far that it needs the file.
    pub is_read_from_file: bool,
    /// Whether its file is to be deleted once it is closed.
    pub is_unwanted: bool,

    is_stopping: bool,
    command_asked_to_end_at: Option<Instant>,
    progress: LiveProgress,
    destination: Destination,

    recorder: Task<()>,
    /// Gives the source of what was only watched, at its end.
    view_keeper: Option<Task<Option<Source>>>,
    _present_keeper: Task<()>,
    /// An end that waits for that source.
    held_end: Option<LiveEvent>,
    unsaved_source: Option<Source>,

    events: Receiver<LiveEvent>,
    shared_progress: Arc<Mutex<LiveProgress>>,
    /// Dropping this ends the recording, and so all its tasks.
    controls: Sender<Control>,
    wants_snapshot: Arc<AtomicBool>,
}

/// The present of a recording, as the panels get it.
#[derive(Clone, Copy)]
pub struct ShownPresent<'a> {
    pub present: &'a Present,
    /// The recording's time, which runs on however long the recorder is silent.
    pub now: Ns,
    pub source: SourceId,
}

/// The file that the command's output goes to.
pub fn log_beside(recording: &Path) -> PathBuf {
    recording.with_added_extension("log")
}

impl LiveRecording {
    /// A plan with a command needs a `path`.
    pub fn start(
        ctx: &Context,
        background: &Background,
        mut plan: RecordingPlan,
        path: Option<PathBuf>,
        source: SourceId,
        limits: PartLimits,
    ) -> Self {
        if let Some(path) = &path {
            plan.command_io = CommandIo::Logged(log_beside(path));
        }
        plan.is_watched = true;

        let (controls, orders) = channel();
        let (event_sender, events) = channel();
        let window = WindowLine {
            ctx: ctx.clone(),
            events: event_sender,
            progress: Arc::default(),
        };
        let wants_snapshot = Arc::new(AtomicBool::new(true));

        let destination = match &path {
            Some(path) => Destination::File(path.clone()),
            None => Destination::History(WatchHistory::default()),
        };
        let (view, view_keeper) = start_view(
            background,
            destination.clone(),
            limits,
            &wants_snapshot,
            &window,
        );
        let (present, present_keeper) = start_present(background, &plan, &window);
        let tasks = TaskLines { view, present };

        Self {
            path,
            remote_host: plan.remote.as_ref().map(|remote| remote.host.clone()),
            has_command: !plan.command.is_empty(),
            source,
            replaces: true,
            is_following: true,
            is_read_from_file: false,
            is_unwanted: false,
            is_stopping: false,
            command_asked_to_end_at: None,
            progress: LiveProgress::default(),
            destination: destination.clone(),
            view_keeper: Some(view_keeper),
            _present_keeper: present_keeper,
            held_end: None,
            unsaved_source: None,
            events,
            shared_progress: window.progress.clone(),
            controls,
            wants_snapshot,
            recorder: background.start("Recording", move || {
                run_recorder(&plan, destination, orders, tasks, &window);
            }),
        }
    }

    /// Whether what the view has forgotten can be read again.
    pub fn has_all_on_disk(&self) -> bool {
        match &self.destination {
            Destination::File(_) => true,
            Destination::History(history) => history.file().is_some(),
        }
    }

    /// Reads all that has been recorded or watched so far, if that is on disk.
    pub fn request_to_read_from_disk(&self) -> Option<LoadRequest> {
        let purpose = LoadPurpose::RecordingSoFar(self.source);
        let mut request = LoadRequest::new(vec![self.destination.name().into()], purpose);

        if let Destination::History(history) = &self.destination {
            let file = history.file()?;
            request.watched = Some(file);
        }
        Some(request)
    }

    /// Whether any data has arrived.
    pub fn has_started(&self) -> bool {
        self.progress.last_chunk.is_some()
    }

    pub fn is_stopping(&self) -> bool {
        self.is_stopping
    }

    /// The last thing that the recorder had to say.
    pub fn status(&self) -> Option<&LiveStatus> {
        self.progress.status.as_ref()
    }

    pub fn kernel_count(&self) -> usize {
        self.progress.kernel_count
    }

    /// How much time has been recorded.
    pub fn length(&self) -> Ns {
        self.progress.last_chunk.map_or(0, |chunk| chunk.length)
    }

    /// The recording's time, which runs on for a moment between chunks.
    pub fn now(&self) -> Ns {
        self.length() + self.silence().min(LONGEST_EXTRAPOLATION).as_nanos() as Ns
    }

    /// The time since the last chunk.
    pub fn silence(&self) -> Duration {
        let last_chunk = self.progress.last_chunk;
        last_chunk.map_or(Duration::ZERO, |chunk| chunk.at.elapsed())
    }

    pub fn present(&self) -> Option<ShownPresent<'_>> {
        Some(ShownPresent {
            present: self.progress.present.as_deref()?,
            now: self.length() + self.silence().as_nanos() as Ns,
            source: self.source,
        })
    }

    /// The recorder stays with a command that runs on, so that it can still be ended.
    pub fn stop(&mut self) {
        self.is_stopping = true;
        self.order(Control::StopAndAwaitCommand);
    }

    /// Asks the command to end, or kills it if it has ignored that.
    pub fn end_command(&mut self) {
        let number = if self.has_command_ignored_its_end() {
            record::KILL
        } else {
            record::TERMINATE
        };
        self.command_asked_to_end_at
            .get_or_insert_with(Instant::now);

        self.order(Control::Signal {
            number,
            has_reached_command: false,
            asks_to_end: true,
        });
    }

    pub fn is_command_asked_to_end(&self) -> bool {
        self.command_asked_to_end_at.is_some()
    }

    pub fn has_command_ignored_its_end(&self) -> bool {
        self.command_asked_to_end_at
            .is_some_and(|at| at.elapsed() > TIME_TO_END)
    }

    fn order(&self, control: Control) {
        // Sending fails only when the recorder has ended, which an event is about to tell.
        let _ = self.controls.send(control);
    }

    /// A wanted snapshot comes with the next chunk.
    pub fn want_snapshot(&self, is_wanted: bool) {
        self.wants_snapshot.store(is_wanted, Ordering::Relaxed);
    }

    /// All that is left of what was only watched, once that has ended.
    pub fn take_unsaved_source(&mut self) -> Option<Source> {
        self.unsaved_source.take()
    }

    /// Takes in what the tasks have sent, up to the next thing that the window has to act on.
    pub fn next_event(&mut self) -> Option<LiveEvent> {
        if let Some(outcome) = take_finished(&mut self.view_keeper) {
            self.unsaved_source = outcome.unwrap_or_default();
        }

        let event = self.events.try_recv().ok();
        // This comes second, so that the progress is at least as new as the event.
        let shared = self.shared_progress.lock();
        self.progress = shared.unwrap_or_else(PoisonError::into_inner).clone();

        match event {
            Some(end @ LiveEvent::Ended(_)) => self.held_end = Some(end),
            Some(event) => return Some(event),
            None => {}
        }

        let awaits_source = self.path.is_none() && self.view_keeper.is_some();
        if self.held_end.is_some() && !awaits_source {
            return self.held_end.take();
        }
        match self.recorder.poll()? {
            Ok(()) => None,
            Err(Panicked) => Some(LiveEvent::RecorderPanicked),
        }
    }
}

fn start_view(
    background: &Background,
    destination: Destination,
    limits: PartLimits,
    wants_snapshot: &Arc<AtomicBool>,
    window: &WindowLine,
) -> (Sender<Box<Chunk>>, Task<Option<Source>>) {
    let (sender, chunks) = channel();
    let wants_snapshot = wants_snapshot.clone();
    let window = window.clone();

    let task = background.start("The live view", move || {
        let most_items = limits.most_records / SNAPSHOTS_IN_MEMORY;
        let empty_part = LatestPart::new(destination.name(), most_items as usize);
        let latest_part = keep_view(empty_part, &chunks, &wants_snapshot, &window);

        match destination {
            Destination::File(_) => None,
            Destination::History(history) => all_that_is_left(latest_part, &history, limits),
        }
    });
    (sender, task)
}

fn all_that_is_left(
    latest_part: LatestPart,
    history: &WatchHistory,
    limits: PartLimits,
) -> Option<Source> {
    let in_memory = latest_part.finish()?;

    let has_forgotten_some = in_memory.coverage.kept.is_some();
    if has_forgotten_some && let Some(whole) = history.read(limits) {
        return Some(whole);
    }
    Some(in_memory)
}

fn start_present(
    background: &Background,
    plan: &RecordingPlan,
    window: &WindowLine,
) -> (Sender<SampleNews>, Task<()>) {
    let (sender, news) = channel();
    let window = window.clone();
    let pace = SamplingPace::of(plan);

    let task = background.start("Reading the GPUs", move || {
        keep_present(pace, &news, &window);
    });
    (sender, task)
}
