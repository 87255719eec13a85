//! The facts about one GPU in a range that its verdict and its explanation are both drawn from.

use std::collections::BTreeSet;

use super::headline::ProcessTitles;
use super::pair::{Pair, pairs_with};
use super::untraced::{Untraced, UntracedNeighbour};
use super::verdict::Verdict;
use crate::analysis::activity::GpuActivity;
use crate::analysis::overlaps::PairsLeftOut;
use crate::harmonize::{Gpu, ProcessId, Timeline};
use crate::model::{Evidence, Ns, Span};

pub struct Situation<'a> {
    pub timeline: &'a Timeline,
    pub gpu: &'a Gpu,
    pub activity: &'a GpuActivity,
    pub range: Span,
    /// The processes with kernels in the range.
    pub working: Vec<ProcessId>,
    /// Whether one of those stands for several that its file does not tell apart.
    pub hides_processes: bool,
    /// Every pair of processes that overlap, the most first.
    pub pairs: Vec<Pair>,
    /// Present where there are too many pairs for that.
    pub pairs_left_out: Option<PairsLeftOut>,
    pub untraced: Untraced,
    pub times: SharedTimes,
}

/// How long several processes had work in flight.
#[derive(Clone, Copy, Default)]
pub struct SharedTimes {
    pub overlap: Ns,
    /// The part of `overlap` in which they ran at once.
    pub together: Ns,
    /// The part of `together` in which an outsider may have had the GPU instead.
    pub disputed: Ns,
}

impl SharedTimes {
    pub fn add(&mut self, activity: &GpuActivity, range: Span) {
        self.overlap += activity.overlap.covered(range);
        self.together += activity.together.time.covered(range);
        self.disputed += activity.together.disputed.covered(range);
    }
}

impl Situation<'_> {
    pub fn has_pair(&self, verdict: Verdict) -> bool {
        pairs_with(&self.pairs, verdict).next().is_some()
    }

    /// Whether some processes ran together, and others took turns with them.
    pub fn is_mixed(&self) -> bool {
        let some_take_turns = self.has_pair(Verdict::TimeSliced) || self.untraced.is_notable;
        self.has_pair(Verdict::Concurrent) && some_take_turns
    }

    /// The processes of all the pairs with a verdict, in ascending order.
    pub fn processes_with(&self, verdict: Verdict) -> Vec<ProcessId> {
        let processes: BTreeSet<_> = pairs_with(&self.pairs, verdict)
            .flat_map(|pair| pair.overlap.pair)
            .collect();
        processes.into_iter().collect()
    }

    /// The weakest evidence of all the pairs with a verdict.
    pub fn weakest_evidence(&self, verdict: Verdict) -> Evidence {
        let evidence = pairs_with(&self.pairs, verdict).map(|pair| pair.evidence);
        evidence.min().unwrap_or(Evidence::Recorded)
    }

    pub fn title(&self, process: ProcessId) -> String {
        self.gpu.processes[process].title.clone()
    }

    pub fn titles(&self, processes: &[ProcessId]) -> ProcessTitles {
        let titles = processes.iter().map(|&process| self.title(process));
        ProcessTitles(titles.collect())
    }

    pub fn neighbour_titles(&self, neighbours: &[UntracedNeighbour]) -> ProcessTitles {
        let titles = neighbours.iter().map(|other| self.title(other.process));
        ProcessTitles(titles.collect())
    }
}
