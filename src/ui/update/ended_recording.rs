//! What becomes of a recording that has ended: it opens whole, and may be kept or discarded.

use std::io;
use std::path::Path;

use egui::Context;

use super::command_outcome::describe_exit;
use crate::model::Source;
use crate::record::Ending;
use crate::text::duration;
use crate::ui::state::{
    EndedRecording, LiveRecording, LoadPurpose, LoadRequest, OutcomeNotice, WindowState, log_beside,
};

impl WindowState {
    pub(super) fn show_ended_recording(
        &mut self,
        ctx: &Context,
        recording: &mut LiveRecording,
        ending: &Ending,
    ) {
        let unsaved = recording.take_unsaved_source();
        self.notices.outcome = Some(describe_ending(recording, ending, unsaved.as_ref()));

        if recording.is_unwanted {
            self.discard_ended_recording(ctx);
        } else if let Some(path) = &recording.path {
            let purpose = LoadPurpose::CompleteRecording {
                source: recording.source,
                refits_view: recording.is_following,
            };
            self.loader
                .load(LoadRequest::new(vec![path.clone()], purpose));
        } else if let Some(source) = unsaved {
            self.document.complete_recording(recording.source, source);
            if recording.is_following {
                self.document.refit_view();
            }
        }
    }

    /// What was only watched cannot be kept once it is closed.
    pub(super) fn withdraw_offer_to_keep(&mut self) {
        if let Some(ended) = self.notices.ended_recording()
            && ended.path.is_none()
            && !self.document.has(ended.source)
        {
            self.notices.outcome = None;
        }
    }

    pub(super) fn discard_ended_recording(&mut self, ctx: &Context) {
        let Some(EndedRecording { source, path }) = self.notices.ended_recording().cloned() else {
            return;
        };

        self.loader.cancel_completion_of(source);
        self.close(ctx, source);
        self.notices.outcome = None;

        if let Some(path) = path {
            self.settings.forget(&path);
            if let Err(error) = delete_with_log(&path) {
                let text = format!("{} cannot be deleted: {error}.", path.display());
                self.notices.outcome = Some(OutcomeNotice::failure(text));
            }
        }
    }
}

fn delete_with_log(recording: &Path) -> io::Result<()> {
    for file in [recording, &log_beside(recording)] {
        match std::fs::remove_file(file) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

fn describe_ending(
    recording: &LiveRecording,
    ending: &Ending,
    unsaved: Option<&Source>,
) -> OutcomeNotice {
    let mut sentences = Vec::new();
    if let Some(failure) = &ending.failure {
        sentences.push(format!("{failure}."));
    }

    let length = duration(recording.length());
    let kept_part = unsaved.and_then(|source| source.coverage.kept);
    sentences.push(match (&recording.path, kept_part) {
        (Some(path), _) => format!("Recorded {length} to {}.", path.display()),
        (None, None) => {
            format!("Watched for {length}. It is gone once you close it, unless you keep it.")
        }
        (None, Some(part)) => format!(
            "Watched for {length}. Only the last {} are left. They are gone once you close them, \
             unless you keep them.",
            duration(part.duration())
        ),
    });

    let mut notice = OutcomeNotice::success(String::new());
    if let Some(exit) = ending.exit {
        notice = describe_exit(recording, exit);
        sentences.push(notice.text);
    }

    OutcomeNotice {
        text: sentences.join(" "),
        output: notice.output,
        is_bad: notice.is_bad || ending.failure.is_some(),
        recording: Some(EndedRecording {
            source: recording.source,
            path: recording.path.clone(),
        }),
    }
}
