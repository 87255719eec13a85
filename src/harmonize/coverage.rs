//! What the sources' records of coverage mean for each GPU, process and lane, on the timeline's clock.

use super::ids::ProcessId;
use super::timeline::PlacedSources;
use super::{Gpu, Placed, Process, Timeline};
use crate::model::{GpuRef, Intervals, LossScope, Ns, ProcessKey, Span, TrackRef};

/// Sets the lost time of the GPU and of its processes, and its traced time.
pub(super) fn assign(sources: &PlacedSources, gpu: &mut Gpu) {
    for process in &mut gpu.processes {
        process.lost = lost_by_process(sources, &gpu.members, process);
    }

    let traces: Vec<_> = gpu
        .members
        .iter()
        .filter(|member| !sources[&member.source].source.is_log())
        .collect();
    let mut lost: Vec<_> = gpu
        .processes
        .iter()
        .flat_map(|process| process.lost.iter())
        .collect();
    let mut lost_turns_or_sources = Vec::new();
    for member in &gpu.members {
        let placed = &sources[&member.source];
        lost_turns_or_sources.extend(lost_spans(placed, |scope| {
            scope.includes_turns_or_source_on(member.gpu)
        }));

        // A gap in a monitor's samples takes nothing from a kernel trace beside it.
        let speaks_for_gpu = traces.is_empty() || !placed.source.is_log();

        if speaks_for_gpu {
            lost.extend(lost_spans(placed, |scope| scope == LossScope::Everything));
        }
    }
    gpu.lost_turns_or_sources = Intervals::covering(lost_turns_or_sources);
    gpu.lost = Intervals::any_of([&Intervals::covering(lost), &gpu.lost_turns_or_sources]);

    let covered = traces.iter().map(|member| {
        let placed = &sources[&member.source];
        placed
            .source
            .covered_span()
            .shifted(placed.alignment.offset)
    });
    gpu.traced = Intervals::covering(covered).without(&gpu.lost);

    // A trace can outlast its record of switches. Before any turn or work, and after all, the neighbour may have run.
    if gpu
        .processes
        .iter()
        .any(|process| process.is_untraced_neighbour)
    {
        gpu.traced = gpu
            .traced
            .intersection(&Intervals::covering(span_of_turns_and_work(sources, gpu)));
    }
}

fn span_of_turns_and_work(sources: &PlacedSources, gpu: &Gpu) -> Option<Span> {
    let mut spans: Vec<_> = gpu
        .processes
        .iter()
        .filter_map(|process| process.gpu_bounds)
        .collect();
    for track in &gpu.turn_tracks {
        let placed = &sources[&track.source];
        let turns = placed.source.tracks[track.track].bounds();
        spans.extend(turns.map(|turns| turns.shifted(placed.alignment.offset)));
    }
    Span::hull_of(spans)
}

fn lost_by_process(sources: &PlacedSources, members: &[GpuRef], process: &Process) -> Intervals {
    let ProcessKey::Traced {
        source,
        process: index,
    } = process.key
    else {
        return Intervals::default();
    };
    if !process.is_traced {
        return Intervals::default();
    }

    let is_on_gpu = |gpu| members.contains(&GpuRef { source, gpu });
    Intervals::covering(lost_spans(&sources[&source], |scope| {
        scope.includes_work_of(index, is_on_gpu)
    }))
}

fn lost_spans(placed: &Placed, is_chosen: impl Fn(LossScope) -> bool) -> Vec<Span> {
    let covered = placed.source.covered_span();
    let mut spans = Vec::new();
    for loss in placed.source.losses() {
        if is_chosen(loss.scope) {
            spans.push(loss.span.clipped(covered).shifted(placed.alignment.offset));
        }
    }
    spans
}

impl Timeline {
    /// An extract keeps events whole and adds some context, but its figures are of its range alone.
    pub fn within_extract(&self, window: Span) -> Span {
        limited(window, extract_range(self.sources.values()))
    }

    /// [`Self::within_extract`] for the sources of one GPU, since others may be whole or cut elsewhere.
    pub fn within_extract_of(&self, gpu: &Gpu, window: Span) -> Span {
        if gpu.members.is_empty() {
            return self.within_extract(window);
        }
        limited(
            window,
            extract_range(
                gpu.members
                    .iter()
                    .map(|member| &self.sources[&member.source]),
            ),
        )
    }

    /// When events of that track may be missing.
    pub fn lost_on(&self, track: TrackRef) -> Intervals {
        let key = self.track(track).key;
        Intervals::covering(lost_spans(&self.sources[&track.source], |scope| {
            scope.includes_track(key)
        }))
    }
}

/// Where the two have no time in common, the result lies after every event. At an edge of the range, it would touch some.
fn limited(window: Span, range: Span) -> Span {
    let is_apart = window.end <= range.start || range.end <= window.start;
    if is_apart {
        Span::new(Ns::MAX, Ns::MAX)
    } else {
        window.clipped(range)
    }
}

/// The hull of the sources' ranges, if all are extracts. Otherwise nothing bounds what they speak of.
fn extract_range<'a>(sources: impl Iterator<Item = &'a Placed>) -> Span {
    let mut ranges = Vec::new();
    for placed in sources {
        let Some(extract) = &placed.source.coverage.extract else {
            return Span::ALL;
        };
        ranges.push(extract.window(placed.alignment.offset));
    }
    Span::hull_of(ranges).unwrap_or(Span::ALL)
}

impl Gpu {
    /// When work of any other process may be missing, so that this one is not known to have been alone.
    pub fn lost_by_others(&self, process: ProcessId) -> Intervals {
        let mut lost: Vec<_> = self.lost_turns_or_sources.iter().collect();
        for (index, other) in self.processes.iter_enumerated() {
            if index != process {
                lost.extend(other.lost.iter());
            }
        }
        Intervals::covering(lost)
    }
}
