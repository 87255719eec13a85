//! The rule for two processes that take turns, though their kernels would fit side by side.

use super::facts::{FindingFacts, MpsCouldHelp, Standstill, TurnTaking};
use super::finding::Finding;
use super::in_range::{GpuInRange, ProcessInRange};
use crate::analysis::gpu_kind::GpuKind;
use crate::analysis::sharing::Verdict;
use crate::analysis::threshold::is_at_least;
use crate::model::{Ns, Span};

/// The share of its busy time for which a process must need at most half of the SMs.
const SMALL_PERCENT: Ns = 50;
/// The share of the smaller busy time for which two processes must overlap.
const TURN_TAKING_PERCENT: Ns = 20;
/// The turns that each must have where their kernels do not overlap.
const FEWEST_TURNS: usize = 20;

/// Two processes that take turns, and where that shows.
struct Rivals<'a> {
    processes: [ProcessInRange<'a>; 2],
    turn_taking: TurnTaking,
    span: Span,
}

pub fn mps_could_help(scope: &GpuInRange) -> Option<Finding> {
    // Whoever divides a GPU with MIG wants its users apart.
    if scope.gpu_kind != GpuKind::WholeGpu {
        return None;
    }

    let rivals = overlapping_rivals(scope).or_else(|| alternating_rivals(scope))?;

    let needs_dram = |rival: &ProcessInRange| scope.heavy_dram_use(rival.id).is_some();
    let is_small = |&subject: &ProcessInRange| is_small_and_without_mps(scope, subject);
    let small_count = scope
        .processes()
        .filter(|it| it.totals.busy > 0)
        .filter(is_small)
        .count();

    let facts = FindingFacts::MpsCouldHelp(MpsCouldHelp {
        processes: rivals.processes.map(ProcessInRange::title),
        turn_taking: rivals.turn_taking,
        standstill: worst_standstill(rivals.processes),
        both_need_dram: rivals.processes.iter().all(needs_dram),
        other_count: small_count.saturating_sub(rivals.processes.len()),
    });
    Some(scope.finding(facts, rivals.span))
}

/// The slowdown of kernels is no measure of what turns cost: it compares medians, and a switch cuts
/// only a few kernels.
fn worst_standstill(rivals: [ProcessInRange; 2]) -> Option<Standstill> {
    let share = |it: &Standstill| it.switched_out as f64 / it.busy as f64;

    let standstills = rivals.into_iter().filter_map(standstill_of);
    standstills.max_by(|one, other| share(one).total_cmp(&share(other)))
}

fn standstill_of(subject: ProcessInRange) -> Option<Standstill> {
    let switched_out = subject.totals.switched_out.filter(|&time| time > 0)?;
    Some(Standstill {
        process: subject.title(),
        switched_out,
        busy: subject.totals.busy,
    })
}

fn overlapping_rivals<'a>(scope: &GpuInRange<'a>) -> Option<Rivals<'a>> {
    for pair in &scope.statistics.sharing.pairs {
        let [a, b] = pair.overlap.pair.map(|id| scope.process(id));
        let smaller_busy_time = a.totals.busy.min(b.totals.busy);

        if pair.verdict == Verdict::TimeSliced
            && is_small_and_without_mps(scope, a)
            && is_small_and_without_mps(scope, b)
            && is_at_least(pair.overlap.total, TURN_TAKING_PERCENT, smaller_busy_time)
        {
            return Some(Rivals {
                processes: [a, b],
                turn_taking: TurnTaking::Overlap(pair.overlap.total),
                span: pair.overlap.longest,
            });
        }
    }
    None
}

/// Kernels much shorter than a turn are seldom cut by a switch, so their bars do not overlap. Such
/// rivals show by their many turns, and by kernels that queue.
fn alternating_rivals<'a>(scope: &GpuInRange<'a>) -> Option<Rivals<'a>> {
    let mut candidates = scope.processes().filter(|&subject| {
        turn_count(scope, subject) >= FEWEST_TURNS
            && is_small_and_without_mps(scope, subject)
            && may_queue(subject)
    });

    let first = candidates.next()?;
    let work_of_first = first.process.gpu_bounds?;
    for second in candidates {
        let Some(work_of_second) = second.process.gpu_bounds else {
            continue;
        };

        let span = work_of_first.clipped(work_of_second).clipped(scope.range);
        if span.duration() > 0 {
            let turns = turn_count(scope, first) + turn_count(scope, second);
            return Some(Rivals {
                processes: [first, second],
                turn_taking: TurnTaking::TurnCount(turns),
                span,
            });
        }
    }
    None
}

fn is_small_and_without_mps(scope: &GpuInRange, subject: ProcessInRange) -> bool {
    let ProcessInRange {
        process, totals, ..
    } = subject;
    if process.membership.client().is_some() {
        return false;
    }

    // With a server there, `not-mps-client` says it better.
    if let Some(present) = scope.time_present(process)
        && scope.server_during(present).is_some()
    {
        return false;
    }

    let Some(demand) = totals.demand else {
        return false;
    };
    is_at_least(demand.small, SMALL_PERCENT, totals.busy)
}

fn turn_count(scope: &GpuInRange, subject: ProcessInRange) -> usize {
    let turns = &scope.activity.turns[subject.id];
    turns.touching(scope.range).len()
}

/// Whether its kernels wait for longer than they run, or their waits are not known.
fn may_queue(subject: ProcessInRange) -> bool {
    let totals = subject.totals;
    let Some(waits) = totals.waits else {
        return true;
    };
    waits.median_wait.saturating_mul(totals.kernels.count as Ns) > totals.busy
}
