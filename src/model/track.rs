//! The events of one lane, packed into rows within which nothing overlaps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use super::{EventTypeId, Intervals, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stream {
    pub id: i64,
    pub context: i64,
    pub green_context: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RangeKind {
    GpuAnnotation,
    GpuSync,
    Nvtx,
    Mpi,
    Annotation,
    Operator,
    Python,
    /// From a Chrome trace of no known profiler.
    Other,
}

/// Lanes of a process appear by stream, and then in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum TrackKind {
    /// Kernels and whole graphs.
    Work(Stream),
    /// Copies and memsets.
    Transfers(Stream),
    /// `thread` is a stream for the kinds that lie on the GPU.
    Ranges {
        kind: RangeKind,
        thread: i64,
    },
    Calls {
        thread: i64,
    },
    /// When a context held the GPU. The pid is the host's, or 0 for another user.
    Residency {
        pid: u32,
        context: i64,
    },
}

impl TrackKind {
    pub fn stream(self) -> Option<Stream> {
        match self {
            Self::Work(stream) | Self::Transfers(stream) => Some(stream),
            _ => None,
        }
    }
}

/// `process` and `gpu` index the source's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TrackKey {
    pub kind: TrackKind,
    pub process: Option<usize>,
    pub gpu: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Track {
    pub key: TrackKey,
    /// CUDA's stream priority: lower runs first.
    pub priority: Option<i32>,
    /// The SMs set aside for the stream's green context.
    pub green_sms: Option<u32>,
    pub rows: Vec<Row>,
}

impl Track {
    pub fn bounds(&self) -> Option<Span> {
        Span::hull_of(self.rows.iter().filter_map(|row| row.spans.bounds()))
    }

    pub fn event_count(&self) -> usize {
        self.rows.iter().map(|row| row.spans.len()).sum()
    }

    pub fn is_work(&self) -> bool {
        matches!(self.key.kind, TrackKind::Work(_))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub spans: Intervals,
    pub types: Vec<EventTypeId>,
    /// Ties GPU work to the call that launched it, within one process. Zero is none.
    pub correlations: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct RawEvent {
    pub span: Span,
    pub type_id: EventTypeId,
    pub correlation: u32,
}

/// Puts each event in the first row that is free, which for nested ranges is their depth.
pub(super) fn pack(mut events: Vec<RawEvent>) -> Vec<Row> {
    // An empty event goes ahead of one that starts with it, so that it needs no row of its own.
    events.sort_unstable_by_key(|e| (e.span.start, e.span.duration() > 0, Reverse(e.span.end), e.correlation));
    let mut rows: Vec<Row> = Vec::new();
    let (mut taken, mut free) = (BinaryHeap::new(), BinaryHeap::new());
    for event in events {
        while let Some(&Reverse((end, row))) = taken.peek()
            && end <= event.span.start
        {
            taken.pop();
            free.push(Reverse(row));
        }
        let index = free.pop().map_or(rows.len(), |Reverse(row)| row);
        if index == rows.len() {
            rows.push(Row::default());
        }
        taken.push(Reverse((event.span.end, index)));
        rows[index].spans.push(event.span);
        rows[index].types.push(event.type_id);
        rows[index].correlations.push(event.correlation);
    }
    for row in &mut rows {
        row.spans.shrink_to_fit();
        row.types.shrink_to_fit();
        row.correlations.shrink_to_fit();
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{seeded, spans};
    use proptest::prelude::*;

    fn packed(spans: &[Span]) -> Vec<Row> {
        pack(spans.iter().map(|&span| RawEvent { span, type_id: EventTypeId(0), correlation: 0 }).collect())
    }

    #[test]
    fn an_empty_kernel_at_a_start_adds_no_row() {
        assert_eq!(packed(&[Span::new(5, 9), Span::new(5, 5)]).len(), 1);
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn no_event_is_lost_and_no_row_is_spare(mut spans in spans(60)) {
            let rows = packed(&spans);
            let mut kept: Vec<_> = rows.iter().flat_map(|row| row.spans.iter()).collect();
            kept.sort_by_key(|span| (span.start, span.end));
            spans.sort_by_key(|span| (span.start, span.end));
            prop_assert_eq!(&kept, &spans);
            let depth = (0..260).map(|t| spans.iter().filter(|span| span.contains(t)).count()).max().unwrap();
            prop_assert!(rows.len() <= depth + usize::from(spans.iter().any(|span| span.duration() == 0)));
        }
    }
}
