//! Weighs the evidence on whether two processes whose kernels overlap ran together or took turns.
//!
//! Three questions are asked in this order, and the first with an answer decides:
//!
//! 1. Could the overlap come from how their files were placed on the clock?
//! 2. Do context switches show the GPU passing between them?
//! 3. Are they clients of one MPS server?

use std::borrow::Cow;

use super::pair::{Pair, PairReason};
use crate::analysis::activity::{GpuActivity, are_recorded_clients_of_one_server};
use crate::analysis::gpu_kind::GpuKind;
use crate::analysis::overlaps::{AllOverlaps, Overlap, PairsLeftOut, overlaps};
use crate::harmonize::{AlignmentMethod, Gpu, Membership, Process, ProcessId, Timeline};
use crate::model::{Evidence, Intervals, MINUTE, Ns, Span};

/// The processes that overlap in the range, the most first.
pub fn judge_pairs(
    timeline: &Timeline,
    gpu: &Gpu,
    activity: &GpuActivity,
    range: Span,
) -> (Vec<Pair>, Option<PairsLeftOut>) {
    let overlaps = overlaps_in(activity, range);

    let judge = |&overlap| judge_pair(timeline, gpu, activity, overlap);
    (
        overlaps.pairs.iter().map(judge).collect(),
        overlaps.left_out,
    )
}

fn overlaps_in(activity: &GpuActivity, range: Span) -> Cow<'_, AllOverlaps<ProcessId>> {
    if range == Span::ALL {
        return Cow::Borrowed(&activity.pairs);
    }
    if activity.overlap.covered(range) == 0 {
        return Cow::default();
    }

    let busy_by_process: Vec<_> = activity.processes.iter().map(AsRef::as_ref).collect();
    Cow::Owned(overlaps(&busy_by_process, range))
}

fn judge_pair(
    timeline: &Timeline,
    gpu: &Gpu,
    activity: &GpuActivity,
    overlap: Overlap<ProcessId>,
) -> Pair {
    let [a, b] = overlap.pair.map(|process| &gpu.processes[process]);
    let judged = |reason: PairReason, evidence| Pair {
        overlap,
        verdict: reason.verdict(),
        evidence,
        reason,
    };

    if let Some(doubt) = doubt_about_clocks(timeline, a, b, overlap.longest.duration()) {
        return judged(doubt, Evidence::None);
    }

    let share_turns =
        are_recorded_clients_of_one_server(a, b) || a.turns.share_a_context_with(&b.turns);
    if !share_turns && alternate(activity, overlap.pair) {
        let evidence = a.turns.evidence.min(b.turns.evidence);
        return judged(PairReason::ContextSwitches, evidence);
    }

    if let Some((evidence, outsider)) = surest_outsider(a, b) {
        let process = outsider.title.clone();
        return judged(PairReason::NotAClient { process, evidence }, evidence);
    }

    let (Some(a), Some(b)) = (a.membership.client(), b.membership.client()) else {
        if GpuKind::of(timeline, gpu) == GpuKind::Amd {
            return judged(PairReason::NoEvidenceOnAmd, Evidence::None);
        }

        let mut servers = timeline.servers.iter();
        let has_mps_logs = servers.any(|server| server.evidence == Evidence::Recorded);
        return judged(
            PairReason::MembershipUnknown { has_mps_logs },
            Evidence::None,
        );
    };

    let evidence = a.evidence.min(b.evidence);
    let server = &timeline.servers[a.server];
    if evidence == Evidence::Recorded
        && let Some(pid) = server.pid
        && let Some(other_pid) = timeline.servers[b.server].pid
        && pid != other_pid
    {
        return judged(PairReason::DifferentServers, evidence);
    }

    let reason = PairReason::SameServer {
        server: server.name(),
        evidence,
        has_turns: !gpu.turn_tracks.is_empty(),
    };
    judged(reason, evidence)
}

/// Why the overlap may not be real.
fn doubt_about_clocks(
    timeline: &Timeline,
    a: &Process,
    b: &Process,
    longest_overlap: Ns,
) -> Option<PairReason> {
    if lack_a_common_clock(timeline, a, b) {
        Some(PairReason::NoCommonClock)
    } else if are_lined_up_by_hand(timeline, a, b) {
        Some(PairReason::MovedByHand)
    } else if longest_overlap <= clock_error(timeline, a, b) {
        Some(PairReason::WithinClockError)
    } else {
        None
    }
}

/// Whether they are in different files, and the place of one file on the clock is a guess.
pub fn lack_a_common_clock(timeline: &Timeline, a: &Process, b: &Process) -> bool {
    let is_guessed = |process: &Process| timeline.sources[&process.source()].alignment.is_guess();
    a.source() != b.source() && (is_guessed(a) || is_guessed(b))
}

/// A small move corrects a clock. A large one between two anchored traces of one GPU only lines up
/// work that ran at different times.
fn are_lined_up_by_hand(timeline: &Timeline, a: &Process, b: &Process) -> bool {
    match (
        work_by_wall_clock(timeline, a),
        work_by_wall_clock(timeline, b),
    ) {
        (Some(a), Some(b)) => !a.padded(MINUTE).meets(b),
        _ => false,
    }
}

/// Where the wall clock puts a process's work, without the user's offset.
fn work_by_wall_clock(timeline: &Timeline, process: &Process) -> Option<Span> {
    let alignment = &timeline.sources[&process.source()].alignment;
    if alignment.method != AlignmentMethod::WallClock {
        return None;
    }

    let work = process.gpu_bounds?;
    Some(work.shifted(alignment.shift.saturating_neg()))
}

/// Processes on one GPU share a host, and so a clock. Only the stamps' resolution is in doubt.
fn clock_error(timeline: &Timeline, a: &Process, b: &Process) -> Ns {
    if a.source() == b.source() {
        return 0;
    }
    timeline.source(a.source()).metadata.resolution
        + timeline.source(b.source()).metadata.resolution
}

/// Whether each has turns of its own that show the GPU passing between them.
///
/// Turns alone prove nothing, since an MPS client may have some while it starts. They must fall
/// within its kernels. This looks at the whole trace, since a range may lie within one turn.
fn alternate(activity: &GpuActivity, [a, b]: [ProcessId; 2]) -> bool {
    let turns = &activity.turns;
    if turns[a].is_empty() || turns[b].is_empty() {
        return false;
    }

    let has_turn_during = |process: ProcessId, time: &Intervals| {
        turns[process].iter().any(|turn| time.covered(turn) > 0)
    };
    let busy = &activity.processes;
    if has_turn_during(a, &busy[a]) && has_turn_during(b, &busy[b]) {
        return true;
    }

    let both_busy = busy[a].intersection(&busy[b]);
    has_turn_during(a, &both_busy) || has_turn_during(b, &both_busy)
}

/// The one with the better evidence of being outside MPS, if either has any.
fn surest_outsider<'a>(a: &'a Process, b: &'a Process) -> Option<(Evidence, &'a Process)> {
    let as_outsider = |process: &'a Process| match process.membership {
        Membership::Outside { evidence, .. } => Some((evidence, process)),
        _ => None,
    };

    let outsiders = [a, b].into_iter().filter_map(as_outsider);
    outsiders.max_by_key(|(evidence, _)| *evidence)
}
