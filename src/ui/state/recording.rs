//! Starting, following and ending a recording.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::Context;

use super::State;
use crate::model::{SECOND, Span, Viewport};
use crate::record::{self, CommandExit, Ending, Plan};
use crate::store::EXTENSION;
use crate::text::duration;
use crate::ui::action::{Action, Move, Overlay, RecordAction, Selection};
use crate::ui::live::{Live, Update};
use crate::ui::loader::{Purpose, Request};
use crate::ui::navigation::Navigation;
use crate::workspace::Options;

const FIRST_VIEW: Span = Span::new(0, 10 * SECOND);
const FRAME_PERIOD: Duration = Duration::from_millis(50);
/// Kernels arrive a moment late, so a shorter view follows the newest that are complete, and not the clock.
const SHORTEST_CLOCK_VIEW: f64 = 2e9;
const LONGEST_KERNEL_LAG: i64 = 3 * SECOND;

/// How a recording or a save went.
pub struct Outcome {
    pub text: String,
    /// The end of a failed command's output.
    pub output: String,
    pub is_bad: bool,
}

/// A recording is on disk from its first moment, so that nothing can discard it.
pub fn new_recording_path() -> PathBuf {
    let folder = eframe::storage_dir("gpulanes")
        .unwrap_or_else(std::env::temp_dir)
        .join("recordings");
    let stem = jiff::ZonedDateTime::now()
        .strftime("%Y-%m-%d_%H-%M-%S")
        .to_string();
    let name = |attempt| {
        if attempt == 1 {
            format!("{stem}.{EXTENSION}")
        } else {
            format!("{stem}_{attempt}.{EXTENSION}")
        }
    };
    (1..1_000)
        .map(|attempt| folder.join(name(attempt)))
        .find(|path| !path.exists())
        .unwrap_or(folder)
}

impl State {
    pub(super) fn control_recording(&mut self, ctx: &Context, action: RecordAction) {
        match (action, &mut self.live) {
            (RecordAction::Start(plan, path), _) => self.start_recording(ctx, *plan, path),
            (RecordAction::Toggle, None) => self.start_recording(ctx, Plan::default(), None),
            (RecordAction::Toggle, Some(live)) => live.stop(),
            (RecordAction::EndCommand, Some(live)) => live.end_command(),
            (RecordAction::ToggleFollow, Some(live)) => {
                live.is_following ^= true;
                if live.is_following {
                    (self.selected, self.instant, self.range, self.query) =
                        (None, None, None, String::new());
                }
            }
            (RecordAction::Examine, _) => self.examine(ctx, None),
            (RecordAction::EndCommand | RecordAction::ToggleFollow, None) => {}
        }
    }

    fn start_recording(&mut self, ctx: &Context, plan: Plan, path: Option<PathBuf>) {
        let path = path.unwrap_or_else(|| {
            let path = new_recording_path();
            // The recorder reports a folder that is not there.
            let _ = path.parent().map(std::fs::create_dir_all);
            path
        });
        self.outcome = None;
        self.live = Some(Live::start(ctx, plan, path, self.document.new_id()));
    }

    fn examine(&mut self, ctx: &Context, failure: Option<String>) {
        (self.start_failure, self.overlay) = (failure, Some(Overlay::Doctor));
        self.checks.clear();
        self.checks.follow(ctx, (), |()| || record::examine(None));
    }

    /// Looking at something in particular pauses the view. The recording goes on.
    pub(super) fn pause_for(&mut self, action: &Action) {
        let pauses = match action {
            Action::Move(Move::Zoom { .. } | Move::ScrollBy(_) | Move::Scrolled(_)) => false,
            Action::Select(
                Selection::Event(None)
                | Selection::Instant(None)
                | Selection::Range(None)
                | Selection::Escape
                | Selection::FocusSearch,
            ) => false,
            Action::Move(_) | Action::Select(_) | Action::Note(_) => true,
            _ => false,
        };
        self.live
            .iter_mut()
            .filter(|live| live.clock.is_some())
            .for_each(|live| live.is_following &= !pauses);
    }

    pub fn is_following(&self) -> bool {
        self.live.as_ref().is_some_and(|live| live.is_following)
    }

