//! What the caller asks of a sweep, and what it hears back.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;

use crate::model::{Sweep, SweepPlan};
use crate::record::control::Control;
use crate::record::plan::Remote;
use crate::store::SweepFolder;

#[derive(Clone, Debug, PartialEq)]
pub struct SweepRequest {
    pub plan: SweepPlan,
    /// The GPU to use, as nvidia-smi numbers them.
    pub gpu: Option<u32>,
    /// Whether to go ahead although others use the GPU.
    pub allows_busy: bool,
    /// The libcupti to load, in place of the one that the agent would find.
    pub cupti: Option<PathBuf>,
    pub remote: Option<Remote>,
}

/// Sees the sweep before its first run and after each. The next run waits for it, and an error
/// stops the sweep.
pub type SweepWatcher<'a> = &'a mut dyn FnMut(&SweepFolder, &Sweep) -> Result<()>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SweepEnding {
    Complete,
    /// The caller ended it early, with this control.
    Interrupted(Control),
}

/// Waits up to `patience` for the caller to ask for the end. Dropping the sender asks for it too.
pub fn await_interruption(controls: &Receiver<Control>, patience: Duration) -> Option<Control> {
    match controls.recv_timeout(patience) {
        Ok(control) if control.asks_to_end() => Some(control),
        Ok(_) | Err(RecvTimeoutError::Timeout) => None,
        Err(RecvTimeoutError::Disconnected) => Some(Control::Stop),
    }
}
