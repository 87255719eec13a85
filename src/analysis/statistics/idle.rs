//! The time in which a trace shows that no kernel ran and no neighbour held the GPU.
//!
//! Time that is lost or was not traced is never idle.

use crate::analysis::threshold::is_at_least;
use crate::model::{Intervals, MILLISECOND, Ns, Span};

/// Copies that fill this share of a gap, or last this long, divide it into shorter gaps. A pause
/// with a brief copy in it is still one pause.
const DIVIDING_COPY_PERCENT: Ns = 10;
const DIVIDING_COPY_TIME: Ns = 10 * MILLISECOND;

#[derive(Clone, Copy, Debug, Default)]
pub struct IdleTime {
    pub total: Ns,
    /// The part of `total` with a copy or memset in flight.
    pub copies_only: Ns,
    pub longest: Option<Span>,
}

impl IdleTime {
    /// `copying` is how much of the gap `copies` cover.
    #[inline]
    fn add_gap(&mut self, gap: Span, copying: Ns, copies: &Intervals) {
        self.total += gap.duration();
        self.copies_only += copying;

        let is_divided = copying >= DIVIDING_COPY_TIME
            || is_at_least(copying, DIVIDING_COPY_PERCENT, gap.duration());
        if !is_divided {
            self.keep_if_longest(gap);
        } else if self.is_longest(gap) {
            copies.for_each_gap(gap, |part| self.keep_if_longest(part));
        }
    }

    fn is_longest(&self, gap: Span) -> bool {
        gap.duration() > self.longest.map_or(0, Span::duration)
    }

    fn keep_if_longest(&mut self, gap: Span) {
        if self.is_longest(gap) {
            self.longest = Some(gap);
        }
    }
}

pub fn idle_time(
    traced: &Intervals,
    occupied: &Intervals,
    copies: &Intervals,
    range: Span,
) -> IdleTime {
    let mut idle = IdleTime::default();
    let mut copy_cursor = copies.cursor();

    for traced_span in traced.clipped(range) {
        occupied.for_each_gap(traced_span, |gap| {
            idle.add_gap(gap, copy_cursor.covered(gap), copies);
        });
    }
    idle
}

/// The same for one piece of time after another. A gap may go on through many of them.
#[derive(Default)]
pub struct IdleInPieces {
    closed: IdleTime,
    open_gap: Span,
    copies_in_open_gap: Intervals,
}

impl IdleInPieces {
    pub fn add(
        &mut self,
        traced: &Intervals,
        occupied: &Intervals,
        copies: &Intervals,
        piece: Span,
    ) {
        for traced_span in traced.clipped(piece) {
            occupied.for_each_gap(traced_span, |gap| {
                if gap.start != self.open_gap.end {
                    self.close_gap();
                    self.open_gap.start = gap.start;
                }
                self.open_gap.end = gap.end;

                for copy in copies.clipped(gap) {
                    self.copies_in_open_gap.cover(copy);
                }
            });
        }
    }

    fn close_gap(&mut self) {
        let copies = std::mem::take(&mut self.copies_in_open_gap);
        self.closed.add_gap(self.open_gap, copies.total(), &copies);
    }

    pub fn finish(mut self) -> IdleTime {
        self.close_gap();
        self.closed
    }
}
