//! What a neighbour costs: each kernel's duration alone, against that beside each other process.
//!
//! An execution of a kernel is *alone* if no other process has work in flight during it. It is
//! *beside* a process that has work in flight for at least half of it. Other executions count for
//! neither. An untraced process's turns stand for its work.
//!
//! ```text
//! kernel       ======   ==========   ========
//! neighbour               ==========        ====
//!              alone    beside       neither
//! ```

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::analysis::activity::{GpuActivity, work_tracks};
use crate::analysis::durations::{Bins, Distribution, FEWEST_EXECUTIONS, Histogram, TimedEvent};
use crate::harmonize::{Gpu, ProcessId, Timeline};
use crate::model::{EventKind, EventRef, EventTypeId, Ns, Span};

/// One kernel, by name and launch shape, beside one neighbour, which is a process as a rule.
#[derive(Clone, Debug)]
pub struct NeighbourCost<Neighbour = ProcessId> {
    pub type_id: EventTypeId,
    pub neighbour: Neighbour,
    pub alone: Option<Distribution>,
    pub beside: Distribution,
    /// How many of the executions beside the neighbour were beside a third process too.
    pub with_others: u64,
    /// The bins that both histograms share.
    pub bins: Bins,
    pub histogram_alone: Histogram,
    pub histogram_beside: Histogram,
    /// The longest execution beside the neighbour.
    pub longest: EventRef,
}

impl<Neighbour> NeighbourCost<Neighbour> {
    pub fn slowdown(&self) -> Option<f64> {
        self.beside.ratio_to(self.alone?)
    }

    /// Whether a third process was there too in at least half of the executions.
    pub fn may_be_due_to_others(&self) -> bool {
        2 * self.with_others >= self.beside.count
    }
}

/// The executions of one kernel, sorted by their company.
pub struct ExecutionsByCompany<Neighbour> {
    pub alone: Vec<Ns>,
    beside: BTreeMap<Neighbour, BesideNeighbour>,
}

impl<Neighbour> Default for ExecutionsByCompany<Neighbour> {
    fn default() -> Self {
        Self {
            alone: Vec::new(),
            beside: BTreeMap::new(),
        }
    }
}

#[derive(Default)]
struct BesideNeighbour {
    /// With no third process there.
    only: Executions,
    with_others: Executions,
}

#[derive(Default)]
struct Executions {
    durations: Vec<Ns>,
    longest: Option<TimedEvent>,
}

impl<Neighbour: Copy + Ord> ExecutionsByCompany<Neighbour> {
    /// Unless all of the company is known, others may have been there too.
    #[inline]
    pub fn add_beside(&mut self, company: &[Neighbour], is_all_known: bool, execution: TimedEvent) {
        for &neighbour in company {
            let beside = self.beside.entry(neighbour).or_default();
            let executions = if company.len() == 1 && is_all_known {
                &mut beside.only
            } else {
                &mut beside.with_others
            };
            executions.durations.push(execution.duration);
            executions.longest = executions.longest.max(Some(execution));
        }
    }
}

/// The kernel and neighbour with the most time side by side come first.
pub fn neighbour_costs(
    timeline: &Timeline,
    gpu: &Gpu,
    activity: &GpuActivity,
    process: ProcessId,
    range: Span,
) -> Vec<NeighbourCost> {
    let is_shared = activity.overlap.covered(range) + activity.neighbour_turns.covered(range) > 0;
    if !is_shared || activity.processes[process].is_empty() {
        return Vec::new();
    }

    costs_of(sort_by_company(timeline, gpu, activity, process, range))
}

pub fn costs_of<Neighbour: Copy + Ord>(
    by_type: FxHashMap<EventTypeId, ExecutionsByCompany<Neighbour>>,
) -> Vec<NeighbourCost<Neighbour>> {
    let mut costs = Vec::new();
    for (type_id, mut executions) in by_type {
        let alone = Distribution::of(&mut executions.alone);
        for (neighbour, beside) in executions.beside {
            if let Some(cost) = cost_of(type_id, neighbour, &executions.alone, alone, beside) {
                costs.push(cost);
            }
        }
    }

    costs.sort_by_key(|cost| (-cost.beside.typical_total(), cost.type_id, cost.neighbour));
    costs
}

