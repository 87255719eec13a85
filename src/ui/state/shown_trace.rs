//! The parts of the state that a panel needs in order to show something of the trace.

use super::derived::Derived;
use super::figures::Computed;
use super::selection::Selection;
use super::view::View;
use crate::analysis::Analysis;
use crate::harmonize::Timeline;
use crate::model::{EventRef, LaneSettings, MICROSECOND, Ns};
use crate::scene::time_text;
use crate::text::start_precision;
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

    /// A time on `timeline` as the ruler counts it. A time of day goes to the microsecond.
    pub fn time_text(self, timeline: &Timeline, time: Ns) -> String {
        let is_time_of_day = self.settings.shows_wall_clock && timeline.wall_clock.is_some();
        let precision = if is_time_of_day {
            MICROSECOND
        } else {
            start_precision(time)
        };

        time_text(timeline, is_time_of_day, time, precision)
    }

    /// The action that shows an event of a computed result, unless the event has gone since.
    pub fn reveal<T>(self, computed: &Computed<T>, event: EventRef) -> Option<Action> {
        let earlier = &computed.analysis.timeline;
        let event = self.analysis.timeline.find_again(earlier, event)?;
        Some(Action::Select(SelectAction::Reveal(event)))
    }
}
