//! Runs the recorder that a plan asks for: the one on this machine, or one through ssh.

use std::sync::mpsc::Receiver;

use anyhow::Result;

use super::control::Control;
use super::news::{Ending, NewsSink};
use super::plan::RecordingPlan;
use super::{local, remote};

/// Feeds `sink` until the plan is done, or `controls` says to stop or closes.
pub fn produce(
    plan: &RecordingPlan,
    controls: Receiver<Control>,
    sink: NewsSink,
) -> Result<Ending> {
    match &plan.remote {
        Some(remote) => remote::run(plan, remote, controls, sink),
        None => local::run(plan, controls, sink),
    }
}
