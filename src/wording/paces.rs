//! What the window and the terminal both say of a simulated process's pace.

use crate::simulate::{FEWEST_STEPS, Pace};

impl Pace {
    /// What stands in the place of a rate that it does not have.
    pub fn lack_of_rate(&self) -> &'static str {
        match self.failure {
            Some(_) => "failed",
            None => "too few steps",
        }
    }

    pub fn remedy_for_too_few_steps() -> String {
        format!(
            "A rate needs {FEWEST_STEPS} steps after the first, while all processes run. Let them \
             run together for longer, as with a larger duration."
        )
    }
}
