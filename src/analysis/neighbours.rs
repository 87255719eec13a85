//! What a neighbour costs: each kernel's duration alone, against that beside each other process.

use crate::harmonize::ProcessId;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::distribution::{BINS, histogram};
use super::{Distribution, FEWEST_RUNS, GpuActivity};
use crate::harmonize::{Gpu, Timeline};
use crate::model::{EventKind, EventRef, EventTypeId, Ns, Span};

/// One kernel, by name and launch shape, beside one other process.
#[derive(Clone, Debug)]
pub struct NeighbourCost {
    pub type_id: EventTypeId,
    /// An index into the GPU's processes.
    pub neighbour: ProcessId,
    pub alone: Option<Distribution>,
    pub beside: Distribution,
    /// How many of those runs were beside a third process too.
    pub with_others: u64,
    /// Of the runs alone and of those beside, over the same extent.
    pub histograms: [[u32; BINS]; 2],
    pub extent: (Ns, Ns),
    /// The longest run beside the neighbour.
    pub longest: EventRef,
}

impl NeighbourCost {
    /// Says so where the cost may be a third process's.
    pub fn neighbour_text(&self, gpu: &Gpu) -> String {
        let others = if 2 * self.with_others >= self.beside.count {
            " and others"
        } else {
            ""
        };
        format!("{}{others}", gpu.processes[self.neighbour].title)
    }

    pub fn slowdown(&self) -> Option<f64> {
        self.beside.ratio_to(self.alone?)
    }
}

#[derive(Default)]
struct Runs {
    alone: Vec<Ns>,
    /// By neighbour: the runs beside it only, and those beside others too.
    beside: BTreeMap<ProcessId, [Beside; 2]>,
}

#[derive(Default)]
struct Beside {
    durations: Vec<Ns>,
    longest: Option<(Ns, EventRef)>,
}

/// A run is alone if no other process has work in flight during it, and beside one that has for at least half of it.
/// An untraced process's turns stand for its work. Other runs count for neither.
/// The most time beside comes first.
pub(super) fn neighbour_costs(
    timeline: &Timeline,
    gpu: &Gpu,
    activity: &GpuActivity,
    index: ProcessId,
    window: Span,
) -> Vec<NeighbourCost> {
    if activity.overlap.covered(window) == 0 && activity.neighbour_turns.covered(window) == 0 {
        return Vec::new();
    }
    let (process, mut by_type) = (&gpu.processes[index], FxHashMap::<_, Runs>::default());
    let source = timeline.source(process.source());
    let others = || gpu.processes.keys().filter(|&other| other != index);
    let unknown = gpu.lost_by_others(index);

    let mut rivals = Vec::new();
    for other in others() {
        let presence = activity.presence(gpu, other);
        if !presence.is_empty() {
            rivals.push((other, presence.cursor()));
        }
    }

    let mut overlap = activity.overlap.cursor();
    let mut neighbour_turns = activity.neighbour_turns.cursor();
    let mut company = Vec::new();
    for &track in process
        .tracks
        .iter()
        .filter(|&&track| timeline.track(track).is_work())
    {
        timeline.for_each_event(track, window, |found| {
            let (event, span) = (found.reference, found.span);
            let (type_id, length) = (found.type_id(), span.duration());
            if length == 0 || source.event_type(type_id).kind != EventKind::Kernel {
                return;
            }
            let runs = by_type.entry(type_id).or_default();
            let shared = overlap
                .covered(span)
                .saturating_add(neighbour_turns.covered(span));
            if shared == 0 && unknown.covered(span) == 0 {
                runs.alone.push(length);
            }
            let half = length - length / 2;
            company.clear();
            if shared >= half {
                company.extend(
                    rivals
                        .iter_mut()
                        .filter_map(|(other, busy)| (busy.covered(span) >= half).then_some(*other)),
                );
            }
            for &other in &company {
                let beside =
                    &mut runs.beside.entry(other).or_default()[usize::from(company.len() > 1)];
                beside.durations.push(length);
                beside.longest = beside.longest.max(Some((length, event)));
            }
        });
    }
    let mut costs = Vec::new();
    for (type_id, mut runs) in by_type {
        let alone = Distribution::of(&mut runs.alone);
        for (
            neighbour,
            [
                Beside {
                    mut durations,
                    longest,
                },
                crowded,
            ],
        ) in runs.beside
        {
            let crowded = if (durations.len() as u64) < FEWEST_RUNS {
                crowded
            } else {
                Beside::default()
            };
            let Some((most, longest)) = longest.max(crowded.longest) else {
                continue;
            };
            let with_others = crowded.durations.len() as u64;
            durations.extend(crowded.durations);
            let extent = runs
                .alone
                .iter()
                .chain(&durations)
                .fold((most, most), |(min, max), &run| {
                    (min.min(run), max.max(run))
                });
            let histograms =
                [&runs.alone, &durations].map(|durations| histogram(durations, extent));
            let cost = |beside| NeighbourCost {
                type_id,
                neighbour,
                alone,
                beside,
                with_others,
                histograms,
                extent,
                longest,
            };
            costs.extend(Distribution::of(&mut durations).map(cost));
        }
    }
    costs.sort_by_key(|cost| {
        (
            -cost.beside.median.saturating_mul(cost.beside.count as Ns),
            cost.type_id,
            cost.neighbour,
        )
    });
    costs
}

/// The neighbour that costs most, and the ratio of the medians over the kernels with enough runs, weighted by time.
pub(super) fn worst_slowdown(costs: &[NeighbourCost]) -> Option<(ProcessId, f64)> {
    let mut times = BTreeMap::<ProcessId, (f64, f64)>::new();
    for (cost, slowdown) in costs
        .iter()
        .filter_map(|cost| Some((cost, cost.slowdown()?)))
    {
        let (beside, (in_all, if_alone)) = (
            cost.beside.count as f64 * cost.beside.median as f64,
            times.entry(cost.neighbour).or_default(),
        );
        (*in_all, *if_alone) = (*in_all + beside, *if_alone + beside / slowdown);
    }
    times
        .into_iter()
        .map(|(neighbour, (beside, alone))| (neighbour, beside / alone))
        .max_by(|a, b| a.1.total_cmp(&b.1))
}
