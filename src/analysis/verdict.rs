//! Did the processes run together? Overlapping bars alone never say: a kernel's duration includes time switched out.

use super::evidence::{NO_COMMON_CLOCK, is_misplaced, weigh_evidence};
use super::headline::{Situation, Wording};
use super::pairs::{Overlap, overlaps};
use super::{GpuActivity, Untraced};
use crate::harmonize::{Gpu, Timeline};
use crate::model::{Evidence, Ns, Span};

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
    /// Its indexes are into the GPU's processes.
    pub overlap: Overlap,
    pub verdict: Verdict,
    pub evidence: Evidence,
    pub reason: String,
}

impl Sharing {
    /// `likely concurrent`
    pub fn text(&self) -> String {
        if self.is_mixed {
            let is_guess = self.pairs.iter().any(|pair| pair.evidence == Evidence::Inferred);
            return format!("{}partly concurrent, partly time-sliced", if is_guess { "likely " } else { "" });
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
        !self.pairs.is_empty() && self.pairs.iter().all(|pair| pair.verdict == Verdict::Concurrent)
    }

    /// What the time in which processes ran at once may be called.
    pub fn together_noun(&self) -> &'static str {
        let is_guess = |pair: &Pair| pair.verdict == Verdict::Concurrent && pair.evidence == Evidence::Inferred;
        if self.pairs.iter().any(is_guess) { "likely together" } else { "together" }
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

/// Every two processes that overlap in the window, the most first.
pub(super) fn judge_pairs(timeline: &Timeline, gpu: &Gpu, activity: &GpuActivity, window: Span) -> Vec<Pair> {
    let overlapping = if window == Span::ALL {
        activity.pairs.clone()
    } else if activity.overlap.covered(window) == 0 {
        Vec::new()
    } else {
        let sets: Vec<_> = activity.processes.iter().map(AsRef::as_ref).collect();
        overlaps(&sets, window).0
    };

    let mut pairs = Vec::new();
    for overlap in overlapping {
        let (verdict, evidence, reason) = weigh_evidence(timeline, gpu, activity, overlap);
        pairs.push(Pair { overlap, verdict, evidence, reason });
    }
    pairs
}

pub(super) fn judge(timeline: &Timeline, gpu: &Gpu, activity: &GpuActivity, window: Span) -> Sharing {
    let has_work = |&process: &usize| !activity.processes[process].touching(window).is_empty();
    let working: Vec<_> = (0..gpu.processes.len()).filter(has_work).collect();

    let hides_processes = working.iter().any(|&process| gpu.processes[process].is_mixed);
    let pairs = if hides_processes { Vec::new() } else { judge_pairs(timeline, gpu, activity, window) };
    let untraced = Untraced::new(gpu, activity, activity.whole_of(window));

    let situation =
        Situation { timeline, gpu, activity, window, working: &working, pairs: &pairs, untraced: &untraced };
    let (verdict, evidence, wording) = decide(&situation, hides_processes);
    let Wording { headline, reason } = situation.with_caveats(wording, verdict);

    let is_mixed = situation.is_mixed();
    let together = (verdict != Verdict::Unknown).then(|| activity.together.time.covered(window));
    Sharing { verdict, evidence, is_mixed, headline, reason, pairs, together, untraced }
}

/// The first case that applies counts, as in the table in docs/method.md.
fn decide(situation: &Situation, hides_processes: bool) -> (Verdict, Evidence, Wording) {
    let Situation { timeline, gpu, working, .. } = *situation;

    let Some(&first) = working.first() else {
        return (Verdict::None, Evidence::None, situation.no_work());
    };
    if hides_processes {
        let remedy = "Open the profiler's own report, or one trace per process, to settle it.";
        return (Verdict::Unknown, Evidence::None, Wording::new("The file does not tell its processes apart.", remedy));
    }
    if let Some(most) = situation.pairs.first() {
        return (most.verdict, most.evidence, situation.overlapping(most));
    }
    if working.iter().any(|&other| is_misplaced(timeline, &gpu.processes[first], &gpu.processes[other])) {
        let wording = Wording::new("The kernels do not overlap as the files are placed.", NO_COMMON_CLOCK);
        return (Verdict::Unknown, Evidence::None, wording);
    }
    if situation.untraced.is_notable {
        // One pid that the switches and the trace agree on shows that the others are not the traced process's own.
        let is_sure = working.iter().any(|&process| gpu.processes[process].turns.evidence == Evidence::Recorded);
        let evidence = if is_sure { Evidence::Recorded } else { Evidence::Inferred };
        return (Verdict::TimeSliced, evidence, situation.turns_with_untraced(evidence));
    }

    let verdict = if working.len() == 1 { Verdict::Single } else { Verdict::Sequential };
    (verdict, Evidence::Recorded, situation.no_overlap())
}
