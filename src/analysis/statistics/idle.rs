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
            let copying = copy_cursor.covered(gap);
            idle.total += gap.duration();
            idle.copies_only += copying;

            let is_divided = copying >= DIVIDING_COPY_TIME
                || is_at_least(copying, DIVIDING_COPY_PERCENT, gap.duration());
            if !is_divided {
                idle.keep_if_longest(gap);
            } else if idle.is_longest(gap) {
                copies.for_each_gap(gap, |part| idle.keep_if_longest(part));
            }
        });
    }
    idle
}
