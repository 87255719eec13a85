//! The ids of things that a live view has forgotten, which it gives to later things.

use std::collections::VecDeque;

/// What the user has set for a lane goes by its id, and would pass to the next thing with that id.
/// So the ids of this many of the last things to go are left unused.
const RESTING_COUNT: usize = 256;

/// Using ids again keeps the lists that they index from growing, and leaves every other id valid.
#[derive(Clone)]
pub struct SpareIds<Id>(VecDeque<Id>);

impl<Id> Default for SpareIds<Id> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<Id> SpareIds<Id> {
    pub fn add(&mut self, id: Id) {
        self.0.push_back(id);
    }

    pub fn take(&mut self) -> Option<Id> {
        if self.0.len() > RESTING_COUNT {
            self.0.pop_front()
        } else {
            None
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
