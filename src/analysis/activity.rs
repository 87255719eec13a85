//! When each process and each GPU had kernels or graphs in flight. Rows overlap, so their totals cannot just be added.

use crate::harmonize::ProcessId;
use std::sync::Arc;
use typed_index_collections::TiVec;

use rayon::prelude::*;

use super::pairs::{Overlap, overlaps};
use super::sweep::{Edge, for_each_edge};
use super::{Demand, Launches, Together};
use crate::harmonize::{Gpu, Process, Timeline};
use crate::model::{Evidence, Intervals, Ns, Span, TrackKind, TrackRef};

#[derive(Default)]
pub struct GpuActivity {
    /// Parallel to the GPU's processes.
    pub processes: TiVec<ProcessId, Arc<Intervals>>,
    pub busy: Arc<Intervals>,
    /// Two or more processes.
    pub overlap: Arc<Intervals>,
    /// The part of that in which they ran at once. It follows from the verdicts, so it is set after them.
    pub together: Together,
    /// Over the whole timeline.
    pub(super) pairs: Vec<Overlap<ProcessId>>,
    /// When any context held the GPU.
    pub(super) all_turns: Intervals,
    /// When an untraced neighbour held the GPU.
    pub neighbour_turns: Intervals,
    /// That, or a kernel in flight.
    pub occupied: Arc<Intervals>,
    /// Exactly one process had work in flight, and no untraced neighbour held the GPU.
    pub alone: Arc<Intervals>,
    /// Whose each interval of `alone` is. One entry stands for all where only one process has work.
    owners: Vec<u32>,
    /// When each process's contexts held the GPU. This and the next three are parallel to the GPU's processes.
    pub resident: TiVec<ProcessId, Intervals>,
    /// When its kernels were in flight while another's context held the GPU.
    pub switched_out: TiVec<ProcessId, Intervals>,
    pub demand: TiVec<ProcessId, Demand>,
    pub launches: TiVec<ProcessId, Launches>,
}

impl GpuActivity {
    pub(super) fn new(timeline: &Timeline, gpu: &Gpu) -> Self {
        let indexes = |process| {
            (
                Demand::new(timeline, gpu, process),
                Launches::new(timeline, process),
            )
        };
        let (mut activity, (demand, launches)) = rayon::join(
            || Self::in_flight(timeline, gpu),
            || {
                gpu.processes
                    .raw
                    .par_iter()
                    .map(indexes)
                    .unzip::<_, _, Vec<_>, Vec<_>>()
            },
        );
        activity.demand = demand.into();
        activity.launches = launches.into();

        for (process, busy) in gpu.processes.iter().zip(&activity.processes) {
            activity
                .resident
                .push(union_of(timeline, &process.turns.tracks, |_| true));
            activity
                .switched_out
                .push(switched_out(timeline, gpu, process, busy));
        }

        activity.all_turns = union_of(timeline, &gpu.turn_tracks, |_| true);
        activity.occupied = activity.busy.clone();
        activity.add_neighbour_turns(gpu);
        activity
    }

    fn in_flight(timeline: &Timeline, gpu: &Gpu) -> Self {
        let is_work = |kind| matches!(kind, TrackKind::Work(_));
        let processes: Vec<_> = gpu
            .processes
            .raw
            .par_iter()
            .map(|process| Arc::new(union_of(timeline, &process.tracks, is_work)))
            .collect();
        let working: Vec<_> = (0..processes.len())
            .filter(|&process| !processes[process].is_empty())
            .collect();
        if let [only] = working[..] {
            let busy = processes[only].clone();
            return Self {
                processes: processes.into(),
                alone: busy.clone(),
                busy,
                owners: vec![only as u32],
                ..Self::default()
            };
        }
        let sets: Vec<_> = processes.iter().map(AsRef::as_ref).collect();
        let (shared, (pairs, _)) =
            rayon::join(|| Self::shared_by(&sets), || overlaps(&sets, Span::ALL));
        Self {
            processes: processes.into(),
            pairs,
            ..shared
        }
    }

    fn shared_by(processes: &[&Intervals]) -> Self {
        let ([mut busy, mut overlap, mut alone], mut owners) =
            (<[Intervals; 3]>::default(), Vec::new());
        // Where one process is in flight, the XOR of those in flight names it.
        let (mut in_flight, mut owner, mut since) = (0, 0, 0);
        for_each_edge(
            processes,
            Span::ALL,
            |Edge {
                 time,
                 set,
                 is_start,
                 ..
             }| {
                let stretch = Span::new(if in_flight > 0 { since } else { time }, time);
                busy.cover(stretch);
                if stretch.duration() > 0 && in_flight == 1 {
                    alone.push(stretch);
                    owners.push(owner as u32);
                } else if stretch.duration() > 0 {
                    overlap.cover(stretch);
                }
                (in_flight, owner, since) = (
                    if is_start {
                        in_flight + 1
                    } else {
                        in_flight - 1
                    },
                    owner ^ set,
                    time,
                );
            },
        );
        Self {
            busy: Arc::new(busy),
            overlap: Arc::new(overlap),
            alone: Arc::new(alone),
            owners,
            ..Self::default()
        }
    }

