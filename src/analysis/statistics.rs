//! Exact totals for a range of time. An event counts if it is in flight in the range, with the part that lies inside.

use crate::harmonize::{GpuId, ProcessId};
use std::collections::BTreeMap;
use typed_index_collections::TiVec;

use rayon::prelude::*;

use super::activity::union_of;
use super::counters::{CounterStatistics, counter_statistics};
use super::demand::DemandStatistics;
use super::idle::{IdleTime, idle_time};
use super::judge::judge;
use super::neighbours::{NeighbourCost, neighbour_costs, worst_slowdown};
use super::streams::{StreamStatistics, stream_statistics};
use super::waits::{Waits, waits};
use super::{Analysis, Sharing};
use crate::harmonize::{Gpu, Process, Timeline};
use crate::model::{EventKind, Intervals, Ns, Span, TrackKind};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub count: u64,
    pub sum: Ns,
}

impl Tally {
    fn add(&mut self, other: Self) {
        *self = Self {
            count: self.count + other.count,
            sum: self.sum.saturating_add(other.sum),
        };
    }
}

#[derive(Debug, Default)]
pub struct ProcessStatistics {
    pub kernels: Tally,
    pub graphs: Tally,
    pub copies: Tally,
    pub memsets: Tally,
    pub busy: Ns,
    /// With no other process in flight, and no untraced one on the GPU.
    pub alone: Ns,
    /// Parallel to the process's counters.
    pub counters: Vec<CounterStatistics>,
    /// Time with a copy or memset in flight, and the part of it in which its own kernels were too.
    pub copying: Ns,
    pub copy_overlap: Ns,
    /// Absent where no context switch is its own.
    pub switched_out: Option<Ns>,
    pub streams: StreamStatistics,
    pub demand: Option<DemandStatistics>,
    pub waits: Option<Waits>,
    pub neighbours: Vec<NeighbourCost>,
    /// The neighbour that costs most, and by what ratio.
    pub slowdown: Option<(ProcessId, f64)>,
}

/// A process's turns on the GPU, from context switches.
#[derive(Clone, Copy, Debug)]
pub struct Holder {
    /// The host's, or 0 for another user.
    pub pid: u32,
    /// An index into the GPU's processes, where the turns are those of just one.
    pub process: Option<ProcessId>,
    pub turns: Tally,
}

#[derive(Debug)]
pub struct GpuStatistics {
    /// Parallel to the GPU's processes.
    pub processes: TiVec<ProcessId, ProcessStatistics>,
    /// Parallel to the GPU's counters.
    pub counters: Vec<CounterStatistics>,
    pub busy: Ns,
    /// That, with the turns of untraced neighbours and the lost time.
    occupied_or_lost: Ns,
    /// Absent where a file does not tell its processes apart.
    pub overlap: Option<Ns>,
    /// From the first start of work to its last end.
    pub span: Option<Span>,
    pub sharing: Sharing,
    /// The range, or without one the span. Shares are of this.
    pub whole: Span,
    pub idle: IdleTime,
    /// Time from which work is known to be missing. It may lie outside the span.
    pub lost: Ns,
    /// The part of `whole` for which that leaves it open who ran, or whether alone.
    pub lost_of_whole: Ns,
    pub longest_overlap: Option<Span>,
    /// Time with any process's copy or memset in flight, and the part of it in which any kernel was too.
    pub copying: Ns,
    pub copy_overlap: Ns,
    /// The longest first.
    pub holders: Vec<Holder>,
}

impl GpuStatistics {
    /// The part of `whole` in which a trace was running. Where data is lost, a share of this is only a lower bound.
    pub fn traced(&self) -> Ns {
        self.occupied_or_lost + self.idle.total
    }

    /// What goes before the time busy.
    pub fn bound_of_time(&self) -> &'static str {
        if self.lost > 0 { "at least " } else { "" }
    }

    /// What goes before a share of `whole`.
    pub fn bound_of_share(&self) -> &'static str {
        if self.lost_of_whole > 0 {
            "at least "
        } else {
            ""
        }
    }

    pub fn total(&self, of: impl Fn(&ProcessStatistics) -> Tally) -> Tally {
        let mut total = Tally::default();
        self.processes
            .iter()
            .for_each(|process| total.add(of(process)));
        total
    }
}

