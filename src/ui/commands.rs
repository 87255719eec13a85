//! The one list of commands, from which the menus, the palette, the keys and their help are made.

use egui::{Context, Key, KeyboardShortcut, Modifiers};

use super::action::{
    Action, Declaration, FileAction, LaneAction, Move, NoteAction, Overlay, Preference,
    RecordAction, Selection, SendAction, Tab, TeachAction,
};
use super::settings::ThemeChoice;
use super::state::State;

#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    File,
    Record,
    Go,
    Select,
    View,
    Learn,
    Help,
}

pub struct Command {
    pub group: Group,
    pub name: &'static str,
    pub shortcut: Option<KeyboardShortcut>,
    pub action: Action,
}

impl Command {
    /// Whether it means anything just now.
    pub fn is_usable(&self, state: &State) -> bool {
        match &self.action {
            Action::Record(RecordAction::ToggleFollow) => state.live.is_some(),
            Action::Record(RecordAction::EndCommand) => {
                state.live.as_ref().is_some_and(|live| live.has_command)
            }
            Action::File(FileAction::ChooseSavePath) => {
                state.analysis.is_some() && state.live.is_none()
            }
            Action::Show(Some(Overlay::Export)) => state.analysis.is_some(),
            Action::Teach(TeachAction::Step { .. } | TeachAction::Leave) => state.course.is_some(),
            Action::Teach(TeachAction::TogglePlaying | TeachAction::StepMap { .. }) => {
                state.shown_run().is_some()
            }
            Action::ShowTab(Tab::Playground)
            | Action::Prefer(_)
            | Action::Show(_)
            | Action::Record(_)
            | Action::File(FileAction::Choose { .. } | FileAction::Quit) => true,
            _ => state.analysis.is_some(),
        }
    }

    pub fn keys(&self, ctx: &Context) -> String {
        match self.shortcut {
            Some(KeyboardShortcut {
                modifiers: Modifiers::NONE,
                logical_key: Key::Questionmark,
            }) => "?".into(),
            shortcut => shortcut.map_or(String::new(), |shortcut| {
                ctx.format_shortcut(&shortcut)
                    .replace("Equals", "=")
                    .replace("Minus", "−")
            }),
        }
    }
}

