//! One MPS daemon: where it is found, and which of the two interfaces it speaks.

use std::path::{Path, PathBuf};

use super::classic::ClassicInterface;
use super::control::{ControlProgram, DaemonError, PIPE_VARIABLE};
use super::named;
use super::state::DaemonState;

const DEFAULT_DIRECTORIES: [&str; 2] = ["/tmp/nvidia-mps", "/run/nvidia-mps"];
const PID_FILE: &str = "nvidia-cuda-mps-control.pid";
const CONTROL_SOCKET: &str = "control";
/// A client may name a server, and a namespace within it, by folders below the daemon's.
const MOST_FOLDERS_BELOW_DAEMON: usize = 2;

pub struct MpsDaemon {
    control: ControlProgram,
    classic: ClassicInterface,
    has_named_servers: bool,
}

impl MpsDaemon {
    pub fn new(pipe_directory: &Path) -> Self {
        Self {
            control: ControlProgram::new(pipe_directory),
            classic: ClassicInterface::default(),
            has_named_servers: false,
        }
    }

    /// NVIDIA's number for the interface that was last tried.
    pub fn interface_version(&self) -> u32 {
        if self.has_named_servers { 3 } else { 2 }
    }

    pub fn ask_state(&mut self, gpu_count: usize) -> Result<DaemonState, DaemonError> {
        let directory = &self.control.pipe_directory;
        if !directory.join(CONTROL_SOCKET).exists() && !directory.join(PID_FILE).exists() {
            return Err(DaemonError::Absent);
        }

        match self.ask_through_interface(gpu_count) {
            // The first try is a guess, and a daemon can be restarted with the other interface.
            Err(DaemonError::NotUnderstood(_)) => {
                self.has_named_servers = !self.has_named_servers;
                self.ask_through_interface(gpu_count)
            }
            outcome => outcome,
        }
    }

    fn ask_through_interface(&mut self, gpu_count: usize) -> Result<DaemonState, DaemonError> {
        if self.has_named_servers {
            named::ask_state(&self.control)
        } else {
            self.classic.ask_state(&self.control, gpu_count)
        }
    }
}

/// Where a client with the recorder's environment would look for its daemon.
pub fn usual_directories() -> Vec<PathBuf> {
    match std::env::var_os(PIPE_VARIABLE) {
        Some(path) if !path.is_empty() => vec![daemon_directory(Path::new(&path))],
        _ => DEFAULT_DIRECTORIES.map(PathBuf::from).into(),
    }
}

/// The daemon's own directory, given the one that a client names.
pub fn daemon_directory(named: &Path) -> PathBuf {
    let mut candidates = named.ancestors().take(1 + MOST_FOLDERS_BELOW_DAEMON);
    let directory = candidates
        .find(|folder| folder.join(PID_FILE).exists())
        .unwrap_or(named);

    directory
        .canonicalize()
        .or_else(|_| std::path::absolute(directory))
        .unwrap_or_else(|_| directory.to_owned())
}
