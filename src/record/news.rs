//! What a recorder tells its caller, while it runs and when it ends.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::details::ProcessDetails;
use crate::store::Chunk;

/// Warnings and statuses are text here, since they may come from another release through ssh.
pub enum News {
    Chunk(Box<Chunk>),
    Warning(String),
    Status(String),
    /// Comes once for each process, and only while someone watches.
    ProcessDetails(ProcessDetails),
    /// The file is whole, unless there is a failure. The recorder may still wait for its command.
    FileClosed {
        failure: Option<String>,
    },
}

/// Takes a recorder's news. An error stops the recorder.
pub type NewsSink<'a> = &'a mut dyn FnMut(News) -> Result<()>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CommandExit {
    Code(i32),
    Signal(i32),
}

#[derive(Debug, Default)]
pub struct Ending {
    /// Absent without a command, or while the command runs on.
    pub exit: Option<CommandExit>,
    /// Why the recording is cut short. What came before is in the file.
    pub failure: Option<String>,
}
