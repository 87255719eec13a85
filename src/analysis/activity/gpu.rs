//! When one GPU and each of its processes had work in flight, and when each had its turn.
//!
//! The rows of a process overlap, so their totals cannot just be added. They are merged here once,
//! and the busy time in any range then takes two searches.

use std::sync::Arc;

use rayon::prelude::*;
use typed_index_collections::TiVec;

use super::demand::Demand;
use super::in_flight::{DividedTime, Owners};
use super::launches::CallIndex;
use super::switched_out::{SwitchedOut, TurnsOfGpu};
use super::tracks::{time_covered, work_tracks};
use crate::analysis::overlaps::AllOverlaps;
use crate::harmonize::{Gpu, Process, ProcessId, Timeline};
use crate::model::{Intervals, Ns, Span};

#[derive(Default)]
pub struct GpuActivity {
    /// When each process had work in flight.
    pub processes: TiVec<ProcessId, Arc<Intervals>>,
    /// When any process had work in flight.
    pub busy: Arc<Intervals>,
    /// When two or more processes had work in flight.
    pub overlap: Arc<Intervals>,
    /// The part of `overlap` in which they ran at once. It is set after the pairs are judged.
    pub together: Together,
    /// The processes that overlap anywhere on the timeline.
    pub pairs: AllOverlaps<ProcessId>,
    /// For each process, the others in those pairs.
    pub partners: TiVec<ProcessId, Vec<ProcessId>>,
    /// When exactly one process had work in flight, and no untraced neighbour held the GPU.
    pub alone: Arc<Intervals>,
    /// Whose each interval of `alone` is.
    owners: Owners,

    /// When any context held the GPU.
    pub all_turns: Arc<Intervals>,
    /// When an untraced neighbour held the GPU.
    pub neighbour_turns: Intervals,
    /// When work was in flight, or an untraced neighbour held the GPU.
    pub occupied: Arc<Intervals>,
    /// The turns of each process: when its contexts held the GPU.
    pub turns: TiVec<ProcessId, Intervals>,
    /// When each process had work in flight while another's context held the GPU.
    pub switched_out: TiVec<ProcessId, SwitchedOut>,

    pub demand: TiVec<ProcessId, Demand>,
    pub launches: TiVec<ProcessId, CallIndex>,
}

/// When processes really ran at once.
#[derive(Default)]
pub struct Together {
    pub time: Arc<Intervals>,
    /// The part of `time` in which no context switch says who had the GPU, while an outsider was in
    /// flight too or what else ran is lost.
    pub disputed: Intervals,
}

impl GpuActivity {
    pub fn new(timeline: &Timeline, gpu: &Gpu) -> Self {
        let (mut activity, (demand, launches)) = rayon::join(
            || Self::of_work_in_flight(timeline, gpu),
            || {
                rayon::join(
                    || map_processes(gpu, |process| Demand::new(timeline, gpu, process)),
                    || map_processes(gpu, |process| CallIndex::new(timeline, process)),
                )
            },
        );
        activity.demand = demand;
        activity.launches = launches;

        activity.add_turns(timeline, gpu);
        activity.add_untraced_neighbours(gpu);
        activity
    }

    fn of_work_in_flight(timeline: &Timeline, gpu: &Gpu) -> Self {
        let processes = map_processes(gpu, |process| {
            Arc::new(time_covered(timeline, work_tracks(timeline, process)))
        });
        let divided = DividedTime::new(&processes);

        Self {
            partners: divided.pairs.partners(processes.len()).into(),
            processes,
            occupied: divided.busy.clone(),
            busy: divided.busy,
            overlap: divided.overlap,
            pairs: divided.pairs,
            alone: divided.alone,
            owners: divided.owners,
            ..Self::default()
        }
    }

    fn add_turns(&mut self, timeline: &Timeline, gpu: &Gpu) {
        let all = TurnsOfGpu::new(timeline, gpu);

        for (process, busy) in gpu.processes.iter().zip(&self.processes) {
            let turns = time_covered(timeline, process.turns.tracks.iter().copied());
            self.turns.push(turns);
            self.switched_out.push(all.switched_out(process, busy));
        }
        self.all_turns = all.time;
    }

    /// The time in any of the sets, each less the time that its process was switched out.
    pub fn while_switched_in(&self, sets: &[(ProcessId, Intervals)]) -> Intervals {
        let mut parts = Vec::new();
        for (process, set) in sets {
            parts.push(set.without(self.switched_out[*process].outside_own_turns()));
        }

        // Between two turns nobody is switched out.
        let any = Intervals::any_of(sets.iter().map(|(_, set)| set));
        parts.push(any.without(&self.all_turns));
        Intervals::any_of(&parts)
    }

    /// A traced process is not alone while a neighbour holds the GPU, although its kernel may be
    /// the only one in flight.
    fn add_untraced_neighbours(&mut self, gpu: &Gpu) {
        let neighbours = gpu
            .processes
            .keys()
            .filter(|&process| gpu.processes[process].is_untraced_neighbour);
        self.neighbour_turns = Intervals::any_of(neighbours.map(|process| &self.turns[process]));
        if self.neighbour_turns.is_empty() {
            return;
        }

        let mut alone = Intervals::default();
        let mut owners = Owners::default();
        for (interval, span) in self.alone.iter().enumerate() {
            self.neighbour_turns.for_each_gap(span, |part| {
                alone.push(part);
                owners.push(self.owner(interval));
            });
        }

        self.alone = Arc::new(alone);
        self.owners = owners;
        self.occupied = Arc::new(Intervals::any_of([&*self.busy, &self.neighbour_turns]));
    }

    pub fn has_work(&self) -> bool {
        !self.busy.is_empty()
    }

    /// When a process had work in flight. For an untraced neighbour, its turns stand for that.
    pub fn presence(&self, gpu: &Gpu, process: ProcessId) -> &Intervals {
        if gpu.processes[process].is_untraced_neighbour {
            &self.turns[process]
        } else {
            &self.processes[process]
        }
    }

    /// From the first start of work in the range to its last end.
    pub fn span_in(&self, range: Span) -> Option<Span> {
        self.busy.bounds_in(range)
    }

    /// The time that shares are of: the range, but an end that is left open stops at the work.
    pub fn whole_of(&self, range: Span) -> Span {
        range.closed_at(self.span_in(range).unwrap_or_default())
    }

    /// The process that ran in an interval of `alone`.
    pub fn owner(&self, interval: usize) -> ProcessId {
        self.owners.of(interval)
    }

    /// The process that has all of `alone`, if no other has any work.
    pub fn sole_owner(&self) -> Option<ProcessId> {
        self.owners.sole()
    }

    /// The part of a process's time in `alone` in which others may have run.
    pub fn alone_while_others_are_lost(&self, gpu: &Gpu, process: ProcessId, range: Span) -> Ns {
        if gpu.lost.is_empty() || self.processes[process].is_empty() {
            return 0;
        }

        let mut time = 0;
        for lost in gpu.lost_by_others(process).clipped(range) {
            for interval in self.alone.touching(lost) {
                if self.owner(interval) == process {
                    time += self.alone.get(interval).clipped(lost).duration();
                }
            }
        }
        time
    }
}

/// Computes a value for each of a GPU's processes, in parallel.
fn map_processes<T: Send>(
    gpu: &Gpu,
    compute: impl Fn(&Process) -> T + Sync + Send,
) -> TiVec<ProcessId, T> {
    let values: Vec<_> = gpu.processes.raw.par_iter().map(compute).collect();
    values.into()
}
