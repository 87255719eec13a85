//! Did the processes run together? Overlapping bars alone never say: a kernel's duration includes time switched out.

use super::GpuActivity;
use super::evidence::{NO_COMMON_CLOCK, is_misplaced, weigh_evidence};
use super::pairs::{Overlap, overlaps};
use crate::harmonize::{Gpu, Process, Timeline};
use crate::model::text::duration;
use crate::model::{Evidence, Span};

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
    /// They overlap, and evidence says that they took turns.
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
    pub verdict: Verdict,
    pub evidence: Evidence,
    /// The answer in a sentence.
    pub headline: String,
    /// Why, or what would settle it.
    pub reason: String,
    /// Whether the verdict, which is one pair's, holds for all the overlap on the GPU.
    covers_all_overlap: bool,
    /// Every pair of processes that overlap, the most first.
    pub pairs: Vec<Pair>,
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
        self.verdict == Verdict::Concurrent && self.covers_all_overlap
    }

    /// What that time may be called.
    pub fn overlap_noun(&self) -> &'static str {
        match (self.verdict, self.evidence) {
            _ if !self.covers_all_overlap => "several in flight",
            (Verdict::Concurrent, Evidence::Inferred) => "likely together",
            (Verdict::Concurrent, _) => "together",
            (Verdict::TimeSliced, _) => "taking turns",
            _ => "several in flight",
        }
    }
}

/// A GPU's verdict is that of the pair of processes with the most overlap.
pub(super) fn judge(timeline: &Timeline, gpu: &Gpu, activity: &GpuActivity, window: Span) -> Sharing {
    let sharing = |verdict, evidence, headline: &str, reason: &str| Sharing {
        verdict,
        evidence,
        headline: headline.into(),
        reason: reason.into(),
        covers_all_overlap: true,
        pairs: Vec::new(),
    };
    let working: Vec<_> =
        gpu.processes.iter().zip(&activity.processes).filter(|(_, busy)| !busy.touching(window).is_empty()).collect();
    match working[..] {
        [] if activity.has_work() => sharing(Verdict::None, Evidence::None, "No kernel ran in this range.", ""),
        [] => {
            let reason = "Samples and MPS logs cannot show whether kernels ran together. `gpulanes record -- COMMAND`, or an Nsight Systems or PyTorch trace, can.";
            sharing(Verdict::None, Evidence::None, "There is no kernel data for this GPU.", reason)
        }
        _ if working.iter().any(|(process, _)| process.is_mixed) => sharing(
            Verdict::Unknown,
            Evidence::None,
            "The file does not tell its processes apart.",
            "Open the profiler's own report, or one trace per process, to settle it.",
        ),
        [(only, _)] => {
            let reason = "Processes that were not traced do not show here.";
            sharing(Verdict::Single, Evidence::Recorded, &format!("Only {} ran kernels.", only.title), reason)
        }
        _ => match judge_pairs(timeline, gpu, activity, window) {
            Some(sharing) => sharing,
            None if working.iter().any(|(process, _)| is_misplaced(timeline, working[0].0, process)) => sharing(
                Verdict::Unknown,
                Evidence::None,
                "The kernels do not overlap as the files are placed.",
                NO_COMMON_CLOCK,
            ),
            None => {
                let headline = format!("The {} processes never had kernels in flight at once.", working.len());
                sharing(Verdict::Sequential, Evidence::Recorded, &headline, "")
            }
        },
    }
}

/// Gives nothing if no two overlap.
fn judge_pairs(timeline: &Timeline, gpu: &Gpu, activity: &GpuActivity, window: Span) -> Option<Sharing> {
    if activity.overlap.covered(window) == 0 {
        return None;
    }
    let judged = |overlap| {
        let (verdict, evidence, reason) = weigh_evidence(timeline, gpu, activity, overlap);
        Pair { overlap, verdict, evidence, reason }
    };
    let overlapping = if window == Span::ALL {
        activity.pairs.clone()
    } else {
        overlaps(&activity.processes.iter().map(AsRef::as_ref).collect::<Vec<_>>(), window).0
    };
    let pairs: Vec<_> = overlapping.into_iter().map(judged).collect();
    let Pair { overlap, verdict, evidence, mut reason } = pairs.first()?.clone();
    let [a, b] = overlap.pair.map(|process| &gpu.processes[process]);
    if verdict != Verdict::Unknown
        && timeline.sources[&a.source()].alignment.shift != timeline.sources[&b.source()].alignment.shift
    {
        reason += " The overlap rests on your offset.";
    }
    let in_all = activity.overlap.covered(window);
    if in_all > overlap.total {
        reason += &format!(
            " No other pair overlaps more; two or more processes were in flight for {} in all.",
            duration(in_all)
        );
    }
    let server_of = |process: &Process| process.membership.client().map(|client| client.server);
    let mut overlapping = pairs.iter().flat_map(|pair| pair.overlap.pair).map(|process| &gpu.processes[process]);
    let outsider = overlapping
        .find(|process| verdict == Verdict::Concurrent && server_of(process) != server_of(a) && process.key != b.key);
    if let Some(process) = outsider {
        reason += &format!(" {} overlaps too, but is not known to share their server.", process.title);
    }
    let covers_all_overlap = if verdict == Verdict::Concurrent {
        outsider.is_none()
    } else {
        pairs.iter().all(|pair| pair.verdict == verdict)
    };
    let (names, time) = (format!("{} and {}", a.title, b.title), duration(overlap.total));
    let likely = if evidence == Evidence::Inferred { "likely " } else { "" };
    let headline = match verdict {
        Verdict::Concurrent => format!("{names} {likely}ran together for {time}."),
        Verdict::TimeSliced => format!("{names} {likely}took turns, though their kernels overlap for {time}."),
        _ => format!("{names} both had kernels in flight for {time}."),
    };
    Some(Sharing { verdict, evidence, headline, reason, covers_all_overlap, pairs })
}
