//! What the user has picked out: an event, an instant, a range of time, and a search.

use crate::model::{Direction, EventRef, Ns, Span};

#[derive(Default)]
pub struct Selection {
    pub event: Option<EventRef>,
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
    pub fn range_or_all(&self) -> Span {
        self.range.unwrap_or(Span::ALL)
    }

    /// An empty range counts as none.
    pub fn set_range(&mut self, range: Option<Span>) {
        self.range = range.filter(|range| range.duration() > 0);
    }

    /// Lets go of the event too, since the inspector would show that in the instant's place.
    pub fn select_instant(&mut self, time: Ns) {
        self.event = None;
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
            self.event = None;
            self.instant = None;
        } else if self.range.is_some() {
            self.range = None;
        } else {
            self.clear_search();
        }
    }
}
