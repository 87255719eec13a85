//! What goes through ssh: a greeting line, then frames of a tag byte, a little-endian `u32` length and a payload.
//!
//! The two ends may be different releases, so frames with unknown tags are skipped.

use std::io::{self, BufRead, Read, Write};

use serde::{Deserialize, Serialize};

use super::CommandExit;
use crate::model::Ns;
use crate::store::{Sealed, VERSION};

const GREETING: &str = "gpulanes stream, format ";
/// Login scripts may print this much before it.
const LONGEST_BANNER: u64 = 1 << 20;
const LONGEST_FRAME: u32 = 1 << 30;
const CHUNK: u8 = b'C';
const JSON: u8 = b'J';

pub enum Frame {
    Chunk(Sealed),
    Line(Line),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Line {
    /// With the watcher's wall clock.
    Ping(Ns),
    Stop,
    Signal {
        number: i32,
        asks_to_end: bool,
    },
    Pong {
        sent: Ns,
        remote: Ns,
    },
    Warning(String),
    Status(String),
    Ended(Option<CommandExit>),
    Failed(String),
}

pub fn greet(out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "\n{GREETING}{VERSION}").and_then(|()| out.flush())
}

/// Gives the other end's format version.
pub fn await_greeting(input: &mut impl BufRead) -> Option<u32> {
    let mut lines = input
        .take(LONGEST_BANNER)
        .split(b'\n')
        .map_while(Result::ok);
    lines.find_map(|line| {
        String::from_utf8_lossy(&line)
            .strip_prefix(GREETING)?
            .trim()
            .parse()
            .ok()
    })
}

pub fn send(out: &mut impl Write, frame: &Frame) -> io::Result<()> {
    let (tag, payload) = match frame {
        Frame::Chunk(sealed) => (CHUNK, sealed.bytes()),
        Frame::Line(line) => (JSON, &*serde_json::to_vec(line)?),
    };
    out.write_all(&[&[tag], &(payload.len() as u32).to_le_bytes()[..], payload].concat())?;
    out.flush()
}

pub fn receive(input: &mut impl Read) -> io::Result<Frame> {
    loop {
        let (mut header, mut payload) = ([0; 5], Vec::new());
        input.read_exact(&mut header)?;
        let [tag, length @ ..] = header;
        input
            .take(u32::from_le_bytes(length).min(LONGEST_FRAME).into())
            .read_to_end(&mut payload)?;
        match tag {
            CHUNK => {
                return Sealed::check(payload)
                    .map(Frame::Chunk)
                    .ok_or(io::ErrorKind::InvalidData.into());
            }
            JSON if let Ok(line) = serde_json::from_slice(&payload) => {
                return Ok(Frame::Line(line));
            }
            _ => {}
        }
    }
}
