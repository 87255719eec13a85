//! Keeps a few megabytes of a trace in memory, and reads on as they are scanned.
//!
//! There are two ways to move through them. [`JsonStream::scan`] takes one value, and copes with
//! anything. [`JsonStream::scan_in_parallel`] takes undamaged events, on all cores. It cuts the
//! bytes into pieces, as `pieces.rs` explains, and works through them in groups of a few:
//!
//! ```text
//! this thread   | read next chunk | add group 1  | add group 2  | add group 3 |
//! the others    | scan group 1    | scan group 2 | scan group 3 |
//!               ---------------------------------------------------------------> time
//! ```

use std::io::{self, Read};
use std::ops::ControlFlow;

use super::json::{JsonScanner, ScanError, ScanResult};
use super::pieces::{Piece, cut_into_pieces, find_next_event};
use super::scanned::{ScannedEvent, TraceOrigin};
use crate::model::ArgumentBuffer;

/// How many bytes are read at a time.
const CHUNK: usize = 4 << 20;

const PIECES_IN_GROUP: usize = 16;

/// A longer value is taken for a string that was never closed.
const LONGEST_VALUE: usize = 64 << 20;

/// The bytes by which the start of an event is found are no longer than this.
const LONGEST_BOUNDARY: usize = 4_096;

pub struct JsonStream<'a> {
    input: &'a mut dyn Read,
    bytes: Vec<u8>,
    /// Where in `bytes` the next scan starts.
    position: usize,
    /// How many bytes of the file came before `bytes`.
    discarded: u64,
    /// Starts as a copy of the bytes after the last piece, and is filled while the pieces are
    /// scanned. It then takes the place of `bytes`.
    next_bytes: Vec<u8>,
    piece_length: usize,
    /// The bytes before this offset are not cut into pieces again: they are too few, or damaged, or
    /// a cut was guessed wrongly in them.
    singly_until: u64,
}

impl<'a> JsonStream<'a> {
    pub fn new(input: &'a mut dyn Read, piece_length: usize) -> Self {
        Self {
            input,
            bytes: Vec::new(),
            position: 0,
            discarded: 0,
            next_bytes: Vec::new(),
            piece_length,
            singly_until: 0,
        }
    }

    /// Where the next byte is in the unpacked file.
    pub fn offset(&self) -> u64 {
        self.discarded + self.position as u64
    }

    /// The bytes in memory that are not scanned yet. After a cut-off value, that is the file's end.
    pub fn unscanned(&self) -> &[u8] {
        &self.bytes[self.position..]
    }

    /// Calls `scan` with ever more bytes until it has enough, and moves past them if it succeeds.
    ///
    /// The outer error is a failure to read. The inner one is a fault of the JSON, which the caller
    /// may be able to get past.
    pub fn scan<T>(
        &mut self,
        mut scan: impl FnMut(&mut JsonScanner) -> ScanResult<T>,
    ) -> io::Result<ScanResult<T>> {
        loop {
            let mut scanner = JsonScanner::new(self.unscanned());
            match scan(&mut scanner) {
                Ok(value) => {
                    self.position += scanner.position();
                    return Ok(Ok(value));
                }
                Err(ScanError::Incomplete) if self.unscanned().len() <= LONGEST_VALUE => {
                    if !self.read_more()? {
                        return Ok(Err(ScanError::Incomplete));
                    }
                }
                Err(_) => return Ok(Err(ScanError::Malformed)),
            }
        }
    }

    /// Calls `add` with the undamaged events in memory, in order, and reads on meanwhile.
    ///
    /// Gives false if it did not try, in which case the next event must be scanned singly.
    pub fn scan_in_parallel(
        &mut self,
        origin: TraceOrigin,
        add: impl FnMut(&ScannedEvent, &ArgumentBuffer),
    ) -> io::Result<bool> {
        if self.offset() < self.singly_until {
            return Ok(false);
        }
        let unscanned = &self.bytes[self.position..];
        let (pieces, tail) = cut_into_pieces(unscanned, self.piece_length);
        if pieces.is_empty() {
            self.scan_singly_until_next_read();
            return Ok(false);
        }

        let tail_length = tail.len();
        let pieces_length = unscanned.len() - tail_length;
        tail.clone_into(&mut self.next_bytes);
        let read_ahead = || {
            self.input
                .take(CHUNK as u64)
                .read_to_end(&mut self.next_bytes)
        };
        let scanned_length = scan_and_add(pieces, origin, read_ahead, add)?;
        self.position += scanned_length;

        if scanned_length == pieces_length {
            self.switch_to_read_ahead();
        } else {
            self.append_read_ahead(tail_length);
            self.scan_singly_until_next_read();
        }
        Ok(true)
    }

