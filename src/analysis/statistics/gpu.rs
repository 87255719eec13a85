//! The totals of one GPU in a range of time, with those of its processes.

use rayon::prelude::*;
use typed_index_collections::{TiSlice, TiVec};

use super::counters::{CounterStatistics, counter_statistics};
use super::holders::{TurnHolder, holders};
use super::idle::{IdleTime, idle_time};
use super::own_headline::streams_remark;
use super::process::{ProcessStatistics, process_statistics};
use crate::analysis::activity::GpuActivity;
use crate::analysis::indexes::Analysis;
use crate::analysis::programs::Place;
use crate::analysis::sharing::{Headline, Sharing, judge_gpu};
use crate::analysis::tally::Tally;
use crate::harmonize::{Gpu, GpuId, ProcessId};
use crate::model::{Intervals, Ns, Span};

#[derive(Debug)]
pub struct GpuStatistics {
    pub processes: TiVec<ProcessId, ProcessStatistics>,
    /// In the order of the GPU's counters.
    pub counters: Vec<CounterStatistics>,
    pub sharing: Sharing,
    /// The one that held the GPU longest comes first.
    pub holders: Vec<TurnHolder>,

    /// From the first start of work to its last end.
    pub span: Option<Span>,
    /// The range, or without one the span of the work. Shares are of this.
    pub whole: Span,

    /// The time with any work in flight.
    pub busy: Ns,
    /// The busy time, the turns of untraced neighbours and the lost time together.
    occupied_or_lost: Ns,
    pub idle: IdleTime,
    /// The time with work of several processes in flight. Absent where a file does not tell its
    /// processes apart.
    pub overlap: Option<Ns>,
    pub longest_overlap: Option<Span>,

    /// The time from which work is known to be missing. It may lie outside the span of the work.
    pub lost: Ns,
    /// The part of `whole` for which lost data leaves it open who ran, or whether alone.
    pub lost_of_whole: Ns,

    /// The time with any process's copy or memset in flight.
    pub copying: Ns,
    /// The part of `copying` in which any kernel was in flight too.
    pub copy_overlap: Ns,
    /// Whether the file of some process cannot say which copies ran. They may then fill `idle`.
    pub lacks_copies: bool,
}

impl GpuStatistics {
    /// Leaves out the figures that `times` lacks.
    pub(super) fn new(
        times: GpuTimes,
        processes: TiVec<ProcessId, ProcessStatistics>,
        mut sharing: Sharing,
        whole: Span,
    ) -> Self {
        if let Headline::OnlyProcess { streams, .. } | Headline::OnlyTracedProcess { streams, .. } =
            &mut sharing.headline
        {
            let only = processes.iter().find(|totals| totals.busy > 0);
            *streams = only.and_then(streams_remark);
        }

        Self {
            lacks_copies: processes.iter().any(|totals| totals.lacks_copies),
            processes,
            counters: Vec::new(),
            sharing,
            holders: Vec::new(),
            span: times.span,
            whole,
            busy: times.busy,
            occupied_or_lost: times.occupied_or_lost,
            idle: IdleTime::default(),
            overlap: (!times.hides_processes).then_some(times.overlap),
            longest_overlap: None,
            lost: 0,
            lost_of_whole: times.lost_of_whole,
            copying: times.copying,
            copy_overlap: times.copy_overlap,
        }
    }

    /// The part of `whole` in which a trace was running. Where data is lost, a share of this is
    /// only a lower bound.
    pub fn traced(&self) -> Ns {
        self.occupied_or_lost + self.idle.total
    }

    /// Adds up one tally of all the processes.
    pub fn total(&self, tally_of: impl Fn(&ProcessStatistics) -> Tally) -> Tally {
        let mut total = Tally::default();
        for process in &self.processes {
            total.add(tally_of(process));
        }
        total
    }
}

pub fn statistics(analysis: &Analysis, range: Span) -> TiVec<GpuId, GpuStatistics> {
    let gpus: Vec<_> = analysis.timeline.gpus.keys().collect();
    let statistics: Vec<_> = gpus
        .into_par_iter()
        .map(|gpu| gpu_statistics(analysis, gpu, range))
        .collect();
    statistics.into()
}

