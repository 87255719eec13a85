//! Where the user is in the manual, while its window is open.

use crate::ui::action::HelpAction;
use crate::ui::manual::ManualPlace;

#[derive(Default)]
pub struct Help {
    /// The places that were visited, with the present one last. It is empty while Help is closed.
    visited: Vec<ManualPlace>,
    /// Counts the moves, so that the panel scrolls once for each.
    move_count: u64,
    query: String,
}

impl Help {
    pub fn place(&self) -> Option<&ManualPlace> {
        self.visited.last()
    }

    pub fn can_go_back(&self) -> bool {
        self.visited.len() > 1
    }

    pub fn move_count(&self) -> u64 {
        self.move_count
    }

    pub fn query(&self) -> &str {
        &self.query
    }

    pub fn apply(&mut self, action: HelpAction) {
        match action {
            HelpAction::Search(query) => {
                self.query = query;
                return;
            }
            HelpAction::Open(place) if self.place() == Some(&place) => {}
            HelpAction::Open(place) => self.visited.push(place),
            HelpAction::Back => {
                self.visited.pop();
            }
            HelpAction::Close => self.visited.clear(),
        }

        self.move_count += 1;
        self.query.clear();
    }
}
