//! Selecting events and ranges, and stepping through matches.

use egui::Context;

use super::State;
use crate::model::{EventRef, LaneKey, Viewport};
use crate::ui::action::Selection;
use crate::ui::panels::search_field_id;

impl State {
    pub(super) fn select(&mut self, ctx: &Context, selection: Selection) {
        let Some(analysis) = self.analysis.clone() else {
            return;
        };
        let (timeline, view) = (&analysis.timeline, self.navigation.viewport.span());
        match selection {
            Selection::Event(event) => self.selected = event,
            Selection::Reveal(event) => self.reveal(event),
            Selection::Neighbour { is_next } => {
                let neighbour = self.selected.and_then(|event| {
                    let index = event
                        .index
                        .checked_add_signed(if is_next { 1 } else { -1 })?;
                    ((index as usize)
                        < timeline.track(event.track).rows()[event.row as usize].len())
                    .then_some(EventRef { index, ..event })
                });
                neighbour.into_iter().for_each(|event| self.reveal(event));
            }
            Selection::Range(range) => self.range = range.filter(|range| range.duration() > 0),
            Selection::Instant(time) => self.instant = time,
            Selection::RangeOfEvent => {
                self.range = self
                    .selected
                    .map(|event| timeline.event(event).span)
                    .filter(|span| span.duration() > 0)
                    .or(self.range)
            }
            Selection::RangeOfView => self.range = Some(view),
            Selection::MiddleOfView => {
                (self.selected, self.instant) = (None, Some(view.start.midpoint(view.end)))
            }
            Selection::Search(query) => (self.query, self.pending_match) = (query, None),
            Selection::FocusSearch => {
                ctx.memory_mut(|memory| memory.request_focus(search_field_id()))
            }
            Selection::Match { is_next } => {
                self.pending_match = (!self.query.trim().is_empty()).then_some(is_next)
            }
            Selection::Escape if self.selected.is_some() || self.instant.is_some() => {
                (self.selected, self.instant) = (None, None)
            }
            Selection::Escape if self.range.is_some() => self.range = None,
            Selection::Escape => self.query.clear(),
        }
    }

    pub(super) fn step_to_pending_match(&mut self, ctx: &Context) {
        let (Some(is_next), Some(analysis), Some(matches)) = (
            self.pending_match,
            &self.analysis,
            self.derived.current_matches(self),
        ) else {
            return;
        };
        let selected = self
            .selected
            .map(|event| (analysis.timeline.event(event).span.start, event));
        let from = selected.filter(|&(start, event)| matches.position(start, event).is_some());
        let from = from.map_or(
            (self.navigation.viewport.span().start, None),
            |(start, event)| (start, Some(event)),
        );
        if let Some(event) = matches.step(from, is_next) {
            self.reveal(event);
        }
        self.pending_match = None;
        ctx.request_repaint();
    }

    /// Opens the event's lane, and moves the view only as far as is needed to see it.
    fn reveal(&mut self, event: EventRef) {
        // A table may still list a source that has just been closed.
        let Some(analysis) = self
            .analysis
            .clone()
            .filter(|analysis| analysis.timeline.sources.contains_key(&event.track.source))
        else {
            return;
        };
        let timeline = &analysis.timeline;
        let parents = timeline.owner_of(event.track).map(|(gpu, process)| {
            [
                LaneKey::Gpu(gpu.key()),
                LaneKey::Process(gpu.key(), process.key),
            ]
        });
        for lane in parents
            .into_iter()
            .flatten()
            .chain([LaneKey::Track(event.track)])
        {
            self.lane_settings.hidden.remove(&lane);
            if event.row > 0 || lane != LaneKey::Track(event.track) {
                self.lane_settings.collapsed.insert(lane, false);
            }
        }
        self.rebuild_lanes();
        let (span, view) = (timeline.event(event).span, self.navigation.viewport);
        let share = span.duration() as f64 / view.length_ns();
        if span.duration() > 0 && !(0.004..=1.0).contains(&share) {
            self.navigation
                .jump(Viewport::around(span, if share > 1.0 { 0.1 } else { 10.0 }));
        } else if view.span().clipped(span) != span {
            self.navigation
                .jump(view.centered_on(span.start + span.duration() / 2));
        }
        (self.selected, self.is_revealing) = (Some(event), true);
    }
}
