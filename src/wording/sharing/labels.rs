//! The short names of verdicts and of shared time, for headings, tables and legends.

use crate::analysis::{Pair, Sharing, Verdict};
use crate::model::Evidence;
use crate::wording::hedges::likely_if;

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

impl Sharing {
    /// `likely concurrent`
    pub fn text(&self) -> String {
        if self.is_mixed {
            let likely = likely_if(self.pairs.iter().any(is_inferred));
            return format!("{likely}partly concurrent, partly time-sliced");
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

    /// What the time in which processes ran at once may be called.
    pub fn together_noun(&self) -> &'static str {
        let is_guess = |pair: &Pair| pair.verdict == Verdict::Concurrent && is_inferred(pair);
        if self.pairs.iter().any(is_guess) {
            "likely together"
        } else {
            "together"
        }
    }

    /// What the rest of the overlap may be called.
    pub fn contended_noun(&self) -> &'static str {
        if self.pairs.is_empty() || self.has_pair(Verdict::Unknown) {
            "several in flight"
        } else if self.has_pair(Verdict::TimeSliced) {
            "taking turns"
        } else {
            "switched out"
        }
    }
}

fn is_inferred(pair: &Pair) -> bool {
    pair.evidence == Evidence::Inferred
}
