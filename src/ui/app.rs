//! One frame: refresh the state, lay out the panels, apply their actions.

use std::ops::Range;
use std::path::PathBuf;

use egui::{CentralPanel, Context, Frame, Margin, Panel, Ui, ViewportCommand};

use super::action::{Action, FileAction, RecordAction, Selection};
use super::loader::{Purpose, Request};
use super::settings::{STORAGE_KEY, Settings};
use super::state::State;
use super::{commands, panels, style, timeline};
use crate::model::Span;
use crate::record::{Plan, Remote};
use crate::workspace::Options;

/// The whole window.
pub struct App {
    state: State,
    saved: Settings,
    /// egui drops the focus on Escape before the frame begins, and that Escape belongs to the field.
    was_typing: bool,
}

impl App {
    /// Starts with the settings that an earlier run stored.
    pub fn new(ctx: &Context, stored: Option<&str>) -> Self {
        let settings = Settings::from_stored(stored);
        style::install(ctx, &settings);
        Self {
            saved: settings.clone(),
            state: State::new(settings),
            was_typing: false,
        }
    }

    /// Starts loading, as if the paths were on the command line.
    pub fn open(&mut self, paths: Vec<PathBuf>) {
        self.open_with(paths, Options::default());
    }

    /// Changes the playground's scenario, as its controls do.
    pub fn edit_scenario(&mut self, toml: &str) -> Result<(), String> {
        self.state.playground.edit(crate::simulate::parse(toml)?);
        Ok(())
    }

    /// Types into the search field.
    pub fn search(&mut self, ctx: &Context, query: &str) {
        self.state
            .apply(ctx, Action::Select(Selection::Search(query.into())));
    }

    /// Selects a range, in nanoseconds on the timeline.
    pub fn select_range(&mut self, ctx: &Context, range: Range<i64>) {
        self.state.apply(
            ctx,
            Action::Select(Selection::Range(Some(Span::new(range.start, range.end)))),
        );
    }

    /// Whether the timeline is drawn.
    pub fn shows_trace(&self) -> bool {
        self.state.analysis.is_some()
    }

    pub(super) fn open_with(&mut self, paths: Vec<PathBuf>, options: Options) {
        self.state.loader.load(Request {
            paths,
            options,
            purpose: Purpose::Replace,
        });
    }

    pub(super) fn watch(&mut self, ctx: &Context, remote: Remote) {
        let plan = Plan {
            remote: Some(remote),
            ..Plan::default()
        };
        self.state.apply(
            ctx,
            Action::Record(RecordAction::Start(Box::new(plan), None)),
        );
        // The paths on the command line go on the same timeline.
        self.state
            .live
            .iter_mut()
            .for_each(|live| live.replaces = false);
    }

    /// Whether a load or another computation has yet to finish.
    pub fn is_working(&self) -> bool {
        self.state.is_working()
    }

    /// The visible time, in nanoseconds on the timeline.
    pub fn visible_time(&self) -> Range<i64> {
        let span = self.state.navigation.viewport.span();
        span.start..span.end
    }

    /// Runs one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();
        let mut actions = if self.state.overlay.is_none() {
            commands::pressed(&ctx, &self.state, self.was_typing)
        } else {
            Vec::new()
        };
        let paths: Vec<_> = ctx.input(|input| {
            input
                .raw
                .dropped_files
                .iter()
                .map(|file| file.path().to_owned())
                .collect()
        });
        actions.extend((!paths.is_empty()).then_some(Action::Open {
            paths,
            replaces: false,
        }));
        if ctx.input(|input| input.viewport().close_requested()) && !self.state.is_quitting {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            actions.push(Action::File(FileAction::Quit));
        }
        actions
            .drain(..)
            .for_each(|action| self.state.apply(&ctx, action));
        self.state.refresh(&ctx);
        panels_ui(ui, &self.state, &mut actions);
        self.was_typing = ctx.text_edit_focused();
        if !actions.is_empty() {
            ctx.request_repaint();
        }
        actions
            .into_iter()
            .for_each(|action| self.state.apply(&ctx, action));
    }
}

fn panels_ui(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let theme = style::theme(ui.ctx());
    let padded = |x, y| {
        Frame::new()
            .fill(style::color(theme.panel))
            .inner_margin(Margin::symmetric(x, y))
    };
    let size = ui.available_size();
    if !state.is_presenting {
        Panel::top("top bar")
            .frame(padded(8, 7))
            .show(ui, |ui| panels::top_bar_ui(ui, state, actions));
    }
    panels::live_bar_ui(ui, state, actions);
    panels::notices_ui(ui, state, actions);
    if let Some(course) = &state.course {
        Panel::top("lesson")
            .frame(padded(16, 8))
            .show(ui, |ui| panels::lesson_ui(ui, state, course, actions));
    }
    let canvas = CentralPanel::default().frame(Frame::new().fill(style::color(theme.canvas)));
    if let Some(analysis) = &state.analysis {
        Panel::bottom("status bar")
            .frame(padded(14, 2))
            .show(ui, |ui| panels::status_bar_ui(ui, state, actions));
        if state.settings.shows_inspector || state.course.is_some() {
            let panel = Panel::right("inspector")
                .default_size(320.0)
                .size_range(230.0..=(0.3 * size.x).max(230.0));
            panel
                .frame(padded(16, 12))
                .show(ui, |ui| panels::inspector_ui(ui, state, analysis, actions));
        }
        if state.shows_tabs() {
            let panel = Panel::bottom("tabs")
                .resizable(true)
                .default_size((0.3 * size.y).max(200.0))
                .size_range(110.0..=(0.65 * size.y).max(110.0));
            panel.frame(padded(14, 4)).show(ui, |ui| {
                panels::pointed_ui(ui, state, "Tab", |ui| {
                    panels::tabs_ui(ui, state, analysis, actions)
                })
            });
        }
        canvas.show(ui, |ui| timeline::timeline_ui(ui, state, analysis, actions));
    } else if state.course.is_some() {
        canvas.show(ui, |_| ());
    } else {
        canvas.show(ui, |ui| panels::welcome_ui(ui, state, actions));
    }
    panels::overlay_ui(ui, state, actions);
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        self.show(ui);
        // Written at once, since a window that is killed gets no last word.
        let is_settled = !ui.input(|input| input.pointer.any_down());
        if let Some(storage) = frame
            .storage_mut()
            .filter(|_| is_settled && self.saved != self.state.settings)
        {
            self.saved = self.state.settings.clone();
            storage.set_string(STORAGE_KEY, self.saved.to_stored());
            storage.flush();
        }
    }
}
