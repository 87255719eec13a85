//! The parts of the state that a panel needs in order to show something of the trace.

use super::derived::Derived;
use super::figures::Computed;
use super::selection::Selection;
use super::view::View;
use crate::analysis::Analysis;
use crate::model::{EventRef, LaneSettings};
use crate::ui::action::{Action, SelectAction};
use crate::ui::settings::Settings;

/// The analysis on show, and how the user looks at it.
#[derive(Clone, Copy)]
pub struct ShownTrace<'a> {
    pub analysis: &'a Analysis,
    pub view: &'a View,
    pub selection: &'a Selection,
    pub derived: &'a Derived,
    pub settings: &'a Settings,
}

impl<'a> ShownTrace<'a> {
    pub fn lane_settings(self) -> &'a LaneSettings {
        self.view.lane_settings()
    }

    /// The action that shows an event of a computed result, unless the event has gone since.
    pub fn reveal<T>(self, computed: &Computed<T>, event: EventRef) -> Option<Action> {
        let earlier = &computed.analysis.timeline;
        let event = self.analysis.timeline.find_again(earlier, event)?;
        Some(Action::Select(SelectAction::Reveal(event)))
    }
}
