//! Every command, menu by menu, in the order in which the menus show them.

use egui::{Key, KeyboardShortcut, Modifiers};

use super::command::{CommandGroup, MenuCommand};
use crate::model::{ColorBy, Density, Direction};
use crate::platform::{IS_BROWSER, Wanted};
use crate::ui::action::{
    Action, Declaration, Dialog, ExportAction, FileAction, HelpAction, HistoryStep, LaneAction,
    Move, NoteAction, Preference, RecordAction, SelectAction, TeachAction,
};
use crate::ui::manual::{CONTENTS, GLOSSARY};
use crate::ui::settings::ThemeChoice;
use crate::ui::tab::Tab;

/// How much one press changes the interface's scale.
pub(super) const SCALE_STEP: f32 = 0.1;

/// How far one press scrolls the lanes, in points.
const SCROLL_STEP: f32 = 80.0;

pub const OPEN_FILES: Action = Action::File(FileAction::Choose {
    wanted: Wanted::Files,
    replaces: true,
});
const OPEN_FOLDERS: Action = Action::File(FileAction::Choose {
    wanted: Wanted::Folders,
    replaces: true,
});
const ADD_FILES: Action = Action::File(FileAction::Choose {
    wanted: Wanted::Files,
    replaces: false,
});

type Shortcut = Option<KeyboardShortcut>;

