//! The window as eframe and the tests drive it. A frame takes in keys and finished work, lays out
//! the panels, and applies the actions that they made.

use std::ops::Range;
use std::path::PathBuf;

use egui::{Context, Ui, ViewportCommand, scroll_area};

use super::action::{Action, FileAction, Move, RecordAction, SelectAction};
use super::settings::Settings;
use super::state::{LoadPurpose, LoadRequest, WindowState};
use super::{commands, layout, style};
use crate::export::Viewer;
use crate::model::Span;
use crate::platform::SETTINGS_KEY;
use crate::record::{RecordingPlan, Remote};
use crate::workspace::Options;

/// A recording that begins as the window opens.
pub struct LiveStart {
    pub remote: Option<Remote>,
    pub writes_file: bool,
}

/// The whole window.
pub struct App {
    pub(super) state: WindowState,
    /// The settings as they were last stored.
    stored_settings: Settings,
    /// Whether a text field or an open menu had the keys in the last frame. Before the panels are
    /// laid out, egui knows of no menu, and an Escape has already taken a field's focus.
    keys_were_taken: bool,
}

impl App {
    /// Starts with the settings that were stored when the window was last open.
    pub fn new(ctx: &Context, stored: Option<&str>) -> Self {
        let settings = Settings::from_stored(stored);
        style::install(ctx, &settings);

        // egui has kept them from the last session, in which other files were open.
        ctx.data_mut(|data| data.remove_by_type::<scroll_area::State>());

        Self {
            stored_settings: settings.clone(),
            state: WindowState::new(ctx, settings),
            keys_were_taken: false,
        }
    }

    /// Starts loading, as if the paths were on the command line.
    pub fn open(&mut self, paths: Vec<PathBuf>) {
        self.open_with(paths, Options::default());
    }

    /// Does what `--most-records` does.
    pub fn limit_records(&mut self, count: u64) {
        self.state.loader.most_records = Some(count);
    }

    pub(super) fn open_with(&mut self, paths: Vec<PathBuf>, options: Options) {
        if let Some(count) = options.most_records {
            self.limit_records(count);
        }
        if self.state.open_if_sweep(&paths, &options) {
            return;
        }
        self.state.loader.load(LoadRequest {
            options,
            ..LoadRequest::new(paths, LoadPurpose::Replace)
        });
    }

    /// Starts showing the GPUs of this machine or of another host.
    pub(super) fn go_live(&mut self, ctx: &Context, live: LiveStart) {
        let plan = Box::new(RecordingPlan {
            remote: live.remote,
            ..RecordingPlan::default()
        });
        let start = if live.writes_file {
            RecordAction::Start(plan, None)
        } else {
            RecordAction::Watch(plan)
        };
        self.state.apply(ctx, Action::Record(start));

        // The paths on the command line go on the same timeline.
        if let Some(recording) = &mut self.state.recording {
            recording.replaces = false;
        }
    }

    /// Has exported pages be copies of this page, in place of the installed viewer.
    pub fn use_viewer(&mut self, page: &str) {
        self.state.exports.own_viewer = Some(Viewer::Text(page.into()));
    }

    /// Changes the playground's scenario, as its controls do.
    pub fn edit_scenario(&mut self, toml: &str) -> Result<(), String> {
        let scenario = crate::simulate::parse(toml)?;
        self.state.playground.edit(scenario);
        Ok(())
    }

    /// Types into the search field.
    pub fn search(&mut self, ctx: &Context, query: &str) {
        let search = SelectAction::Search(query.into());
        self.state.apply(ctx, Action::Select(search));
    }

    /// Whether the matches of a search are counted, and can be stepped through.
    pub fn has_found(&self, query: &str) -> bool {
        self.state.derived.matches_of(query).is_some()
    }

    /// Selects a range, in nanoseconds on the timeline.
    pub fn select_range(&mut self, ctx: &Context, range: Range<i64>) {
        let select = SelectAction::Range(Some(Span::new(range.start, range.end)));
        self.state.apply(ctx, Action::Select(select));
    }

    /// Moves the view to a range, in nanoseconds on the timeline.
    pub fn go_to(&mut self, ctx: &Context, range: Range<i64>) {
        let span = Span::new(range.start, range.end);
        self.state.apply(ctx, Action::Move(Move::To(span)));
    }

