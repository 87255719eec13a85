//! What goes through ssh: a greeting line, and then frames.
//!
//! A frame is a tag byte, a little-endian `u32` length and a payload. The two ends may be different
//! releases, so frames that are not understood are skipped.

use std::io::{self, BufRead, Read, Write};

use serde::{Deserialize, Serialize};

use crate::model::Ns;
use crate::record::details::ProcessDetails;
use crate::record::news::CommandExit;
use crate::store::Sealed;

/// The first release refuses a higher one. Only the file around the chunks has changed since, and
/// each end writes its own files.
pub const STREAM_VERSION: u32 = 1;

const GREETING: &str = "gpulanes stream, format ";
/// Login scripts may print this many bytes before the greeting.
const LONGEST_BANNER: u64 = 1 << 20;
const LONGEST_FRAME: u32 = 1 << 30;
const HEADER_BYTES: usize = 5;
const CHUNK_TAG: u8 = b'C';
const JSON_TAG: u8 = b'J';

pub enum LinkFrame {
    Chunk(Sealed),
    Message(LinkMessage),
}

/// Sent as JSON, so the names of the variants and fields must stay as they are.
#[derive(Debug, Serialize, Deserialize)]
pub enum LinkMessage {
    // From the watcher.
    /// Holds the watcher's wall clock.
    Ping(Ns),
    Stop,
    /// Qualifies the next `Stop`. So a release that does not know it still stops.
    AwaitCommandAfterStop,
    Signal {
        number: i32,
        asks_to_end: bool,
    },

    // From the remote recorder.
    /// Holds the ping's time and the remote machine's wall clock.
    Pong {
        sent: Ns,
        remote: Ns,
    },
    Warning(String),
    Status(String),
    ProcessDetails(Box<ProcessDetails>),
    Ended(Option<CommandExit>),
    Failed(String),
}

pub fn greet(out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "\n{GREETING}{STREAM_VERSION}")?;
    out.flush()
}

/// Skips all before the greeting, and gives the other end's version of the stream.
pub fn await_greeting(input: &mut impl BufRead) -> Option<u32> {
    for line in input.take(LONGEST_BANNER).split(b'\n') {
        if let Some(version) = version_in_greeting(&line.ok()?) {
            return Some(version);
        }
    }
    None
}

fn version_in_greeting(line: &[u8]) -> Option<u32> {
    let line = String::from_utf8_lossy(line);
    line.strip_prefix(GREETING)?.trim().parse().ok()
}

pub fn send(out: &mut impl Write, frame: &LinkFrame) -> io::Result<()> {
    match frame {
        LinkFrame::Chunk(sealed) => write_frame(out, CHUNK_TAG, sealed.bytes()),
        LinkFrame::Message(message) => write_frame(out, JSON_TAG, &serde_json::to_vec(message)?),
    }
}

fn write_frame(out: &mut impl Write, tag: u8, payload: &[u8]) -> io::Result<()> {
    let mut frame = Vec::with_capacity(HEADER_BYTES + payload.len());
    frame.push(tag);
    frame.extend_from_slice(&(payload.len() as u32).to_le_bytes());
    frame.extend_from_slice(payload);

    out.write_all(&frame)?;
    out.flush()
}

/// Gives the next frame that this release understands.
pub fn receive(input: &mut impl Read) -> io::Result<LinkFrame> {
    loop {
        let mut header = [0; HEADER_BYTES];
        input.read_exact(&mut header)?;
        let [tag, length @ ..] = header;
        let length = u32::from_le_bytes(length).min(LONGEST_FRAME);

        let mut payload = Vec::new();
        input.take(length.into()).read_to_end(&mut payload)?;

        if tag == CHUNK_TAG {
            let sealed = Sealed::check(payload).ok_or(io::ErrorKind::InvalidData)?;
            return Ok(LinkFrame::Chunk(sealed));
        }
        if tag == JSON_TAG
            && let Ok(message) = serde_json::from_slice(&payload)
        {
            return Ok(LinkFrame::Message(message));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_greeting_is_one_that_the_first_release_accepts() {
        let mut greeting = Vec::new();
        greet(&mut greeting).unwrap();

        assert_eq!(greeting, b"\ngpulanes stream, format 1\n");
    }
}
