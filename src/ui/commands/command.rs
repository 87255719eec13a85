//! A command: an action with a name and perhaps a shortcut, and when it can be used.

use egui::{Context, Key, KeyboardShortcut, Modifiers};

use crate::model::Density;
use crate::platform::IS_BROWSER;
use crate::ui::action::{
    Action, Dialog, FileAction, HistoryStep, LaneAction, RecordAction, TeachAction,
};
use crate::ui::state::WindowState;
use crate::ui::tab::Tab;

/// The menu that a command is in.
#[derive(Clone, Copy, PartialEq)]
pub enum CommandGroup {
    File,
    Edit,
    Record,
    Go,
    Select,
    View,
    Tabs,
    Learn,
    Help,
}

pub struct MenuCommand {
    pub group: CommandGroup,
    pub name: &'static str,
    pub shortcut: Option<KeyboardShortcut>,
    pub action: Action,
}

/// The facts that decide which commands can be used.
#[derive(Clone, Copy)]
pub struct CommandContext {
    pub has_trace: bool,
    pub is_recording: bool,
    /// Whether a program that a recording started still runs.
    is_running_program: bool,
    is_in_lesson: bool,
    has_simulation: bool,
    /// The names of the edits that can be undone and redone next.
    undoable: Option<&'static str>,
    redoable: Option<&'static str>,
    density: Density,
}

impl CommandContext {
    pub fn of(state: &WindowState) -> Self {
        Self {
            has_trace: state.document.analysis().is_some(),
            is_recording: state.recording.is_some(),
            is_running_program: state.newest_running_command().is_some(),
            is_in_lesson: state.teaching.lesson.is_some(),
            has_simulation: state.shown_simulation().is_some(),
            undoable: state.history.name_of(HistoryStep::Undo),
            redoable: state.history.name_of(HistoryStep::Redo),
            density: state.settings.density,
        }
    }

    fn edit_name(self, step: HistoryStep) -> Option<&'static str> {
        match step {
            HistoryStep::Undo => self.undoable,
            HistoryStep::Redo => self.redoable,
        }
    }
}

impl MenuCommand {
    pub fn exists_on_this_platform(&self) -> bool {
        match &self.action {
            Action::File(FileAction::CopyLink) => IS_BROWSER,
            Action::File(FileAction::Quit)
            | Action::ShowDialog(Some(Dialog::TypePath { .. } | Dialog::TypeNsysPath))
            | Action::ShowTab(Tab::Now) => !IS_BROWSER,
            _ if self.group == CommandGroup::Record => !IS_BROWSER,
            _ => true,
        }
    }

    /// Its name, which for Undo and Redo says of what.
    pub fn title(&self, context: CommandContext) -> String {
        if let Action::History(step) = self.action
            && let Some(edit) = context.edit_name(step)
        {
            return format!("{} {edit}", self.name);
        }
        self.name.to_owned()
    }

    /// Whether it is one of several choices, and the one in force.
    pub fn is_chosen(&self, context: CommandContext) -> bool {
        self.action == Action::Lane(LaneAction::Density(context.density))
    }

    /// Whether it means anything just now.
    pub fn is_usable(&self, context: CommandContext) -> bool {
        match &self.action {
            Action::Record(RecordAction::ToggleFollow) | Action::ShowTab(Tab::Now) => {
                context.is_recording
            }
            Action::History(step) => context.edit_name(*step).is_some(),
            Action::Record(RecordAction::EndCommand(_)) => context.is_running_program,
            Action::File(FileAction::ChooseSavePath) => context.has_trace && !context.is_recording,
            Action::ShowDialog(Some(Dialog::Export)) => context.has_trace,
            Action::Teach(TeachAction::Step { .. } | TeachAction::Leave) => context.is_in_lesson,
            Action::Teach(
                TeachAction::Pin | TeachAction::TogglePlaying | TeachAction::StepMap { .. },
            ) => context.has_simulation,
            Action::ShowTab(Tab::Playground)
            | Action::Prefer(_)
            | Action::Help(_)
            | Action::ShowDialog(_)
            | Action::Record(_)
            | Action::File(FileAction::Choose { .. } | FileAction::Quit) => true,
            // Most commands act on a trace, so a new one is taken to need one.
            _ => context.has_trace,
        }
    }

    /// Its shortcut as the menus write it, with signs where egui spells a key's name out.
    pub fn keys(&self, ctx: &Context) -> String {
        let Some(shortcut) = self.shortcut else {
            return String::new();
        };
        if shortcut == KeyboardShortcut::new(Modifiers::NONE, Key::Questionmark) {
            return "?".into();
        }

        let spelt_out = ctx.format_shortcut(&shortcut);
        spelt_out.replace("Equals", "=").replace("Minus", "−")
    }
}
