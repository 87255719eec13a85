//! Counts of everything that was skipped, repaired or assumed.
//!
//! A damaged file may raise the same warning a million times. So the cases are counted by their
//! cause, and only the first case of each cause is put into words.

use serde::{Deserialize, Serialize};

use super::warning_cause::{ModelWarning, WarningCause};
use super::warning_kind::WarningKind;

/// The limit for warnings that arrive as words. A failing driver could otherwise fill a recording
/// with them.
const MOST_WORDINGS_OF_A_KIND: usize = 12;

/// All the cases of one cause. A kind may have several causes, so that none hides behind another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Warning {
    pub kind: WarningKind,
    pub count: u64,
    /// Describes the first case.
    pub message: String,
    /// The name of the cause. Absent where only the words are known, as in a file.
    #[serde(skip)]
    cause: Option<&'static str>,
}

impl Warning {
    fn count_more(&mut self, count: u64) {
        self.count = self.count.saturating_add(count);
    }
}

/// A source's warnings, in the order of their first cases.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Warnings(Vec<Warning>);

impl Warnings {
    pub fn warn(&mut self, cause: impl WarningCause) {
        self.warn_many(cause, 1);
    }

    pub fn warn_many(&mut self, cause: impl WarningCause, count: u64) {
        if count == 0 {
            return;
        }

        let kind = cause.kind();
        let name = Some(cause.name());
        if let Some(known) = self.of_kind(kind).find(|known| known.cause == name) {
            known.count_more(count);
            return;
        }

        // The same cause may have been read from a saved file, which keeps only its words.
        let message = cause.to_string();
        if let Some(known) = self.of_kind(kind).find(|known| known.message == message) {
            known.count_more(count);
            return;
        }

        self.0.push(Warning {
            kind,
            count,
            message,
            cause: name,
        });
    }

    /// Counts a warning that arrives as words. Messages with the same letters are one cause,
    /// whatever their numbers.
    ///
    /// Returns whether the cause is new.
    pub fn add_by_wording(&mut self, kind: WarningKind, count: u64, mut message: String) -> bool {
        let is_full = self.of_kind(kind).count() >= MOST_WORDINGS_OF_A_KIND;
        if is_full && self.worded_like(kind, &message).is_none() {
            message = ModelWarning::UnlistedCauses(kind).to_string();
        }

        if let Some(known) = self.worded_like(kind, &message) {
            known.count_more(count);
            return false;
        }

        self.0.push(Warning {
            kind,
            count,
            message,
            cause: None,
        });
        true
    }

    fn worded_like(&mut self, kind: WarningKind, message: &str) -> Option<&mut Warning> {
        let letters = |text: &str| text.replace(|letter: char| !letter.is_alphabetic(), "");
        let wanted = letters(message);
        self.of_kind(kind)
            .find(|known| letters(&known.message) == wanted)
    }

    fn of_kind(&mut self, kind: WarningKind) -> impl Iterator<Item = &mut Warning> {
        self.0.iter_mut().filter(move |known| known.kind == kind)
    }

    pub fn all(&self) -> &[Warning] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, kind: WarningKind) -> bool {
        self.0.iter().any(|warning| warning.kind == kind)
    }

    /// Adds other warnings at the end, without joining equal causes.
    pub fn append(&mut self, mut later: Self) {
        self.0.append(&mut later.0);
    }

    pub fn remove(&mut self, kind: WarningKind) {
        self.0.retain(|warning| warning.kind != kind);
    }

    /// A copy of the warnings of the chosen kinds.
    pub fn of_kinds(&self, is_chosen: impl Fn(WarningKind) -> bool) -> Self {
        let chosen = self.0.iter().filter(|warning| is_chosen(warning.kind));
        Self(chosen.cloned().collect())
    }

    /// A copy with only the kinds and the counts, since messages quote lines and commands.
    pub fn anonymized(&self) -> Self {
        let anonymized = self.0.iter().map(|warning| Warning {
            kind: warning.kind,
            count: warning.count,
            message: ModelWarning::Anonymized(warning.kind).to_string(),
            cause: warning.cause,
        });
        Self(anonymized.collect())
    }
}