/// A row of the tables below: a name, a shortcut and an action. The tables are laid out by hand,
/// since rustfmt would give most rows five lines.
type CommandRow = (&'static str, Shortcut, Action);

pub fn commands() -> Vec<MenuCommand> {
    let menus = [
        (CommandGroup::File, file_commands()),
        (CommandGroup::Edit, edit_commands()),
        (CommandGroup::Record, record_commands()),
        (CommandGroup::Go, go_commands()),
        (CommandGroup::Select, select_commands()),
        (CommandGroup::View, view_commands()),
        (CommandGroup::View, color_commands()),
        (CommandGroup::Tabs, tab_commands()),
        (CommandGroup::Learn, learn_commands()),
        (CommandGroup::Help, help_commands()),
    ];

    let mut commands = Vec::new();
    for (group, rows) in menus {
        for (name, shortcut, action) in rows {
            commands.push(MenuCommand {
                group,
                name,
                shortcut,
                action,
            });
        }
    }

    commands.retain(MenuCommand::exists_on_this_platform);
    commands
}

#[rustfmt::skip]
fn file_commands() -> Vec<CommandRow> {
    vec![
        ("Open files…", ctrl(Key::O), OPEN_FILES),
        ("Open folder…", ctrl_shift(Key::O), OPEN_FOLDERS),
        ("Add files to the timeline…", ctrl_shift(Key::A), ADD_FILES),
        ("Add by typing a path…", ctrl(Key::L),
            Action::ShowDialog(Some(Dialog::TypePath { replaces: false }))),
        ("Save as…", ctrl(Key::S), Action::File(FileAction::ChooseSavePath)),
        ("Export…", ctrl(Key::E), Action::ShowDialog(Some(Dialog::Export))),
        ("Copy a link to this view", shift(Key::L), Action::File(FileAction::CopyLink)),
        ("Copy the picture", shift(Key::P), Action::Export(ExportAction::CopyPicture)),
        ("Copy the tab's table", shift(Key::T), Action::Export(ExportAction::CopyTable)),
        ("Choose the nsys for unreadable reports…", NO_KEY,
            Action::ShowDialog(Some(Dialog::TypeNsysPath))),
        ("Close all", close_all_keys(), Action::File(FileAction::CloseAll)),
        ("Quit", ctrl(Key::Q), Action::File(FileAction::Quit)),
    ]
}

#[rustfmt::skip]
fn edit_commands() -> Vec<CommandRow> {
    vec![
        ("Undo", ctrl(Key::Z), Action::History(HistoryStep::Undo)),
        ("Redo", ctrl_shift(Key::Z), Action::History(HistoryStep::Redo)),
        ("Add a note…", shift(Key::M), Action::Note(NoteAction::Begin)),
    ]
}

#[rustfmt::skip]
fn record_commands() -> Vec<CommandRow> {
    vec![
        ("Watch this machine, and keep no file", NO_KEY,
            Action::Record(RecordAction::Watch(Box::default()))),
        ("Start or stop recording", ctrl(Key::R), Action::Record(RecordAction::Toggle)),
        ("Run a command, or record a server…", ctrl_shift(Key::R),
            Action::ShowDialog(Some(Dialog::RecordSetup))),
        ("Sweep: find the best MPS split…", NO_KEY, Action::ShowDialog(Some(Dialog::SweepSetup))),
        ("Pause or follow the live edge", plain(Key::L),
            Action::Record(RecordAction::ToggleFollow)),
        ("End the command", NO_KEY, Action::Record(RecordAction::EndCommand(None))),
        ("Check what this machine can record", NO_KEY, Action::Record(RecordAction::Examine)),
    ]
}

#[rustfmt::skip]
fn go_commands() -> Vec<CommandRow> {
    vec![
        ("Fit the selection, or the GPU work", plain(Key::F), Action::Move(Move::Fit)),
        ("Fit the GPU work", plain(Key::Home), Action::Move(Move::FitWork)),
        ("Fit everything", shift(Key::F), Action::Move(Move::FitAll)),
        ("Back", alt(Key::ArrowLeft), Action::Move(Move::Back)),
        ("Forward", alt(Key::ArrowRight), Action::Move(Move::Forward)),
        ("Scroll lanes up", plain(Key::ArrowUp), Action::Move(Move::ScrollBy(-SCROLL_STEP))),
        ("Scroll lanes down", plain(Key::ArrowDown), Action::Move(Move::ScrollBy(SCROLL_STEP))),
        ("Align the starts of far-apart sources", NO_KEY,
            Action::Declare(Declaration::AlignStarts)),
    ]
}

#[rustfmt::skip]
fn select_commands() -> Vec<CommandRow> {
    vec![
        ("Search", ctrl(Key::F), Action::Select(SelectAction::FocusSearch)),
        ("Next match", plain(Key::N), Action::Select(SelectAction::Match(Direction::Next))),
        ("Previous match", shift(Key::N), Action::Select(SelectAction::Match(Direction::Previous))),
        ("Next event in the row", plain(Key::ArrowRight),
            Action::Select(SelectAction::Neighbour(Direction::Next))),
        ("Previous event in the row", plain(Key::ArrowLeft),
            Action::Select(SelectAction::Neighbour(Direction::Previous))),
        ("Make the event the range", plain(Key::M), Action::Select(SelectAction::RangeOfEvent)),
        ("Make the view the range", plain(Key::V), Action::Select(SelectAction::RangeOfView)),
        ("List what ran in mid-view", plain(Key::X), Action::Select(SelectAction::MiddleOfView)),
        ("Clear the event, range or search", plain(Key::Escape),
            Action::Select(SelectAction::Escape)),
    ]
}

#[rustfmt::skip]
fn tab_commands() -> Vec<CommandRow> {
    vec![
        ("Now tab",                                 plain(Key::O),            Action::ShowTab(Tab::Now)),
        ("Sharing tab",                             plain(Key::Num1),         Action::ShowTab(Tab::Sharing)),
        ("Neighbours tab",                          plain(Key::Num6),         Action::ShowTab(Tab::Neighbours)),
        ("Steps tab",                               plain(Key::Num9),         Action::ShowTab(Tab::Steps)),
        ("Ranks tab",                               plain(Key::Num0),         Action::ShowTab(Tab::Ranks)),
        ("Ranges tab",                              plain(Key::Num8),         Action::ShowTab(Tab::Ranges)),
        ("Kernels tab",                             plain(Key::Num2),         Action::ShowTab(Tab::Kernels)),
        ("Copies tab",                              NO_KEY,                   Action::ShowTab(Tab::Copies)),
        ("Calls tab",                               NO_KEY,                   Action::ShowTab(Tab::Calls)),
        ("Events tab",                              plain(Key::Num3),         Action::ShowTab(Tab::Events)),
        ("SQL tab",                                 plain(Key::Q),            Action::ShowTab(Tab::Sql)),
        ("Compare tab",                             plain(Key::Num7),         Action::ShowTab(Tab::Compare)),
        ("Sources tab",                             plain(Key::Num4),         Action::ShowTab(Tab::Sources)),
        ("Notes tab",                               plain(Key::Num5),         Action::ShowTab(Tab::Notes)),
    ]
}

#[rustfmt::skip]
fn color_commands() -> Vec<CommandRow> {
    vec![
        ("Colour by process",                       NO_KEY,                   Action::Lane(LaneAction::ColorBy(Some(ColorBy::Process)))),
        ("Colour by category",                      NO_KEY,                   Action::Lane(LaneAction::ColorBy(Some(ColorBy::Category)))),
        ("Colour by name",                          NO_KEY,                   Action::Lane(LaneAction::ColorBy(Some(ColorBy::Name)))),
        ("Colour by stream",                        NO_KEY,                   Action::Lane(LaneAction::ColorBy(Some(ColorBy::Stream)))),
        ("Colour by whichever tells most",          NO_KEY,                   Action::Lane(LaneAction::ColorBy(None))),
    ]
}

#[rustfmt::skip]
fn view_commands() -> Vec<CommandRow> {
    vec![
        ("Show or hide the tabs", plain(Key::B), Action::Prefer(Preference::ToggleTabs)),
        ("Show or hide the inspector", plain(Key::I), Action::Prefer(Preference::ToggleInspector)),
        ("Lane density: fit the window", NO_KEY, Action::Lane(LaneAction::Density(Density::Fit))),
        ("Lane density: compact", NO_KEY, Action::Lane(LaneAction::Density(Density::Compact))),
        ("Lane density: roomy", NO_KEY, Action::Lane(LaneAction::Density(Density::Roomy))),
        ("Collapse all lanes", plain(Key::C), Action::Lane(LaneAction::CollapseAll(true))),
        ("Expand all lanes", plain(Key::E), Action::Lane(LaneAction::CollapseAll(false))),
        ("Show hidden lanes", plain(Key::H), Action::Lane(LaneAction::ShowHidden)),
        ("Relative or wall-clock ruler", plain(Key::R),
            Action::Prefer(Preference::ToggleWallClock)),
        ("Dark or light theme", plain(Key::T), Action::Prefer(Preference::ToggleTheme)),
        ("Follow the system's theme", NO_KEY,
            Action::Prefer(Preference::Theme(ThemeChoice::System))),
        ("Larger interface", ctrl(Key::Equals), Action::Prefer(Preference::ScaleBy(SCALE_STEP))),
        ("Smaller interface", ctrl(Key::Minus), Action::Prefer(Preference::ScaleBy(-SCALE_STEP))),
        ("Normal-sized interface", ctrl(Key::Num0), Action::Prefer(Preference::ResetScale)),
    ]
}

#[rustfmt::skip]
fn learn_commands() -> Vec<CommandRow> {
    vec![
        ("Playground", ctrl(Key::G), Action::ShowTab(Tab::Playground)),
        ("Pin the results as before", NO_KEY, Action::Teach(TeachAction::Pin)),
        ("Open a lesson or scenario…", NO_KEY, OPEN_FILES),
        ("Next step of the lesson", plain(Key::PageDown),
            Action::Teach(TeachAction::Step(Direction::Next))),
        ("Previous step of the lesson", plain(Key::PageUp),
            Action::Teach(TeachAction::Step(Direction::Previous))),
        ("Leave the lesson", NO_KEY, Action::Teach(TeachAction::Leave)),
        ("Start or stop presenting", plain(Key::F5), Action::Teach(TeachAction::TogglePresenting)),
        ("Play or pause the SM map", plain(Key::P), Action::Teach(TeachAction::TogglePlaying)),
        ("Step the SM map forward", plain(Key::Period),
            Action::Teach(TeachAction::StepMap(Direction::Next))),
        ("Step the SM map back", plain(Key::Comma),
            Action::Teach(TeachAction::StepMap(Direction::Previous))),
    ]
}

#[rustfmt::skip]
fn help_commands() -> Vec<CommandRow> {
    vec![
        ("Manual", plain(Key::F1), Action::Help(HelpAction::Open(CONTENTS))),
        ("Glossary", NO_KEY, Action::Help(HelpAction::Open(GLOSSARY))),
        ("Command palette", ctrl(Key::K), Action::ShowDialog(Some(Dialog::Palette))),
        ("All keys", plain(Key::Questionmark), Action::ShowDialog(Some(Dialog::Keys))),
        (concat!("About gpulanes, version ", env!("CARGO_PKG_VERSION")), NO_KEY,
            Action::ShowDialog(Some(Dialog::About))),
    ]
}

const NO_KEY: Shortcut = None;

/// A browser keeps Ctrl+W for closing its tab.
fn close_all_keys() -> Shortcut {
    if IS_BROWSER { NO_KEY } else { ctrl(Key::W) }
}

fn plain(key: Key) -> Shortcut {
    Some(KeyboardShortcut::new(Modifiers::NONE, key))
}

fn shift(key: Key) -> Shortcut {
    Some(KeyboardShortcut::new(Modifiers::SHIFT, key))
}

fn alt(key: Key) -> Shortcut {
    Some(KeyboardShortcut::new(Modifiers::ALT, key))
}

fn ctrl(key: Key) -> Shortcut {
    Some(KeyboardShortcut::new(Modifiers::COMMAND, key))
}

fn ctrl_shift(key: Key) -> Shortcut {
    Some(KeyboardShortcut::new(
        Modifiers::COMMAND | Modifiers::SHIFT,
        key,
    ))
}
