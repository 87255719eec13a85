//! Brings the state up to date at the start of each frame.

use egui::Context;

use crate::ui::state::{Derived, DerivedInputs, WindowState};
use crate::ui::tab::Tab;

/// In a window of fewer points than this, the lanes are compact.
const SHORT_WINDOW_HEIGHT: f32 = 800.0;

impl WindowState {
    /// Takes in what background work has finished, and starts what the state now calls for.
    ///
    /// The order is that of the data: sources, their analysis, the view, and the figures.
    pub fn refresh(&mut self, ctx: &Context) {
        if let Some(action) = self.file_chooser.poll() {
            self.apply(ctx, action);
        }
        self.receive_loaded_files();
        self.receive_finished_save(ctx);
        self.receive_finished_exports(ctx);
        self.doctor.poll();
        self.console.poll();
        self.receive_live_events(ctx);
        self.follow_sweep(ctx);
        self.receive_read_material(ctx);
        self.follow_presenting(ctx);
        self.playground.follow(&self.background, &mut self.document);
        self.play_sm_map(ctx);

        self.parts.receive(&mut self.document);
        if let Some(new) = self.document.poll_analysis(&self.background) {
            self.show_new_analysis(ctx, new);
        }

        self.fit_lanes_to_window(ctx);
        self.stage_lesson_step();
        self.go_to_linked_view(ctx);
        if self.tabs.open == Tab::Playground && self.playground.scenario().is_none() {
            self.tabs.open = Tab::Sharing;
        }
        self.leave_now_tab_after_recording();
        self.withdraw_offer_to_keep();
        self.follow_live_edge(ctx);
        self.read_recording_if_scrolled_back();
        let view = self.view.viewport().span();
        self.parts.follow(&self.background, &self.document, view);

        self.follow_figures();
        self.take_waiting_match_step(ctx);

        // This comes last, so that a task is never seen to have ended before its panic shows.
        for message in self.background.take_panics() {
            self.notices.add_panic(message);
        }
    }

    fn leave_now_tab_after_recording(&mut self) {
        if self.tabs.open == Tab::Now
            && self.recording.is_none()
            && let Some(analysis) = self.document.analysis()
        {
            self.tabs.open = Tab::first_for(analysis);
        }
    }

    fn fit_lanes_to_window(&mut self, ctx: &Context) {
        let is_short = ctx.content_rect().height() < SHORT_WINDOW_HEIGHT;
        let is_compact = is_short && self.teaching.lesson.is_none();

        if self.view.lane_settings().is_compact != is_compact {
            let analysis = self.document.analysis();
            self.view
                .change_lanes(analysis, |settings| settings.is_compact = is_compact);
        }
    }

    fn follow_figures(&mut self) {
        let Some(analysis) = self.document.shared_analysis() else {
            return;
        };

        // Figures of placeholders would be false.
        if analysis.timeline.is_overview() {
            self.derived = Derived::default();
            return;
        }

        let inputs = DerivedInputs {
            analysis,
            revision: self.document.shown_revision(),
            selection: &self.selection,
            tabs: &self.tabs,
            shows_tabs: self.shows_tabs(),
        };
        self.derived.follow(&self.background, &inputs);
    }
}
