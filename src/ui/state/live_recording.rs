//! A running recording, as the window follows it.
//!
//! One task records to the file. It passes each chunk on to another, which keeps the latest part
//! in memory and makes a snapshot of it whenever the window is ready for one.
//!
//! ```text
//! recorder ── chunks ──> latest part ── snapshots ──> window
//!    │  └───── progress, status, the end ───────────────^ │
//!    ^──────── stop, end the command ─────────────────────┘
//! ```

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use egui::Context;

use super::latest_part::LatestPart;
use crate::model::{Ns, Source, SourceId};
use crate::record::{self, CommandIo, Control, Ending, News, RecordingPlan};
use crate::store::{Chunk, IfExists};
use crate::ui::background::{Background, Panicked, Task};

/// The view is indexed anew for each snapshot, so its number of events and samples bounds how late
/// kernels show. The file has everything.
const MOST_ITEMS_IN_VIEW: usize = 1_500_000;

/// How long the recording's clock runs on after the last chunk.
const LONGEST_EXTRAPOLATION: Duration = Duration::from_secs(1);

pub struct LiveRecording {
    pub path: PathBuf,
    /// The file that the command's output goes to.
    pub log: PathBuf,
    pub remote_host: Option<String>,
    pub has_command: bool,
    pub source: SourceId,
    /// Whether what is open gives way to the recording.
    pub replaces: bool,
    /// Whether the view keeps to the newest data.
    pub is_following: bool,

    is_stopping: bool,
    status: Option<String>,
    kernel_count: usize,
    last_chunk: Option<ChunkArrival>,

    recorder: Task<()>,
    _view_keeper: Task<()>,
    updates: Receiver<LiveUpdate>,
    /// Dropping this ends the recording, and so both tasks.
    controls: Sender<Control>,
    wants_snapshot: Arc<AtomicBool>,
}

/// What the rest of the window has to act on.
pub enum LiveEvent {
    /// The first chunk has arrived.
    Started,
    Snapshot(Box<Source>),
    Ended(Result<Ending, String>),
    RecorderPanicked,
}

/// What the two tasks tell the window.
enum LiveUpdate {
    Chunk(ChunkArrival),
    Status(String),
    Event(LiveEvent),
}

#[derive(Clone, Copy)]
struct ChunkArrival {
    at: Instant,
    /// The recording's length with this chunk.
    length: Ns,
    kernel_count: usize,
}

/// Sends an update, and wakes the window to read it.
#[derive(Clone)]
struct UpdateSender {
    ctx: Context,
    sender: Sender<LiveUpdate>,
}

impl UpdateSender {
    fn send(&self, update: LiveUpdate) {
        // Sending fails only when the window has let go of the recording, which then ends.
        let _ = self.sender.send(update);
        self.ctx.request_repaint();
    }
}

impl LiveRecording {
    pub fn start(
        ctx: &Context,
        background: &Background,
        mut plan: RecordingPlan,
        path: PathBuf,
        source: SourceId,
    ) -> Self {
        let log = path.with_added_extension("log");
        plan.command_io = CommandIo::Logged(log.clone());
        plan.is_watched = true;
        let remote_host = plan.remote.as_ref().map(|remote| remote.host.clone());
        let has_command = !plan.command.is_empty();

        let (controls, orders) = channel();
        let (chunk_sender, chunks) = channel();
        let (sender, updates) = channel();
        let window = UpdateSender {
            ctx: ctx.clone(),
            sender,
        };
        let wants_snapshot = Arc::new(AtomicBool::new(true));

        let view_keeper = background.start("The live view", {
            let path = path.clone();
            let wants_snapshot = wants_snapshot.clone();
            let window = window.clone();
            move || keep_view(&path, &chunks, &wants_snapshot, &window)
        });
        let recorder = background.start("Recording", {
            let path = path.clone();
            move || record_to_file(&plan, &path, orders, &chunk_sender, &window)
        });

        Self {
            path,
            log,
            remote_host,
            has_command,
            source,
            replaces: true,
            is_following: true,
            is_stopping: false,
            status: None,
            kernel_count: 0,
            last_chunk: None,
            recorder,
            _view_keeper: view_keeper,
            updates,
            controls,
            wants_snapshot,
        }
    }

