//! The verdict on one GPU in a range of time, with all that it rests on.

use super::headline::Headline;
use super::pair::{Pair, pairs_with};
use super::reason::{Remark, SharingReason};
use super::untraced::Untraced;
use super::verdict::Verdict;
use crate::analysis::overlaps::PairsLeftOut;
use crate::model::{Evidence, Ns};

#[derive(Clone, Debug)]
pub struct Sharing {
    /// The verdict on the pair with the most overlap, if there is one.
    pub verdict: Verdict,
    pub evidence: Evidence,
    /// Whether some processes ran together, and others took turns with them.
    pub is_mixed: bool,
    pub headline: Headline,
    pub reason: SharingReason,
    /// Every pair of processes that overlap, the most first.
    pub pairs: Vec<Pair>,
    /// Present where there are too many pairs for that.
    pub pairs_left_out: Option<PairsLeftOut>,
    /// The time in which processes really ran at once, unless the verdict leaves that open.
    pub together: Option<Ns>,
    pub untraced: Untraced,
}

impl Sharing {
    /// For where the overlap of each pair is not exactly known.
    pub(super) fn name_no_pair_as_largest(&mut self) {
        let remarks = &mut self.reason.remarks;
        remarks.retain(|remark| !matches!(remark, Remark::MostOverlap { .. }));
    }

    pub(super) fn unknown(headline: Headline) -> Self {
        Self {
            verdict: Verdict::Unknown,
            evidence: Evidence::None,
            is_mixed: false,
            headline,
            reason: SharingReason {
                remarks: Vec::new(),
            },
            pairs: Vec::new(),
            pairs_left_out: None,
            together: None,
            untraced: Untraced::default(),
        }
    }

    pub fn has_pair(&self, verdict: Verdict) -> bool {
        pairs_with(&self.pairs, verdict).next().is_some()
    }

    /// Whether all time with several processes in flight is concurrency.
    pub fn is_all_together(&self) -> bool {
        let is_concurrent = |pair: &Pair| pair.verdict == Verdict::Concurrent;
        !self.pairs.is_empty() && self.pairs.iter().all(is_concurrent)
    }
}
