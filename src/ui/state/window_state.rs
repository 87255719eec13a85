//! All the parts of the window's state. Only `update/`, the layout and the commands see it whole.

use std::path::PathBuf;

use egui::Context;

use super::derived::Derived;
use super::dialogs::Dialogs;
use super::doctor::Doctor;
use super::document::Document;
use super::edit_history::EditHistory;
use super::exports::Exports;
use super::file_chooser::FileChooser;
use super::help::Help;
use super::left_command::LeftCommand;
use super::links::Links;
use super::live_recording::{LiveRecording, ShownPresent};
use super::loader::Loader;
use super::notices::Notices;
use super::parts::Parts;
use super::playground::{Playground, ShownSimulation};
use super::query_console::QueryConsole;
use super::selection::Selection;
use super::shown_trace::ShownTrace;
use super::sweeps::Sweeps;
use super::tabs::Tabs;
use super::teaching::Teaching;
use super::view::View;
use crate::model::{Note, SourceId};
use crate::ui::action::LaneAction;
use crate::ui::background::{Background, Task};
use crate::ui::settings::Settings;
use crate::ui::tab::Tab;

pub struct WindowState {
    pub background: Background,
    pub settings: Settings,

    // What is open.
    pub document: Document,
    pub parts: Parts,
    pub recording: Option<LiveRecording>,
    pub left_commands: Vec<LeftCommand>,
    pub sweeps: Sweeps,
    pub playground: Playground,
    pub teaching: Teaching,
    pub history: EditHistory,

    // What the user looks at.
    pub view: View,
    pub selection: Selection,
    pub tabs: Tabs,
    pub derived: Derived,
    pub console: QueryConsole,

    // Files on their way in and out.
    pub loader: Loader,
    pub links: Links,
    pub saving: Option<RunningSave>,
    pub exports: Exports,

    // What the window asks and tells.
    pub dialogs: Dialogs,
    pub file_chooser: FileChooser,
    pub notices: Notices,
    pub doctor: Doctor,
    pub help: Help,
    pub is_quitting: bool,
}

/// A save that is under way, and what it writes.
pub struct RunningSave {
    pub task: Task<Result<(), String>>,
    pub path: PathBuf,
    pub notes: Vec<Note>,
}

impl WindowState {
    pub fn new(ctx: &Context, settings: Settings) -> Self {
        let mut view = View::default();
        view.arrange_lanes(None, LaneAction::Density(settings.density));

        Self {
            background: Background::new(ctx),
            settings,
            document: Document::default(),
            parts: Parts::default(),
            recording: None,
            left_commands: Vec::new(),
            sweeps: Sweeps::default(),
            playground: Playground::default(),
            teaching: Teaching::default(),
            history: EditHistory::default(),
            view,
            selection: Selection::default(),
            tabs: Tabs::default(),
            derived: Derived::default(),
            console: QueryConsole::default(),
            loader: Loader::default(),
            links: Links::default(),
            saving: None,
            exports: Exports::default(),
            dialogs: Dialogs::default(),
            file_chooser: FileChooser::default(),
            notices: Notices::default(),
            doctor: Doctor::default(),
            help: Help::default(),
            is_quitting: false,
        }
    }

    /// There is none until the first analysis of what is open has arrived.
    pub fn shown_trace(&self) -> Option<ShownTrace<'_>> {
        Some(ShownTrace {
            analysis: self.document.analysis()?,
            view: &self.view,
            selection: &self.selection,
            derived: &self.derived,
            settings: &self.settings,
        })
    }

    pub fn shown_present(&self) -> Option<ShownPresent<'_>> {
        self.recording.as_ref()?.present()
    }

    /// The recording whose command is meant where the user names none: the newest that has one.
    pub fn newest_running_command(&self) -> Option<SourceId> {
        let left = self
            .left_commands
            .iter()
            .filter(|left| left.outcome.is_none());
        let mut recordings = left.map(|left| &left.recording).chain(&self.recording);

        let newest = recordings.rfind(|recording| recording.has_command)?;
        Some(newest.source)
    }

    pub fn shown_simulation(&self) -> Option<ShownSimulation<'_>> {
        self.playground.shown_on(self.document.timeline()?)
    }

    /// A lesson points at it, and the playground has its results there.
    pub fn shows_inspector(&self) -> bool {
        let shows_playground = self.shows_tabs() && self.tabs.open == Tab::Playground;
        self.settings.shows_inspector || self.teaching.lesson.is_some() || shows_playground
    }

    /// A lesson's steps say for themselves whether the tabs show.
    pub fn shows_tabs(&self) -> bool {
        match &self.teaching.lesson {
            Some(lesson) => lesson.shows_tabs,
            None => self.settings.shows_tabs,
        }
    }

    /// Whether a save, an export or a copy is under way.
    pub fn is_writing(&self) -> bool {
        self.saving.is_some() || self.exports.is_running()
    }

    /// Whether a task has yet to finish. A recording and a file dialog wait for the user instead.
    pub fn is_working(&self) -> bool {
        self.loader.is_busy()
            || self.document.is_analysing()
            || self.parts.is_reading()
            || self.derived.is_running()
            || self.console.is_running()
            || self.doctor.is_checking()
            || self.is_writing()
            || self.teaching.is_reading()
            || self.sweeps.is_working()
            || self.playground.is_working()
    }
}