    /// Whether any data has arrived.
    pub fn has_started(&self) -> bool {
        self.last_chunk.is_some()
    }

    pub fn is_stopping(&self) -> bool {
        self.is_stopping
    }

    /// The last thing that the recorder had to say.
    pub fn status(&self) -> Option<&str> {
        self.status.as_deref()
    }

    pub fn kernel_count(&self) -> usize {
        self.kernel_count
    }

    /// How much time has been recorded.
    pub fn length(&self) -> Ns {
        self.last_chunk.map_or(0, |chunk| chunk.length)
    }

    /// The recording's time, which runs on for a moment between chunks.
    pub fn now(&self) -> Ns {
        let Some(chunk) = self.last_chunk else {
            return 0;
        };
        chunk.length + chunk.at.elapsed().min(LONGEST_EXTRAPOLATION).as_nanos() as Ns
    }

    pub fn stop(&mut self) {
        self.is_stopping = true;
        self.order(Control::Stop);
    }

    pub fn end_command(&self) {
        self.order(Control::Signal {
            number: record::TERMINATE,
            has_reached_command: false,
            asks_to_end: true,
        });
    }

    fn order(&self, control: Control) {
        // Sending fails only when the recorder has ended, which an update is about to tell.
        let _ = self.controls.send(control);
    }

    /// A wanted snapshot comes with the next chunk.
    pub fn want_snapshot(&self, is_wanted: bool) {
        self.wants_snapshot.store(is_wanted, Ordering::Relaxed);
    }

    /// Takes in what the tasks have sent, up to the next thing that the window has to act on.
    pub fn next_event(&mut self) -> Option<LiveEvent> {
        while let Ok(update) = self.updates.try_recv() {
            match update {
                LiveUpdate::Chunk(chunk) => {
                    let is_first = !self.has_started();
                    self.last_chunk = Some(chunk);
                    self.kernel_count += chunk.kernel_count;
                    if is_first {
                        return Some(LiveEvent::Started);
                    }
                }
                LiveUpdate::Status(text) => self.status = Some(text),
                LiveUpdate::Event(event) => return Some(event),
            }
        }

        match self.recorder.poll()? {
            Ok(()) => None,
            Err(Panicked) => Some(LiveEvent::RecorderPanicked),
        }
    }
}

fn record_to_file(
    plan: &RecordingPlan,
    path: &Path,
    orders: Receiver<Control>,
    view: &Sender<Box<Chunk>>,
    window: &UpdateSender,
) {
    let pass_on = |news| match news {
        News::Chunk(chunk) => {
            window.send(LiveUpdate::Chunk(ChunkArrival {
                at: Instant::now(),
                length: chunk.span.end,
                kernel_count: chunk.kernel_count(),
            }));

            // Sending fails only after a panic of the view, which is shown. The file goes on.
            let _ = view.send(chunk);
        }
        News::Warning(text) | News::Status(text) => window.send(LiveUpdate::Status(text)),
    };

    let outcome = record::record(plan, path, IfExists::Fail, orders, pass_on);

    // The end goes the way of the chunks, so that it cannot overtake them.
    let outcome = outcome.map_err(|error| format!("{error:#}"));
    window.send(LiveUpdate::Event(LiveEvent::Ended(outcome)));
}

fn keep_view(
    path: &Path,
    chunks: &Receiver<Box<Chunk>>,
    wants_snapshot: &AtomicBool,
    window: &UpdateSender,
) {
    let mut latest_part = LatestPart::new(path, MOST_ITEMS_IN_VIEW);

    while let Ok(chunk) = chunks.recv() {
        latest_part.add(*chunk);
        // Others may have queued up while the last snapshot was made.
        for chunk in chunks.try_iter() {
            latest_part.add(*chunk);
        }

        if wants_snapshot.swap(false, Ordering::Relaxed)
            && let Some(snapshot) = latest_part.snapshot()
        {
            window.send(LiveUpdate::Event(LiveEvent::Snapshot(Box::new(snapshot))));
        }
    }
}
