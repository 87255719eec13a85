//! Reading a finished sweep: all its runs for the result, and one of them for the timeline.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::analysis::SweepResult;
use crate::import::{BrowserLimit, Opened};
use crate::model::{RunKey, SweepPlan};
use crate::platform::Job;
use crate::store::run_name;
use crate::workspace::SweepOrigin;

#[derive(Serialize, Deserialize)]
pub struct MeasureSweepJob {
    pub origin: SweepOrigin,
    pub step_name: Option<String>,
}

/// A sweep's result, and where its runs are.
#[derive(Serialize, Deserialize)]
pub struct MeasuredSweep {
    pub origin: SweepOrigin,
    pub result: SweepResult,
}

impl Job for MeasureSweepJob {
    const ACTIVITY: &'static str = "Measuring a sweep";

    type Output = Result<MeasuredSweep, String>;

    fn run(self) -> Self::Output {
        let origin = self.origin;

        match origin.measure(self.step_name.as_deref()) {
            Ok(result) => Ok(MeasuredSweep { origin, result }),
            Err(error) => Err(format!("{error:#}.")),
        }
    }

    fn refusal_for_lack_of_memory(&self) -> Self::Output {
        let limit = BrowserLimit::Memory;
        Err(format!(
            "The sweep {limit}. Open it in the gpulanes desktop app."
        ))
    }
}

#[derive(Serialize, Deserialize)]
pub struct OpenRunJob {
    pub origin: SweepOrigin,
    pub plan: SweepPlan,
    pub key: RunKey,
}

impl Job for OpenRunJob {
    const ACTIVITY: &'static str = "Loading a run";

    type Output = (RunKey, Opened);

    fn run(self) -> Self::Output {
        let opened = self.origin.open_run(&self.plan, &self.key);
        (self.key, opened)
    }

    fn refusal_for_lack_of_memory(&self) -> Self::Output {
        let folder = PathBuf::from(run_name(&self.key));
        let refused = Opened::refused(&[folder], BrowserLimit::Memory);
        (self.key.clone(), refused)
    }
}