fn sort_by_company(
    timeline: &Timeline,
    gpu: &Gpu,
    activity: &GpuActivity,
    id: ProcessId,
    range: Span,
) -> FxHashMap<EventTypeId, ExecutionsByCompany<ProcessId>> {
    let process = &gpu.processes[id];
    let source = timeline.source(process.source());
    let lost_by_others = gpu.lost_by_others(id);
    let mut overlap = activity.overlap.cursor();
    let mut untraced_turns = activity.neighbour_turns.cursor();

    let mut neighbours = Vec::new();
    for other in possible_neighbours(gpu, activity, id) {
        neighbours.push((other, activity.presence(gpu, other).cursor()));
    }
    let is_company_known = activity.pairs.left_out.is_none();

    let mut by_type = FxHashMap::<_, ExecutionsByCompany<_>>::default();
    let mut company = Vec::new();
    for track in work_tracks(timeline, process) {
        timeline.for_each_event(track, range, |found| {
            let span = found.span;
            let duration = span.duration();
            let type_id = found.type_id();
            if duration == 0 || source.event_type(type_id).kind != EventKind::Kernel {
                return;
            }

            let executions = by_type.entry(type_id).or_default();
            let beside_untraced = untraced_turns.covered(span);
            let shared = overlap.covered(span).saturating_add(beside_untraced);
            if shared == 0 && lost_by_others.covered(span) == 0 {
                executions.alone.push(duration);
            }

            let half = duration - duration / 2;
            if shared < half {
                return;
            }

            company.clear();
            for (neighbour, presence) in &mut neighbours {
                if presence.covered(span) >= half {
                    company.push(*neighbour);
                }
            }
            let event = found.reference;
            executions.add_beside(&company, is_company_known, TimedEvent { duration, event });
        });
    }
    by_type
}

/// Those that it overlaps anywhere, and those that are known only by their turns.
fn possible_neighbours(gpu: &Gpu, activity: &GpuActivity, id: ProcessId) -> Vec<ProcessId> {
    let mut neighbours = activity.partners[id].clone();
    if !activity.neighbour_turns.is_empty() {
        let is_untraced = |&other: &ProcessId| gpu.processes[other].is_untraced_neighbour;
        neighbours.extend(gpu.processes.keys().filter(is_untraced));
    }

    neighbours.retain(|&other| other != id);
    neighbours.sort_unstable();
    neighbours.dedup();
    neighbours
}

fn cost_of<Neighbour>(
    type_id: EventTypeId,
    neighbour: Neighbour,
    durations_alone: &[Ns],
    alone: Option<Distribution>,
    beside: BesideNeighbour,
) -> Option<NeighbourCost<Neighbour>> {
    // Executions beside several processes are used only if there are too few beside this one only.
    let mut used = beside.only;
    let mut with_others = 0;
    if (used.durations.len() as u64) < FEWEST_EXECUTIONS {
        with_others = beside.with_others.durations.len() as u64;
        used.durations.extend(beside.with_others.durations);
        used.longest = used.longest.max(beside.with_others.longest);
    }

    let longest = used.longest?;
    let all_durations = durations_alone.iter().chain(&used.durations);
    let bins = Bins::covering(longest.duration, all_durations);

    Some(NeighbourCost {
        type_id,
        neighbour,
        alone,
        beside: Distribution::of(&mut used.durations)?,
        with_others,
        histogram_alone: bins.histogram(durations_alone),
        histogram_beside: bins.histogram(&used.durations),
        bins,
        longest: longest.event,
    })
}

/// The time that a process's kernels took beside one neighbour, and would have taken alone.
#[derive(Default)]
struct TimeBeside {
    taken: f64,
    if_alone: f64,
}

/// How much longer a process's kernels take beside one neighbour.
#[derive(Clone, Copy, Debug)]
pub struct Slowdown {
    pub neighbour: ProcessId,
    /// The ratio of the medians over the kernels with enough executions, weighted by time.
    pub ratio: f64,
}

/// The slowdown beside the neighbour that costs most.
pub fn worst_slowdown(costs: &[NeighbourCost]) -> Option<Slowdown> {
    let mut by_neighbour = BTreeMap::<ProcessId, TimeBeside>::new();
    for cost in costs {
        let Some(slowdown) = cost.slowdown() else {
            continue;
        };

        let taken = cost.beside.count as f64 * cost.beside.median as f64;
        let time = by_neighbour.entry(cost.neighbour).or_default();
        time.taken += taken;
        time.if_alone += taken / slowdown;
    }

    by_neighbour
        .into_iter()
        .map(|(neighbour, time)| Slowdown {
            neighbour,
            ratio: time.taken / time.if_alone,
        })
        .max_by(|a, b| a.ratio.total_cmp(&b.ratio))
}
