//! The three texts that every finding has.

pub struct FindingWords {
    /// The answer, without a full stop.
    pub title: String,
    /// The numbers behind the answer, in whole sentences.
    pub detail: String,
    /// What the user can do about it.
    pub next_step: String,
}

impl FindingWords {
    pub fn new(
        title: impl Into<String>,
        detail: impl Into<String>,
        next_step: impl Into<String>,
    ) -> Self {
        Self {
            title: title.into(),
            detail: detail.into(),
            next_step: next_step.into(),
        }
    }
}