    /// Only the tail is left to scan, and `next_bytes` starts with it.
    fn switch_to_read_ahead(&mut self) {
        std::mem::swap(&mut self.bytes, &mut self.next_bytes);
        self.discarded += self.position as u64;
        self.position = 0;
    }

    /// Some pieces are left to scan, so `bytes` stays. It has the tail already.
    fn append_read_ahead(&mut self, tail_length: usize) {
        let new_bytes = &self.next_bytes[tail_length..];
        self.bytes.extend_from_slice(new_bytes);
    }

    fn scan_singly_until_next_read(&mut self) {
        // One past the end is an offset that only another read can reach.
        self.singly_until = self.discarded + self.bytes.len() as u64 + 1;
    }

    /// Whether another event starts in the bytes in memory.
    pub fn has_next_event(&self) -> bool {
        find_next_event(self.unscanned()).is_some()
    }

    /// Moves to the start of the event after a bad one. Gives false if there is none.
    pub fn skip_to_next_event(&mut self) -> io::Result<bool> {
        loop {
            if let Some(distance) = find_next_event(self.unscanned()) {
                self.position += distance;
                return Ok(true);
            }

            // The last bytes are kept, since a boundary may begin in them.
            let kept_from = self.bytes.len().saturating_sub(LONGEST_BOUNDARY);
            self.position = self.position.max(kept_from);
            if !self.read_more()? {
                return Ok(false);
            }
        }
    }

    /// Drops the scanned bytes and reads on. Gives false at the end of the file.
    fn read_more(&mut self) -> io::Result<bool> {
        self.bytes.drain(..self.position);
        self.discarded += self.position as u64;
        self.position = 0;

        // A long value is scanned anew after each read, and doubling keeps those reads few.
        let wanted = CHUNK.max(self.bytes.len());
        let count = self
            .input
            .take(wanted as u64)
            .read_to_end(&mut self.bytes)?;
        Ok(count > 0)
    }
}

/// Runs the steps of the diagram above. Gives how many bytes the added events take up.
fn scan_and_add(
    mut pieces: Vec<Piece>,
    origin: TraceOrigin,
    read_ahead: impl FnOnce() -> io::Result<usize>,
    mut add: impl FnMut(&ScannedEvent, &ArgumentBuffer),
) -> io::Result<usize> {
    let mut groups = pieces.chunks_mut(PIECES_IN_GROUP);
    let mut scanned_group = groups.next().unwrap_or_default();
    scan_during(scanned_group, origin, read_ahead)?;

    let mut length = 0;
    while !scanned_group.is_empty() {
        let next_group = groups.next().unwrap_or_default();
        let add_scanned = || add_group(scanned_group, &mut add, &mut length);
        if scan_during(next_group, origin, add_scanned).is_break() {
            break;
        }
        scanned_group = next_group;
    }
    Ok(length)
}

/// Scans `group` on other threads, while this one does `work`.
fn scan_during<T>(group: &mut [Piece], origin: TraceOrigin, work: impl FnOnce() -> T) -> T {
    rayon::in_place_scope(|scope| {
        for piece in group {
            scope.spawn(move |_| piece.scan(origin));
        }
        work()
    })
}

/// Breaks after a piece that is not whole, since the next one may not start at an event.
fn add_group(
    group: &[Piece],
    add: &mut impl FnMut(&ScannedEvent, &ArgumentBuffer),
    length: &mut usize,
) -> ControlFlow<()> {
    for piece in group {
        for event in &piece.events {
            add(event, &piece.arguments);
        }

        *length += piece.scanned_length;
        if !piece.is_whole() {
            return ControlFlow::Break(());
        }
    }
    ControlFlow::Continue(())
}
