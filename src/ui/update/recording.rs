//! Starting a recording, steering it, and taking in what it sends.

use std::path::PathBuf;

use egui::Context;

use crate::model::{SECOND, Span, Viewport};
use crate::record::{Ending, RecordingPlan};
use crate::ui::action::{Dialog, RecordAction};
use crate::ui::paths::new_recording_path;
use crate::ui::state::{LiveEvent, LiveRecording, Selection, WindowState};
use crate::ui::tab::Tab;

const FIRST_VIEW: Span = Span::new(0, 10 * SECOND);

impl WindowState {
    pub(super) fn control_recording(&mut self, ctx: &Context, action: RecordAction) {
        match (action, &mut self.recording) {
            (RecordAction::Start(plan, path), _) => {
                let path = path.unwrap_or_else(prepare_default_path);
                self.start_recording(ctx, *plan, Some(path));
            }
            (RecordAction::Watch(plan), _) => self.start_recording(ctx, *plan, None),
            (RecordAction::Toggle, None) => {
                self.start_recording(ctx, RecordingPlan::default(), Some(prepare_default_path()));
            }
            (RecordAction::Toggle, Some(recording)) => recording.stop(),
            (RecordAction::EndCommand(source), _) => self.end_command(source),
            (RecordAction::DismissCommand(source), _) => self.dismiss_command(source),
            (RecordAction::Keep, _) => self.save(prepare_default_path()),
            (RecordAction::Discard, Some(recording)) => {
                recording.is_unwanted = true;
                recording.stop();
            }
            (RecordAction::Discard, None) => self.discard_ended_recording(ctx),
            (RecordAction::ToggleFollow, Some(recording)) => {
                recording.is_following = !recording.is_following;
                if recording.is_following {
                    self.selection = Selection::default();
                }
            }
            (RecordAction::ToggleFollow, None) => {}
            (RecordAction::Examine, _) => self.show_doctor(None),
        }
    }

    fn start_recording(&mut self, ctx: &Context, plan: RecordingPlan, path: Option<PathBuf>) {
        let source = self.document.new_source_id();
        let limits = self.loader.usual_limits();
        let recording = LiveRecording::start(ctx, &self.background, plan, path, source, limits);

        self.recording = Some(recording);
        self.notices.outcome = None;
        self.dismiss_ended_commands();
    }

    fn show_doctor(&mut self, start_failure: Option<String>) {
        self.doctor.examine(&self.background, start_failure);
        self.dialogs.dialog = Some(Dialog::Doctor);
    }

    pub(super) fn receive_live_events(&mut self, ctx: &Context) {
        while let Some(recording) = &mut self.recording
            && let Some(event) = recording.next_event()
        {
            match event {
                LiveEvent::Started => self.show_started_recording(),
                LiveEvent::Snapshot(snapshot) => {
                    // A paused view takes no snapshot but its first.
                    if recording.is_following || !self.document.has(recording.source) {
                        self.document.put_live_view(recording.source, *snapshot);
                    }
                }
                LiveEvent::FileClosed { failure } => {
                    if recording.has_command && recording.is_stopping() {
                        self.end_before_command(ctx, failure);
                    }
                }
                LiveEvent::Ended(outcome) => self.end_recording(ctx, outcome),
                LiveEvent::RecorderPanicked => {
                    self.recording = None;
                    self.dialogs.held_action = None;
                }
            }
        }
        self.follow_left_commands(ctx);
    }

    fn show_started_recording(&mut self) {
        let Some(recording) = &self.recording else {
            return;
        };
        if let Some(path) = &recording.path {
            self.settings.remember(path);
        }
        // With no kernels to look at, the table of processes is the point.
        self.settings.shows_tabs |= !recording.has_command;

        // What was open stays until the recording has truly started.
        if recording.replaces {
            self.close_all();
        }
        self.view.navigation.restart_at(Viewport::new(FIRST_VIEW));
        self.tabs.suggest(Tab::Now);
    }

    /// The recording has been stopped, and its recorder stays with the command.
    fn end_before_command(&mut self, ctx: &Context, failure: Option<String>) {
        let Some(mut recording) = self.recording.take() else {
            return;
        };

        let ending = Ending {
            exit: None,
            failure,
        };
        self.show_ended_recording(ctx, &mut recording, &ending);
        self.leave_command(recording);
        self.retry_held_action(ctx);
    }

    fn end_recording(&mut self, ctx: &Context, outcome: Result<Ending, String>) {
        let Some(mut recording) = self.recording.take() else {
            return;
        };

        match outcome {
            Ok(ending) => self.show_ended_recording(ctx, &mut recording, &ending),
            // The user stopped it before it began, which is no failure.
            Err(_) if !recording.has_started() && recording.is_stopping() => {}
            Err(failure) if !recording.has_started() && recording.remote_host.is_none() => {
                self.dialogs.held_action = None;
                self.show_doctor(Some(failure));
            }
            Err(failure) => {
                let problem = format!("Recording did not start: {failure}.");
                self.document.problems.push(problem);
            }
        }

        self.retry_held_action(ctx);
    }
}

/// A new path in the folder of recordings, which is made if it is missing.
fn prepare_default_path() -> PathBuf {
    let path = new_recording_path();

    // The recorder tells the user of a folder that is not there.
    if let Some(folder) = path.parent()
        && let Err(error) = std::fs::create_dir_all(folder)
    {
        log::warn!("cannot create {}: {error}", folder.display());
    }
    path
}
