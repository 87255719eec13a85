//! The three tasks of a running recording, and what they tell the window.
//!
//! ```text
//!             ┌─ chunks ──> latest part ──── snapshots ───┐
//! recorder ───┼─ samples ─> recent samples ─ the present ─┼──> window
//!    ^        └─ progress, status, the end ───────────────┘      │
//!    └────────── stop, end the command ──────────────────────────┘
//! ```
//!
//! A window that is minimized takes in nothing, so nothing that repeats may queue up for it. A
//! snapshot is made only when one is wanted, and the rest replaces its earlier value.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use egui::Context;

use super::latest_part::LatestPart;
use super::recent_samples::{RecentSamples, without_events};
use super::watch_history::{HistoryWriter, NAME_OF_WATCHED, WatchHistory};
use crate::analysis::{Present, SamplingPace};
use crate::files::IfExists;
use crate::model::{Ns, Source};
use crate::record::{self, Control, Ending, News, ProcessDetails, RecordingPlan};
use crate::store::Chunk;

/// Figures that change more often than this cannot be read.
const PRESENT_PERIOD: Duration = Duration::from_millis(500);

/// What the window has to act on.
pub enum LiveEvent {
    /// The first chunk has arrived.
    Started,
    Snapshot(Box<Source>),
    /// The file is whole, unless there is a failure. The recorder may still wait for its command.
    FileClosed {
        failure: Option<String>,
    },
    Ended(Result<Ending, String>),
    RecorderPanicked,
}

/// The latest of all that repeats.
#[derive(Clone, Default)]
pub struct LiveProgress {
    pub last_chunk: Option<ChunkArrival>,
    pub kernel_count: usize,
    pub status: Option<LiveStatus>,
    pub present: Option<Arc<Present>>,
}

/// Something that the recorder had to say.
#[derive(Clone)]
pub struct LiveStatus {
    pub text: String,
    pub said_at: Instant,
}

#[derive(Clone, Copy)]
pub struct ChunkArrival {
    pub at: Instant,
    /// The recording's length with this chunk.
    pub length: Ns,
}

/// The tasks' line to the window. It wakes the window for each thing that it passes on.
#[derive(Clone)]
pub struct WindowLine {
    pub ctx: Context,
    pub events: Sender<LiveEvent>,
    pub progress: Arc<Mutex<LiveProgress>>,
}

impl WindowLine {
    fn send(&self, event: LiveEvent) {
        // Sending fails only when the window has let go of the recording, which then ends.
        let _ = self.events.send(event);
        self.ctx.request_repaint();
    }

    fn update(&self, change: impl FnOnce(&mut LiveProgress)) {
        change(&mut self.progress.lock().unwrap_or_else(PoisonError::into_inner));
        self.ctx.request_repaint();
    }
}

/// What the task of the present is sent.
pub enum SampleNews {
    Chunk(Box<Chunk>),
    Details(ProcessDetails),
}

/// The recorder's lines to the other two tasks, which end when these are dropped.
///
/// Sending fails only after a panic of such a task, which is shown. The recording goes on.
pub struct TaskLines {
    pub view: Sender<Box<Chunk>>,
    pub present: Sender<SampleNews>,
}

/// Where the recorder writes its chunks.
#[derive(Clone)]
pub enum Destination {
    File(PathBuf),
    History(WatchHistory),
}

impl Destination {
    /// What its source is called.
    pub fn name(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::History(_) => Path::new(NAME_OF_WATCHED),
        }
    }
}

pub fn run_recorder(
    plan: &RecordingPlan,
    destination: Destination,
    orders: Receiver<Control>,
    tasks: TaskLines,
    window: &WindowLine,
) {
    let mut relay = NewsRelay {
        tasks: Some(tasks),
        window,
        has_started: false,
    };

    let outcome = match destination {
        Destination::File(path) => record::record(plan, &path, IfExists::Fail, orders, |news| {
            relay.pass_on(news);
        }),
        Destination::History(history) => watch(plan, history, orders, &mut relay),
    };

    let outcome = outcome.map_err(|error| format!("{error:#}"));
    window.send(LiveEvent::Ended(outcome));
}

