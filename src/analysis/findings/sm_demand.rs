//! The rules for kernels that could fill more than their cap allows, or the whole GPU.

use super::facts::{Company, FindingFacts, HeldByCap, NoRoom, SmLimit};
use super::finding::Finding;
use super::in_range::{GpuInRange, ProcessInRange};
use super::mps_clients::is_oversubscribed;
use crate::analysis::threshold::is_at_least;
use crate::harmonize::ProcessId;
use crate::model::{Evidence, Intervals, Ns};

/// The share of its busy time for which a client must be held back.
const HELD_PERCENT: Ns = 20;
/// The share of a process's busy time, and of the traced time, for which the GPU must be full.
const FILLED_PERCENT: Ns = 70;
const FEWEST_FILLING_KERNELS: u64 = 20;
/// A process is not named if another fills the GPU for over this many times as long.
const MOST_FILLING_RATIO: Ns = 10;

/// A client's packed demand is often above its cap or partition.
pub fn held_by_cap(scope: &GpuInRange, subject: ProcessInRange) -> Option<Finding> {
    let client = subject.process.membership.client()?;
    let allowed_sms = subject.process.sm_ceiling(&scope.gpu.info)?;
    let demand = subject.totals.demand?;
    let busy = subject.totals.busy;
    if !is_at_least(demand.held, HELD_PERCENT, busy) {
        return None;
    }

    let is_cap_inferred = client
        .cap
        .is_some_and(|cap| cap.evidence == Evidence::Inferred);
    let limit = match client.cap {
        Some(_) => SmLimit::Cap,
        None => SmLimit::Partition,
    };
    let facts = FindingFacts::HeldByCap(HeldByCap {
        process: subject.title(),
        limit,
        is_inferred: client.evidence == Evidence::Inferred || is_cap_inferred,
        allowed_sms,
        company: company_of(scope, subject),
        held: demand.held,
        busy,
        may_be_more: demand.estimated < busy,
        dram: scope.heavy_dram_use(subject.id).map(|it| it.user.clone()),
    });

    let longest = scope.activity.demand[subject.id]
        .held
        .longest(scope.range)?;
    Some(scope.finding_about(subject.id, facts, longest))
}

fn company_of(scope: &GpuInRange, subject: ProcessInRange) -> Company {
    let mut others = scope.processes().filter(|other| other.id != subject.id);

    if !others.any(|other| scope.time_present(other.process).is_some()) {
        Company::Nobody
    } else if is_oversubscribed(scope) {
        Company::Oversubscribed
    } else {
        Company::Others
    }
}

/// Uncapped processes fill the GPU for most of the time, so that nothing fits beside them.
pub fn no_room(scope: &GpuInRange) -> Option<Finding> {
    if !is_shared(scope) {
        return None;
    }

    let sm_count = scope.gpu.info.sm_count?;
    let traced = scope.statistics.traced();
    let mut fillers: Vec<_> = scope
        .processes()
        .filter(|&subject| is_filler(scope, subject))
        .collect();

    // The sum is an upper bound, and much cheaper than the exact time.
    let sum = fillers.iter().map(time_filling).fold(0, Ns::saturating_add);
    if !is_at_least(sum, FILLED_PERCENT, traced) {
        return None;
    }

    let full = time_full(scope, &fillers, sm_count);
    if !is_at_least(full.total(), FILLED_PERCENT, traced) {
        return None;
    }

    let most = fillers.iter().map(time_filling).max()?;
    fillers.retain(|filler| time_filling(filler) >= most / MOST_FILLING_RATIO);
    let facts = FindingFacts::NoRoom(NoRoom {
        processes: fillers.iter().map(|filler| filler.title()).collect(),
        sm_count,
        full: full.total(),
        traced,
    });

    let longest = full.longest(scope.range)?;
    match fillers[..] {
        [only] => Some(scope.finding_about(only.id, facts, longest)),
        _ => Some(scope.finding(facts, longest)),
    }
}

/// Whether another process used the GPU in the range, or an MPS server stood ready for one.
fn is_shared(scope: &GpuInRange) -> bool {
    let is_present =
        |&id: &ProcessId| scope.activity.presence(scope.gpu, id).covered(scope.range) > 0;
    let present_count = scope.gpu.processes.keys().filter(is_present).count();
    present_count > 1 || scope.server_during(scope.range).is_some()
}

/// Whether a process may use the whole GPU, and does for most of its busy time.
fn is_filler(scope: &GpuInRange, subject: ProcessInRange) -> bool {
    // A partition leaves no room for others by design, even if it is the whole GPU.
    let client = subject.process.membership.client();
    let has_partition = client.is_some_and(|client| client.partition.is_some());

    !has_partition
        && subject.process.sm_ceiling(&scope.gpu.info).is_none()
        && subject.totals.kernels.count >= FEWEST_FILLING_KERNELS
        && is_at_least(time_filling(&subject), FILLED_PERCENT, subject.totals.busy)
}

fn time_filling(subject: &ProcessInRange) -> Ns {
    subject.totals.demand.map_or(0, |demand| demand.filling)
}

/// When one of the fillers is sure to have had the GPU, and filled it.
fn time_full(scope: &GpuInRange, fillers: &[ProcessInRange], sm_count: u32) -> Intervals {
    let activity = scope.activity;

    let mut filled = Vec::new();
    for filler in fillers {
        let filling = activity.demand[filler.id].filling(scope.range, sm_count);
        filled.push((filler.id, filling));
    }

    let full = activity.while_switched_in(&filled);
    if scope.statistics.sharing.is_all_together() {
        return full;
    }

    // A kernel fills nothing while it is switched out, which it may be whenever a smaller kernel is
    // in flight.
    let mut smaller_kernels = Vec::new();
    for (id, busy) in activity.processes.iter_enumerated() {
        let smaller = busy.without(&activity.demand[id].filling(scope.range, sm_count));
        smaller_kernels.push((id, smaller));
    }
    full.without(&activity.while_switched_in(&smaller_kernels))
}
