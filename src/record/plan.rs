//! What to record, where, and for how long.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::model::{HOUR, MILLISECOND, parse_duration};
use crate::text::printable;

pub const DEFAULT_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, PartialEq)]
pub struct RecordingPlan {
    /// The time from one sample of a GPU to the next.
    pub interval: Duration,
    pub duration: Option<Duration>,
    /// The program to run and its arguments. Empty for a recording of samples alone.
    pub command: Vec<OsString>,
    pub command_io: CommandIo,
    pub traces_kernels: bool,
    pub traces_calls: bool,
    pub traces_nvtx: bool,
    /// The libcupti to load, in place of the one that the agent would find.
    pub cupti: Option<PathBuf>,
    pub remote: Option<Remote>,
    /// Whether someone looks on, which makes chunks come more often, and brings the details of
    /// processes.
    pub is_watched: bool,
    /// Whether to ask also the MPS daemons that other processes on the GPUs belong to.
    pub asks_other_daemons: bool,
}

impl RecordingPlan {
    pub(super) fn has_command(&self) -> bool {
        !self.command.is_empty()
    }
}

impl Default for RecordingPlan {
    fn default() -> Self {
        Self {
            interval: DEFAULT_INTERVAL,
            duration: None,
            command: Vec::new(),
            command_io: CommandIo::Inherited,
            traces_kernels: true,
            traces_calls: true,
            traces_nvtx: true,
            cupti: None,
            remote: None,
            is_watched: false,
            asks_other_daemons: true,
        }
    }
}

/// Where the command's input and output go.
#[derive(Clone, Debug, PartialEq)]
pub enum CommandIo {
    /// The command shares the recorder's terminal.
    Inherited,
    /// The command gets a process group of its own and no input, and writes to this file.
    Logged(PathBuf),
    /// Like `Logged`, but the command writes to the recorder's stderr.
    Stderr,
}

/// The machine to record on, through ssh.
#[derive(Clone, Debug, PartialEq)]
pub struct Remote {
    pub host: String,
    /// The path of gpulanes on that machine, if it is not found by itself.
    pub program: Option<String>,
}

pub fn parse_interval(text: &str) -> Result<Duration, String> {
    let interval = parse_duration(text)?;
    if !(10 * MILLISECOND..=HOUR).contains(&interval) {
        return Err("it must be from 10ms to 1h".into());
    }
    Ok(Duration::from_nanos(interval as u64))
}

/// For a libcupti that the user has named on this machine.
pub fn check_cupti_path(cupti: &Path) -> Result<(), String> {
    if cupti.is_file() {
        return Ok(());
    }

    let name = printable(&cupti.to_string_lossy()).into_owned();
    Err(format!(
        "--cupti names {name}, which is no file. Give the path of libcupti.so"
    ))
}
