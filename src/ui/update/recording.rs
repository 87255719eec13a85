//! Starting a recording, taking in what it sends, and telling how it ended.

use std::io::{self};
use std::path::{Path, PathBuf};

use egui::Context;

use crate::files::end_of_log;
use crate::model::{SECOND, Span, Viewport};
use crate::record::{CommandExit, Ending, RecordingPlan};
use crate::text::duration;
use crate::ui::action::{Dialog, RecordAction};
use crate::ui::paths::new_recording_path;
use crate::ui::state::{
    LiveEvent, LiveRecording, LoadPurpose, LoadRequest, OutcomeNotice, Selection, WindowState,
};

const FIRST_VIEW: Span = Span::new(0, 10 * SECOND);

// How much of a failed command's output is shown.
const MOST_OUTPUT_BYTES: u64 = 1_000;
const MOST_OUTPUT_LINES: usize = 4;

impl WindowState {
    pub(super) fn control_recording(&mut self, ctx: &Context, action: RecordAction) {
        match (action, &mut self.recording) {
            (RecordAction::Start(plan, path), _) => self.start_recording(ctx, *plan, path),
            (RecordAction::Toggle, None) => {
                self.start_recording(ctx, RecordingPlan::default(), None);
            }
            (RecordAction::Toggle, Some(recording)) => recording.stop(),
            (RecordAction::EndCommand, Some(recording)) => recording.end_command(),
            (RecordAction::ToggleFollow, Some(recording)) => {
                recording.is_following = !recording.is_following;
                if recording.is_following {
                    self.selection = Selection::default();
                }
            }
            (RecordAction::EndCommand | RecordAction::ToggleFollow, None) => {}
            (RecordAction::Examine, _) => self.show_doctor(None),
        }
    }

    fn start_recording(&mut self, ctx: &Context, plan: RecordingPlan, path: Option<PathBuf>) {
        let path = path.unwrap_or_else(prepare_default_path);
        let source = self.document.new_source_id();
        let recording = LiveRecording::start(ctx, &self.background, plan, path, source);

        self.recording = Some(recording);
        self.notices.outcome = None;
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
                LiveEvent::Started => {
                    self.settings.remember(&recording.path);
                    // What was open stays until the recording has truly started.
                    if recording.replaces {
                        self.close_all();
                    }
                    self.view.navigation.restart_at(Viewport::new(FIRST_VIEW));
                }
                LiveEvent::Snapshot(snapshot) => {
                    // A paused view takes no snapshot but its first.
                    if recording.is_following || !self.document.has(recording.source) {
                        self.document.put_live_view(recording.source, *snapshot);
                    }
                }
                LiveEvent::Ended(outcome) => {
                    self.end_recording(ctx, outcome);
                    return;
                }
                LiveEvent::RecorderPanicked => {
                    self.recording = None;
                    self.dialogs.held_action = None;
                }
            }
        }
    }

    fn end_recording(&mut self, ctx: &Context, outcome: Result<Ending, String>) {
        let Some(recording) = self.recording.take() else {
            return;
        };

        match outcome {
            Ok(ending) => {
                self.notices.outcome = Some(describe_ending(&recording, &ending));

                let purpose = LoadPurpose::CompleteRecording {
                    source: recording.source,
                    refits_view: recording.is_following,
                };
                self.loader
                    .load(LoadRequest::new(vec![recording.path], purpose));
            }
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

fn describe_ending(recording: &LiveRecording, ending: &Ending) -> OutcomeNotice {
    let mut sentences = Vec::new();
    if let Some(failure) = &ending.failure {
        sentences.push(format!("{failure}."));
    }
    let length = duration(recording.length());
    let path = recording.path.display();
    sentences.push(format!("Recorded {length} to {path}."));
    if let Some(sentence) = describe_command(recording, ending) {
        sentences.push(sentence);
    }

    let has_command_failed = matches!(ending.exit, Some(CommandExit::Code(1..)));
    let mut output = String::new();
    if has_command_failed {
        match last_lines(&recording.log) {
            Ok(lines) => output = lines,
            Err(error) => log::debug!("cannot read {}: {error}", recording.log.display()),
        }
    }

    OutcomeNotice {
        text: sentences.join(" "),
        output,
        is_bad: has_command_failed || ending.failure.is_some(),
    }
}

fn describe_command(recording: &LiveRecording, ending: &Ending) -> Option<String> {
    let sentence = match ending.exit {
        Some(CommandExit::Code(0)) => "The command has ended.".into(),
        Some(CommandExit::Code(code)) => format!("The command failed with status {code}."),
        Some(CommandExit::Signal(number)) => format!("The command was ended by signal {number}."),
        None if recording.has_command && recording.remote_host.is_none() => {
            let log = recording.log.display();
            format!("The command runs on; its output goes to {log}.")
        }
        None => return None,
    };
    Some(sentence)
}

fn last_lines(log: &Path) -> io::Result<String> {
    let text = end_of_log(log, MOST_OUTPUT_BYTES)?;

    let lines: Vec<&str> = text.lines().collect();
    let first_shown = lines.len().saturating_sub(MOST_OUTPUT_LINES);
    Ok(lines[first_shown..].join("\n"))
}
