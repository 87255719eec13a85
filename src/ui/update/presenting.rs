//! Starting and ending a presentation, and scaling it to the screen.

use egui::{Context, ViewportCommand};

use crate::ui::state::WindowState;

/// A presentation is scaled until the screen is this many points high, so that it looks the same
/// on every projector. That leaves room for a lesson's text, its lanes and a tab.
const PRESENTED_HEIGHT: f32 = 620.0;

/// The scale moves in such steps, so that rounding cannot make it flicker.
const PRESENTATION_SCALE_STEP: f32 = 0.05;

impl WindowState {
    pub(super) fn toggle_presenting(&mut self, ctx: &Context) {
        self.teaching.is_presenting = !self.teaching.is_presenting;
        ctx.send_viewport_cmd(ViewportCommand::Fullscreen(self.teaching.is_presenting));
    }

    /// Ends a presentation that has nothing left to show, and sets the interface's scale.
    pub(super) fn follow_presenting(&mut self, ctx: &Context) {
        let is_empty = self.teaching.lesson.is_none() && self.document.analysis().is_none();
        if self.teaching.is_presenting && is_empty {
            self.toggle_presenting(ctx);
        }

        let mut scale = self.settings.scale;
        if self.teaching.is_presenting {
            scale *= presentation_scale(ctx);
        }
        ctx.set_zoom_factor(scale);
    }
}

fn presentation_scale(ctx: &Context) -> f32 {
    // A squarer screen counts as a 16:9 one of its width, or the panels would be too narrow.
    let screen = ctx.content_rect().size() * ctx.zoom_factor();
    let height = screen.y.round().min(screen.x.round() * 9.0 / 16.0);

    let steps = (height / PRESENTED_HEIGHT / PRESENTATION_SCALE_STEP).round();
    (steps * PRESENTATION_SCALE_STEP).max(1.0)
}
