//! When each process and each GPU had kernels or graphs in flight. Rows overlap, so their totals cannot just be added.

use std::sync::Arc;

use rayon::prelude::*;

use super::pairs::{Overlap, overlaps};
use super::sweep::{Edge, for_each_edge};
use super::{Demand, Launches};
use crate::harmonize::{Gpu, Process, Timeline};
use crate::model::{Evidence, Intervals, Span, TrackKind, TrackRef};

#[derive(Default)]
pub struct GpuActivity {
    /// Parallel to the GPU's processes.
    pub processes: Vec<Arc<Intervals>>,
    pub busy: Arc<Intervals>,
    /// Two or more processes.
    pub overlap: Intervals,
    /// Over the whole timeline.
    pub(super) pairs: Vec<Overlap>,
    /// Exactly one process.
    pub alone: Arc<Intervals>,
    /// Whose each interval of `alone` is. One entry stands for all where only one process has work.
    owners: Vec<u32>,
    /// When each process's contexts held the GPU. This and the next three are parallel to the GPU's processes.
    pub resident: Vec<Intervals>,
    /// When its kernels were in flight while another's context held the GPU.
    pub switched_out: Vec<Intervals>,
    pub demand: Vec<Demand>,
    pub launches: Vec<Launches>,
}

impl GpuActivity {
    pub(super) fn new(timeline: &Timeline, gpu: &Gpu) -> Self {
        let indexes = |process| (Demand::new(timeline, gpu, process), Launches::new(timeline, process));
        let (activity, (demand, launches)) =
            rayon::join(|| Self::in_flight(timeline, gpu), || gpu.processes.par_iter().map(indexes).unzip());
        let (resident, switched_out) = gpu
            .processes
            .iter()
            .zip(&activity.processes)
            .map(|(process, busy)| residency(timeline, gpu, process, busy))
            .unzip();
        Self { resident, switched_out, demand, launches, ..activity }
    }

    fn in_flight(timeline: &Timeline, gpu: &Gpu) -> Self {
        let is_work = |kind| matches!(kind, TrackKind::Work(_));
        let processes: Vec<_> =
            gpu.processes.par_iter().map(|process| Arc::new(union_of(timeline, &process.tracks, is_work))).collect();
        let working: Vec<_> = (0..processes.len()).filter(|&process| !processes[process].is_empty()).collect();
        if let [only] = working[..] {
            let busy = processes[only].clone();
            return Self { processes, alone: busy.clone(), busy, owners: vec![only as u32], ..Self::default() };
        }
        let sets: Vec<_> = processes.iter().map(AsRef::as_ref).collect();
        let (shared, (pairs, _)) = rayon::join(|| Self::shared_by(&sets), || overlaps(&sets, Span::ALL));
        Self { processes, pairs, ..shared }
    }

    fn shared_by(processes: &[&Intervals]) -> Self {
        let ([mut busy, mut overlap, mut alone], mut owners) = (<[Intervals; 3]>::default(), Vec::new());
        // Where one process is in flight, the XOR of those in flight names it.
        let (mut in_flight, mut owner, mut since) = (0, 0, 0);
        for_each_edge(processes, Span::ALL, |Edge { time, set, is_start, .. }| {
            let stretch = Span::new(if in_flight > 0 { since } else { time }, time);
            busy.cover(stretch);
            if stretch.duration() > 0 && in_flight == 1 {
                alone.push(stretch);
                owners.push(owner as u32);
            } else if stretch.duration() > 0 {
                overlap.cover(stretch);
            }
            (in_flight, owner, since) = (if is_start { in_flight + 1 } else { in_flight - 1 }, owner ^ set, time);
        });
        Self { busy: Arc::new(busy), overlap, alone: Arc::new(alone), owners, ..Self::default() }
    }

    /// The process that ran in an interval of `alone`.
    pub fn owner(&self, interval: usize) -> usize {
        self.owners[interval.min(self.owners.len() - 1)] as usize
    }

    pub fn has_work(&self) -> bool {
        !self.busy.is_empty()
    }
}

/// When a process held the GPU, and when it was switched out with kernels in flight.
fn residency(timeline: &Timeline, gpu: &Gpu, process: &Process, busy: &Intervals) -> (Intervals, Intervals) {
    let held_by = |is_holder: &dyn Fn(u32) -> bool| {
        union_of(timeline, &gpu.residencies, |kind| matches!(kind, TrackKind::Residency { pid, .. } if is_holder(pid)))
    };
    let server_of = |process: &Process| {
        process.membership.client().filter(|client| client.evidence == Evidence::Recorded).map(|client| client.server)
    };
    // A client's work runs in its server's context.
    let server_pid = server_of(process).and_then(|server| timeline.servers[server].pid);
    let own = held_by(&|pid| [process.pid, server_pid].contains(&Some(pid)));
    // Without a context under its own pid, as in a container, any of the others could be its own.
    if own.is_empty() {
        return Default::default();
    }
    let is_ally = |other: &&Process| {
        other.key == process.key || (server_of(other).is_some() && server_of(other) == server_of(process))
    };
    let allies: Vec<_> = gpu.processes.iter().filter(is_ally).filter_map(|ally| ally.pid).chain(server_pid).collect();
    (own, busy.intersection(&held_by(&|pid| !allies.contains(&pid))))
}

/// The time in which any of the chosen tracks has an event, on the timeline's clock.
pub(super) fn union_of(timeline: &Timeline, tracks: &[TrackRef], is_chosen: impl Fn(TrackKind) -> bool) -> Intervals {
    let chosen = tracks.iter().filter(|&&track| is_chosen(timeline.track(track).key.kind));
    let rows = chosen.flat_map(|&track| {
        timeline.track(track).rows.iter().map(move |row| (&row.spans, timeline.offset(track.source)))
    });
    Intervals::union(&rows.collect::<Vec<_>>())
}
