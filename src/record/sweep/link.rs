//! What a sweep on another host sends through ssh, after the greeting of every stream.
//!
//! Each message is a line of JSON, and a piece of a file is followed by its bytes. The two ends may
//! be different releases, so the names here must stay, and lines that are not understood are skipped.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::model::{RunKey, Sweep};
use crate::store::SweepFolder;

pub const LONGEST_PIECE: u64 = 1 << 16;
const LONGEST_LINE: u64 = 1 << 24;

#[derive(Serialize, Deserialize)]
pub enum SweepMessage {
    /// Shows that the link is up during a long run.
    Alive,
    /// The next part of a file of the run that has just ended.
    Piece {
        file: RunFile,
        length: u64,
    },
    /// Comes before the first run, and after the files of each.
    Progress(Sweep),
    /// Nothing of the sweep is left running there.
    Ended,
    Failed(String),
}

/// No path crosses the link, so the far end cannot choose where the near end writes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum RunFile {
    Recording(usize),
    Log(usize),
    DaemonLog,
}

impl RunFile {
    pub fn path(self, folder: &SweepFolder, key: &RunKey) -> PathBuf {
        match self {
            Self::Recording(command) => folder.recording(key, command),
            Self::Log(command) => folder.log(key, Some(command)),
            Self::DaemonLog => folder.log(key, None),
        }
    }
}

pub fn send(out: &mut impl Write, message: &SweepMessage, bytes: &[u8]) -> io::Result<()> {
    let mut frame = serde_json::to_vec(message)?;
    frame.push(b'\n');
    frame.extend_from_slice(bytes);

    out.write_all(&frame)?;
    out.flush()
}

/// Gives the next message, with its bytes if it is a piece.
pub fn receive(input: &mut impl BufRead) -> io::Result<(SweepMessage, Vec<u8>)> {
    loop {
        let mut line = Vec::new();
        if input.take(LONGEST_LINE).read_until(b'\n', &mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let Ok(message) = serde_json::from_slice(&line) else {
            continue;
        };

        let mut bytes = Vec::new();
        if let SweepMessage::Piece { length, .. } = message {
            if length > LONGEST_PIECE {
                return Err(io::ErrorKind::InvalidData.into());
            }
            bytes.resize(length as usize, 0);
            input.read_exact(&mut bytes)?;
        }
        return Ok((message, bytes));
    }
}
