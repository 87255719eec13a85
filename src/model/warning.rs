//! Counts of everything that was skipped, repaired or assumed.

use std::panic::Location;

use serde::{Deserialize, Serialize};

/// Of those that are told apart by their words. A failing driver could otherwise fill a recording with them.
const MOST_WORDINGS_OF_A_KIND: usize = 12;
const FURTHER_WORDINGS: &str =
    "Further warnings of the same kind have other causes, which are not listed";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WarningKind {
    Untimed,
    Unfinished,
    Malformed,
    RepairedText,
    RepairedValue,
    Truncated,
    MissingValue,
    NotDrawn,
    UnknownLine,
    NoKernels,
    GraphsOnly,
    UnknownGpu,
    MixedProcesses,
    GpusByRowOrder,
    AssumedInterval,
    AssumedTimezone,
    ConflictingTimezone,
    ClockChange,
    NoAnchor,
    Duplicate,
    FarApart,
    DeclarationIgnored,
    MpsFault,
    NotTraced,
    Dropped,
    Incomplete,
    QueryFailed,
    GpuLost,
    MpsUnreachable,
    CooperativeLaunch,
    LinkLost,
    GuessedColumns,
    ClocksDisagree,
    Overlong,
    Unverified,
}

impl WarningKind {
    /// The name in `summary --json`, which scripts rely on.
    pub fn key(self) -> &'static str {
        match self {
            Self::Untimed => "untimed",
            Self::Unfinished => "unfinished",
            Self::Malformed => "malformed",
            Self::RepairedText => "repaired-text",
            Self::RepairedValue => "repaired-value",
            Self::Truncated => "truncated",
            Self::MissingValue => "missing-value",
            Self::NotDrawn => "not-drawn",
            Self::UnknownLine => "unknown-line",
            Self::NoKernels => "no-kernels",
            Self::GraphsOnly => "graphs-only",
            Self::UnknownGpu => "unknown-gpu",
            Self::MixedProcesses => "mixed-processes",
            Self::GpusByRowOrder => "gpus-by-row-order",
            Self::AssumedInterval => "assumed-interval",
            Self::AssumedTimezone => "assumed-timezone",
            Self::ConflictingTimezone => "conflicting-timezone",
            Self::Duplicate => "duplicate",
            Self::ClockChange => "clock-change",
            Self::NoAnchor => "no-anchor",
            Self::FarApart => "far-apart",
            Self::DeclarationIgnored => "declaration-ignored",
            Self::MpsFault => "mps-fault",
            Self::NotTraced => "not-traced",
            Self::Dropped => "dropped",
            Self::Incomplete => "incomplete",
            Self::QueryFailed => "query-failed",
            Self::GpuLost => "gpu-lost",
            Self::MpsUnreachable => "mps-unreachable",
            Self::CooperativeLaunch => "cooperative-launch",
            Self::LinkLost => "link-lost",
            Self::GuessedColumns => "guessed-columns",
            Self::ClocksDisagree => "clocks-disagree",
            Self::Overlong => "overlong",
            Self::Unverified => "unverified",
        }
    }

    pub fn is_after_first_release(self) -> bool {
        self == Self::Unverified
    }
}

/// Why a warning is raised: a variant of an enum that the raising part defines, and `wording/warnings/` displays.
pub trait WarningCause: std::fmt::Display {
    fn kind(&self) -> WarningKind;

    /// The variant's name, which tells the causes of one kind apart.
    fn name(&self) -> &'static str;
}

/// All the cases of one cause. A kind may have several, so that none hides behind an earlier one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Warning {
    pub kind: WarningKind,
    pub count: u64,
    /// Describes the first case.
    pub message: String,
    /// The line of code that reported it, which stands for its cause.
    #[serde(skip)]
    reporter: Option<&'static Location<'static>>,
    /// Absent for one that was read from a file, which keeps only the words.
    #[serde(skip)]
    cause: Option<&'static str>,
}

