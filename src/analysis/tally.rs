//! A count of events with their total time.

use crate::model::Ns;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub count: u64,
    pub sum: Ns,
}

impl Tally {
    pub fn of_one(time: Ns) -> Self {
        Self {
            count: 1,
            sum: time,
        }
    }

    /// What was added after it was `earlier`.
    pub fn without(self, earlier: Self) -> Self {
        Self {
            count: self.count - earlier.count,
            sum: self.sum - earlier.sum,
        }
    }

    pub fn add(&mut self, other: Self) {
        self.count += other.count;
        self.sum = self.sum.saturating_add(other.sum);
    }
}