/// Parallel to the timeline's GPUs.
pub fn statistics(analysis: &Analysis, window: Span) -> TiVec<GpuId, GpuStatistics> {
    (0..analysis.activity.len())
        .into_par_iter()
        .map(|gpu| gpu_statistics(analysis, GpuId::new(gpu), window))
        .collect::<Vec<_>>()
        .into()
}

fn gpu_statistics(analysis: &Analysis, index: GpuId, window: Span) -> GpuStatistics {
    let (timeline, activity) = (&analysis.timeline, &analysis.activity[index]);
    let gpu = &timeline.gpus[index];
    let window = timeline.within_extract_of(gpu, window);

    let transfers = |process: &Process| {
        union_of(timeline, &process.tracks, |kind| {
            matches!(kind, TrackKind::Transfers(_))
        })
    };
    let copies: Vec<_> = gpu.processes.raw.par_iter().map(transfers).collect();
    let of_process = |(process, copies)| {
        process_statistics(analysis, (index, ProcessId::new(process)), copies, window)
    };
    let mut processes: TiVec<ProcessId, _> = copies
        .par_iter()
        .enumerate()
        .map(of_process)
        .collect::<Vec<_>>()
        .into();
    let copies = Intervals::union(&copies.iter().map(|copies| (copies, 0)).collect::<Vec<_>>());
    let hides_processes = gpu
        .processes
        .iter()
        .zip(&activity.processes)
        .any(|(process, busy)| process.is_mixed && !busy.is_empty());
    let span = activity.span_in(window);
    let whole = activity.whole_of(window);

    for interval in activity.alone.touching(whole) {
        processes[activity.owner(interval)].alone +=
            activity.alone.get(interval).clipped(whole).duration();
    }

    // Lost time shows as such where nothing is known to have run, and where a process may not have been alone.
    let lost_and_empty = gpu.lost.covered(whole) - gpu.lost.shared_time(&activity.occupied, whole);
    let mut maybe_alone = 0;
    for (process, totals) in processes.iter_mut_enumerated() {
        let doubtful = activity.alone_while_others_are_lost(gpu, process, window);
        totals.alone -= doubtful;
        maybe_alone += doubtful;
    }

    GpuStatistics {
        whole,
        idle: idle_time(&gpu.traced, &activity.occupied, &copies, whole),
        lost: gpu.lost.covered(window),
        lost_of_whole: lost_and_empty + maybe_alone,
        longest_overlap: activity
            .overlap
            .longest(window)
            .filter(|_| !hides_processes),
        copying: copies.covered(window),
        copy_overlap: copies.shared_time(&activity.busy, window),
        holders: holders(timeline, gpu, whole),
        processes,
        counters: counter_statistics(timeline, &gpu.counters, window),
        busy: activity.busy.covered(window),
        occupied_or_lost: activity.occupied.covered(whole) + lost_and_empty,
        overlap: (!hides_processes).then(|| activity.overlap.covered(window)),
        span,
        sharing: if window == Span::ALL {
            analysis.sharing[index].clone()
        } else {
            judge(timeline, gpu, activity, window)
        },
    }
}

fn holders(timeline: &Timeline, gpu: &Gpu, window: Span) -> Vec<Holder> {
    let mut turns = BTreeMap::<_, Vec<Span>>::new();
    for &track in &gpu.turn_tracks {
        let TrackKind::Turns { pid, .. } = timeline.track(track).key.kind else {
            continue;
        };
        let process = gpu.holder_of(track);
        timeline.for_each_event(track, window, |found| {
            let span = found.span;
            turns
                .entry((pid, process))
                .or_default()
                .push(span.clipped(window));
        });
    }

    let mut holders = Vec::new();
    for ((pid, process), spans) in turns {
        holders.push(Holder {
            pid,
            process,
            turns: tally_once(spans),
        });
    }
    holders.sort_by_key(|holder| -holder.turns.sum);
    holders
}

