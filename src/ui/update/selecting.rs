//! Selecting events and ranges, stepping through matches, and bringing an event into view.

use egui::Context;

use crate::analysis::may_launch;
use crate::harmonize::Timeline;
use crate::model::{Direction, EventRef, Span, Viewport};
use crate::ui::action::SelectAction;
use crate::ui::state::WindowState;
use crate::ui::tab::Tab;
use crate::ui::widgets::search_field_id;

/// An event that fills less of the view's width than this is too thin to see.
const SMALLEST_VISIBLE_SHARE: f64 = 0.004;

// The room that is left around a revealed event, as a share of its length.
const MARGIN_AROUND_LONG_EVENT: f64 = 0.1;
const MARGIN_AROUND_SHORT_EVENT: f64 = 10.0;

impl WindowState {
    pub(super) fn select(&mut self, ctx: &Context, action: SelectAction) {
        let Some(analysis) = self.document.analysis() else {
            return;
        };

        let timeline = &analysis.timeline;
        let visible = self.view.viewport().span();
        let selection = &mut self.selection;

        match action {
            SelectAction::Event(event) => {
                selection.select_event(event);
                selection.launcher = event.filter(|&event| may_launch(analysis, event));
            }
            SelectAction::MeasureTo(event) => selection.measure_to(timeline, event),
            SelectAction::Launcher(range) => selection.launcher = range,
            SelectAction::Reveal(event) => self.reveal(event),
            SelectAction::Neighbour(direction) => {
                if let Some(event) = selection.event
                    && let Some(neighbour) = neighbour_in_row(timeline, event, direction)
                {
                    self.reveal(neighbour);
                }
            }
            SelectAction::Range(range) => selection.choose_range(range),
            SelectAction::Instant(time) => selection.instant = time,
            SelectAction::RangeOfEvent => {
                if let Some(event) = selection.event {
                    let span = timeline.event(event).span;
                    if span.duration() > 0 {
                        selection.set_range(Some(span));
                    }
                }
            }
            SelectAction::RangeOfView => selection.choose_range(Some(visible)),
            SelectAction::MiddleOfView => {
                selection.select_instant(visible.start.midpoint(visible.end));
            }
            SelectAction::Search(query) => selection.search(query),
            SelectAction::FocusSearch => {
                ctx.memory_mut(|memory| memory.request_focus(search_field_id()));
            }
            SelectAction::Match(direction) => selection.ask_for_match(direction),
            SelectAction::Escape => selection.escape(),
        }
    }

    /// Goes to the next or the previous match, if that was asked for and the search has finished.
    pub(super) fn take_waiting_match_step(&mut self, ctx: &Context) {
        let Some(timeline) = self.document.timeline() else {
            return;
        };
        let Some(matches) = self.derived.matches_of(self.selection.query()) else {
            return;
        };
        let Some(step) = self.selection.take_waiting_step() else {
            return;
        };

        // The step is from the selected event if that is a match, and else from the view's start.
        let mut from = (self.view.viewport().span().start, None);
        if let Some(event) = self.selection.event {
            let start = timeline.event(event).span.start;
            if matches.position(start, event).is_some() {
                from = (start, Some(event));
            }
        }

        if let Some(event) = matches.step(from, step.direction) {
            self.reveal(event);
        }
        ctx.request_repaint();
    }

    /// Selects the event, opens its lane, and moves the view only as far as is needed to see it.
    fn reveal(&mut self, event: EventRef) {
        let Some(analysis) = self.document.analysis() else {
            return;
        };
        // A table may still list a source that has just been closed.
        if !analysis.timeline.sources.contains_key(&event.track.source) {
            return;
        }

        self.view.open_lanes_of(analysis, event);
        let span = analysis.timeline.event(event).span;
        if let Some(viewport) = better_view_of(span, self.view.viewport()) {
            self.view.navigation.jump(viewport);
        }

        self.selection.select_event(Some(event));

        // The Events tab must go on listing what was clicked in it, and the matches of a search.
        let keeps_list = self.tabs.open == Tab::Events || !self.selection.query().is_empty();
        if !keeps_list && may_launch(analysis, event) {
            self.selection.launcher = Some(event);
        }

        self.view.is_revealing = true;
    }
}

fn neighbour_in_row(
    timeline: &Timeline,
    event: EventRef,
    direction: Direction,
) -> Option<EventRef> {
    let step = if direction == Direction::Next { 1 } else { -1 };
    let index = event.index.checked_add_signed(step)?;

    let row = &timeline.track(event.track).rows()[event.row as usize];
    if index as usize >= row.len() {
        return None;
    }
    Some(EventRef { index, ..event })
}

/// There is none if the event can be seen well enough as it is.
fn better_view_of(event: Span, viewport: Viewport) -> Option<Viewport> {
    let share = event.duration() as f64 / viewport.length_ns();

    if share > 1.0 {
        Some(Viewport::around(event, MARGIN_AROUND_LONG_EVENT))
    } else if event.duration() > 0 && share < SMALLEST_VISIBLE_SHARE {
        Some(Viewport::around(event, MARGIN_AROUND_SHORT_EVENT))
    } else if viewport.span().clipped(event) != event {
        Some(viewport.centered_on(event.start + event.duration() / 2))
    } else {
        None
    }
}
