//! Exact totals for a range of time. An event counts if it is in flight in the range, with the part that lies inside.

use rayon::prelude::*;

use super::verdict::judge;
use super::{Analysis, Sharing};
use crate::harmonize::{Process, Timeline};
use crate::model::{Counter, EventKind, Intervals, Ns, SourceId, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub count: u64,
    pub sum: Ns,
}

impl Tally {
    fn add(&mut self, other: Self) {
        *self = Self { count: self.count + other.count, sum: self.sum.saturating_add(other.sum) };
    }
}

#[derive(Debug, Default)]
pub struct ProcessStatistics {
    pub kernels: Tally,
    pub graphs: Tally,
    pub copies: Tally,
    pub memsets: Tally,
    pub busy: Ns,
    /// With no other process in flight.
    pub alone: Ns,
    /// Parallel to the process's counters.
    pub counters: Vec<Option<CounterStatistics>>,
}

#[derive(Clone, Copy, Debug)]
pub struct CounterStatistics {
    pub samples: u64,
    pub min: f64,
    pub mean: f64,
    pub max: f64,
}

#[derive(Debug)]
pub struct GpuStatistics {
    /// Parallel to the GPU's processes.
    pub processes: Vec<ProcessStatistics>,
    /// Parallel to the GPU's counters; absent for one with no sample in the range.
    pub counters: Vec<Option<CounterStatistics>>,
    pub busy: Ns,
    /// Absent where a file does not tell its processes apart.
    pub overlap: Option<Ns>,
    /// From the first start of work to its last end.
    pub span: Option<Span>,
    pub sharing: Sharing,
}

impl GpuStatistics {
    pub fn total(&self, of: impl Fn(&ProcessStatistics) -> Tally) -> Tally {
        let mut total = Tally::default();
        self.processes.iter().for_each(|process| total.add(of(process)));
        total
    }
}

/// Parallel to the timeline's GPUs.
pub fn statistics(analysis: &Analysis, window: Span) -> Vec<GpuStatistics> {
    (0..analysis.activity.len()).into_par_iter().map(|gpu| gpu_statistics(analysis, gpu, window)).collect()
}

fn gpu_statistics(analysis: &Analysis, index: usize, window: Span) -> GpuStatistics {
    let (timeline, activity) = (&analysis.timeline, &analysis.activity[index]);
    let gpu = &timeline.gpus[index];
    let of_process =
        |(process, busy): (_, &std::sync::Arc<Intervals>)| process_statistics(timeline, process, busy, window);
    let mut processes: Vec<_> = gpu.processes.par_iter().zip(&activity.processes).map(of_process).collect();
    for interval in activity.alone.touching(window) {
        processes[activity.owner(interval)].alone += activity.alone.get(interval).clipped(window).duration();
    }
    let touching = activity.busy.touching(window);
    let is_mixed =
        gpu.processes.iter().zip(&activity.processes).any(|(process, busy)| process.is_mixed && !busy.is_empty());
    GpuStatistics {
        processes,
        counters: of_counters(timeline, &gpu.counters, window),
        busy: activity.busy.covered(window),
        overlap: (!is_mixed).then(|| activity.overlap.covered(window)),
        span: (!touching.is_empty())
            .then(|| activity.busy.get(touching.start).hull(activity.busy.get(touching.end - 1)).clipped(window)),
        sharing: if window == Span::ALL {
            analysis.sharing[index].clone()
        } else {
            judge(timeline, gpu, activity, window)
        },
    }
}

fn process_statistics(timeline: &Timeline, process: &Process, busy: &Intervals, window: Span) -> ProcessStatistics {
    let counters = of_counters(timeline, &process.counters, window);
    let mut totals = ProcessStatistics { busy: busy.covered(window), counters, ..ProcessStatistics::default() };
    for &track in process.tracks.iter().filter(|&&track| timeline.track(track).key.gpu.is_some()) {
        let source = timeline.source(track.source);
        timeline.for_each_event(track, window, |event, row, span| {
            let tally = match source.event_type(row.types[event.index as usize]).kind {
                EventKind::Kernel => &mut totals.kernels,
                EventKind::Graph => &mut totals.graphs,
                EventKind::Copy => &mut totals.copies,
                EventKind::Memset => &mut totals.memsets,
                EventKind::Call | EventKind::Range | EventKind::Residency => return,
            };
            tally.add(Tally { count: 1, sum: span.clipped(window).duration() });
        });
    }
    totals
}

fn of_counters(timeline: &Timeline, ids: &[(SourceId, usize)], window: Span) -> Vec<Option<CounterStatistics>> {
    ids.iter().map(|&id| counter_statistics(timeline.counter(id), window.shifted(-timeline.offset(id.0)))).collect()
}

/// Over the samples taken in the window, each with the same weight.
fn counter_statistics(counter: &Counter, window: Span) -> Option<CounterStatistics> {
    let samples = counter.holds.count_before(window.start)..counter.holds.count_before(window.end);
    let (min, max) = counter.extremes(samples.clone())?;
    let mean = counter.values[samples.clone()].iter().sum::<f64>() / samples.len() as f64;
    Some(CounterStatistics { samples: samples.len() as u64, min, mean: mean.clamp(min, max), max })
}
