//! A lane's events as they arrive, and their packing into rows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Ns, Row, RowEvent, Span};

impl RowEvent {
    /// An empty event goes ahead of one that starts with it, so that it needs no row of its own.
    fn order(&self) -> (Ns, bool, Reverse<Ns>, u32) {
        (
            self.span.start,
            self.span.duration() > 0,
            Reverse(self.span.end),
            self.correlation,
        )
    }
}

#[derive(Clone, Default)]
pub(super) struct Pending {
    /// Most lanes come in order and never overlap, and then this is all that they need.
    orderly: Row,
    last: Option<RowEvent>,
    rest: Vec<RowEvent>,
}

impl Pending {
    #[inline]
    pub fn push(&mut self, event: RowEvent) {
        if self.rest.is_empty()
            && self.last.is_none_or(|last| {
                last.span.end <= event.span.start && last.order() <= event.order()
            })
        {
            append(&mut self.orderly, event);
            self.last = Some(event);
        } else {
            self.rest.push(event);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = RowEvent> {
        self.orderly.events().chain(self.rest.iter().copied())
    }

    pub fn count(&self) -> usize {
        self.orderly.len() + self.rest.len()
    }

    pub fn retain(&mut self, is_kept: impl Fn(Span) -> bool) {
        if !self.iter().all(|event| is_kept(event.span)) {
            std::mem::take(self)
                .iter()
                .filter(|event| is_kept(event.span))
                .for_each(|event| self.push(event));
        }
    }

    pub fn into_rows(mut self) -> Vec<Row> {
        let mut rows = if self.rest.is_empty() {
            Vec::from_iter(self.last.map(|_| self.orderly))
        } else {
            let mut events = std::mem::take(&mut self.rest);
            events.splice(..0, self.iter());
            drop(self);
            pack(events)
        };
        for row in &mut rows {
            row.shrink_to_fit();
        }
        rows
    }
}

#[inline]
fn append(row: &mut Row, event: RowEvent) {
    row.push(event);
}

/// Puts each event in the first row that is free, which for nested ranges is their depth.
fn pack(mut events: Vec<RowEvent>) -> Vec<Row> {
    events.sort_unstable_by_key(RowEvent::order);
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
        append(&mut rows[index], event);
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{seeded, spans};
    use proptest::prelude::*;

    fn packed(spans: &[Span]) -> Vec<Row> {
        let mut pending = Pending::default();
        spans.iter().for_each(|&span| {
            pending.push(RowEvent {
                span,
                type_id: crate::model::EventTypeId::FIRST,
                correlation: 0,
            })
        });
        let (sorted, rows) = (pack(pending.iter().collect()), pending.into_rows());
        assert!(
            sorted
                .iter()
                .map(|row| row.spans())
                .eq(rows.iter().map(|row| row.spans()))
        );
        rows
    }

    #[test]
    fn an_empty_kernel_at_a_start_adds_no_row() {
        assert_eq!(packed(&[Span::new(5, 9), Span::new(5, 5)]).len(), 1);
    }

    #[test]
    fn events_in_order_make_one_row() {
        assert_eq!(
            packed(&[Span::new(1, 5), Span::new(5, 5), Span::new(5, 9)])[0].len(),
            3
        );
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn no_event_is_lost_and_no_row_is_spare(mut spans in spans(60)) {
            let rows = packed(&spans);
            let mut kept: Vec<_> = rows.iter().flat_map(|row| row.spans().iter()).collect();
            kept.sort_by_key(|span| (span.start, span.end));
            spans.sort_by_key(|span| (span.start, span.end));
            prop_assert_eq!(&kept, &spans);
            let depth = (0..260).map(|t| spans.iter().filter(|span| span.contains(t)).count()).max().unwrap();
            prop_assert!(rows.len() <= depth + usize::from(spans.iter().any(|span| span.duration() == 0)));
        }
    }
}
