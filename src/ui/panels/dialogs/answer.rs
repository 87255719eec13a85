//! What the user did with a dialog in this frame.

use crate::ui::action::Action;

pub enum DialogAnswer {
    /// The dialog stays open.
    Pending,
    /// The dialog closes, and nothing else happens.
    Dismissed,
    /// The dialog closes, and the actions are carried out in order.
    Chosen(Vec<Action>),
}

impl DialogAnswer {
    pub fn action(action: Action) -> Self {
        Self::Chosen(vec![action])
    }
}
