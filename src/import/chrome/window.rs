//! A sliding window over the input, so that memory holds one value at a time and never the file.

use std::io::Read;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::event::Scanned;
use super::json::{Scanner, Stop};
use super::pieces::{self, Piece};
use crate::import::{Cause, Input};

const CHUNK: usize = 4 << 20;
/// Pieces that are scanned at once.
const GROUP: usize = 16;
/// A longer value is taken for a string that was never closed.
const LONGEST_VALUE: usize = 64 << 20;

/// The end of one event and the start of the next. Braces within a name are not followed by these keys.
static BOUNDARY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\}\s*,\s*(\{)\s*"(?:ph|name|cat|pid|ts|args)"\s*:"#)
        .expect("the pattern is a valid literal")
});

pub fn next_event_in(bytes: &[u8]) -> Option<usize> {
    Some(BOUNDARY.captures(bytes)?.get(1)?.start())
}

pub struct Window<'a> {
    input: &'a mut Input,
    bytes: Vec<u8>,
    position: usize,
    discarded: u64,
    /// Is filled while the pieces of `bytes` are scanned.
    spare: Vec<u8>,
    piece_length: usize,
    /// The offset up to which pieces have been tried.
    tried_until: u64,
}

impl<'a> Window<'a> {
    pub fn new(input: &'a mut Input, piece_length: usize) -> Self {
        Self {
            input,
            bytes: Vec::new(),
            position: 0,
            discarded: 0,
            spare: Vec::new(),
            piece_length,
            tried_until: 0,
        }
    }

    /// Of the next byte, in the unpacked file.
    pub fn offset(&self) -> u64 {
        self.discarded + self.position as u64
    }

    /// Runs `parse` on ever more bytes until it has enough, and moves past them if it succeeds.
    pub fn parse<T>(
        &mut self,
        mut parse: impl FnMut(&mut Scanner) -> Result<T, Stop>,
    ) -> Result<Result<T, Stop>, Cause> {
        loop {
            let mut scanner = Scanner::new(&self.bytes[self.position..]);
            let result = parse(&mut scanner);
            match result {
                Ok(_) => self.position += scanner.position,
                Err(Stop::Incomplete) if self.bytes.len() - self.position > LONGEST_VALUE => {
                    return Ok(Err(Stop::Malformed));
                }
                Err(Stop::Incomplete) if self.refill()? => continue,
                Err(_) => {}
            }
            return Ok(result);
        }
    }

    /// Moves past as many whole events as the bytes at hand have, and reads on meanwhile. False if it did not try.
    pub fn scan_pieces(
        &mut self,
        is_exported: bool,
        mut add: impl FnMut(&Scanned),
    ) -> Result<bool, Cause> {
        if self.offset() < self.tried_until {
            return Ok(false);
        }
        let (mut pieces, tail) = pieces::cut(&self.bytes[self.position..], self.piece_length);
        let tail_length = tail.len();
        if pieces.is_empty() {
            self.tried_until = self.discarded + self.bytes.len() as u64 + 1;
            return Ok(false);
        }
        tail.clone_into(&mut self.spare);
        // This thread reads on while the first group is scanned, and then adds each group while the next one is.
        let (mut scanned, mut is_broken) = (&[] as &[Piece], false);
        for group in pieces.chunks_mut(GROUP).chain([&mut [][..]]) {
            rayon::in_place_scope(|scope| {
                group
                    .iter_mut()
                    .for_each(|piece| scope.spawn(move |_| piece.scan(is_exported)));
                if scanned.is_empty() {
                    self.input.take(CHUNK as u64).read_to_end(&mut self.spare)?;
                }
                for piece in scanned {
                    piece.events.iter().for_each(&mut add);
                    (self.position, is_broken) = (self.position + piece.length, !piece.is_whole());
                    if is_broken {
                        break;
                    }
                }
                std::io::Result::Ok(())
            })?;
            if is_broken {
                break;
            }
            scanned = group;
        }
        drop(pieces);
        if is_broken {
            self.bytes.extend_from_slice(&self.spare[tail_length..]);
            self.tried_until = self.discarded + self.bytes.len() as u64 + 1;
        } else {
            std::mem::swap(&mut self.bytes, &mut self.spare);
            self.discarded += std::mem::take(&mut self.position) as u64;
        }
        Ok(true)
    }

    /// Whether another event starts in the bytes at hand.
    pub fn has_next_event(&self) -> bool {
        BOUNDARY.is_match(self.remainder())
    }

    /// Moves to the start of the event after a bad one. False if there is none.
    pub fn skip_to_next_event(&mut self) -> Result<bool, Cause> {
        loop {
            if let Some(start) = next_event_in(self.remainder()) {
                self.position += start;
                return Ok(true);
            }
            // The boundary may straddle the window's end.
            self.position = self.position.max(self.bytes.len().saturating_sub(4096));
            if !self.refill()? {
                return Ok(false);
            }
        }
    }

    /// The last of the file, once nothing more can be parsed.
    pub fn remainder(&self) -> &[u8] {
        &self.bytes[self.position..]
    }

    fn refill(&mut self) -> Result<bool, Cause> {
        self.bytes.drain(..self.position);
        self.discarded += std::mem::take(&mut self.position) as u64;
        let wanted = CHUNK.max(self.bytes.len());
        Ok(self
            .input
            .take(wanted as u64)
            .read_to_end(&mut self.bytes)?
            > 0)
    }
}
