//! The totals of a range that is too long for memory, from one piece of it after another.
//!
//! Times are cut at the edges of the pieces and added up, so they are exact. An event that crosses
//! an edge counts where it starts. Medians cannot be added up, and are left out with all that rests
//! on them. Each piece has a timeline of its own, so GPUs and processes go by their keys here.

use std::collections::BTreeMap;

use typed_index_collections::TiVec;

use super::counters::{CounterStatistics, CounterTotals};
use super::gpu::{GpuStatistics, GpuTimes, add_time_alone, copies_on, map_places};
use super::idle::IdleInPieces;
use super::process::{ProcessStatistics, process_totals, tally_events};
use crate::analysis::activity::work_tracks;
use crate::analysis::indexes::Analysis;
use crate::analysis::programs::Place;
use crate::analysis::sharing::{GpuOnTimeline, SharingInPieces};
use crate::harmonize::{Gpu, GpuId, Timeline};
use crate::model::{CounterRef, GpuRef, ProcessKey, Span};

pub struct StatisticsInPieces {
    range: Span,
    gpus: BTreeMap<Option<GpuRef>, GpuInPieces>,
    counters: BTreeMap<CounterRef, CounterTotals>,
}

#[derive(Default)]
struct GpuInPieces {
    times: GpuTimes,
    processes: BTreeMap<ProcessKey, ProcessStatistics>,
    sharing: SharingInPieces,
    idle: IdleInPieces,
    /// The overlap that was met last, which may go on in the next piece.
    open_overlap: Span,
    longest_overlap: Option<Span>,
}

impl StatisticsInPieces {
    pub fn new(range: Span) -> Self {
        Self {
            range,
            gpus: BTreeMap::new(),
            counters: BTreeMap::new(),
        }
    }

    /// The pieces come in order and fill the range. `analysis` has all the records of this one.
    pub fn add(&mut self, analysis: &Analysis, piece: Span) {
        let timeline = &analysis.timeline;

        for (id, gpu) in timeline.gpus.iter_enumerated() {
            let range = timeline.within_exported_range_of(gpu, self.range);
            let piece = piece.clipped(range);
            if piece.duration() == 0 {
                continue;
            }

            let totals = self.gpus.entry(gpu.key()).or_default();
            totals.add(analysis, id, range, piece);

            let of_processes = gpu.processes.iter().flat_map(|process| &process.counters);
            for &counter in gpu.counters.iter().chain(of_processes) {
                let totals = self.counters.entry(counter).or_default();
                totals.add(timeline, counter, piece);
            }
        }
    }

    /// The result has the ids of `overview`, which is of all the pieces.
    pub fn finish(mut self, overview: &Analysis) -> TiVec<GpuId, GpuStatistics> {
        let mut all = TiVec::new();

        for (id, gpu) in overview.timeline.gpus.iter_enumerated() {
            let totals = self.gpus.remove(&gpu.key()).unwrap_or_default();
            let range = overview.timeline.within_exported_range_of(gpu, self.range);
            let mut statistics = totals.finish(on_timeline(overview, id), range);

            statistics.counters = self.counter_statistics(&gpu.counters);
            for (process, totals) in gpu.processes.iter().zip(&mut statistics.processes) {
                totals.counters = self.counter_statistics(&process.counters);
            }
            all.push(statistics);
        }
        all
    }

    fn counter_statistics(&self, counters: &[CounterRef]) -> Vec<CounterStatistics> {
        let no_samples = CounterTotals::default();
        let totals_of = |counter| self.counters.get(counter).unwrap_or(&no_samples);
        counters
            .iter()
            .map(|it| totals_of(it).statistics())
            .collect()
    }
}

impl GpuInPieces {
    fn add(&mut self, analysis: &Analysis, id: GpuId, range: Span, piece: Span) {
        let of = on_timeline(analysis, id);
        let GpuOnTimeline { gpu, activity, .. } = of;
        let whole = whole_of(of.timeline, gpu, range).clipped(piece);

        let mut processes = map_places(analysis, id, |place| {
            totals_in_piece(analysis, place, range, piece)
        });
        let copies = copies_on(analysis, id);
        self.times.add(gpu, activity, &copies, piece, whole);
        self.times.lost_of_whole += add_time_alone(&mut processes, gpu, activity, piece, whole);

        for (process, totals) in gpu.processes.iter().zip(processes) {
            self.processes.entry(process.key).or_default().add(totals);
        }
        self.sharing.add(of, piece, whole);
        self.idle
            .add(&gpu.traced, &activity.occupied, &copies, whole);
        for overlap in activity.overlap.clipped(piece) {
            self.add_overlap(overlap);
        }
    }

    fn add_overlap(&mut self, overlap: Span) {
        if overlap.start != self.open_overlap.end {
            self.open_overlap.start = overlap.start;
        }
        self.open_overlap.end = overlap.end;

        if self.open_overlap.duration() > self.longest_overlap.map_or(0, Span::duration) {
            self.longest_overlap = Some(self.open_overlap);
        }
    }

    fn finish(mut self, of: GpuOnTimeline, range: Span) -> GpuStatistics {
        let mut processes = TiVec::new();
        for process in &of.gpu.processes {
            processes.push(self.processes.remove(&process.key).unwrap_or_default());
        }

        let whole = whole_of(of.timeline, of.gpu, range);
        let sharing = self.sharing.judge(of, range, whole, self.times.busy);

        let mut statistics = GpuStatistics::new(self.times, processes, sharing, whole);
        statistics.idle = self.idle.finish();
        statistics.lost = of.gpu.lost.covered(range);
        statistics.longest_overlap = statistics.overlap.and(self.longest_overlap);
        statistics
    }
}

fn on_timeline(analysis: &Analysis, gpu: GpuId) -> GpuOnTimeline<'_> {
    GpuOnTimeline {
        timeline: &analysis.timeline,
        gpu: &analysis.timeline.gpus[gpu],
        activity: &analysis.activity[gpu],
    }
}

/// The time that shares are of. The tracks know their bounds, whichever part is in memory.
fn whole_of(timeline: &Timeline, gpu: &Gpu, range: Span) -> Span {
    let mut work = Vec::new();
    for process in &gpu.processes {
        let offset = timeline.offset(process.source());
        let bounds = work_tracks(timeline, process).filter_map(|it| timeline.track(it).bounds());
        work.extend(bounds.map(|bounds| bounds.shifted(offset)));
    }

    let work = Span::hull_of(work).filter(|work| work.touches(range));
    range.closed_at(work.unwrap_or_default())
}

fn totals_in_piece(
    analysis: &Analysis,
    place: Place,
    range: Span,
    piece: Span,
) -> ProcessStatistics {
    let mut totals = process_totals(analysis, place, piece);
    if piece.start == range.start {
        return totals;
    }

    // An empty span touches just the events that cross it, which an earlier piece has counted.
    let mut crossing = ProcessStatistics::default();
    let edge = Span::new(piece.start, piece.start);
    let process = analysis.process(place);
    tally_events(&mut crossing, &analysis.timeline, process, edge);

    totals.kernels.count -= crossing.kernels.count;
    totals.graphs.count -= crossing.graphs.count;
    totals.copies.count -= crossing.copies.count;
    totals.memsets.count -= crossing.memsets.count;
    totals
}