impl std::fmt::Display for Warning {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&crate::text::printable(&self.message))?;
        if self.count > 1 {
            write!(f, " ({} cases)", crate::text::count(self.count))
        } else {
            Ok(())
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Warnings(Vec<Warning>);

impl Warnings {
    pub fn warn(&mut self, cause: impl WarningCause) {
        self.warn_many(cause, 1);
    }

    /// Only the first case of a cause is worded, so a million cost little.
    pub fn warn_many(&mut self, cause: impl WarningCause, count: u64) {
        if count == 0 {
            return;
        }

        let kind = cause.kind();
        let name = Some(cause.name());
        if let Some(known) = self
            .0
            .iter_mut()
            .find(|known| known.kind == kind && known.cause == name)
        {
            known.count = known.count.saturating_add(count);
            return;
        }

        // The same cause may have been read from a saved file.
        let message = cause.to_string();
        match self
            .0
            .iter_mut()
            .find(|known| known.kind == kind && known.message == message)
        {
            Some(known) => known.count = known.count.saturating_add(count),
            None => self.0.push(Warning {
                kind,
                count,
                message,
                reporter: None,
                cause: name,
            }),
        }
    }

    #[track_caller]
    pub fn add(&mut self, kind: WarningKind, message: impl FnOnce() -> String) {
        self.add_many(kind, 1, message);
    }

    /// Each line of code that calls this is one cause. Only its first case is worded, so a million cost little.
    #[track_caller]
    pub fn add_many(&mut self, kind: WarningKind, count: u64, message: impl FnOnce() -> String) {
        if count == 0 {
            return;
        }

        let reporter = Some(Location::caller());
        if let Some(known) = self
            .0
            .iter_mut()
            .find(|known| known.kind == kind && known.reporter == reporter)
        {
            known.count = known.count.saturating_add(count);
            return;
        }

        // The same cause may have been read from a saved file.
        let message = message();
        match self
            .0
            .iter_mut()
            .find(|known| known.kind == kind && known.message == message)
        {
            Some(known) => known.count = known.count.saturating_add(count),
            None => self.0.push(Warning {
                kind,
                count,
                message,
                reporter,
                cause: None,
            }),
        }
    }

    /// For a line of code that passes on several causes. Messages that differ only in numbers are one cause.
    ///
    /// Returns whether the cause is new.
    pub fn add_by_wording(&mut self, kind: WarningKind, count: u64, mut message: String) -> bool {
        let causes = self.0.iter().filter(|known| known.kind == kind).count();
        if causes >= MOST_WORDINGS_OF_A_KIND && self.worded_like(kind, &message).is_none() {
            message = FURTHER_WORDINGS.into();
        }

        if let Some(known) = self.worded_like(kind, &message) {
            known.count = known.count.saturating_add(count);
            return false;
        }
        self.0.push(Warning {
            kind,
            count,
            message,
            reporter: None,
            cause: None,
        });
        true
    }

    fn worded_like(&mut self, kind: WarningKind, message: &str) -> Option<&mut Warning> {
        let words = |text: &str| text.replace(|letter: char| !letter.is_alphabetic(), "");
        let wanted = words(message);
        self.0
            .iter_mut()
            .find(|known| known.kind == kind && words(&known.message) == wanted)
    }

    pub fn append(&mut self, mut later: Self) {
        self.0.append(&mut later.0);
    }

    /// Those of the chosen kinds, and the others.
    pub fn split(&self, is_chosen: impl Fn(WarningKind) -> bool) -> (Self, Self) {
        let (chosen, others) = self
            .0
            .iter()
            .cloned()
            .partition(|warning| is_chosen(warning.kind));
        (Self(chosen), Self(others))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn remove(&mut self, kind: WarningKind) {
        self.0.retain(|warning| warning.kind != kind);
    }

    pub fn messages_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.0.iter_mut().map(|warning| &mut warning.message)
    }

    pub fn has(&self, kind: WarningKind) -> bool {
        self.0.iter().any(|warning| warning.kind == kind)
    }

    pub fn all(&self) -> &[Warning] {
        &self.0
    }
}
