//! Packs a track's events into rows.
//!
//! The events of a track may overlap, as nested ranges do, and may arrive in any order. But
//! searching and drawing need events that are in order and never overlap. So the events are sorted
//! by their starts, and each goes into the first row that is free by then. For nested ranges, the
//! row is their depth.
//!
//! ```text
//! events   A |--------------|   D |-----|
//!             B |---| C |-----------|
//!
//! row 0      |------A-------|     |--D--|
//! row 1         |-B-|   |-----C-----|
//! ```
//!
//! Most tracks arrive in order and never overlap. Their events go straight into one row, which
//! spares both the sorting and a second copy.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::row::{NO_CORRELATION, Row, RowEvent};
use super::time::{Ns, Span};

/// A track's events while they arrive.
#[derive(Clone, Default)]
pub(super) struct PendingEvents {
    /// The events up to the first that was out of order or overlapped.
    in_order: Row,
    last_in_order: Option<RowEvent>,
    /// That first event, and all that came after it.
    rest: Vec<RowEvent>,
}

impl PendingEvents {
    #[inline]
    pub fn push(&mut self, event: RowEvent) {
        if self.rest.is_empty() && self.last_in_order.is_none_or(|last| follows(last, event)) {
            self.in_order.push(event);
            self.last_in_order = Some(event);
        } else {
            self.rest.push(event);
        }
    }

    /// In the order of their arrival.
    pub fn iter(&self) -> impl Iterator<Item = RowEvent> {
        self.in_order.events().chain(self.rest.iter().copied())
    }

    pub fn count(&self) -> usize {
        self.in_order.len() + self.rest.len()
    }

    pub fn retain(&mut self, is_kept: impl Fn(Span) -> bool) {
        if self.iter().all(|event| is_kept(event.span)) {
            return;
        }

        let all = std::mem::take(self);
        for event in all.iter() {
            if is_kept(event.span) {
                self.push(event);
            }
        }
    }

    pub fn into_rows(self) -> Vec<Row> {
        let mut rows = if self.in_order.is_empty() {
            Vec::new()
        } else if self.rest.is_empty() {
            vec![self.in_order]
        } else {
            packed_rows(self.into_events())
        };

        for row in &mut rows {
            row.shrink_to_fit();
        }
        rows
    }

    /// Reuses the memory of `rest`, which is usually much the larger part.
    fn into_events(self) -> Vec<RowEvent> {
        let mut events = self.rest;
        events.splice(..0, self.in_order.events());
        events
    }
}

/// The order in which events are given rows. The fields are compared from first to last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PackingOrder {
    start: Ns,
    /// An empty event goes ahead of one that starts with it, so that it needs no row of its own.
    has_duration: bool,
    /// Of two ranges that start together, the outer one goes first.
    end: Reverse<Ns>,
    correlation: u32,
}

impl PackingOrder {
    #[inline]
    fn of(event: &RowEvent) -> Self {
        Self {
            start: event.span.start,
            has_duration: event.span.duration() > 0,
            end: Reverse(event.span.end),
            correlation: event.correlation,
        }
    }
}

/// Whether packing would put `next` behind `last` in the same row.
#[inline]
fn follows(last: RowEvent, next: RowEvent) -> bool {
    last.span.end <= next.span.start && PackingOrder::of(&last) <= PackingOrder::of(&next)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BusyRow {
    until: Ns,
    position: usize,
}

/// Each event goes into the first row that is free at its start.
pub fn packed_rows(mut events: Vec<RowEvent>) -> Vec<Row> {
    // Ranges can be equal in all this, and the one that came first is then the outer. Other events
    // differ in their correlations, and are sorted without the memory that keeping an order takes.
    if events
        .first()
        .is_some_and(|event| event.correlation == NO_CORRELATION)
    {
        events.sort_by_key(PackingOrder::of);
    } else {
        events.sort_unstable_by_key(PackingOrder::of);
    }

    let mut rows: Vec<Row> = Vec::new();
    // `Reverse` makes each heap give its least entry first.
    let mut busy_rows: BinaryHeap<Reverse<BusyRow>> = BinaryHeap::new();
    let mut free_rows: BinaryHeap<Reverse<usize>> = BinaryHeap::new();

    for event in events {
        while let Some(&Reverse(busy)) = busy_rows.peek()
            && busy.until <= event.span.start
        {
            busy_rows.pop();
            free_rows.push(Reverse(busy.position));
        }

        let position = match free_rows.pop() {
            Some(Reverse(position)) => position,
            None => {
                rows.push(Row::default());
                rows.len() - 1
            }
        };

        rows[position].push(event);
        busy_rows.push(Reverse(BusyRow {
            until: event.span.end,
            position,
        }));
    }
    rows
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::ids::EventTypeId;
    use crate::testing::{seeded, spans};

    /// Also checks that the shortcut for events in order gives the rows that sorting gives.
    fn packed(spans: &[Span]) -> Vec<Row> {
        let mut pending = PendingEvents::default();
        for &span in spans {
            pending.push(RowEvent {
                arguments: 0,
                span,
                type_id: EventTypeId::FIRST,
                correlation: 0,
            });
        }

        let by_sorting = packed_rows(pending.iter().collect());
        let rows = pending.into_rows();
        assert!(
            by_sorting
                .iter()
                .map(Row::spans)
                .eq(rows.iter().map(Row::spans))
        );
        rows
    }

    fn most_at_once(spans: &[Span]) -> usize {
        let count_at = |time| spans.iter().filter(|span| span.contains(time)).count();
        (0..260).map(count_at).max().unwrap()
    }

    #[test]
    fn an_empty_kernel_at_a_start_adds_no_row() {
        assert_eq!(packed(&[Span::new(5, 9), Span::new(5, 5)]).len(), 1);
    }

    #[test]
    fn events_in_order_make_one_row() {
        let rows = packed(&[Span::new(1, 5), Span::new(5, 5), Span::new(5, 9)]);
        assert_eq!(rows[0].len(), 3);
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

            let has_empty_event = spans.iter().any(|span| span.duration() == 0);
            prop_assert!(rows.len() <= most_at_once(&spans) + usize::from(has_empty_event));
        }
    }
}
