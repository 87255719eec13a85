//! Stands in for `local/` on systems other than Linux, which can only watch a remote recorder.

use std::path::Path;
use std::sync::mpsc::Receiver;

use anyhow::{Result, bail};

use super::check::Check;
use super::control::Control;
use super::news::{Ending, NewsSink};
use super::plan::RecordingPlan;

pub fn run(_plan: &RecordingPlan, _controls: Receiver<Control>, _sink: NewsSink) -> Result<Ending> {
    bail!("recording needs Linux. `gpulanes --remote HOST` shows a Linux server's GPU from here")
}

pub fn examine(_cupti: Option<&Path>) -> Vec<Check> {
    let check = Check::broken("System", "Recording needs Linux.")
        .with_remedy("`gpulanes --remote HOST` shows a Linux server's GPU from here.");
    vec![check]
}
