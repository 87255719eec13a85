//! What the panels of a sweep's result read.

use crate::analysis::SweepResult;
use crate::model::RunKey;
use crate::ui::state::Sweeps;

#[derive(Clone, Copy)]
pub struct ResultParts<'a> {
    pub result: &'a SweepResult,
    pub shown_run: Option<&'a RunKey>,
    pub is_running: bool,
}

impl<'a> ResultParts<'a> {
    pub fn of(sweeps: &'a Sweeps) -> Option<Self> {
        Some(Self {
            result: &sweeps.open.as_ref()?.result,
            shown_run: sweeps.shown_run.as_ref().map(|run| &run.key),
            is_running: sweeps.running.is_some(),
        })
    }
}
