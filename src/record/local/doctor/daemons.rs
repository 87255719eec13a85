//! Checks whether an MPS daemon runs, and whether it answers.

use std::path::{Path, PathBuf};

use crate::record::check::Check;
use crate::record::local::mps::{self, DaemonError, DaemonState, MpsDaemon};
use crate::text::{counted, quantity};

const MPS: &str = "MPS";

/// Gives a check for each daemon, or one that says that there is none.
pub fn check_daemons(gpu_count: usize) -> Vec<Check> {
    let directories = mps::usual_directories();

    let mut checks = Vec::new();
    for directory in &directories {
        let mut daemon = MpsDaemon::new(directory);
        match daemon.ask_state(gpu_count) {
            Ok(state) => checks.push(answering_daemon(directory, &daemon, &state)),
            Err(DaemonError::Absent) => {}
            Err(error) => checks.push(failing_daemon(directory, &error)),
        }
    }

    if checks.is_empty() {
        checks.push(no_daemon(&directories));
    }
    checks
}

fn answering_daemon(directory: &Path, daemon: &MpsDaemon, state: &DaemonState) -> Check {
    let mut finding = format!(
        "The daemon in {} (interface v{}) has {}",
        directory.display(),
        daemon.interface_version(),
        counted(state.servers.len(), "server")
    );
    if let Some(cap) = state.default_cap {
        finding.push_str(" and a default cap of ");
        finding.push_str(&quantity(cap, "%"));
    }
    finding.push('.');

    Check::fine(MPS, finding)
}

fn failing_daemon(directory: &Path, error: &DaemonError) -> Check {
    let place = directory.display();
    let finding = format!("The daemon in {place} {error}, so servers' caps will not be known.");

    Check::limited(MPS, finding).with_remedy(
        "Put the driver's nvidia-cuda-mps-control on PATH, and check that \
         `echo get_server_list | nvidia-cuda-mps-control` answers.",
    )
}

fn no_daemon(directories: &[PathBuf]) -> Check {
    let places: Vec<_> = directories
        .iter()
        .map(|path| path.to_string_lossy())
        .collect();
    let places = places.join(" or ");
    let finding = format!("No daemon answers in {places}, so processes take turns on the GPU.");

    Check::fine(MPS, finding).with_remedy(
        "To use MPS, start it with `nvidia-cuda-mps-control -d`. \
         If it runs elsewhere, set CUDA_MPS_PIPE_DIRECTORY.",
    )
}
