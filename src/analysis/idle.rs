//! Time in which a trace shows that no kernel ran and no neighbour held the GPU. Time that is lost or was not traced is never idle.

use crate::model::{Intervals, Ns, Span};

#[derive(Clone, Copy, Debug, Default)]
pub struct IdleTime {
    pub total: Ns,
    /// The part of that with a copy or memset in flight.
    pub copies_only: Ns,
    /// The longest stretch without those either.
    pub longest: Option<Span>,
}

pub(super) fn idle_time(traced: &Intervals, occupied: &Intervals, copies: &Intervals, window: Span) -> IdleTime {
    let mut idle = IdleTime::default();
    let mut copy_cursor = copies.cursor();

    for stretch in traced.clipped(window) {
        occupied.for_each_gap(stretch, |gap| {
            idle.total += gap.duration();
            idle.copies_only += copy_cursor.covered(gap);

            if is_longer(gap, idle.longest) {
                copies.for_each_gap(gap, |empty| {
                    if is_longer(empty, idle.longest) {
                        idle.longest = Some(empty);
                    }
                });
            }
        });
    }
    idle
}

fn is_longer(gap: Span, longest: Option<Span>) -> bool {
    gap.duration() > longest.map_or(0, Span::duration)
}