    /// Whether the timeline is drawn from an overview, or still lacks a part of the view.
    pub fn lacks_detail(&self) -> bool {
        let Some(timeline) = self.state.document.timeline() else {
            return true;
        };
        let in_memory = timeline.span_in_memory.unwrap_or(Span::ALL);
        timeline.is_overview() || !in_memory.encloses(self.state.view.viewport().span())
    }

    /// Whether the timeline is drawn.
    pub fn shows_trace(&self) -> bool {
        self.state.document.analysis().is_some()
    }

    /// Whether the timeline has to be scrolled to show all its lanes.
    pub fn has_lanes_out_of_sight(&self) -> bool {
        let lanes = self.state.view.lanes();
        let height = lanes.pinned_height() + lanes.scrolled_height();
        self.state
            .view
            .room()
            .is_none_or(|room| height.floor() > room)
    }

    /// Whether a load or another computation has yet to finish.
    pub fn is_working(&self) -> bool {
        self.state.is_working()
    }

    /// The visible time, in nanoseconds on the timeline.
    pub fn visible_time(&self) -> Range<i64> {
        let span = self.state.view.viewport().span();
        span.start..span.end
    }

    /// Runs one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();

        for action in self.input_actions(&ctx) {
            self.state.apply(&ctx, action);
        }
        self.state.refresh(&ctx);

        let mut actions = Vec::new();
        layout::window_ui(ui, &self.state, &mut actions);
        self.keys_were_taken = ctx.text_edit_focused() || ctx.any_popup_open();

        // What the panels' actions change shows only in the next frame.
        if !actions.is_empty() {
            ctx.request_repaint();
        }
        for action in actions {
            self.state.apply(&ctx, action);
        }
    }

    /// What the user did outside the panels: shortcuts, dropped files, and closing the window.
    fn input_actions(&self, ctx: &Context) -> Vec<Action> {
        let mut actions = Vec::new();
        if self.state.dialogs.dialog.is_none() {
            actions = commands::pressed(ctx, &self.state, self.keys_were_taken);
        }

        let paths = dropped_paths(ctx);
        if !paths.is_empty() {
            actions.push(Action::Open {
                paths,
                replaces: false,
            });
        }

        // Closing goes the way of the Quit command, which may have a question first.
        let asks_to_close = ctx.input(|input| input.viewport().close_requested());
        if asks_to_close && !self.state.is_quitting {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            actions.push(Action::File(FileAction::Quit));
        }
        actions
    }

    /// Settings are stored as they change, since a window that is killed gets no last word.
    fn store_changed_settings(&mut self, storage: &mut dyn eframe::Storage) {
        if self.stored_settings != self.state.settings {
            self.stored_settings = self.state.settings.clone();
            storage.set_string(SETTINGS_KEY, self.stored_settings.to_stored());
            storage.flush();
        }
    }
}

fn dropped_paths(ctx: &Context) -> Vec<PathBuf> {
    ctx.input(|input| {
        let files = input.raw.dropped_files.iter();
        files.map(|file| file.path().to_owned()).collect()
    })
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        self.show(ui);

        // A drag may change a setting in every frame, so storing waits for its end.
        let is_dragging = ui.input(|input| input.pointer.any_down());
        if !is_dragging && let Some(storage) = frame.storage_mut() {
            self.store_changed_settings(storage);
        }
    }
}

#[cfg(test)]
mod tests {
    use egui_kittest::Harness;
    use egui_kittest::kittest::Queryable;

    use super::*;

    #[test]
    fn a_tasks_panic_shows_in_the_window_until_it_is_dismissed() {
        let frame = |ui: &mut Ui, app: &mut Option<App>| match app {
            Some(app) => app.show(ui),
            // Fonts take effect in the frame after they are set.
            None => *app = Some(App::new(ui.ctx(), None)),
        };
        let mut window = Harness::builder().build_ui_state(frame, None);
        let message = "Exporting failed on a bug in gpulanes: on purpose.";

        let state = &mut window.state_mut().as_mut().unwrap().state;
        state
            .exports
            .start_copying(&state.background, "Nothing", || panic!("on purpose"));
        while window.state().as_ref().unwrap().is_working() {
            window.step();
        }
        window.run();
        assert!(window.query_by_label(message).is_some());

        window.get_all_by_label("Dismiss").next().unwrap().click();
        window.run();
        assert!(window.query_by_label(message).is_none());
    }
}
