//! Time in which a trace shows that no kernel ran and no neighbour held the GPU. Time that is lost or was not traced is never idle.

use super::distribution::is_at_least;
use crate::model::{Intervals, MILLISECOND, Ns, Span};

/// Copies that fill this much of a gap, or last this long, divide it. A pause with a brief copy in it is still one pause.
const DIVIDING_COPY_PERCENT: Ns = 10;
const DIVIDING_COPY_TIME: Ns = 10 * MILLISECOND;

#[derive(Clone, Copy, Debug, Default)]
pub struct IdleTime {
    pub total: Ns,
    /// The part of that with a copy or memset in flight.
    pub copies_only: Ns,
    pub longest: Option<Span>,
}

pub(super) fn idle_time(
    traced: &Intervals,
    occupied: &Intervals,
    copies: &Intervals,
    window: Span,
) -> IdleTime {
    let mut idle = IdleTime::default();
    let mut copy_cursor = copies.cursor();

    for stretch in traced.clipped(window) {
        occupied.for_each_gap(stretch, |gap| {
            idle.total += gap.duration();
            let copying = copy_cursor.covered(gap);
            idle.copies_only += copying;

            if copying < DIVIDING_COPY_TIME
                && !is_at_least(copying, DIVIDING_COPY_PERCENT, gap.duration())
            {
                idle.consider_as_longest(gap);
            } else if gap.duration() > idle.longest.map_or(0, Span::duration) {
                copies.for_each_gap(gap, |part| idle.consider_as_longest(part));
            }
        });
    }
    idle
}

impl IdleTime {
    fn consider_as_longest(&mut self, gap: Span) {
        if gap.duration() > self.longest.map_or(0, Span::duration) {
            self.longest = Some(gap);
        }
    }
}
