//! The dialog that lies over the window, and the action that may be waiting for its answer.

use crate::ui::action::{Action, Overlay};

#[derive(Default)]
pub struct Dialogs {
    pub overlay: Option<Overlay>,
    /// An action that waits for a confirmation, for the end of the recording, or for a save.
    pub held_action: Option<Action>,
}

impl Dialogs {
    /// Closing the question withdraws the action that it is about. Its answers bring that back.
    pub fn show(&mut self, overlay: Option<Overlay>) {
        if self.overlay == Some(Overlay::Confirm) {
            self.held_action = None;
        }
        self.overlay = overlay;
    }

    /// Gives up the held action to be tried again. One that is still asked about is withdrawn.
    pub fn release_action(&mut self) -> Option<Action> {
        if self.overlay == Some(Overlay::Confirm) {
            self.show(None);
        }
        self.held_action.take()
    }
}