    /// A traced process is not alone while a neighbour holds the GPU, although its kernel may be the only one in flight.
    fn add_neighbour_turns(&mut self, gpu: &Gpu) {
        let neighbours = gpu
            .processes
            .keys()
            .filter(|&index| gpu.processes[index].is_untraced_neighbour);
        self.neighbour_turns = Intervals::any_of(neighbours.map(|index| &self.resident[index]));
        if self.neighbour_turns.is_empty() {
            return;
        }

        let mut alone = Intervals::default();
        let mut owners = Vec::new();
        for (interval, span) in self.alone.iter().enumerate() {
            self.neighbour_turns.for_each_gap(span, |part| {
                alone.push(part);
                owners.push(self.owner(interval).index() as u32);
            });
        }

        self.alone = Arc::new(alone);
        self.owners = owners;
        self.occupied = Arc::new(Intervals::any_of([&*self.busy, &self.neighbour_turns]));
    }

    /// When a process had work in flight. For an untraced neighbour, its turns stand for that.
    pub fn presence(&self, gpu: &Gpu, process: ProcessId) -> &Intervals {
        if gpu.processes[process].is_untraced_neighbour {
            &self.resident[process]
        } else {
            &self.processes[process]
        }
    }

    /// From the first start of work in the window to its last end.
    pub fn span_in(&self, window: Span) -> Option<Span> {
        let touching = self.busy.touching(window);
        if touching.is_empty() {
            return None;
        }
        Some(
            self.busy
                .get(touching.start)
                .hull(self.busy.get(touching.end - 1))
                .clipped(window),
        )
    }

    /// The time that shares are of: the window, with an end that is left open stopping at the work.
    pub fn whole_of(&self, window: Span) -> Span {
        let work = self.span_in(window).unwrap_or_default();
        let start = if window.start == Ns::MIN {
            work.start.min(window.end)
        } else {
            window.start
        };
        let end = if window.end == Ns::MAX {
            work.end.max(window.start)
        } else {
            window.end
        };
        Span::new(start, end)
    }

    /// The process that ran in an interval of `alone`.
    pub fn owner(&self, interval: usize) -> ProcessId {
        ProcessId::new(self.owners[interval.min(self.owners.len() - 1)] as usize)
    }

    /// The part of a process's time in `alone` in which others may have run.
    pub fn alone_while_others_are_lost(&self, gpu: &Gpu, process: ProcessId, window: Span) -> Ns {
        if gpu.lost.is_empty() || self.processes[process].is_empty() {
            return 0;
        }

        let mut time = 0;
        for lost in gpu.lost_by_others(process).clipped(window) {
            for interval in self.alone.touching(lost) {
                if self.owner(interval) == process {
                    time += self.alone.get(interval).clipped(lost).duration();
                }
            }
        }
        time
    }

    pub fn has_work(&self) -> bool {
        !self.busy.is_empty()
    }
}

fn switched_out(timeline: &Timeline, gpu: &Gpu, process: &Process, busy: &Intervals) -> Intervals {
    // Without turns of its own, any of the others' could be its own.
    if process.turns.tracks.is_empty() || busy.is_empty() {
        return Intervals::default();
    }

    let mut other_turns = gpu.turn_tracks.clone();
    for ally in &gpu.processes {
        if ally.key == process.key || are_recorded_clients_of_one_server(ally, process) {
            other_turns.retain(|track| !ally.turns.tracks.contains(track));
        }
    }
    busy.intersection(&union_of(timeline, &other_turns, |_| true))
}

/// Such processes are switched in and out together, whenever an outsider has its turn.
pub(super) fn are_recorded_clients_of_one_server(a: &Process, b: &Process) -> bool {
    let (Some(a), Some(b)) = (a.membership.client(), b.membership.client()) else {
        return false;
    };
    a.server == b.server && a.evidence.min(b.evidence) == Evidence::Recorded
}

/// The time in which any of the chosen tracks has an event, on the timeline's clock.
pub(super) fn union_of(
    timeline: &Timeline,
    tracks: &[TrackRef],
    is_chosen: impl Fn(TrackKind) -> bool,
) -> Intervals {
    let chosen = tracks
        .iter()
        .filter(|&&track| is_chosen(timeline.track(track).key.kind));
    let rows = chosen.flat_map(|&track| {
        timeline
            .track(track)
            .rows()
            .iter()
            .map(move |row| (row.spans(), timeline.offset(track.source)))
    });
    Intervals::union(&rows.collect::<Vec<_>>())
}
