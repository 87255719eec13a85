//! The one way to start a sweep, for the window and the command line.

use std::path::Path;
use std::sync::mpsc::Receiver;

use anyhow::Result;

use super::request::{SweepEnding, SweepRequest, SweepWatcher};
use super::{near_end, runner};
use crate::record::control::Control;
use crate::store::SweepFolder;

/// Sweeps into a new folder until all runs have ended, or `controls` says to stop or closes.
///
/// When it returns, for whatever reason, none of its commands and daemons is left.
pub fn sweep(
    request: &SweepRequest,
    path: &Path,
    controls: Receiver<Control>,
    watch: SweepWatcher,
) -> Result<SweepEnding> {
    request.plan.check()?;
    SweepFolder::check_vacant(path)?;

    match &request.remote {
        Some(remote) => near_end::run(request, remote, path, &controls, watch),
        None => runner::run(request, path, &controls, watch),
    }
}
