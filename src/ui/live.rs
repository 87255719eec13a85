//! A running recording: one thread records to its file, and another keeps its latest part in memory for the window.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use egui::Context;

use crate::model::{Ns, Source, SourceId};
use crate::record::{self, CommandIo, Control, Ending, News, Plan};
use crate::store::{Assembler, Chunk};

/// The view is indexed anew for each update, so its size bounds how late kernels show. The file has everything.
const MOST_ITEMS: usize = 1_500_000;

pub enum Update {
    /// A chunk arrived at that instant, with the recording's length and its own number of kernels.
    Progress(Instant, Ns, usize),
    Snapshot(Box<Source>),
    Status(String),
    Ended(Result<Ending, String>),
}

pub struct Live {
    pub path: PathBuf,
    /// Where the command's output goes.
    pub log: PathBuf,
    pub remote_host: Option<String>,
    pub has_command: bool,
    pub source: SourceId,
    /// Whether what is open gives way to it.
    pub replaces: bool,
    pub is_following: bool,
    pub is_stopping: bool,
    pub status: Option<String>,
    pub kernel_count: usize,
    /// The recording's length at an instant.
    pub clock: Option<(Instant, Ns)>,
    pub updates: Receiver<Update>,
    controls: Sender<Control>,
    wants_snapshot: Arc<AtomicBool>,
}

impl Live {
    pub fn start(ctx: &Context, plan: Plan, path: PathBuf, source: SourceId) -> Self {
        let log = path.with_added_extension("log");
        let plan = Plan {
            command_io: CommandIo::Logged(log.clone()),
            is_watched: true,
            ..plan
        };
        let ((controls, orders), (sender, updates), (chunks, arriving)) =
            (channel(), channel(), channel());
        let ctx = ctx.clone();
        let tell = move |update| {
            let _ = sender.send(update);
            ctx.request_repaint();
        };
        let live = Self {
            path: path.clone(),
            log,
            remote_host: plan.remote.as_ref().map(|remote| remote.host.clone()),
            has_command: !plan.command.is_empty(),
            source,
            replaces: true,
            is_following: true,
            is_stopping: false,
            status: None,
            kernel_count: 0,
            clock: None,
            updates,
            controls,
            wants_snapshot: Arc::new(AtomicBool::new(true)),
        };
        let (view_path, wants_snapshot, show) =
            (path.clone(), live.wants_snapshot.clone(), tell.clone());
        std::thread::spawn(move || keep_view(&view_path, &arriving, &wants_snapshot, show));
        std::thread::spawn(move || {
            let outcome = record::record(&plan, (&path, false), orders, |news| match news {
                News::Chunk(chunk) => {
                    tell(Update::Progress(
                        Instant::now(),
                        chunk.span.end,
                        chunk.kernel_count(),
                    ));
                    let _ = chunks.send(chunk);
                }
                News::Warning(text) | News::Status(text) => tell(Update::Status(text)),
            });
            tell(Update::Ended(outcome.map_err(|error| format!("{error:#}"))));
        });
        live
    }

    pub fn stop(&mut self) {
        self.is_stopping = true;
        let _ = self.controls.send(Control::Stop);
    }

    pub fn end_command(&self) {
        let _ = self.controls.send(Control::Signal {
            number: record::TERMINATE,
            has_reached_command: false,
            asks_to_end: true,
        });
    }

    /// It comes with the next chunk.
    pub fn want_snapshot(&self, is_wanted: bool) {
        self.wants_snapshot.store(is_wanted, Ordering::Relaxed);
    }

    /// The recording's time, which runs on for a moment between chunks.
    pub fn now(&self) -> Ns {
        self.clock.map_or(0, |(at, length)| {
            length + at.elapsed().as_nanos().min(1_000_000_000) as Ns
        })
    }
}

fn keep_view(
    path: &Path,
    arriving: &Receiver<Box<Chunk>>,
    wants_snapshot: &AtomicBool,
    show: impl Fn(Update),
) {
    let mut view = LatestPart::new(path, MOST_ITEMS);
    while let Ok(first) = arriving.recv() {
        [first]
            .into_iter()
            .chain(arriving.try_iter())
            .for_each(|chunk| view.add(*chunk));
        if wants_snapshot.swap(false, Ordering::Relaxed) {
            view.assembler
                .builder
                .snapshot()
                .into_iter()
                .for_each(|source| show(Update::Snapshot(Box::new(source))));
        }
    }
}

struct LatestPart {
    assembler: Assembler,
    /// The start and the number of items of each chunk that is kept.
    chunks: VecDeque<(Ns, usize)>,
    items: usize,
    most_items: usize,
}

impl LatestPart {
    fn new(path: &Path, most_items: usize) -> Self {
        Self {
            assembler: Assembler::new(path),
            chunks: VecDeque::new(),
            items: 0,
            most_items,
        }
    }

    fn add(&mut self, chunk: Chunk) {
        let items = chunk.event_count() + chunk.sample_count();
        self.chunks.push_back((chunk.span.start, items));
        self.items += items;
        self.assembler.add(chunk);
        if self.items > self.most_items {
            // A fifth at a time, since forgetting goes through everything.
            while self.items > self.most_items / 5 * 4 && self.chunks.len() > 1 {
                self.items -= self.chunks.pop_front().map_or(0, |(_, items)| items);
            }
            self.assembler.builder.forget_before(self.chunks[0].0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Detail, EventKind, EventRef, Span, TrackKey, TrackKind, TrackRef};
    use crate::store::{Draft, StoredEvent, StoredType};

    /// Ten calls, on a thread that changes every tenth chunk.
    fn chunk(number: Ns) -> Chunk {
        let mut draft = Draft::default();
        let name = draft.name("call");
        let type_index = draft.event_type(StoredType {
            kind: EventKind::Call,
            name,
            detail: Detail::None,
        });
        let key = TrackKey {
            kind: TrackKind::Calls {
                thread: -number / 10,
            },
            process: None,
            gpu: None,
        };
        let track = draft.track(key, None, None);
        for start in (number * 100..).step_by(10).take(10) {
            draft.add_event(
                track,
                StoredEvent {
                    span: Span::new(start + 1, start + 5),
                    type_index,
                    correlation: 0,
                },
            );
        }
        Chunk {
            span: Span::new(number * 100, number * 100 + 100),
            ..draft.chunk
        }
    }

    #[test]
    fn the_view_stays_bounded_and_events_are_found_again_in_it() {
        let mut view = LatestPart::new(Path::new("live"), 50);
        (0..45).for_each(|number| view.add(chunk(number)));
        let earlier = view.assembler.builder.snapshot().unwrap();
        (45..47).for_each(|number| view.add(chunk(number)));
        let later = view.assembler.builder.snapshot().unwrap();
        assert_eq!(
            later
                .tracks
                .iter()
                .map(|track| track.event_count())
                .collect::<Vec<_>>(),
            [0, 0, 0, 0, 50]
        );
        assert_eq!(
            (later.coverage.forgotten_before, later.bounds),
            (Some(4_200), Span::new(4_200, 4_700))
        );
        let event = |index| EventRef {
            track: TrackRef {
                source: SourceId(0),
                track: crate::model::TrackId::new(4),
            },
            row: 0,
            index,
        };
        assert_eq!(
            [0, 33].map(|index| later.find_again(&earlier, event(index))),
            [None, Some(event(13))]
        );
    }
}
