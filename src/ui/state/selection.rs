//! What the user has picked out: an event, an instant, a range of time, and a search.

use crate::harmonize::Timeline;
use crate::model::{Direction, EventRef, Ns, Span};

#[derive(Default)]
pub struct Selection {
    pub event: Option<EventRef>,
    /// The event that is measured against `event`.
    pub second: Option<EventRef>,
    /// The range whose launches the Kernels and Events tabs list, in place of what ran meanwhile.
    pub launcher: Option<EventRef>,
    /// The instant whose kernels the inspector lists, and that the SM map shows.
    pub instant: Option<Ns>,
    /// It is never empty.
    range: Option<Span>,
    query: String,
    waiting_step: Option<MatchStep>,
}

/// A step to the next or the previous match, which has to wait until the search has finished.
#[derive(Clone, Copy)]
pub struct MatchStep {
    pub direction: Direction,
}

impl Selection {
    pub fn range(&self) -> Option<Span> {
        self.range
    }

    /// The time that the figures of the tabs are about.
    pub fn range_or_all(&self, timeline: &Timeline) -> Span {
        timeline.within_memory(self.range.unwrap_or(Span::ALL))
    }

    /// An empty range counts as none.
    pub fn set_range(&mut self, range: Option<Span>) {
        self.range = range.filter(|range| range.duration() > 0);
    }

    /// The user asks about this time, and so no longer about a range's launches or two events.
    pub fn choose_range(&mut self, range: Option<Span>) {
        self.set_range(range);

        if range.is_some() {
            self.launcher = None;
            self.second = None;
        }
    }

    pub fn select_event(&mut self, event: Option<EventRef>) {
        self.event = event;
        self.second = None;
    }

    /// Makes the time between the two events the range, or their overlap.
    pub fn measure_to(&mut self, timeline: &Timeline, second: EventRef) {
        let Some(first) = self.event.filter(|&first| first != second) else {
            self.select_event(Some(second));
            return;
        };

        let [one, other] = [first, second].map(|event| timeline.event(event).span);
        self.choose_range(Some(Span::between(
            one.end.min(other.end),
            one.start.max(other.start),
        )));
        self.second = Some(second);
    }

    pub fn forget_events(&mut self) {
        self.select_event(None);
        self.launcher = None;
    }

    /// Finds the selected events again in a newer timeline.
    pub fn carry_over(&mut self, earlier: &Timeline, timeline: &Timeline) {
        for slot in [&mut self.event, &mut self.second, &mut self.launcher] {
            *slot = slot.and_then(|event| timeline.find_again(earlier, event));
        }
    }

    /// Lets go of the event too, since the inspector would show that in the instant's place.
    pub fn select_instant(&mut self, time: Ns) {
        self.forget_events();
        self.instant = Some(time);
    }

    /// The text of the search field.
    pub fn typed_query(&self) -> &str {
        &self.query
    }

    /// What is searched for. It is empty while there is no search.
    pub fn query(&self) -> &str {
        self.query.trim()
    }

    pub fn search(&mut self, query: String) {
        self.query = query;
        self.waiting_step = None;
    }

    pub fn clear_search(&mut self) {
        self.search(String::new());
    }

    pub fn ask_for_match(&mut self, direction: Direction) {
        if !self.query().is_empty() {
            self.waiting_step = Some(MatchStep { direction });
        }
    }

    pub fn take_waiting_step(&mut self) -> Option<MatchStep> {
        self.waiting_step.take()
    }

    /// Lets go of the event and the instant, else the range, else the search.
    pub fn escape(&mut self) {
        if self.event.is_some() || self.instant.is_some() {
            self.forget_events();
            self.instant = None;
        } else if self.range.is_some() {
            self.range = None;
        } else {
            self.clear_search();
        }
    }
}