    pub(super) fn take_live_updates(&mut self, ctx: &Context) {
        if self.checks.is_running() {
            self.checks.follow(ctx, (), |()| Vec::new);
        }
        let Some(mut live) = self.live.take() else {
            return;
        };
        while let Ok(update) = live.updates.try_recv() {
            match update {
                Update::Progress(at, length, kernels) => {
                    // What was open stays until the recording has truly started.
                    if live.clock.replace((at, length)).is_none() {
                        if live.replaces {
                            self.close_all();
                        }
                        self.navigation = Navigation::starting_at(Viewport::new(FIRST_VIEW));
                        self.settings.remember(&live.path);
                    }
                    live.kernel_count += kernels;
                }
                Update::Snapshot(source)
                    if live.is_following || !self.document.has(live.source) =>
                {
                    self.document.put(live.source, *source)
                }
                Update::Snapshot(_) => {}
                Update::Status(text) => live.status = Some(text),
                Update::Ended(outcome) => return self.end_recording(ctx, &live, outcome),
            }
        }
        self.live = Some(live);
    }

    /// After the analysis of the last snapshot has been taken in or started.
    pub(super) fn follow_live_edge(&mut self, ctx: &Context) {
        let Some(live) = &self.live else { return };
        live.want_snapshot(live.is_following && !self.document.is_analysing());
        let placed = self
            .analysis
            .as_ref()
            .and_then(|analysis| analysis.timeline.sources.get(&live.source));
        let Some(placed) = placed.filter(|_| live.is_following) else {
            return;
        };
        let (view, offset) = (self.navigation.viewport, placed.alignment.offset);
        let (length, latest) = (view.length_ns() as i64, placed.source.bounds.end);
        let edge = if view.length_ns() >= SHORTEST_CLOCK_VIEW {
            live.now().max(length - length / 50)
        } else {
            let running = placed
                .source
                .processes
                .iter()
                .flat_map(|process| &process.seen)
                .filter(|seen| !seen.has_ended);
            let complete = running.filter_map(|seen| Some(seen.incomplete?.start));
            let ends = complete.chain(placed.source.work_bounds().map(|work| work.end));
            ends.filter(|end| latest - end < LONGEST_KERNEL_LAG)
                .min()
                .unwrap_or(latest)
        };
        self.navigation.viewport = view.ending_at(edge + offset + length / 50);
        ctx.request_repaint_after(FRAME_PERIOD);
    }

    fn end_recording(&mut self, ctx: &Context, live: &Live, outcome: Result<Ending, String>) {
        let ending = match outcome {
            Ok(ending) => ending,
            Err(_) if live.is_stopping && live.clock.is_none() => return self.proceed(ctx),
            Err(failure) if live.clock.is_none() && live.remote_host.is_none() => {
                self.pending = None;
                return self.examine(ctx, Some(failure));
            }
            Err(failure) => {
                self.document
                    .problems
                    .push(format!("Recording did not start: {failure}."));
                return self.proceed(ctx);
            }
        };
        let length = duration(live.clock.map_or(0, |(_, length)| length));
        let command = match ending.exit {
            Some(CommandExit::Code(0)) => " The command has ended.".into(),
            Some(CommandExit::Code(code)) => format!(" The command failed with status {code}."),
            Some(CommandExit::Signal(number)) => {
                format!(" The command was ended by signal {number}.")
            }
            None if live.has_command && live.remote_host.is_none() => {
                format!(
                    " The command runs on; its output goes to {}.",
                    live.log.display()
                )
            }
            None => String::new(),
        };
        let has_failed = matches!(ending.exit, Some(CommandExit::Code(1..)));
        let failure = ending
            .failure
            .as_ref()
            .map_or(String::new(), |failure| format!("{failure}. "));
        self.outcome = Some(Outcome {
            text: format!(
                "{failure}Recorded {length} to {}.{command}",
                live.path.display()
            ),
            output: if has_failed {
                last_lines(&live.log)
            } else {
                String::new()
            },
            is_bad: has_failed || ending.failure.is_some(),
        });
        let purpose = Purpose::Complete {
            source: live.source,
            refits: live.is_following,
        };
        self.loader.load(Request {
            paths: vec![live.path.clone()],
            options: Options::default(),
            purpose,
        });
        self.proceed(ctx);
    }
}

fn last_lines(log: &Path) -> String {
    let mut bytes = Vec::new();
    if let Ok(mut file) = std::fs::File::open(log) {
        // A shorter file is read from its start.
        let _ = file.seek(SeekFrom::End(-1_000));
        let _ = file.take(1_000).read_to_end(&mut bytes);
    }
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<_> = text.lines().collect();
    lines[lines.len().saturating_sub(4)..].join("\n")
}
