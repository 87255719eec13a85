//! Time in which a trace shows that no kernel ran. Time that is lost or was not traced is never idle.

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
        for_each_gap(occupied, stretch, |gap| {
            idle.total += gap.duration();
            idle.copies_only += copy_cursor.covered(gap);

            if is_longer(gap, idle.longest) {
                for_each_gap(copies, gap, |empty| {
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

fn for_each_gap(work: &Intervals, within: Span, mut visit: impl FnMut(Span)) {
    let mut since = within.start;
    for span in work.clipped(within).filter(|span| span.duration() > 0) {
        visit(Span::new(since, span.start));
        since = span.end;
    }
    visit(Span::new(since, within.end));
}
