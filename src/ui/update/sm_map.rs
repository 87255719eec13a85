//! Stepping and playing the instant that a simulation's SM map shows.

use egui::Context;

use crate::model::{Direction, Ns};
use crate::ui::state::WindowState;

const SECONDS_TO_PLAY_VIEW: f64 = 10.0;

/// A frame counts as no longer than this, so that the map does not leap after a stall.
const LONGEST_FRAME_SECONDS: f32 = 0.1;

impl WindowState {
    /// Goes to the next or the previous time at which the map changes.
    pub(super) fn step_sm_map(&mut self, direction: Direction) {
        let Some(shown) = self.shown_simulation() else {
            return;
        };
        let viewport = self.view.viewport();

        let from = match self.selection.instant {
            Some(instant) => instant,
            None => self.playground.map_time(None, viewport),
        };
        let simulation = &shown.simulated.simulation;
        let Some(change) = simulation.change_from(from.saturating_sub(shown.offset), direction)
        else {
            return;
        };
        let time = change + shown.offset;

        self.selection.select_instant(time);
        self.playground.is_playing = false;
        if !viewport.span().contains(time) {
            self.view.navigation.jump(viewport.centered_on(time));
        }
    }

    /// Sweeps the instant across the view, again and again.
    pub(super) fn play_sm_map(&mut self, ctx: &Context) {
        if !self.playground.is_playing || self.shown_simulation().is_none() {
            return;
        }

        let viewport = self.view.viewport();
        let frame_seconds = ctx.input(|input| input.stable_dt.min(LONGEST_FRAME_SECONDS));
        let distance = viewport.length_ns() * f64::from(frame_seconds) / SECONDS_TO_PLAY_VIEW;
        let step = (distance as Ns).max(1);

        let visible = viewport.span();
        let advanced = self.selection.instant.map(|time| time.saturating_add(step));
        let time = match advanced {
            Some(time) if visible.contains(time) => time,
            _ => visible.start,
        };

        self.selection.select_instant(time);
        ctx.request_repaint();
    }
}
