//! Ending a command, and following those that run on after their recordings were stopped.

use std::time::Duration;

use egui::Context;

use super::command_outcome::describe_exit;
use crate::model::SourceId;
use crate::record::Ending;
use crate::ui::state::{LeftCommand, LiveEvent, LiveRecording, OutcomeNotice, WindowState};

/// How often the window looks whether it is time to offer killing a command.
const ENDING_FRAME_PERIOD: Duration = Duration::from_secs(1);

impl WindowState {
    pub(super) fn end_command(&mut self, source: Option<SourceId>) {
        let source = source.or(self.newest_running_command());

        let left = self
            .left_commands
            .iter_mut()
            .map(|left| &mut left.recording);
        for recording in left.chain(&mut self.recording) {
            if Some(recording.source) == source {
                recording.end_command();
            }
        }
    }

    pub(super) fn leave_command(&mut self, recording: LiveRecording) {
        self.dismiss_ended_commands();
        self.left_commands.push(LeftCommand {
            recording,
            outcome: None,
        });
    }

    /// Beside a later command, "The command has ended" would seem to speak of that one.
    pub(super) fn dismiss_ended_commands(&mut self) {
        self.left_commands.retain(|left| left.outcome.is_none());
    }

    pub(super) fn dismiss_command(&mut self, source: SourceId) {
        self.left_commands
            .retain(|left| left.recording.source != source);
    }

    pub(super) fn follow_left_commands(&mut self, ctx: &Context) {
        for left in &mut self.left_commands {
            while let Some(event) = left.recording.next_event() {
                if let LiveEvent::Ended(outcome) = event {
                    left.outcome = Some(describe_end(&left.recording, outcome));
                }
            }

            let recording = &left.recording;
            let is_ending = left.outcome.is_none() && recording.is_command_asked_to_end();
            if is_ending && !recording.has_command_ignored_its_end() {
                ctx.request_repaint_after(ENDING_FRAME_PERIOD);
            }
        }
    }
}

fn describe_end(recording: &LiveRecording, outcome: Result<Ending, String>) -> OutcomeNotice {
    let failure = match outcome {
        Ok(Ending {
            exit: Some(exit), ..
        }) => return describe_exit(recording, exit),
        Ok(ending) => ending.failure,
        Err(failure) => Some(failure),
    };

    let host = recording.remote_host.as_deref().unwrap_or("this machine");
    OutcomeNotice::failure(match failure {
        Some(failure) => format!("{failure}. The command may still run on {host}."),
        None => format!(
            "The command runs on. The gpulanes on {host} is too old to end it from here after Stop."
        ),
    })
}