fn watch(
    plan: &RecordingPlan,
    history: WatchHistory,
    orders: Receiver<Control>,
    relay: &mut NewsRelay,
) -> anyhow::Result<Ending> {
    let mut writer = HistoryWriter::new(history, std::env::temp_dir());

    record::produce(plan, orders, &mut |news| {
        let written = match &news {
            News::Chunk(chunk) => writer.append(chunk),
            _ => Ok(()),
        };
        if let Err(error) = written {
            let text = format!(
                "Only the latest part will be left, since the temporary file is given up: {error:#}"
            );
            relay.pass_on(News::Warning(text));
        }

        relay.pass_on(news);
        Ok(())
    })
}

struct NewsRelay<'a> {
    /// Dropped with the last chunk, since a command may then run on for days.
    tasks: Option<TaskLines>,
    window: &'a WindowLine,
    has_started: bool,
}

impl NewsRelay<'_> {
    fn pass_on(&mut self, news: News) {
        match news {
            News::Chunk(chunk) => self.pass_on_chunk(chunk),
            News::Warning(text) | News::Status(text) => {
                let said_at = Instant::now();
                let status = LiveStatus { text, said_at };
                self.window
                    .update(|progress| progress.status = Some(status));
            }
            News::ProcessDetails(details) => {
                if let Some(tasks) = &self.tasks {
                    let _ = tasks.present.send(SampleNews::Details(details));
                }
            }
            News::FileClosed { failure } => self.window.send(LiveEvent::FileClosed { failure }),
        }
    }

    fn pass_on_chunk(&mut self, chunk: Box<Chunk>) {
        let kernel_count = chunk.kernel_count();
        let arrival = ChunkArrival {
            at: Instant::now(),
            length: chunk.span.end,
        };
        self.window.update(|progress| {
            progress.last_chunk = Some(arrival);
            progress.kernel_count += kernel_count;
        });

        if !self.has_started {
            self.has_started = true;
            self.window.send(LiveEvent::Started);
        }

        let is_last = chunk.is_last;
        if let Some(tasks) = &self.tasks {
            let samples = Box::new(without_events(&chunk));
            let _ = tasks.present.send(SampleNews::Chunk(samples));
            let _ = tasks.view.send(chunk);
        }
        if is_last {
            self.tasks = None;
        }
    }
}

/// Gives what it still holds at the end.
pub fn keep_view(
    mut latest_part: LatestPart,
    chunks: &Receiver<Box<Chunk>>,
    wants_snapshot: &AtomicBool,
    window: &WindowLine,
) -> LatestPart {
    while let Ok(chunk) = chunks.recv() {
        latest_part.add(*chunk);
        // Others may have queued up while the last snapshot was made.
        for chunk in chunks.try_iter() {
            latest_part.add(*chunk);
        }

        if wants_snapshot.swap(false, Ordering::Relaxed)
            && let Some(snapshot) = latest_part.snapshot()
        {
            window.send(LiveEvent::Snapshot(Box::new(snapshot)));
        }
    }
    latest_part
}

pub fn keep_present(pace: SamplingPace, news: &Receiver<SampleNews>, window: &WindowLine) {
    let mut recent = RecentSamples::new(pace);

    while let Ok(first) = news.recv() {
        for item in std::iter::once(first).chain(news.try_iter()) {
            match item {
                SampleNews::Chunk(chunk) => recent.add(*chunk),
                SampleNews::Details(details) => recent.describe(details),
            }
        }

        let present = recent.present();
        window.update(|progress| progress.present = present);
        std::thread::sleep(PRESENT_PERIOD);
    }
}
