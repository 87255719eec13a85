//! Makes events that take, in each step, as long as the true ones did.
//!
//! They are laid out so that each GPU is also busy, shared and held alone for as long as it truly
//! was. The usual analysis and drawing then show an overview with no code of their own.
//!
//! ```text
//! one step    | overlap  | A alone | B alone | idle |
//! process A    =======    =========
//! process B    ====   ===           =========
//! process C        ======
//! ```
//!
//! The processes take their time in the overlap one after another, and go round to its start when
//! they reach its end. They have at least twice its length in all, so two are in flight throughout.
//! A process's streams go round its own time in the same way. Which processes meet is not kept.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use typed_index_collections::{TiSlice, TiVec};

use super::grid::Grid;
use crate::model::{Ns, SourceGpuId, SourceProcessId, Span, Track, TrackId, TrackKey, TrackKind};
use crate::store::block_figures::{GpuState, Measure, Series};

/// The stored series of many blocks, added up on one grid.
pub struct StepTimes {
    grid: Grid,
    times: FxHashMap<Measure, Vec<Ns>>,
}

impl StepTimes {
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            times: FxHashMap::default(),
        }
    }

    pub fn add(&mut self, series: &Series) {
        let grid = self.grid;
        let sums = self.times.entry(series.measure);
        let sums = sums.or_insert_with(|| vec![0; grid.step_count]);

        // The time of a longer step is spread evenly, and never rounded down to nothing.
        let spread = (series.step / grid.step()).max(1) as u64;
        let mut step = Span::new(series.start, series.start + series.step);
        for &time in &series.times {
            let share = (time as u64).div_ceil(spread) as Ns;
            grid.divide(step, |position, _| {
                sums[position] = sums[position].saturating_add(share);
            });
            step = step.shifted(series.step);
        }
    }

    fn of(&self, measure: Measure, position: usize) -> Ns {
        self.times.get(&measure).map_or(0, |times| times[position])
    }
}

/// For each track, the spans of its placeholders in order. They all lie within `bounds`.
pub fn placeholder_spans(
    times: &StepTimes,
    tracks: &TiSlice<TrackId, Track>,
    bounds: Span,
) -> TiVec<TrackId, Vec<Span>> {
    let mut gpus = BTreeMap::<SourceGpuId, GpuTracks>::new();
    let mut other_tracks = Vec::new();
    for (id, Track { key, .. }) in tracks.iter_enumerated() {
        match (key.kind, key.gpu, key.process) {
            (TrackKind::Turns { .. }, Some(gpu), _) => {
                gpus.entry(gpu).or_default().turns.push((id, *key));
            }
            (TrackKind::Work(_), Some(gpu), Some(process)) => {
                let work = &mut gpus.entry(gpu).or_default().work;
                work.entry(process).or_default().push((id, *key));
            }
            _ => other_tracks.push((id, *key)),
        }
    }

    let mut spans: TiVec<TrackId, Vec<Span>> = vec![Vec::new(); tracks.len()].into();
    for position in 0..times.grid.step_count {
        let mut step = StepLayout {
            times,
            position,
            span: times.grid.span_of(position).clipped(bounds),
            spans: &mut spans,
        };
        for (&gpu, tracks) in &gpus {
            step.lay_out_gpu(gpu, tracks);
        }
        for &(id, key) in &other_tracks {
            step.place(id, Measure::Track(key), &mut Ring::new(vec![step.span]));
        }
    }

    for track_spans in &mut spans {
        track_spans.sort_by_key(|span| span.start);
    }
    spans
}

#[derive(Default)]
struct GpuTracks {
    work: BTreeMap<SourceProcessId, Vec<(TrackId, TrackKey)>>,
    turns: Vec<(TrackId, TrackKey)>,
}

struct StepLayout<'a> {
    times: &'a StepTimes,
    position: usize,
    span: Span,
    spans: &'a mut TiVec<TrackId, Vec<Span>>,
}

impl StepLayout<'_> {
    fn time_of(&self, measure: Measure) -> Ns {
        self.times.of(measure, self.position)
    }

    fn place(&mut self, track: TrackId, measure: Measure, room: &mut Ring) {
        let time = self.time_of(measure);
        self.spans[track].extend(room.take(time));
    }

    fn lay_out_gpu(&mut self, gpu: SourceGpuId, tracks: &GpuTracks) {
        let mut idle = self.span;
        let overlap = take_front(
            &mut idle,
            self.time_of(Measure::Gpu(gpu, GpuState::Overlap)),
        );
        self.place_turns(tracks, GpuState::Overlap, overlap);

        let mut overlap_ring = Ring::new(vec![overlap]);
        for (&process, streams) in &tracks.work {
            let state = GpuState::Alone(process);
            let alone = take_front(&mut idle, self.time_of(Measure::Gpu(gpu, state)));
            self.place_turns(tracks, state, alone);

            let time_in_overlap = self.time_of(Measure::Busy(gpu, process)) - alone.duration();
            let mut busy = overlap_ring.take(time_in_overlap);
            busy.push(alone);

            let mut busy_ring = Ring::new(busy);
            for &(id, key) in streams {
                self.place(id, Measure::Track(key), &mut busy_ring);
            }
        }

        self.place_turns(tracks, GpuState::Idle, idle);
    }

    fn place_turns(&mut self, tracks: &GpuTracks, state: GpuState, span: Span) {
        if span.duration() == 0 || tracks.turns.is_empty() {
            return;
        }

        let mut ring = Ring::new(vec![span]);
        for &(id, key) in &tracks.turns {
            self.place(id, Measure::Turns(key, state), &mut ring);
        }
    }
}

/// Cuts off as much of `length` as `span` has.
fn take_front(span: &mut Span, length: Ns) -> Span {
    let front = Span::new(span.start, span.start + length.min(span.duration()));
    span.start = front.end;
    front
}

/// Some spans laid end to end, whose time is handed out in order and then again from the start.
struct Ring {
    spans: Vec<Span>,
    length: Ns,
    /// How far into them the next time is taken.
    next: Ns,
}

impl Ring {
    fn new(spans: Vec<Span>) -> Self {
        Self {
            length: spans.iter().map(|span| span.duration()).sum(),
            spans,
            next: 0,
        }
    }

    /// The parts never overlap, since no more than one round is taken.
    fn take(&mut self, time: Ns) -> Vec<Span> {
        let mut parts = Vec::new();
        let time = time.min(self.length);
        if time <= 0 {
            return parts;
        }

        let wanted = Span::new(self.next, self.next + time);
        self.next = wanted.end % self.length;

        let mut offset = 0;
        for span in self.spans.iter().chain(&self.spans) {
            let part = wanted.shifted(span.start - offset).clipped(*span);
            if part.duration() > 0 {
                parts.push(part);
            }
            offset += span.duration();
        }
        parts
    }
}