fn gpu_statistics(analysis: &Analysis, id: GpuId, range: Span) -> GpuStatistics {
    let timeline = &analysis.timeline;
    let gpu = &timeline.gpus[id];
    let activity = &analysis.activity[id];
    let range = timeline.within_extract_of(gpu, range);
    let whole = activity.whole_of(range);

    let mut processes = map_places(analysis, id, |place| {
        process_statistics(analysis, place, range)
    });
    let copies = copies_on(analysis, id);
    let mut times = GpuTimes::default();
    times.add(gpu, activity, &copies, range, whole);
    times.lost_of_whole += add_time_alone(&mut processes, gpu, activity, range, whole);

    let sharing = if range == Span::ALL {
        analysis.sharing[id].clone()
    } else {
        judge_gpu(timeline, gpu, activity, range)
    };

    let mut statistics = GpuStatistics::new(times, processes, sharing, whole);
    statistics.counters = counter_statistics(timeline, &gpu.counters, range);
    statistics.holders = holders(timeline, gpu, whole);
    statistics.idle = idle_time(&gpu.traced, &activity.occupied, &copies, whole);
    statistics.lost = gpu.lost.covered(range);
    if statistics.overlap.is_some() {
        statistics.longest_overlap = activity.overlap.longest(range);
    }
    statistics
}

/// The times of a GPU that can be added up over several ranges. They mean what they do in
/// [`GpuStatistics`].
#[derive(Default)]
pub(super) struct GpuTimes {
    span: Option<Span>,
    pub busy: Ns,
    occupied_or_lost: Ns,
    overlap: Ns,
    hides_processes: bool,
    pub lost_of_whole: Ns,
    copying: Ns,
    copy_overlap: Ns,
}

impl GpuTimes {
    pub fn add(
        &mut self,
        gpu: &Gpu,
        activity: &GpuActivity,
        copies: &Intervals,
        range: Span,
        whole: Span,
    ) {
        // Lost time shows as such where nothing is known to have run.
        let lost_beside_work = gpu.lost.shared_time(&activity.occupied, whole);
        let lost_and_empty = gpu.lost.covered(whole) - lost_beside_work;

        self.span = Span::hull_of(self.span.into_iter().chain(activity.span_in(range)));
        self.busy += activity.busy.covered(range);
        self.occupied_or_lost += activity.occupied.covered(whole) + lost_and_empty;
        self.overlap += activity.overlap.covered(range);
        self.hides_processes |= hides_processes(gpu, activity);
        self.lost_of_whole += lost_and_empty;
        self.copying += copies.covered(range);
        self.copy_overlap += copies.shared_time(&activity.busy, range);
    }
}

/// Computes a value for each of a GPU's processes, in parallel.
pub(super) fn map_places<T: Send>(
    analysis: &Analysis,
    gpu: GpuId,
    compute: impl Fn(Place) -> T + Sync + Send,
) -> TiVec<ProcessId, T> {
    let ids = analysis.timeline.gpus[gpu].processes.keys();
    let places: Vec<_> = ids.map(|process| Place { gpu, process }).collect();

    let values: Vec<_> = places.into_par_iter().map(compute).collect();
    values.into()
}

/// The time in which any process had a copy or memset in flight.
pub(super) fn copies_on(analysis: &Analysis, gpu: GpuId) -> Intervals {
    let ids = analysis.timeline.gpus[gpu].processes.keys();
    Intervals::any_of(ids.map(|process| &analysis.own_work(Place { gpu, process }).copies))
}

/// One walk over the GPU's time alone serves all its processes. The part in which others' data is
/// lost counts for none of them, and its total is returned.
pub(super) fn add_time_alone(
    processes: &mut TiSlice<ProcessId, ProcessStatistics>,
    gpu: &Gpu,
    activity: &GpuActivity,
    range: Span,
    whole: Span,
) -> Ns {
    for interval in activity.alone.touching(whole) {
        let time = activity.alone.get(interval).clipped(whole).duration();
        processes[activity.owner(interval)].alone += time;
    }

    let mut all_doubtful = 0;
    for (process, totals) in processes.iter_mut_enumerated() {
        let doubtful = activity.alone_while_others_are_lost(gpu, process, range);
        totals.alone -= doubtful;
        all_doubtful += doubtful;
    }
    all_doubtful
}

/// Whether a process with work stands for several that its file does not tell apart.
fn hides_processes(gpu: &Gpu, activity: &GpuActivity) -> bool {
    let mut processes = gpu.processes.iter().zip(&activity.processes);
    processes.any(|(process, busy)| process.is_several_processes && !busy.is_empty())
}
