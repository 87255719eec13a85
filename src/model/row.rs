//! Events that never overlap, in the order of time. No other file knows how they lie in memory.

use serde::{Deserialize, Serialize};

use super::arguments::{ArgumentsId, NO_ARGUMENTS};
use super::ids::EventTypeId;
use super::intervals::Intervals;
use super::plain_bytes;
use super::time::Span;

/// The correlation of an event that is tied to no other, such as a range.
pub const NO_CORRELATION: u32 = 0;

/// One event of a row, on its source's clock.
#[derive(Clone, Copy, Debug)]
pub struct RowEvent {
    pub span: Span,
    pub type_id: EventTypeId,
    /// Ties GPU work to the call that launched it, within one process.
    pub correlation: u32,
    /// Its list in the table of its track.
    pub arguments: ArgumentsId,
}

/// An event is named by its position, which is also its position in [`Row::spans`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    spans: Intervals,
    #[serde(with = "plain_bytes")]
    types: Vec<EventTypeId>,
    #[serde(with = "plain_bytes")]
    correlations: Vec<u32>,
    /// It ends at the last event that has arguments, so most rows have none of it.
    #[serde(with = "plain_bytes")]
    arguments: Vec<ArgumentsId>,
}

impl Row {
    #[inline]
    pub fn len(&self) -> usize {
        self.types.len()
    }

    pub fn is_empty(&self) -> bool {
        self.types.is_empty()
    }

    /// The times of all its events, for searches and sums.
    #[inline]
    pub fn spans(&self) -> &Intervals {
        &self.spans
    }

    #[inline]
    pub fn span(&self, position: usize) -> Span {
        self.spans.get(position)
    }

    #[inline]
    pub fn type_id(&self, position: usize) -> EventTypeId {
        self.types[position]
    }

    #[inline]
    pub fn correlation(&self, position: usize) -> u32 {
        self.correlations[position]
    }

    #[inline]
    pub fn arguments(&self, position: usize) -> ArgumentsId {
        self.arguments
            .get(position)
            .copied()
            .unwrap_or(NO_ARGUMENTS)
    }

    #[inline]
    pub fn event(&self, position: usize) -> RowEvent {
        RowEvent {
            span: self.span(position),
            type_id: self.type_id(position),
            correlation: self.correlation(position),
            arguments: self.arguments(position),
        }
    }

    /// The position of the event with exactly this time and correlation id.
    pub fn find(&self, span: Span, correlation: u32) -> Option<usize> {
        let mut candidates = self.spans.touching(Span::new(span.start, span.start + 1));
        candidates.find(|&position| {
            self.span(position) == span && self.correlation(position) == correlation
        })
    }

    pub fn events(&self) -> impl Iterator<Item = RowEvent> + '_ {
        (0..self.len()).map(|position| self.event(position))
    }

    pub fn type_ids(&self) -> impl ExactSizeIterator<Item = EventTypeId> + '_ {
        self.types.iter().copied()
    }

    pub fn correlations(&self) -> impl ExactSizeIterator<Item = u32> + '_ {
        self.correlations.iter().copied()
    }

    /// The event must start at or after the end of the last one.
    #[inline]
    pub fn push(&mut self, event: RowEvent) {
        if event.arguments != NO_ARGUMENTS {
            self.arguments.resize(self.len(), NO_ARGUMENTS);
            self.arguments.push(event.arguments);
        }

        self.spans.push(event.span);
        self.types.push(event.type_id);
        self.correlations.push(event.correlation);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.spans.shrink_to_fit();
        self.types.shrink_to_fit();
        self.correlations.shrink_to_fit();
        self.arguments.shrink_to_fit();
    }
}
