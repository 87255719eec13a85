//! Scans a run of events on all cores.
//!
//! The bytes are cut where an event seems to start. A piece counts only if every piece before it ended exactly at its
//! cut, which proves that the cut was one. So this gives what scanning event by event gives.

use super::event::Scanned;
use super::json::{Scanner, Stop};
use super::window::next_event_in;

#[derive(Default)]
pub struct Piece<'a> {
    bytes: &'a [u8],
    pub events: Vec<Scanned<'a>>,
    /// The bytes that those events take up.
    pub length: usize,
}

/// `bytes` start between two events. What follows the last cut is in no piece.
pub fn cut(mut bytes: &[u8], least_length: usize) -> (Vec<Piece<'_>>, &[u8]) {
    let mut pieces = Vec::new();
    while let Some(start) = bytes.get(least_length..).and_then(next_event_in) {
        let (piece, rest) = bytes.split_at(least_length + start);
        pieces.push(Piece {
            bytes: piece,
            ..Piece::default()
        });
        bytes = rest;
    }
    (pieces, bytes)
}

impl Piece<'_> {
    /// Stops at anything but whole events.
    pub fn scan(&mut self, is_exported: bool) {
        let mut scanner = Scanner::new(self.bytes);
        loop {
            match scanner.take_if(b',') {
                Ok(true) => {}
                Err(Stop::Incomplete) => return self.length = self.bytes.len(),
                _ => {
                    let Ok(event) = Scanned::scan(&mut scanner, is_exported) else {
                        return;
                    };
                    self.events.extend(event);
                    self.length = scanner.position;
                }
            }
        }
    }

    pub fn is_whole(&self) -> bool {
        self.length == self.bytes.len()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::import::{Input, Progress};
    use crate::model::SourceBuilder;
    use crate::testing::seeded;

    const EVENTS: [&str; 9] = [
        r#"{"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 1#.5, "dur": 2, "args": {"grid": [#, 1, 1], "block": [1, 1, 1]}}"#,
        r#"{"ph": "X", "cat": "cuda_runtime", "name": "a\"b", "pid": 5, "ts": #, "dur": 1, "args": {"correlation": #}}"#,
        r#"{"ph": "X", "cat": "cpu_op", "name": "nested", "ts": #, "dur": 1, "args": {"list": [{"a": 1}, {"ph": "X", "cat": "kernel", "ts": 1, "dur": 1}, {"name": 2}]}}"#,
        r#"{"name": "bad "quote}, {"ph": "X"}"#,
        r#"{"ph": "B", "name": "plain", "pid": 5, "ts": #}"#,
        r#"{"ph": "M", "name": "process_name", "pid": 5, "args": {"name": "job #"}}"#,
        r#"{"ph": "s", "id": #}"#,
        r#"{"ph": "X", "cat": "kernel", "name": "untimed"}"#,
        r#"{"ph": "f"}], "other": [{"a": 1}"#,
    ];

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn pieces_give_what_single_events_give(kinds in prop::collection::vec(prop_oneof![12 => 0..2_usize, 1 => 2..EVENTS.len()], 1..60), damage in prop::option::of((0.0..1.0, any::<u8>())), length in 1..600_usize) {
            let events: Vec<_> = kinds.iter().enumerate().map(|(number, &kind)| EVENTS[kind].replace('#', &number.to_string())).collect();
            let mut text = format!(r#"{{"traceEvents": [{}], "host_name": "h"}}"#, events.join(",\n")).into_bytes();
            if let Some((place, byte)) = damage {
                let at = (place * text.len() as f64) as usize;
                text[at] = byte;
            }
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, text).unwrap();
            let [in_pieces, singly] = [length, usize::MAX].map(|length| {
                let (mut input, mut builder) = (Input::open(file.path(), Progress::default().share_of(0)).unwrap(), SourceBuilder::default());
                let outcome = super::super::read_in_pieces(&mut input, &mut builder, length);
                format!("{outcome:?} {:?}", builder.finish())
            });
            prop_assert_eq!(in_pieces, singly);
        }
    }
}