/// Two captures of one GPU hold the same turns, so turns that overlap are one.
fn tally_once(mut turns: Vec<Span>) -> Tally {
    turns.sort_unstable_by_key(|turn| turn.start);

    let mut tally = Tally::default();
    let mut counted_until = Ns::MIN;
    for turn in turns {
        let is_new = turn.start >= counted_until;
        let uncounted = (turn.end - turn.start.max(counted_until)).max(0);
        tally.add(Tally {
            count: u64::from(is_new),
            sum: uncounted,
        });
        counted_until = counted_until.max(turn.end);
    }
    tally
}

fn process_statistics(
    analysis: &Analysis,
    (gpu, index): (GpuId, ProcessId),
    copies: &Intervals,
    window: Span,
) -> ProcessStatistics {
    let (timeline, activity, gpu) = (
        &analysis.timeline,
        &analysis.activity[gpu],
        &analysis.timeline.gpus[gpu],
    );
    let (process, busy) = (&gpu.processes[index], &activity.processes[index]);
    let excuses = time_not_starved(analysis, busy, process, copies);
    let (streams, (waits, neighbours)) = rayon::join(
        || stream_statistics(timeline, process, window),
        || {
            (
                waits(timeline, (process, index), activity, &excuses, window),
                neighbour_costs(timeline, gpu, activity, index, window),
            )
        },
    );
    let has_own_turns = !activity.resident[index].is_empty() && !process.is_untraced_neighbour;
    let mut totals = ProcessStatistics {
        busy: busy.covered(window),
        counters: counter_statistics(timeline, &process.counters, window),
        copying: copies.covered(window),
        copy_overlap: copies.shared_time(busy, window),
        switched_out: has_own_turns.then(|| activity.switched_out[index].covered(window)),
        streams,
        demand: activity.demand[index].statistics(
            window,
            gpu.info.sm_count.unwrap_or(0),
            process.sm_ceiling(&gpu.info),
        ),
        waits,
        slowdown: worst_slowdown(&neighbours),
        neighbours,
        ..ProcessStatistics::default()
    };
    for &track in process
        .tracks
        .iter()
        .filter(|&&track| timeline.track(track).key.gpu.is_some())
    {
        let source = timeline.source(track.source);
        timeline.for_each_event(track, window, |found| {
            let span = found.span;
            let tally = match source.event_type(found.type_id()).kind {
                EventKind::Kernel => &mut totals.kernels,
                EventKind::Graph => &mut totals.graphs,
                EventKind::Copy => &mut totals.copies,
                EventKind::Memset => &mut totals.memsets,
                EventKind::Call | EventKind::Range | EventKind::Turn => return,
            };
            tally.add(Tally {
                count: 1,
                sum: span.clipped(window).duration(),
            });
        });
    }
    totals
}

/// A process that copies, or waits for its own work on another GPU, is not waiting for its CPU. Nor is it known to be
/// where its data is lost.
fn time_not_starved(
    analysis: &Analysis,
    own: &Intervals,
    process: &Process,
    copies: &Intervals,
) -> Intervals {
    let mut parts = vec![copies, &process.lost];
    for (gpu, activity) in analysis.timeline.gpus.iter().zip(&analysis.activity) {
        for (other, busy) in gpu.processes.iter().zip(&activity.processes) {
            if other.key == process.key && !std::ptr::eq(&**busy, own) {
                parts.push(busy);
                parts.push(&other.lost);
            }
        }
    }
    Intervals::any_of(parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_that_two_captures_saw_counts_once() {
        let first_capture = [Span::new(0, 10), Span::new(10, 20), Span::new(40, 50)];
        let second_capture = [Span::new(11, 21), Span::new(41, 49), Span::new(60, 70)];

        let tally = tally_once([first_capture, second_capture].concat());
        assert_eq!(tally, Tally { count: 4, sum: 41 });
    }
}
