//! What says that two processes whose kernels overlap ran together, or took turns.

use super::activity::are_recorded_clients_of_one_server;
use super::pairs::Overlap;
use super::{GpuActivity, Verdict};
use crate::harmonize::ProcessId;
use crate::harmonize::{Gpu, Membership, Method, Process, Timeline};
use crate::model::{Evidence, Intervals, MINUTE};

pub(super) const NO_COMMON_CLOCK: &str =
    "One file has no wall-clock anchor. Give its offset in Sources or with --offset.";

pub(super) fn is_misplaced(timeline: &Timeline, a: &Process, b: &Process) -> bool {
    a.source() != b.source()
        && [a, b]
            .iter()
            .any(|process| timeline.sources[&process.source()].alignment.is_guess())
}

/// A small move corrects a clock. A large one between two anchored traces of one GPU only lines up two runs.
fn is_moved_from_another_run(timeline: &Timeline, a: &Process, b: &Process) -> bool {
    let unmoved = |process: &Process| {
        let alignment = &timeline.sources[&process.source()].alignment;
        process
            .gpu_bounds
            .filter(|_| alignment.method == Method::WallClock)
            .map(|work| work.shifted(alignment.shift.saturating_neg()))
    };
    unmoved(a)
        .zip(unmoved(b))
        .is_some_and(|(a, b)| !a.padded(MINUTE).meets(b))
}

/// Turns alone prove nothing, since an MPS client may have some while it starts. They must fall within its kernels.
///
/// This looks at the whole trace, since a range may lie within one turn.
fn pair_alternates(activity: &GpuActivity, pair: [ProcessId; 2]) -> bool {
    let has_turn_during = |process: ProcessId, time: &Intervals| {
        activity.resident[process]
            .iter()
            .any(|turn| time.covered(turn) > 0)
    };
    if pair
        .iter()
        .any(|&process| activity.resident[process].is_empty())
    {
        return false;
    }
    if pair
        .iter()
        .all(|&process| has_turn_during(process, &activity.processes[process]))
    {
        return true;
    }

    let both = activity.processes[pair[0]].intersection(&activity.processes[pair[1]]);
    pair.iter().any(|&process| has_turn_during(process, &both))
}

pub(super) fn weigh_evidence(
    timeline: &Timeline,
    gpu: &Gpu,
    activity: &GpuActivity,
    overlap: Overlap<ProcessId>,
) -> (Verdict, Evidence, String) {
    let [a, b] = overlap.pair.map(|process| &gpu.processes[process]);
    let unknown = |reason: &str| (Verdict::Unknown, Evidence::None, reason.to_owned());
    // Processes on one GPU share a host, and so a clock: only the stamps' resolution is in doubt.
    let clock_error = if a.source() == b.source() {
        0
    } else {
        timeline.source(a.source()).resolution + timeline.source(b.source()).resolution
    };
    if is_misplaced(timeline, a, b) {
        return unknown(NO_COMMON_CLOCK);
    } else if is_moved_from_another_run(timeline, a, b) {
        return unknown(
            "They overlap only because a file was moved by hand: by the GPU's own host clock they ran at different times.",
        );
    } else if overlap.longest.duration() <= clock_error {
        return unknown(
            "No overlap is longer than the clock error between their files. Trace both in one capture to settle it.",
        );
    }

    let share_turns =
        are_recorded_clients_of_one_server(a, b) || a.turns.share_a_context_with(&b.turns);
    if !share_turns && pair_alternates(activity, overlap.pair) {
        let reason = "Context switches show the GPU passing between them. A kernel's bar includes the time it was switched out.";
        return (
            Verdict::TimeSliced,
            a.turns.evidence.min(b.turns.evidence),
            reason.into(),
        );
    }

    let outside = [a, b]
        .into_iter()
        .filter_map(|process| match process.membership {
            Membership::Outside { evidence, .. } => Some((evidence, process)),
            _ => None,
        });
    if let Some((evidence, process)) = outside.max_by_key(|(evidence, _)| *evidence) {
        let how = match evidence {
            Evidence::Recorded => "not",
            Evidence::Declared => "declared not to be",
            _ => "likely not",
        };
        return (
            Verdict::TimeSliced,
            evidence,
            format!(
                "{} is {how} an MPS client, and without MPS the GPU runs one process at a time.",
                process.title
            ),
        );
    }
    let Some((ours, theirs)) = a.membership.client().zip(b.membership.client()) else {
        let has_logs = timeline
            .servers
            .iter()
            .any(|server| server.evidence == Evidence::Recorded);
        let logs = if has_logs {
            "open MPS logs that name them (these do not)"
        } else {
            "open the MPS logs"
        };
        return unknown(&format!(
            "Overlapping bars do not prove that they ran at once. To settle it, {logs}, declare the clients, or record with `nsys profile --gpuctxsw=true`."
        ));
    };
    let (evidence, server) = (
        ours.evidence.min(theirs.evidence),
        &timeline.servers[ours.server],
    );
    if evidence == Evidence::Recorded
        && server
            .pid
            .zip(timeline.servers[theirs.server].pid)
            .is_some_and(|(a, b)| a != b)
    {
        return (
            Verdict::TimeSliced,
            evidence,
            "They are clients of different MPS servers, which take turns on the GPU.".into(),
        );
    }

    let meaning = if gpu.turn_tracks.is_empty() {
        "overlapping bars mean true concurrency here"
    } else {
        "their kernels can run at once in the server's turns"
    };
    let reason = match evidence {
        Evidence::Recorded => format!("Both are recorded as clients of {}, so {meaning}.", server.title()),
        Evidence::Declared => format!("Both are MPS clients by your declaration, so {meaning}."),
        _ => "An MPS server ran on the host, so both were likely its clients. Its logs would confirm that.".into(),
    };
    (Verdict::Concurrent, evidence, reason)
}
