//! Which events a table is of: those in a range of time, or those that one range launched.

use super::launch_stack::launched_by_range;
use super::search::Matches;
use crate::analysis::indexes::Analysis;
use crate::model::{EventRef, Span};

pub struct EventScope {
    pub range: Span,
    only: Option<Matches>,
}

impl EventScope {
    pub fn within(range: Span) -> Self {
        Self { range, only: None }
    }

    /// The work counts whole, whenever it ran.
    pub fn launched_in(analysis: &Analysis, range: EventRef) -> Self {
        let launched = launched_by_range(analysis, range).unwrap_or_default();

        Self {
            range: Span::ALL,
            only: Some(Matches::of_events(&analysis.timeline, &launched.events)),
        }
    }

    /// Whether an event in the range of time belongs.
    #[inline]
    pub fn admits(&self, event: EventRef) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(event))
    }
}
