//! A sliding window over the input, so that memory holds one value at a time and never the file.

use std::io::Read;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::json::{Scanner, Stop};
use crate::import::{Cause, Input};

const CHUNK: usize = 1 << 20;
/// A longer value is taken for a string that was never closed.
const LONGEST_VALUE: usize = 64 << 20;

/// The end of one event and the start of the next. Braces within a name are not followed by these keys.
static BOUNDARY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\}\s*,\s*(\{)\s*"(?:ph|name|cat|pid|ts|args)"\s*:"#).expect("the pattern is a valid literal")
});

pub struct Window<'a> {
    input: &'a mut Input,
    bytes: Vec<u8>,
    position: usize,
    discarded: u64,
}

impl<'a> Window<'a> {
    pub fn new(input: &'a mut Input) -> Self {
        Self { input, bytes: Vec::new(), position: 0, discarded: 0 }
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

    /// Whether another event starts in the bytes at hand.
    pub fn has_next_event(&self) -> bool {
        BOUNDARY.is_match(self.remainder())
    }

    /// Moves to the start of the event after a bad one. False if there is none.
    pub fn skip_to_next_event(&mut self) -> Result<bool, Cause> {
        loop {
            if let Some(brace) = BOUNDARY.captures(&self.bytes[self.position..]).and_then(|found| found.get(1)) {
                self.position += brace.start();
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
        Ok(self.input.take(wanted as u64).read_to_end(&mut self.bytes)? > 0)
    }
}
