//! The checks of what this machine can record, as `gpulanes doctor` makes them.

use crate::record::{self, Check};
use crate::ui::background::{Background, Task, take_finished};

#[derive(Default)]
pub struct Doctor {
    start_failure: Option<String>,
    checks: Vec<Check>,
    task: Option<Task<Vec<Check>>>,
}

impl Doctor {
    /// Starts the checks anew. `start_failure` is why a recording did not start, if that led here.
    pub fn examine(&mut self, background: &Background, start_failure: Option<String>) {
        self.start_failure = start_failure;
        self.checks.clear();
        self.task = Some(background.start("Checking this machine", || record::examine(None)));
    }

    pub fn poll(&mut self) {
        if let Some(Ok(checks)) = take_finished(&mut self.task) {
            self.checks = checks;
        }
    }

    pub fn is_checking(&self) -> bool {
        self.task.is_some()
    }

    pub fn start_failure(&self) -> Option<&str> {
        self.start_failure.as_deref()
    }

    /// There are none until all have finished.
    pub fn checks(&self) -> &[Check] {
        &self.checks
    }
}
