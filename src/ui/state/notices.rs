//! What the strips under the top bar have to tell, and which of them the user has dismissed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::model::SourceId;
use crate::ui::action::Notice;

#[derive(Default)]
pub struct Notices {
    pub outcome: Option<OutcomeNotice>,
    panics: Vec<String>,
    dismissed_questions: BTreeSet<Notice>,
}

/// How a recording, a save or an export went.
pub struct OutcomeNotice {
    pub text: String,
    /// The end of a failed command's output.
    pub output: String,
    pub is_bad: bool,
    /// The recording that it is about, which the user may still keep or discard.
    pub recording: Option<EndedRecording>,
}

#[derive(Clone)]
pub struct EndedRecording {
    pub source: SourceId,
    /// Absent where the user only watched.
    pub path: Option<PathBuf>,
}

impl OutcomeNotice {
    pub fn success(text: String) -> Self {
        Self {
            text,
            output: String::new(),
            is_bad: false,
            recording: None,
        }
    }

    pub fn failure(text: String) -> Self {
        Self {
            text,
            output: String::new(),
            is_bad: true,
            recording: None,
        }
    }
}

impl Notices {
    /// The recording that the outcome offers to keep or discard.
    pub fn ended_recording(&self) -> Option<&EndedRecording> {
        self.outcome.as_ref()?.recording.as_ref()
    }

    /// A message for each background task that panicked.
    pub fn panics(&self) -> &[String] {
        &self.panics
    }

    /// A message shows once, however often it comes: a live view repeats its tasks without end.
    pub fn add_panic(&mut self, message: String) {
        if !self.panics.contains(&message) {
            self.panics.push(message);
        }
    }

    pub fn is_dismissed(&self, question: Notice) -> bool {
        self.dismissed_questions.contains(&question)
    }

    pub fn dismiss(&mut self, notice: Notice) {
        match notice {
            Notice::Outcome => self.outcome = None,
            Notice::Panics => self.panics.clear(),
            question => {
                self.dismissed_questions.insert(question);
            }
        }
    }

    /// New sources may raise a dismissed question anew.
    pub fn ask_questions_again(&mut self) {
        self.dismissed_questions.clear();
    }
}
