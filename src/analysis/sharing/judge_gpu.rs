//! Reaches the verdict on a GPU from those on its pairs, its untraced neighbours and its lost time.

use super::caveats::add_caveats;
use super::conclusion::Conclusion;
use super::explain;
use super::gpu::Sharing;
use super::headline::Headline;
use super::judge_pairs::{judge_pairs, lack_a_common_clock};
use super::pair::{Pair, PairReason, are_judged_alike};
use super::reason::{Remark, SharingReason};
use super::situation::{SharedTimes, Situation};
use super::untraced::Untraced;
use super::verdict::Verdict;
use crate::analysis::activity::GpuActivity;
use crate::analysis::threshold::is_at_least;
use crate::harmonize::{Gpu, ProcessId, Timeline};
use crate::model::{Ns, Span};

/// The share of the busy time that must be lost to put the verdict in doubt. A shorter loss, such
/// as the last moments of a killed process, leaves it alone.
const DOUBTFUL_PERCENT: Ns = 10;

pub fn judge_gpu(timeline: &Timeline, gpu: &Gpu, activity: &GpuActivity, range: Span) -> Sharing {
    if timeline.hides_overlap_on(gpu) {
        return Sharing::unknown(Headline::OverlapNotInOverview);
    }

    let situation = survey(timeline, gpu, activity, range);
    if !timeline.is_overview() {
        return judge(situation);
    }

    // An overview knows how long each process was in company, but not in whose.
    if !are_judged_alike(&situation.pairs) {
        return Sharing::unknown(Headline::PairsNotInOverview);
    }
    let mut sharing = judge(situation);
    sharing.name_no_pair_as_largest();
    sharing
}

pub fn judge(mut situation: Situation) -> Sharing {
    let time_together = situation.times.together;
    if time_together == 0 {
        mark_as_switched_out(&mut situation.pairs);
    }

    let mut conclusion = conclude(&situation);
    add_caveats(&situation, &mut conclusion);

    let together = match conclusion.verdict {
        Verdict::Unknown => None,
        _ => Some(time_together),
    };
    Sharing {
        verdict: conclusion.verdict,
        evidence: conclusion.evidence,
        is_mixed: situation.is_mixed(),
        headline: conclusion.headline,
        reason: SharingReason {
            remarks: conclusion.remarks,
        },
        pairs: situation.pairs,
        pairs_left_out: situation.pairs_left_out,
        together,
        untraced: situation.untraced,
    }
}

pub fn survey<'a>(
    timeline: &'a Timeline,
    gpu: &'a Gpu,
    activity: &'a GpuActivity,
    range: Span,
) -> Situation<'a> {
    let has_work = |&process: &ProcessId| !activity.processes[process].touching(range).is_empty();
    let working: Vec<_> = gpu.processes.keys().filter(has_work).collect();

    let hides_processes = working
        .iter()
        .any(|&id| gpu.processes[id].is_several_processes);
    let (pairs, pairs_left_out) = if hides_processes {
        (Vec::new(), None)
    } else {
        judge_pairs(timeline, gpu, activity, range)
    };

    let mut times = SharedTimes::default();
    times.add(activity, range);

    Situation {
        times,
        timeline,
        gpu,
        activity,
        range,
        working,
        hides_processes,
        pairs,
        pairs_left_out,
        untraced: Untraced::new(gpu, activity, activity.whole_of(range)),
    }
}

/// For a range in which the clients' server never held the GPU while they overlapped.
fn mark_as_switched_out(pairs: &mut [Pair]) {
    for pair in pairs {
        if pair.verdict == Verdict::Concurrent {
            pair.reason = PairReason::ServerSwitchedOut;
            pair.verdict = pair.reason.verdict();
        }
    }
}

/// The first case that applies counts, as in docs/method.md.
fn conclude(situation: &Situation) -> Conclusion {
    let Some(&first) = situation.working.first() else {
        return explain::no_work(situation);
    };
    if situation.hides_processes {
        return Conclusion::unknown(Headline::ProcessesNotToldApart)
            .with(Remark::NeedsSeparateProcesses);
    }
    if let Some(most) = situation.pairs.first() {
        return explain::overlapping(situation, most);
    }

    // No two processes overlap, but that may be for want of data.
    if is_any_placed_by_guess(situation, first) {
        return Conclusion::unknown(Headline::NoOverlapAsPlaced).with(Remark::NeedsOffset);
    }
    if let Some(lost) = process_lost_beside_work(situation) {
        let process = situation.title(lost);
        return Conclusion::unknown(Headline::LostKernelsMayOverlap { process });
    }
    if situation.untraced.is_notable {
        return explain::turns_with_untraced(situation);
    }
    if is_other_work_lost(situation) {
        return Conclusion::unknown(Headline::OtherWorkLost);
    }

    if situation.working.len() > 1 {
        return explain::sequential(situation);
    }
    if let Some(lost) = other_process_with_much_lost(situation, first) {
        return Conclusion::unknown(Headline::OnlyKnownProcess {
            known: situation.title(first),
            lost: situation.title(lost),
        });
    }
    explain::single(situation, first)
}

fn is_any_placed_by_guess(situation: &Situation, first: ProcessId) -> bool {
    let processes = &situation.gpu.processes;
    situation
        .working
        .iter()
        .any(|&other| lack_a_common_clock(situation.timeline, &processes[first], &processes[other]))
}

/// A process whose data is lost for much of the time in which others worked.
fn process_lost_beside_work(situation: &Situation) -> Option<ProcessId> {
    let activity = situation.activity;

    for (id, process) in situation.gpu.processes.iter_enumerated() {
        let lost = &process.lost;
        let beside_any_work = lost.shared_time(&activity.busy, situation.range);
        let beside_own_work = lost.shared_time(&activity.processes[id], situation.range);
        if casts_doubt(situation, beside_any_work - beside_own_work) {
            return Some(id);
        }
    }
    None
}

fn is_other_work_lost(situation: &Situation) -> bool {
    let lost = &situation.gpu.lost_turns_or_sources;
    let beside_work = lost.shared_time(&situation.activity.busy, situation.range);
    casts_doubt(situation, beside_work)
}

fn other_process_with_much_lost(situation: &Situation, known: ProcessId) -> Option<ProcessId> {
    for (id, process) in situation.gpu.processes.iter_enumerated() {
        if id != known && casts_doubt(situation, process.lost.covered(situation.range)) {
            return Some(id);
        }
    }
    None
}

fn casts_doubt(situation: &Situation, lost: Ns) -> bool {
    let busy = situation.activity.busy.covered(situation.range);
    is_at_least(lost, DOUBTFUL_PERCENT, busy)
}
