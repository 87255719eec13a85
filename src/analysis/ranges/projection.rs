//! Ranges as the GPU sees them: each from the start of the first work that it launched there to the
//! end of the last.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::analysis::programs::{LaunchedWork, Occurrence, Place, Program};
use crate::harmonize::{GpuId, Timeline};
use crate::model::{EventRef, NO_ARGUMENTS, Row, RowEvent, Span, packed_rows};

/// The projected ranges of one process on one GPU.
pub struct Projection {
    /// On the source's clock. An event has its range's type, and as its correlation its position in
    /// `ranges`.
    pub rows: Vec<Row>,
    ranges: Vec<EventRef>,
}

impl Projection {
    /// The range on the CPU that an event of `rows` stands for.
    pub fn range_at(&self, row: usize, position: usize) -> EventRef {
        self.ranges[self.rows[row].correlation(position) as usize]
    }
}

/// Gives none for a GPU on which the ranges launched nothing.
pub fn projections(
    timeline: &Timeline,
    program: &Program,
    ranges: &[Occurrence],
    launched: &LaunchedWork,
) -> Vec<(Place, Projection)> {
    // Of two ranges that project alike, the one that is packed first lies above.
    let mut outer_first: Vec<_> = ranges.iter().collect();
    outer_first.sort_by_key(|it| (it.span.start, Reverse(it.span.end), it.event));

    let offset = timeline.offset(program.source);
    let mut by_gpu = BTreeMap::<GpuId, (Vec<RowEvent>, Vec<EventRef>)>::new();
    for range in outer_first {
        for (gpu, span) in spans_on_gpus(program, range, launched) {
            let (events, origins) = by_gpu.entry(gpu).or_default();
            events.push(RowEvent {
                span: span.shifted(-offset),
                type_id: timeline.event(range.event).type_id,
                correlation: origins.len() as u32,
                arguments: NO_ARGUMENTS,
            });
            origins.push(range.event);
        }
    }

    let mut projections = Vec::new();
    for &place in &program.places {
        if let Some((events, ranges)) = by_gpu.remove(&place.gpu) {
            let rows = packed_rows(events);
            projections.push((place, Projection { rows, ranges }));
        }
    }
    projections
}

fn spans_on_gpus(
    program: &Program,
    range: &Occurrence,
    launched: &LaunchedWork,
) -> BTreeMap<GpuId, Span> {
    let mut spans = BTreeMap::new();

    for (thread, launches) in &launched.by_thread {
        if !range.takes_launches_of(program, *thread) {
            continue;
        }
        for launch in launches.called_in(range.span) {
            let span = spans.entry(launch.gpu).or_insert(launch.span);
            *span = span.hull(launch.span);
        }
    }
    spans
}
