//! Which times the figures can speak for, on the timeline's clock.
//!
//! A source records where it lost data, and an extract the range that it was cut to. This file
//! works out what those mean for each GPU, process and track.

use super::timeline::{Gpu, Placed, PlacedSources, Process, Timeline};
use crate::model::{GpuRef, Intervals, LossScope, Ns, ProcessKey, Span, TrackRef};

/// Sets the lost time of the GPU and of its processes, and its traced time.
pub fn set_lost_and_traced_time(sources: &PlacedSources, gpu: &mut Gpu) {
    for process in &mut gpu.processes {
        process.lost = lost_by_process(sources, &gpu.members, process);
    }

    gpu.lost_turns_or_sources = lost_turns_or_sources(sources, gpu);
    gpu.lost = Intervals::any_of([&lost_work(sources, gpu), &gpu.lost_turns_or_sources]);
    gpu.traced = traced_time(sources, gpu);
}

fn lost_by_process(sources: &PlacedSources, members: &[GpuRef], process: &Process) -> Intervals {
    match process.key {
        ProcessKey::Traced {
            source,
            process: id,
        } if process.is_traced => {
            let is_on_gpu = |gpu| members.contains(&GpuRef { source, gpu });
            let is_its_work = |scope: LossScope| scope.includes_work_of(id, is_on_gpu);
            Intervals::covering(lost_spans(&sources[&source], is_its_work))
        }
        _ => Intervals::default(),
    }
}

fn lost_turns_or_sources(sources: &PlacedSources, gpu: &Gpu) -> Intervals {
    let mut lost = Vec::new();
    for member in &gpu.members {
        let is_chosen = |scope: LossScope| scope.includes_turns_or_source_on(member.gpu);
        lost.extend(lost_spans(&sources[&member.source], is_chosen));
    }
    Intervals::covering(lost)
}

/// When one of the GPU's processes lost work, or a source that speaks for the GPU lost everything.
fn lost_work(sources: &PlacedSources, gpu: &Gpu) -> Intervals {
    let mut lost = Vec::new();
    for process in &gpu.processes {
        lost.extend(process.lost.iter());
    }

    // A gap in a monitor's samples takes nothing from a kernel trace beside it.
    let has_trace = sources_of(gpu, sources).any(|placed| !placed.source.is_log());
    for placed in sources_of(gpu, sources) {
        if !has_trace || !placed.source.is_log() {
            lost.extend(lost_spans(placed, |scope| scope == LossScope::Everything));
        }
    }
    Intervals::covering(lost)
}

/// When a kernel trace of the GPU was running, less the GPU's lost time.
fn traced_time(sources: &PlacedSources, gpu: &Gpu) -> Intervals {
    let covered = sources_of(gpu, sources)
        .filter(|placed| !placed.source.is_log())
        .map(|trace| trace.on_timeline(trace.source.covered_span()));
    let traced = Intervals::covering(covered).without(&gpu.lost);

    let mut processes = gpu.processes.iter();
    if !processes.any(|process| process.is_untraced_neighbour) {
        return traced;
    }

    // A trace can outlast its record of switches. The neighbour may have run unseen before the
    // first turn or work, and after the last.
    traced.intersection(&Intervals::covering(span_of_turns_and_work(sources, gpu)))
}

fn span_of_turns_and_work(sources: &PlacedSources, gpu: &Gpu) -> Option<Span> {
    let work = gpu
        .processes
        .iter()
        .filter_map(|process| process.gpu_bounds);
    let turns = gpu.turn_tracks.iter().filter_map(|track| {
        let placed = &sources[&track.source];
        let bounds = placed.source.tracks[track.track].bounds()?;
        Some(placed.on_timeline(bounds))
    });
    Span::hull_of(work.chain(turns))
}

fn sources_of<'a>(gpu: &'a Gpu, sources: &'a PlacedSources) -> impl Iterator<Item = &'a Placed> {
    gpu.members.iter().map(|member| &sources[&member.source])
}

/// The source's losses with the chosen scopes, as far as they lie in the time that it has kept.
fn lost_spans(placed: &Placed, is_chosen: impl Fn(LossScope) -> bool) -> Vec<Span> {
    let covered = placed.source.covered_span();

    let mut spans = Vec::new();
    for loss in placed.source.losses() {
        if is_chosen(loss.scope) {
            spans.push(placed.on_timeline(loss.span.clipped(covered)));
        }
    }
    spans
}

impl Timeline {
    /// When events of that track may be missing.
    pub fn lost_on(&self, track: TrackRef) -> Intervals {
        let key = self.track(track).key;
        let placed = &self.sources[&track.source];
        Intervals::covering(lost_spans(placed, |scope| scope.includes_track(key)))
    }

    /// The part of `span` that figures may be given for. An extract keeps events whole and adds
    /// some context, but its figures are of its range alone. So it is with a part of a large source.
    pub fn within_extract(&self, span: Span) -> Span {
        self.within_memory(limited_to(span, extract_range(self.sources.values())))
    }

    /// The part of `span` of which the large sources have something in memory.
    pub fn within_memory(&self, span: Span) -> Span {
        limited_to(span, self.span_in_memory.unwrap_or(Span::ALL))
    }

    /// [`Self::within_extract`] for the sources of one GPU, since other sources may be whole or cut
    /// elsewhere. Of large sources it leaves only what is in memory.
    pub fn within_extract_of(&self, gpu: &Gpu, span: Span) -> Span {
        self.within_memory(self.within_exported_range_of(gpu, span))
    }

    /// The same, whether or not it is in memory.
    pub fn within_exported_range_of(&self, gpu: &Gpu, span: Span) -> Span {
        if gpu.members.is_empty() {
            return limited_to(span, extract_range(self.sources.values()));
        }
        limited_to(span, extract_range(sources_of(gpu, &self.sources)))
    }
}

/// The hull of the sources' ranges, if all are extracts. Otherwise it is all of time.
fn extract_range<'a>(sources: impl Iterator<Item = &'a Placed>) -> Span {
    let mut ranges = Vec::new();
    for placed in sources {
        let Some(extract) = &placed.source.coverage.extract else {
            return Span::ALL;
        };
        ranges.push(extract.range_on_timeline(placed.alignment.offset));
    }
    Span::hull_of(ranges).unwrap_or(Span::ALL)
}

/// Where the two have no time in common, the result lies after every event. An empty span at an
/// edge of the range would still touch the events that cross that edge.
fn limited_to(span: Span, range: Span) -> Span {
    let is_apart = span.end <= range.start || range.end <= span.start;
    if is_apart {
        Span::new(Ns::MAX, Ns::MAX)
    } else {
        span.clipped(range)
    }
}
