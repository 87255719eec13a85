//! Turns the keys that were pressed in a frame into actions.

use egui::{Context, InputState, Key, KeyboardShortcut, Modifiers};

use super::list::{OPEN_FILES, SCALE_STEP, commands};
use crate::model::{Comparison, Direction};
use crate::ui::action::{
    Action, Declaration, HelpAction, HistoryStep, Preference, QueryAction, TeachAction,
};
use crate::ui::state::WindowState;
use crate::ui::tab::Tab;

const PREDICTION_KEYS: [Key; 4] = [Key::Num1, Key::Num2, Key::Num3, Key::Num4];

struct KeyBinding {
    shortcut: KeyboardShortcut,
    action: Action,
}

impl KeyBinding {
    fn new(modifiers: Modifiers, key: Key, action: Action) -> Self {
        Self {
            shortcut: KeyboardShortcut::new(modifiers, key),
            action,
        }
    }

    fn teaching(key: Key, action: TeachAction) -> Self {
        Self::new(Modifiers::NONE, key, Action::Teach(action))
    }
}

/// Consumes the pressed shortcuts. `keys_were_taken` says if a text field or a menu had the keys a
/// frame ago.
pub fn pressed(ctx: &Context, state: &WindowState, keys_were_taken: bool) -> Vec<Action> {
    let keys_are_taken = keys_were_taken || ctx.text_edit_focused();
    let has_focus = ctx.memory(|memory| memory.focused().is_some());
    let arrows_move_focus = has_focus && !state.teaching.is_presenting;

    let mut bindings = bindings(state);
    if !has_focus && let Some(action) = highlighted_action(state) {
        bindings.push(KeyBinding::new(Modifiers::NONE, Key::Enter, action));
    }

    let mut actions = Vec::new();
    for KeyBinding { shortcut, action } in bindings {
        // Keys without Ctrl belong to the text field or the open menu, and a field has its own undo.
        let is_for_field = !shortcut.modifiers.command || matches!(action, Action::History(_));
        if keys_are_taken && is_for_field {
            continue;
        }
        if arrows_move_focus && is_plain_arrow(shortcut) {
            continue;
        }

        let presses = ctx.input_mut(|input| consume(input, shortcut));
        actions.extend(std::iter::repeat_n(action, presses));
    }
    actions
}

/// What the highlighted button does, where the window has one outside a dialog.
fn highlighted_action(state: &WindowState) -> Option<Action> {
    if let Some(lesson) = &state.teaching.lesson {
        return Some(Action::Teach(lesson.way_onward()));
    }

    let Some(timeline) = state.document.timeline() else {
        let is_welcome = !state.sweeps.has_page() && state.recording.is_none();
        return is_welcome.then_some(OPEN_FILES);
    };
    if !state.shows_tabs() {
        return None;
    }

    let offers_comparison = timeline.sources.len() > 1 && timeline.runs.is_empty();
    match state.tabs.open {
        Tab::Sql => Some(Action::Query(QueryAction::Run)),
        Tab::Compare if offers_comparison => {
            let comparison = Comparison { marker: None };
            Some(Action::Declare(Declaration::Compare(Some(comparison))))
        }
        _ => None,
    }
}

/// Gives the number of presses.
fn consume(input: &mut InputState, shortcut: KeyboardShortcut) -> usize {
    let presses = input.count_and_consume_key(shortcut.modifiers, shortcut.logical_key);

    // The A of Ctrl+Shift+A must not go on to pan, when Ctrl is let go first or a dialog takes the
    // release.
    if presses > 0 && shortcut.modifiers.command {
        input.keys_down.remove(&shortcut.logical_key);
    }
    presses
}

/// Whether a command has this key, whatever is open.
#[cfg(target_family = "wasm")]
pub fn is_bound(modifiers: Modifiers, key: Key) -> bool {
    let mut shortcuts = command_bindings().into_iter().map(|bound| bound.shortcut);
    shortcuts.any(|known| known.logical_key == key && modifiers.matches_logically(known.modifiers))
}

/// Of two bindings for one key, the earlier takes the press.
fn bindings(state: &WindowState) -> Vec<KeyBinding> {
    let mut bindings = Vec::new();
    if state.help.place().is_some() {
        let close = Action::Help(HelpAction::Close);
        bindings.push(KeyBinding::new(Modifiers::NONE, Key::Escape, close));
    }
    bindings.extend(teaching_bindings(state));
    bindings.extend(command_bindings());

    // A shortcut also matches with Shift or Alt added, so those that name them go first.
    bindings.sort_by_key(|binding| {
        let modifiers = binding.shortcut.modifiers;
        !(modifiers.shift || modifiers.alt)
    });
    bindings
}

fn command_bindings() -> Vec<KeyBinding> {
    let mut bindings = Vec::new();
    for command in commands() {
        if let Some(shortcut) = command.shortcut {
            let action = command.action;
            bindings.push(KeyBinding { shortcut, action });
        }
    }

    // The menu names Ctrl+=, and Ctrl++ does the same.
    let enlarge = Action::Prefer(Preference::ScaleBy(SCALE_STEP));
    bindings.push(KeyBinding::new(Modifiers::COMMAND, Key::Plus, enlarge));

    let redo = Action::History(HistoryStep::Redo);
    bindings.push(KeyBinding::new(Modifiers::COMMAND, Key::Y, redo));
    bindings
}

/// The meanings that keys have in a lesson or a presentation, in place of their usual ones.
fn teaching_bindings(state: &WindowState) -> Vec<KeyBinding> {
    let is_presenting = state.teaching.is_presenting;

    let mut bindings = Vec::new();
    if is_presenting {
        let stop = TeachAction::TogglePresenting;
        bindings.push(KeyBinding::teaching(Key::Escape, stop));
    }
    let Some(lesson) = &state.teaching.lesson else {
        return bindings;
    };

    let step = |key, direction| KeyBinding::teaching(key, TeachAction::Step(direction));

    // While an event is selected, the arrows go on to its neighbours.
    if is_presenting || state.selection.event.is_none() {
        bindings.push(step(Key::ArrowRight, Direction::Next));
        bindings.push(step(Key::ArrowLeft, Direction::Previous));
    }

    // Some clickers send these in place of Page Down and Page Up.
    if is_presenting {
        bindings.push(step(Key::ArrowDown, Direction::Next));
        bindings.push(step(Key::Space, Direction::Next));
        bindings.push(step(Key::ArrowUp, Direction::Previous));
    }

    // In a presentation, a number that comes too late must not open a tab.
    let key_count = if is_presenting {
        PREDICTION_KEYS.len()
    } else {
        lesson.step().choices.len()
    };
    for (choice, key) in (0..key_count).zip(PREDICTION_KEYS) {
        bindings.push(KeyBinding::teaching(key, TeachAction::Predict(choice)));
    }
    bindings
}

fn is_plain_arrow(shortcut: KeyboardShortcut) -> bool {
    let is_arrow = matches!(
        shortcut.logical_key,
        Key::ArrowUp | Key::ArrowDown | Key::ArrowLeft | Key::ArrowRight
    );
    is_arrow && shortcut.modifiers.is_none()
}
