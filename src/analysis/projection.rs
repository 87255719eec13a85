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

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use proptest::prelude::*;

    use super::*;
    use crate::analysis::Analysis;
    use crate::model::{
        Declarations, Detail, EventKind, EventType, GpuInfo, ProcessInfo, RangeKind, SourceBuilder,
        SourceId, Stream, TrackKey, TrackKind,
    };
    use crate::testing::{seeded, spans};

    /// Each launch is a call and its kernel.
    fn analysis_of(ranges: &[Span], launches: &[(Span, Span)]) -> Analysis {
        let mut builder = SourceBuilder::default();
        let gpu = builder.add_gpu(GpuInfo::default());
        let process = Some(builder.add_process(ProcessInfo::default()));
        let name = builder.source.names.intern("name");

        let mut add = |track_kind, kind: EventKind, span, correlation| {
            let gpu = Some(gpu).filter(|_| kind.runs_on_gpu());
            let track = builder.track(TrackKey {
                kind: track_kind,
                process,
                gpu,
            });
            let type_id = builder.event_type(EventType {
                kind,
                name,
                detail: Detail::None,
            });
            builder.add_event(track, span, type_id, correlation);
        };

        let stream = Stream {
            id: 7,
            context: 1,
            green_context: None,
        };
        for (&(call, kernel), correlation) in launches.iter().zip(1..) {
            add(
                TrackKind::Calls { thread: 1 },
                EventKind::Call,
                call,
                correlation,
            );
            add(
                TrackKind::Work(stream),
                EventKind::Kernel,
                kernel,
                correlation,
            );
        }
        for &range in ranges {
            add(
                TrackKind::Ranges {
                    kind: RangeKind::Nvtx,
                    thread: 1,
                },
                EventKind::Range,
                range,
                0,
            );
        }

        let source = Arc::new(builder.finish().expect("there are events"));
        Analysis::new(&[(SourceId(0), source)].into(), &Declarations::default())
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn a_range_lies_over_all_that_it_launched(
            ranges in spans(12),
            calls in spans(20),
            kernels in spans(20),
        ) {
            let launches: Vec<_> = calls.into_iter().zip(kernels).collect();
            prop_assume!(!launches.is_empty());

            let mut expected = Vec::new();
            for &range in &ranges {
                let own = launches.iter().filter(|(call, _)| range.contains(call.start));
                if let Some(work) = Span::hull_of(own.map(|&(_, kernel)| kernel)) {
                    expected.push([range.start, range.end, work.start, work.end]);
                }
            }
            expected.sort_unstable();

            let analysis = analysis_of(&ranges, &launches);
            let offset = analysis.timeline.offset(SourceId(0));

            let mut found = Vec::new();
            for projection in analysis.structure().projections.values() {
                for (row_number, row) in projection.rows.iter().enumerate() {
                    for (position, work) in row.spans().iter().enumerate() {
                        let range = projection.range_at(row_number, position);
                        let range = analysis.timeline.event(range).span.shifted(-offset);
                        found.push([range.start, range.end, work.start, work.end]);
                    }
                }
            }
            found.sort_unstable();
            prop_assert_eq!(found, expected);
        }
    }
}
