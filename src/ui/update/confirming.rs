//! Holds back an action that would close a recording, unsaved notes or a file being written.
//!
//! The action waits in `Dialogs`, and is tried again when the recording has stopped or the file is
//! written. It may then be held back once more, for another of these reasons.

use egui::Context;

use crate::model::SourceId;
use crate::ui::action::{Action, Dialog, FileAction, RecordAction, TeachAction};
use crate::ui::state::{LiveRecording, WindowState};

/// What an action has to wait for.
pub(super) enum WaitFor {
    Writing,
    Confirmation,
    /// The end of a live view that keeps no file, which needs no question.
    EndOfWatching,
}

impl WindowState {
    pub(super) fn reason_to_wait(&self, action: &Action) -> Option<WaitFor> {
        if self.cuts_writing_short(action) {
            Some(WaitFor::Writing)
        } else if self
            .recording_closed_by(action)
            .is_some_and(|live| live.path.is_none())
        {
            Some(WaitFor::EndOfWatching)
        } else if self.loses_notes(action) || self.recording_closed_by(action).is_some() {
            Some(WaitFor::Confirmation)
        } else {
            None
        }
    }

    pub(super) fn hold_back(&mut self, action: Action, wait: WaitFor) {
        self.dialogs.held_action = Some(action);
        self.dialogs.dialog = match wait {
            WaitFor::Writing | WaitFor::EndOfWatching => None,
            WaitFor::Confirmation => Some(Dialog::Confirm),
        };

        if let (WaitFor::EndOfWatching, Some(recording)) = (wait, &mut self.recording) {
            recording.stop();
        }
    }

    /// The user agrees to stop the recording, or else to lose the notes.
    pub(super) fn proceed_as_confirmed(&mut self, ctx: &Context, action: Action) {
        if self.recording_closed_by(&action).is_some()
            && let Some(recording) = &mut self.recording
        {
            recording.stop();
            self.dialogs.held_action = Some(action);
        } else {
            self.carry_out(ctx, action);
        }
    }

    pub(super) fn retry_held_action(&mut self, ctx: &Context) {
        if let Some(action) = self.dialogs.release_action() {
            self.apply(ctx, action);
        }
    }

    /// The running recording, if the action would close it.
    pub fn recording_closed_by(&self, action: &Action) -> Option<&LiveRecording> {
        let recording = self.recording.as_ref()?;
        self.closes(action, recording.source).then_some(recording)
    }

    fn cuts_writing_short(&self, action: &Action) -> bool {
        if self.exports.is_running() && *action == Action::File(FileAction::Quit) {
            return true;
        }

        let mut sources = self.document.sources().keys();
        self.saving.is_some() && sources.any(|&source| self.closes(action, source))
    }

    fn loses_notes(&self, action: &Action) -> bool {
        let mut notes = self.view.lane_settings().notes.iter();
        notes.any(|note| self.document.is_unsaved(note) && self.closes(action, note.source))
    }

    fn closes(&self, action: &Action, source: SourceId) -> bool {
        match action {
            Action::File(FileAction::Close(closed)) => *closed == source,
            Action::File(FileAction::CloseAll | FileAction::Quit)
            | Action::Open { replaces: true, .. }
            | Action::Record(RecordAction::Start(..) | RecordAction::Watch(_))
            | Action::Teach(TeachAction::Simulate(..)) => true,
            Action::Teach(TeachAction::Begin(lesson) | TeachAction::BeginAtEnd(lesson)) => {
                !self.keeps_trace_for(lesson)
            }
            Action::Sweep(action) => action.replaces_trace(),
            Action::Teach(TeachAction::Step(direction)) => {
                let lesson = self.teaching.lesson.as_ref();
                lesson.is_some_and(|lesson| lesson.changes_subject(*direction))
            }
            // With no recording it starts one, which replaces what is open.
            Action::Record(RecordAction::Toggle) => self.recording.is_none(),
            _ => false,
        }
    }
}
