//! Brings the state up to date at the start of each frame.

use egui::Context;

use crate::ui::state::{Derived, DerivedInputs, WindowState};
use crate::ui::tab::Tab;

impl WindowState {
    /// Takes in what background work has finished, and starts what the state now calls for.
    ///
    /// The order is that of the data: sources, their analysis, the view, and the figures.
    pub fn refresh(&mut self, ctx: &Context) {
        if let Some(action) = self.file_chooser.poll() {
            self.apply(ctx, action);
        }
        self.follow_choice_of_save_path();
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

        self.history.follow(self.document.sources().keys().copied());
        self.parts.receive(&mut self.document);
        if let Some(new) = self.document.poll_analysis(&self.background) {
            self.show_new_analysis(ctx, new);
        }

        let is_lesson = self.teaching.lesson.is_some();
        self.view.follow(self.document.analysis(), is_lesson);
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
