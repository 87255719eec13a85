//! Stands in for `runner.rs` on systems other than Linux.

use std::path::Path;
use std::sync::mpsc::Receiver;

use anyhow::{Result, bail};

use super::request::{SweepEnding, SweepRequest, SweepWatcher};
use crate::record::control::Control;

pub fn run(
    _request: &SweepRequest,
    _path: &Path,
    _controls: &Receiver<Control>,
    _watch: SweepWatcher,
) -> Result<SweepEnding> {
    bail!("a sweep needs Linux. With `--remote HOST` it runs on a Linux server")
}
