//! The dialog that lies over the window, and the action that may be waiting for its answer.

use crate::ui::action::{Action, Dialog};
use crate::ui::column_form::ColumnForm;

#[derive(Default)]
pub struct Dialogs {
    pub dialog: Option<Dialog>,
    /// An action that waits for a confirmation, for the end of the recording, or for a save.
    pub held_action: Option<Action>,
    /// An action that waits while the user chooses where to save what it would lose.
    pub action_after_save: Option<Action>,
    /// The entries of [`Dialog::Columns`].
    pub column_form: Option<ColumnForm>,
}

impl Dialogs {
    /// Closing the question withdraws the action that it is about. Its answers bring that back.
    pub fn show(&mut self, dialog: Option<Dialog>) {
        if self.dialog == Some(Dialog::Confirm) {
            self.held_action = None;
        }
        self.dialog = dialog;
    }

    /// Gives up the held action to be tried again. One that is still asked about is withdrawn.
    pub fn release_action(&mut self) -> Option<Action> {
        if self.dialog == Some(Dialog::Confirm) {
            self.show(None);
        }
        self.held_action.take()
    }
}