pub fn commands() -> Vec<Command> {
    use Action::{File, Lane, Prefer, Record, Select, Show, ShowTab, Teach};
    let with = |modifiers, key| Some(KeyboardShortcut::new(modifiers, key));
    let (key, ctrl, shift) = (
        |key| with(Modifiers::NONE, key),
        |key| with(Modifiers::COMMAND, key),
        |key| with(Modifiers::SHIFT, key),
    );
    let choose = |folders, replaces| File(FileAction::Choose { folders, replaces });
    let list = [
        (
            Group::File,
            "Open files…",
            ctrl(Key::O),
            choose(false, true),
        ),
        (
            Group::File,
            "Open folder…",
            with(Modifiers::COMMAND | Modifiers::SHIFT, Key::O),
            choose(true, true),
        ),
        (
            Group::File,
            "Add files to the timeline…",
            with(Modifiers::COMMAND | Modifiers::SHIFT, Key::A),
            choose(false, false),
        ),
        (
            Group::File,
            "Add by typing a path…",
            ctrl(Key::L),
            Show(Some(Overlay::TypePath { replaces: false })),
        ),
        (
            Group::File,
            "Save as…",
            ctrl(Key::S),
            File(FileAction::ChooseSavePath),
        ),
        (
            Group::File,
            "Export…",
            ctrl(Key::E),
            Show(Some(Overlay::Export)),
        ),
        (
            Group::File,
            "Copy the picture",
            shift(Key::P),
            Action::Send(SendAction::CopyPicture),
        ),
        (
            Group::File,
            "Copy the tab's table",
            shift(Key::T),
            Action::Send(SendAction::CopyTable),
        ),
        (
            Group::File,
            "Choose the nsys for unreadable reports…",
            None,
            Show(Some(Overlay::TypeNsysPath)),
        ),
        (
            Group::File,
            "Close all",
            ctrl(Key::W),
            File(FileAction::CloseAll),
        ),
        (Group::File, "Quit", ctrl(Key::Q), File(FileAction::Quit)),
        (
            Group::Record,
            "Start or stop recording",
            ctrl(Key::R),
            Record(RecordAction::Toggle),
        ),
        (
            Group::Record,
            "Run a command, or record a server…",
            with(Modifiers::COMMAND | Modifiers::SHIFT, Key::R),
            Show(Some(Overlay::RecordSetup)),
        ),
        (
            Group::Record,
            "Pause or follow the live edge",
            key(Key::L),
            Record(RecordAction::ToggleFollow),
        ),
        (
            Group::Record,
            "End the command",
            None,
            Record(RecordAction::EndCommand),
        ),
        (
            Group::Record,
            "Check what this machine can record",
            None,
            Record(RecordAction::Examine),
        ),
        (
            Group::Go,
            "Fit the selection, or the GPU work",
            key(Key::F),
            Action::Move(Move::Fit),
        ),
        (
            Group::Go,
            "Fit the GPU work",
            key(Key::Home),
            Action::Move(Move::FitWork),
        ),
        (
            Group::Go,
            "Fit everything",
            shift(Key::F),
            Action::Move(Move::FitAll),
        ),
        (
            Group::Go,
            "Back",
            with(Modifiers::ALT, Key::ArrowLeft),
            Action::Move(Move::Back),
        ),
        (
            Group::Go,
            "Forward",
            with(Modifiers::ALT, Key::ArrowRight),
            Action::Move(Move::Forward),
        ),
        (
            Group::Go,
            "Scroll lanes up",
            key(Key::ArrowUp),
            Action::Move(Move::ScrollBy(-80.0)),
        ),
        (
            Group::Go,
            "Scroll lanes down",
            key(Key::ArrowDown),
            Action::Move(Move::ScrollBy(80.0)),
        ),
        (
            Group::Go,
            "Align the starts of far-apart sources",
            None,
            Action::Declare(Declaration::AlignStarts),
        ),
        (
            Group::Select,
            "Search",
            ctrl(Key::F),
            Select(Selection::FocusSearch),
        ),
        (
            Group::Select,
            "Next match",
            key(Key::N),
            Select(Selection::Match { is_next: true }),
        ),
        (
            Group::Select,
            "Previous match",
            shift(Key::N),
            Select(Selection::Match { is_next: false }),
        ),
        (
            Group::Select,
            "Next event in the row",
            key(Key::ArrowRight),
            Select(Selection::Neighbour { is_next: true }),
        ),
        (
            Group::Select,
            "Previous event in the row",
            key(Key::ArrowLeft),
            Select(Selection::Neighbour { is_next: false }),
        ),
        (
            Group::Select,
            "Add a note…",
            shift(Key::M),
            Action::Note(NoteAction::Begin),
        ),
        (
            Group::Select,
            "Make the event the range",
            key(Key::M),
            Select(Selection::RangeOfEvent),
        ),
        (
            Group::Select,
            "Make the view the range",
            key(Key::V),
            Select(Selection::RangeOfView),
        ),
        (
            Group::Select,
            "List what ran in mid-view",
            key(Key::X),
            Select(Selection::MiddleOfView),
        ),
        (
            Group::Select,
            "Clear the event, range or search",
            key(Key::Escape),
            Select(Selection::Escape),
        ),
        (
            Group::View,
            "Sharing tab",
            key(Key::Num1),
            ShowTab(Tab::Sharing),
        ),
        (
            Group::View,
            "Kernels tab",
            key(Key::Num2),
            ShowTab(Tab::Kernels),
        ),
        (
            Group::View,
            "Events tab",
            key(Key::Num3),
            ShowTab(Tab::Events),
        ),
        (
            Group::View,
            "Sources tab",
            key(Key::Num4),
            ShowTab(Tab::Sources),
        ),
        (
            Group::View,
            "Notes tab",
            key(Key::Num5),
            ShowTab(Tab::Notes),
        ),
        (
            Group::View,
            "Neighbours tab",
            key(Key::Num6),
            ShowTab(Tab::Neighbours),
        ),
        (
            Group::View,
            "Compare tab",
            key(Key::Num7),
            ShowTab(Tab::Compare),
        ),
        (
            Group::View,
            "Show or hide the tabs",
            key(Key::B),
            Prefer(Preference::ToggleTables),
        ),
        (
            Group::View,
            "Show or hide the inspector",
            key(Key::I),
            Prefer(Preference::ToggleInspector),
        ),
        (
            Group::View,
            "Collapse all lanes",
            key(Key::C),
            Lane(LaneAction::CollapseAll(true)),
        ),
        (
            Group::View,
            "Expand all lanes",
            key(Key::E),
            Lane(LaneAction::CollapseAll(false)),
        ),
        (
            Group::View,
            "Show hidden lanes",
            key(Key::H),
            Lane(LaneAction::ShowHidden),
        ),
        (
            Group::View,
            "Relative or wall-clock ruler",
            key(Key::R),
            Prefer(Preference::ToggleWallClock),
        ),
        (
            Group::View,
            "Dark or light theme",
            key(Key::T),
            Prefer(Preference::ToggleTheme),
        ),
        (
            Group::View,
            "Follow the system's theme",
            None,
            Prefer(Preference::Theme(ThemeChoice::System)),
        ),
        (
            Group::View,
            "Larger interface",
            ctrl(Key::Equals),
            Prefer(Preference::ScaleBy(0.1)),
        ),
        (
            Group::View,
            "Smaller interface",
            ctrl(Key::Minus),
            Prefer(Preference::ScaleBy(-0.1)),
        ),
        (
            Group::View,
            "Normal-sized interface",
            ctrl(Key::Num0),
            Prefer(Preference::ResetScale),
        ),
        (
            Group::Learn,
            "Playground",
            ctrl(Key::G),
            ShowTab(Tab::Playground),
        ),
        (
            Group::Learn,
            "Open a lesson or scenario…",
            None,
            choose(false, true),
        ),
        (
            Group::Learn,
            "Next step of the lesson",
            key(Key::PageDown),
            Teach(TeachAction::Step { is_next: true }),
        ),
        (
            Group::Learn,
            "Previous step of the lesson",
            key(Key::PageUp),
            Teach(TeachAction::Step { is_next: false }),
        ),
        (
            Group::Learn,
            "Leave the lesson",
            None,
            Teach(TeachAction::Leave),
        ),
        (
            Group::Learn,
            "Start or stop presenting",
            key(Key::F5),
            Teach(TeachAction::TogglePresenting),
        ),
        (
            Group::Learn,
            "Play or pause the SM map",
            key(Key::P),
            Teach(TeachAction::TogglePlaying),
        ),
        (
            Group::Learn,
            "Step the SM map forward",
            key(Key::Period),
            Teach(TeachAction::StepMap { is_next: true }),
        ),
        (
            Group::Learn,
            "Step the SM map back",
            key(Key::Comma),
            Teach(TeachAction::StepMap { is_next: false }),
        ),
        (
            Group::Help,
            "Command palette",
            ctrl(Key::K),
            Show(Some(Overlay::Palette)),
        ),
        (
            Group::Help,
            "All keys",
            key(Key::Questionmark),
            Show(Some(Overlay::Keys)),
        ),
    ];
    list.into_iter()
        .map(|(group, name, shortcut, action)| Command {
            group,
            name,
            shortcut,
            action,
        })
        .collect()
}

