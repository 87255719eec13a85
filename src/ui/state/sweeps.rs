//! The sweep that is open or running, and which of its runs is on the timeline.
//!
//! While nothing is on the timeline, the result has the whole window. While one of its runs is, the
//! result is in the Compare tab. Anything else on the timeline closes a sweep that is not running.

use super::running_sweep::RunningSweep;
use crate::import::Opened;
use crate::model::{RunKey, SourceId};
use crate::ui::background::Task;
use crate::ui::jobs::MeasuredSweep;

#[derive(Default)]
pub struct Sweeps {
    pub running: Option<RunningSweep>,
    pub measuring: Option<Task<Result<MeasuredSweep, String>>>,
    pub open: Option<MeasuredSweep>,
    /// The ranges that the command line named as the steps of the open sweep.
    pub step_name: Option<String>,
    pub opening_run: Option<Task<(RunKey, Opened)>>,
    pub shown_run: Option<ShownRun>,
}

pub struct ShownRun {
    pub key: RunKey,
    pub sources: Vec<SourceId>,
}

impl Sweeps {
    /// A running sweep waits for its commands, and so does not count.
    pub fn is_working(&self) -> bool {
        self.measuring.is_some() || self.opening_run.is_some()
    }

    /// Whether it takes the place of the welcome screen.
    pub fn has_page(&self) -> bool {
        self.open.is_some() || self.running.is_some()
    }

    /// The sweep, if one of its runs is on the timeline.
    pub fn on_timeline(&self) -> Option<&MeasuredSweep> {
        self.shown_run.as_ref()?;
        self.open.as_ref()
    }
}
