//! Did the processes run together? Overlapping bars alone never say: a kernel's duration includes time switched out.

use super::Untraced;
use super::pairs::Overlap;
use crate::harmonize::ProcessId;
use crate::model::{Evidence, Ns};

/// How the processes on a GPU shared it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// There is no kernel data.
    None,
    /// One process has kernels.
    Single,
    /// Several have, and they never overlap.
    Sequential,
    /// They overlap, and are clients of one MPS server.
    Concurrent,
    /// They overlap, and evidence says that they took turns; or an untraced process took turns with them.
    TimeSliced,
    /// They overlap, with no evidence either way.
    Unknown,
}

impl Verdict {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Single => "single",
            Self::Sequential => "sequential",
            Self::Concurrent => "concurrent",
            Self::TimeSliced => "time-sliced",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Sharing {
    /// That of the pair with the most overlap, if there is one.
    pub verdict: Verdict,
    pub evidence: Evidence,
    /// Whether some processes ran together, and others took turns with them.
    pub is_mixed: bool,
    /// The answer in a sentence.
    pub headline: String,
    /// Why, or what would settle it.
    pub reason: String,
    /// Every pair of processes that overlap, the most first.
    pub pairs: Vec<Pair>,
    /// Time in which processes really ran at once, unless the verdict leaves that open.
    pub together: Option<Ns>,
    pub untraced: Untraced,
}

#[derive(Clone, Debug)]
pub struct Pair {
    pub overlap: Overlap<ProcessId>,
    pub verdict: Verdict,
    pub evidence: Evidence,
    pub reason: String,
}

impl Sharing {
    /// `likely concurrent`
    pub fn text(&self) -> String {
        if self.is_mixed {
            let is_guess = self
                .pairs
                .iter()
                .any(|pair| pair.evidence == Evidence::Inferred);
            return format!(
                "{}partly concurrent, partly time-sliced",
                if is_guess { "likely " } else { "" }
            );
        }

        match (self.verdict, self.evidence) {
            (Verdict::None, _) => "no kernel data".into(),
            (Verdict::Single, _) => "single process".into(),
            (Verdict::Unknown, _) => "sharing unknown".into(),
            (verdict, Evidence::Inferred) => format!("likely {}", verdict.label()),
            (verdict, Evidence::Declared) => format!("{}, as declared", verdict.label()),
            (verdict, _) => verdict.label().into(),
        }
    }

    /// Whether all time with several processes in flight is concurrency.
    pub fn is_all_together(&self) -> bool {
        !self.pairs.is_empty()
            && self
                .pairs
                .iter()
                .all(|pair| pair.verdict == Verdict::Concurrent)
    }

    /// What the time in which processes ran at once may be called.
    pub fn together_noun(&self) -> &'static str {
        let is_guess = |pair: &Pair| {
            pair.verdict == Verdict::Concurrent && pair.evidence == Evidence::Inferred
        };
        if self.pairs.iter().any(is_guess) {
            "likely together"
        } else {
            "together"
        }
    }

    /// What the rest of the overlap may be called.
    pub fn contended_noun(&self) -> &'static str {
        if has_verdict(&self.pairs, Verdict::Unknown) || self.pairs.is_empty() {
            "several in flight"
        } else if has_verdict(&self.pairs, Verdict::TimeSliced) {
            "taking turns"
        } else {
            "switched out"
        }
    }
}

pub(super) fn has_verdict(pairs: &[Pair], verdict: Verdict) -> bool {
    pairs.iter().any(|pair| pair.verdict == verdict)
}
