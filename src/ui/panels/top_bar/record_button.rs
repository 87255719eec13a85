//! The button that starts a recording of this machine, or stops the one that runs.

use egui::{Button, Rect, Ui, Vec2, vec2};

use crate::ui::action::{Action, RecordAction};
use crate::ui::style::{color, theme};

// The red mark, in points. Its offset is from the middle of the button's left edge.
const MARK_SIZE: Vec2 = vec2(10.0, 10.0);
const MARK_OFFSET: Vec2 = vec2(14.0, 0.0);

/// What the button shows in one of its two states.
struct RecordButtonLook {
    name: &'static str,
    hint: &'static str,
    /// It makes the mark a circle or a square.
    mark_rounding: f32,
}

const RECORD: RecordButtonLook = RecordButtonLook {
    name: "Record",
    hint: "Sample this machine's GPUs (Ctrl+R). For kernels, use Run a command.",
    mark_rounding: 5.0,
};

const STOP: RecordButtonLook = RecordButtonLook {
    name: "Stop",
    hint: "Stop recording (Ctrl+R). A command runs on.",
    mark_rounding: 1.5,
};

pub fn record_button_ui(ui: &mut Ui, is_recording: bool, actions: &mut Vec<Action>) {
    let look = if is_recording { STOP } else { RECORD };
    let theme = theme(ui.ctx());

    // The spaces leave room for the mark.
    let button = Button::new(format!("     {}", look.name))
        .fill(color(theme.idle))
        .frame_when_inactive(true);
    let response = ui
        .add(button)
        .accessible_name(format!("{} button", look.name))
        .on_hover_text(look.hint);

    let mark = Rect::from_center_size(response.rect.left_center() + MARK_OFFSET, MARK_SIZE);
    let red = color(theme.error);
    ui.painter().rect_filled(mark, look.mark_rounding, red);

    if response.clicked() {
        actions.push(Action::Record(RecordAction::Toggle));
    }
}
