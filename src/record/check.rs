//! One result of `gpulanes doctor`: what this machine can record, and how to mend the rest.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Fine,
    /// Recording works, with less in it.
    Limited,
    /// Recording cannot start.
    Broken,
}

impl Health {
    pub fn label(self) -> &'static str {
        match self {
            Self::Fine => "ok",
            Self::Limited => "limited",
            Self::Broken => "problem",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Check {
    pub subject: &'static str,
    pub health: Health,
    pub finding: String,
    /// Empty where there is nothing to do.
    pub remedy: String,
}

impl Check {
    pub(super) fn fine(subject: &'static str, finding: impl Into<String>) -> Self {
        Self::new(subject, Health::Fine, finding.into())
    }

    pub(super) fn limited(subject: &'static str, finding: impl Into<String>) -> Self {
        Self::new(subject, Health::Limited, finding.into())
    }

    pub(super) fn broken(subject: &'static str, finding: impl Into<String>) -> Self {
        Self::new(subject, Health::Broken, finding.into())
    }

    pub(super) fn with_remedy(mut self, remedy: impl Into<String>) -> Self {
        self.remedy = remedy.into();
        self
    }

    fn new(subject: &'static str, health: Health, finding: String) -> Self {
        Self {
            subject,
            health,
            finding,
            remedy: String::new(),
        }
    }
}
