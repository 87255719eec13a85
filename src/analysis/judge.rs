//! Reaches the verdict on each pair of processes, and from those the verdict on their GPU.

use super::distribution::is_at_least;
use super::evidence::{NO_COMMON_CLOCK, is_misplaced, weigh_evidence};
use super::headline::{Situation, Wording};
use super::pairs::overlaps;
use super::{GpuActivity, Pair, Sharing, Untraced, Verdict};
use crate::harmonize::ProcessId;
use crate::harmonize::{Gpu, Timeline};
use crate::model::{Evidence, Ns, Span};

/// Of the busy time. A shorter loss, such as the last moments of a killed process, leaves the verdict alone.
const DOUBTFUL_PERCENT: Ns = 10;

/// Every two processes that overlap in the window, the most first.
pub(super) fn judge_pairs(
    timeline: &Timeline,
    gpu: &Gpu,
    activity: &GpuActivity,
    window: Span,
) -> Vec<Pair> {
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
        pairs.push(Pair {
            overlap,
            verdict,
            evidence,
            reason,
        });
    }
    pairs
}

pub(super) fn judge(
    timeline: &Timeline,
    gpu: &Gpu,
    activity: &GpuActivity,
    window: Span,
) -> Sharing {
    let has_work = |&process: &ProcessId| !activity.processes[process].touching(window).is_empty();
    let working: Vec<_> = gpu.processes.keys().filter(has_work).collect();

    let hides_processes = working
        .iter()
        .any(|&process| gpu.processes[process].is_mixed);
    let mut pairs = if hides_processes {
        Vec::new()
    } else {
        judge_pairs(timeline, gpu, activity, window)
    };
    let together = activity.together.time.covered(window);
    if together == 0 {
        mark_as_switched_out(&mut pairs);
    }
    let untraced = Untraced::new(gpu, activity, activity.whole_of(window));

    let situation = Situation {
        timeline,
        gpu,
        activity,
        window,
        working: &working,
        pairs: &pairs,
        untraced: &untraced,
    };
    let (verdict, evidence, wording) = decide(&situation, hides_processes);
    let Wording { headline, reason } = situation.with_caveats(wording, verdict);

    let is_mixed = situation.is_mixed();
    let together = (verdict != Verdict::Unknown).then_some(together);
    Sharing {
        verdict,
        evidence,
        is_mixed,
        headline,
        reason,
        pairs,
        together,
        untraced,
    }
}

/// For a window in which the clients' server never held the GPU while they overlapped.
fn mark_as_switched_out(pairs: &mut [Pair]) {
    for pair in pairs
        .iter_mut()
        .filter(|pair| pair.verdict == Verdict::Concurrent)
    {
        pair.verdict = Verdict::TimeSliced;
        pair.reason =
            "They are clients of one MPS server, but it was switched out whenever they overlapped."
                .into();
    }
}

/// The first case that applies counts, as in the table in docs/method.md.
fn decide(situation: &Situation, hides_processes: bool) -> (Verdict, Evidence, Wording) {
    let Situation {
        timeline,
        gpu,
        activity,
        window,
        working,
        ..
    } = *situation;

    let Some(&first) = working.first() else {
        return (Verdict::None, Evidence::None, situation.no_work());
    };
    if hides_processes {
        let remedy = "Open the profiler's own report, or one trace per process, to settle it.";
        return (
            Verdict::Unknown,
            Evidence::None,
            Wording::new("The file does not tell its processes apart.", remedy),
        );
    }
    if let Some(most) = situation.pairs.first() {
        return (most.verdict, most.evidence, situation.overlapping(most));
    }
    if working
        .iter()
        .any(|&other| is_misplaced(timeline, &gpu.processes[first], &gpu.processes[other]))
    {
        let wording = Wording::new(
            "The kernels do not overlap as the files are placed.",
            NO_COMMON_CLOCK,
        );
        return (Verdict::Unknown, Evidence::None, wording);
    }
    if let Some(lost) = process_lost_beside_work(situation) {
        let headline = format!(
            "Kernels of {} are lost, and may have overlapped the others.",
            gpu.processes[lost].title
        );
        return (Verdict::Unknown, Evidence::None, Wording::new(headline, ""));
    }
    if !situation.untraced.is_notable
        && is_much_of_busy(
            situation,
            gpu.lost_turns_or_sources
                .shared_time(&activity.busy, window),
        )
    {
        return (
            Verdict::Unknown,
            Evidence::None,
            Wording::new("What else ran on this GPU is lost.", ""),
        );
    }
    if situation.untraced.is_notable {
        // One pid that the switches and the trace agree on shows that the others are not the traced process's own.
        let is_sure = working
            .iter()
            .any(|&process| gpu.processes[process].turns.evidence == Evidence::Recorded);
        let evidence = if is_sure {
            Evidence::Recorded
        } else {
            Evidence::Inferred
        };
        return (
            Verdict::TimeSliced,
            evidence,
            situation.turns_with_untraced(evidence),
        );
    }

    if working.len() == 1
        && let Some(lost) = other_process_with_much_lost(situation, first)
    {
        let [known, lost] = [first, lost].map(|process| &gpu.processes[process].title);
        let headline =
            format!("Only {known} is known to have run kernels, but data of {lost} is lost.");
        return (Verdict::Unknown, Evidence::None, Wording::new(headline, ""));
    }

    let verdict = if working.len() == 1 {
        Verdict::Single
    } else {
        Verdict::Sequential
    };
    (verdict, Evidence::Recorded, situation.no_overlap())
}

/// One whose data is lost for much of the time in which others worked.
fn process_lost_beside_work(situation: &Situation) -> Option<ProcessId> {
    let Situation {
        gpu,
        activity,
        window,
        ..
    } = *situation;

    gpu.processes.keys().find(|&process| {
        let lost = &gpu.processes[process].lost;
        let beside_others = lost.shared_time(&activity.busy, window)
            - lost.shared_time(&activity.processes[process], window);
        is_much_of_busy(situation, beside_others)
    })
}

fn other_process_with_much_lost(situation: &Situation, known: ProcessId) -> Option<ProcessId> {
    let Situation { gpu, window, .. } = *situation;

    let mut others = gpu.processes.keys().filter(|&process| process != known);
    others.find(|&process| is_much_of_busy(situation, gpu.processes[process].lost.covered(window)))
}

fn is_much_of_busy(situation: &Situation, lost: Ns) -> bool {
    is_at_least(
        lost,
        DOUBTFUL_PERCENT,
        situation.activity.busy.covered(situation.window),
    )
}
