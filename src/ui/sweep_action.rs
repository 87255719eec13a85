//! What the user can do with a sweep.

use std::path::PathBuf;

use crate::model::RunKey;
use crate::record::SweepRequest;
use crate::workspace::SweepOrigin;

#[derive(Clone, Debug, PartialEq)]
pub enum SweepAction {
    /// Sweeps into this folder.
    Start(Box<SweepRequest>, PathBuf),
    Stop,
    /// Stops it, and closes the window once its commands and its daemon are gone.
    StopAndQuit,
    Open(SweepOrigin),
    /// Puts one run on the timeline.
    ShowRun(RunKey),
    /// Gives the whole window to the result.
    ShowResult,
    Copy,
    Close,
}

impl SweepAction {
    /// Whether it closes what is on the timeline.
    pub fn replaces_trace(&self) -> bool {
        matches!(
            self,
            Self::Start(..) | Self::Open(_) | Self::ShowRun(_) | Self::ShowResult
        )
    }
}
