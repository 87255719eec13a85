//! Cuts a list of events into pieces that can be scanned on all cores.
//!
//! Only a scan from the start of the file can tell for certain where an event begins: the same
//! bytes may be within a name, or a nested list. So the list is cut where an event seems to begin,
//! and the guess is checked afterwards:
//!
//! ```text
//! {..}, {..}, |{..}, {"args": [{..}, |{"ph": ..}]}, {..}, |{..}, {..
//!    whole        stops at an event          ignored          tail
//!                 that runs past the cut
//! ```
//!
//! The first piece starts at a true event. If its scan ends exactly at its cut, the next piece
//! starts at a true event too, and so on. The pieces after the first that is not whole are thrown
//! away. So this gives just what scanning event by event gives.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::json::{JsonScanner, ScanError};
use super::scanned::{ScannedEvent, TraceOrigin};
use crate::model::ArgumentBuffer;

/// The end of one event and the start of the next. Braces within a name are not followed by these
/// keys.
static BETWEEN_EVENTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\}\s*,\s*(\{)\s*"(?:ph|name|cat|pid|ts|args)"\s*:"#)
        .expect("the pattern is a valid literal")
});

/// Where an event seems to begin after the end of another.
pub fn find_next_event(bytes: &[u8]) -> Option<usize> {
    let opening_brace = BETWEEN_EVENTS.captures(bytes)?.get(1)?;
    Some(opening_brace.start())
}

/// Gives the pieces, and the tail after the last cut. `bytes` must start between two events.
pub fn cut_into_pieces(bytes: &[u8], least_length: usize) -> (Vec<Piece<'_>>, &[u8]) {
    let mut pieces = Vec::new();
    let mut tail = bytes;
    while let Some(distance) = tail.get(least_length..).and_then(find_next_event) {
        let (piece, rest) = tail.split_at(least_length + distance);
        pieces.push(Piece {
            bytes: piece,
            events: Vec::new(),
            arguments: ArgumentBuffer::with_capacity(piece.len() / 4),
            scanned_length: 0,
        });
        tail = rest;
    }
    (pieces, tail)
}

pub struct Piece<'a> {
    bytes: &'a [u8],
    pub events: Vec<ScannedEvent<'a>>,
    pub arguments: ArgumentBuffer,
    /// How many of the bytes those events take up.
    pub scanned_length: usize,
}

impl Piece<'_> {
    /// Scans events, and stops at anything that is not a whole one.
    pub fn scan(&mut self, origin: TraceOrigin) {
        let mut scanner = JsonScanner::new(self.bytes);
        loop {
            match scanner.take_if(b',') {
                Ok(true) => continue,
                Err(ScanError::Incomplete) => break,
                Ok(false) | Err(ScanError::Malformed) => {}
            }

            // The event is scanned again singly, which reports what is wrong with it.
            let Ok(event) = ScannedEvent::scan(&mut scanner, origin, &mut self.arguments) else {
                return;
            };
            if let Some(event) = event {
                self.events.push(event);
            }
            self.scanned_length = scanner.position();
        }
        self.scanned_length = self.bytes.len();
    }

    pub fn is_whole(&self) -> bool {
        self.scanned_length == self.bytes.len()
    }
}