/// The commands whose keys were pressed in this frame. Plain keys belong to a text field while it has the focus.
pub fn pressed(ctx: &Context, state: &State, was_typing: bool) -> Vec<Action> {
    let is_typing = was_typing || ctx.text_edit_focused() || ctx.any_popup_open();
    let has_focus = ctx.memory(|memory| memory.focused().is_some());
    let usual = commands()
        .into_iter()
        .filter_map(|command| Some((command.shortcut?, command.action)));
    let mut bound: Vec<_> = lesson_keys(state).chain(usual).collect();
    bound.push((
        KeyboardShortcut::new(Modifiers::COMMAND, Key::Plus),
        Action::Prefer(Preference::ScaleBy(0.1)),
    ));
    // A shortcut also matches with Shift or Alt added, so those that name them go first.
    bound.sort_by_key(|(shortcut, _)| !(shortcut.modifiers.shift || shortcut.modifiers.alt));
    let mut actions = Vec::new();
    for (shortcut, action) in bound {
        let moves_focus = has_focus
            && !state.is_presenting
            && shortcut.modifiers.is_none()
            && matches!(
                shortcut.logical_key,
                Key::ArrowUp | Key::ArrowDown | Key::ArrowLeft | Key::ArrowRight
            );
        if (shortcut.modifiers.command || !is_typing) && !moves_focus {
            let presses = ctx.input_mut(|input| {
                input.count_and_consume_key(shortcut.modifiers, shortcut.logical_key)
            });
            actions.extend(std::iter::repeat_n(action, presses));
        }
    }
    actions
}

/// These come before the keys' usual meanings.
fn lesson_keys(state: &State) -> impl Iterator<Item = (KeyboardShortcut, Action)> {
    let mut keys = Vec::from_iter(
        state
            .is_presenting
            .then_some((Key::Escape, TeachAction::TogglePresenting)),
    );
    if let Some(course) = &state.course {
        if state.is_presenting || state.selected.is_none() {
            keys.extend(
                [(Key::ArrowRight, true), (Key::ArrowLeft, false)]
                    .map(|(key, is_next)| (key, TeachAction::Step { is_next })),
            );
        }
        keys.extend(
            [Key::Num1, Key::Num2, Key::Num3, Key::Num4]
                .into_iter()
                .zip((0..course.step().choices.len()).map(TeachAction::Predict)),
        );
    }
    keys.into_iter().map(|(key, action)| {
        (
            KeyboardShortcut::new(Modifiers::NONE, key),
            Action::Teach(action),
        )
    })
}
