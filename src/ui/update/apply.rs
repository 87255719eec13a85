//! Carries out an action, mostly by passing it to the part or the file that it is for.

use std::sync::Arc;

use egui::Context;

use crate::simulate::sample;
use crate::ui::action::{Action, Dialog, LaneAction, Notice, Preference, QueryAction, TeachAction};
use crate::ui::settings::ThemeChoice;
use crate::ui::state::WindowState;
use crate::ui::style;
use crate::ui::tab::Tab;

/// The sample that the playground starts from when no simulation is open.
const PLAYGROUND_SAMPLE: &str = "mps-70-30";

impl WindowState {
    /// Carries out the action, unless it has to wait for the user's word or for a save.
    pub fn apply(&mut self, ctx: &Context, mut action: Action) {
        action = self.in_view_of_sweep(action);
        action = self.in_view_of_lesson(action);
        if action == Action::ShowTab(Tab::Playground)
            && self.playground.scenario().is_none()
            && let Some(scenario) = sample(PLAYGROUND_SAMPLE)
        {
            action = Action::Teach(TeachAction::Simulate(Arc::new(scenario), Tab::Playground));
        }

        if let Some(wait) = self.reason_to_wait(&action) {
            self.hold_back(action, wait);
        } else {
            self.carry_out(ctx, action);
        }
    }

    pub(super) fn carry_out(&mut self, ctx: &Context, action: Action) {
        self.pause_live_view_for(&action);

        let edit = self.begin_edit(&action);
        self.pass_on(ctx, action);
        if let Some(edit) = edit {
            self.finish_edit(ctx, edit);
        }
    }

    fn pass_on(&mut self, ctx: &Context, action: Action) {
        match action {
            Action::File(action) => self.apply_file_action(ctx, action),
            Action::Open { paths, replaces } => self.open(paths, replaces),
            Action::Declare(declaration) => self.document.declare(declaration),
            Action::Columns(action) => self.assign_columns(action),
            Action::Record(action) => self.control_recording(ctx, action),
            Action::Sweep(action) => self.control_sweep(ctx, action),
            Action::Note(action) => self.edit_notes(action),
            Action::History(step) => self.step_through_history(step),
            Action::Teach(action) => self.teach(ctx, action),
            Action::SaveTo(path) => self.save(path),
            Action::UseNsys(path) => self.settings.nsys = path,
            Action::Export(action) => self.export(ctx, action),
            Action::Proceed(action) => self.proceed_as_confirmed(ctx, *action),
            Action::SaveThen(action) => self.save_before(*action),
            Action::Move(movement) => self.move_view(movement, ctx.input(|input| input.time)),
            Action::Lane(action) => self.arrange_lanes(action),
            Action::Select(action) => self.select(ctx, action),
            Action::Prefer(preference) => self.prefer(ctx, preference),
            Action::ShowDialog(Some(Dialog::Export)) => self.show_export_dialog(),
            Action::ShowDialog(dialog) => self.dialogs.show(dialog),
            Action::ShowTab(tab) => self.show_tab(tab),
            Action::Table(action) => self.tabs.arrange(action),
            Action::Query(action) => self.control_query(action),
            Action::Help(action) => self.help.apply(action),
            Action::Dismiss(Notice::Problems) => self.document.problems.clear(),
            Action::Dismiss(notice) => self.notices.dismiss(notice),
        }
    }

    pub(super) fn show_tab(&mut self, tab: Tab) {
        self.tabs.choose(tab);
        self.settings.shows_tabs = true;
        if let Some(lesson) = &mut self.teaching.lesson {
            lesson.shows_tabs = true;
        }
    }

    fn arrange_lanes(&mut self, action: LaneAction) {
        if let LaneAction::Density(density) = action {
            self.settings.density = density;
        }
        self.view.arrange_lanes(self.document.analysis(), action);
    }

    fn control_query(&mut self, action: QueryAction) {
        match action {
            QueryAction::Edit(text) => self.console.text = text,
            QueryAction::Cancel => self.console.cancel(),
            QueryAction::Run => {
                if let Some(analysed) = self.document.analysed()
                    && !analysed.analysis.timeline.is_overview()
                {
                    let range = self.selection.range_or_all(&analysed.analysis.timeline);
                    self.console.run(&self.background, analysed, range);
                }
            }
        }
    }

    fn prefer(&mut self, ctx: &Context, preference: Preference) {
        let settings = &mut self.settings;

        match preference {
            Preference::Theme(theme) => settings.theme = theme,
            Preference::ToggleTheme => settings.theme = opposite_theme(ctx),
            Preference::ScaleBy(step) => settings.set_scale(settings.scale + step),
            Preference::ResetScale => settings.set_scale(1.0),
            Preference::ToggleWallClock => settings.shows_wall_clock = !settings.shows_wall_clock,
            Preference::ToggleInspector => settings.shows_inspector = !settings.shows_inspector,
            Preference::ToggleTabs => match &mut self.teaching.lesson {
                Some(lesson) => lesson.shows_tabs = !lesson.shows_tabs,
                None => settings.shows_tabs = !settings.shows_tabs,
            },
            Preference::LabelWidth(width) => settings.set_label_width(width),
            Preference::ForgetRecent => settings.recent.clear(),
        }

        style::set_theme(ctx, settings.theme);
    }
}

fn opposite_theme(ctx: &Context) -> ThemeChoice {
    if style::theme(ctx).is_dark {
        ThemeChoice::Light
    } else {
        ThemeChoice::Dark
    }
}
