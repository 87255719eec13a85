//! Joins the start and the end of each NVTX range, and finds the names that are given by number.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::model::{Ns, Span};
use crate::record::local::agent::wire::{RangeEvent, RangeEventKind, RangeId, RangeName};

/// Ranges that never end must not pile up.
const MOST_OPEN_RANGES: usize = 1 << 16;
/// A program that registers so many names uses each right away, so the oldest can go.
const MOST_NUMBERED_NAMES: usize = 1 << 17;
pub const NO_NAME: &str = "(no name)";

pub struct JoinedRange {
    pub span: Span,
    pub name: String,
    pub thread: u32,
}

#[derive(Default)]
pub struct RangeJoiner {
    /// The ranges that have not ended, each with no length so far.
    open: FxHashMap<RangeId, JoinedRange>,
    names_by_number: BTreeMap<u64, String>,
    startless_count: u64,
    nameless_count: u64,
}

impl RangeJoiner {
    /// Gives the range or the mark that the event completes.
    pub fn add(&mut self, event: &RangeEvent, time: Ns) -> Option<JoinedRange> {
        match event.kind {
            RangeEventKind::Mark => return Some(self.tick_of(event, time)),
            RangeEventKind::End => return self.end(event.id, time),
            RangeEventKind::Start => {
                let range = self.tick_of(event, time);
                self.open.insert(event.id, range);
            }
            RangeEventKind::Name => self.learn_name(event),
        }
        None
    }

    fn end(&mut self, id: RangeId, time: Ns) -> Option<JoinedRange> {
        let Some(mut range) = self.open.remove(&id) else {
            self.startless_count += 1;
            return None;
        };

        range.span.end = range.span.end.max(time);
        Some(range)
    }

    fn tick_of(&mut self, event: &RangeEvent, time: Ns) -> JoinedRange {
        JoinedRange {
            span: Span::new(time, time),
            name: self.text_of(&event.name),
            thread: event.thread,
        }
    }

    fn learn_name(&mut self, event: &RangeEvent) {
        let text = self.text_of(&event.name);
        self.names_by_number.insert(event.id, text);

        if self.names_by_number.len() > MOST_NUMBERED_NAMES {
            self.names_by_number.pop_first();
        }
    }

    fn text_of(&mut self, name: &RangeName) -> String {
        match name {
            RangeName::Text(bytes) if bytes.is_empty() => NO_NAME.into(),
            RangeName::Text(bytes) => String::from_utf8_lossy(bytes).into_owned(),
            RangeName::Number(number) => {
                if let Some(text) = self.names_by_number.get(number) {
                    return text.clone();
                }
                self.nameless_count += 1;
                NO_NAME.into()
            }
        }
    }

    /// How many ranges have had a number of no known name since the last call.
    pub fn take_nameless_count(&mut self) -> u64 {
        std::mem::take(&mut self.nameless_count)
    }

    /// How many ends have come without their start since the last call.
    pub fn take_startless_count(&mut self) -> u64 {
        std::mem::take(&mut self.startless_count)
    }

    pub fn is_overfull(&self) -> bool {
        self.open.len() > MOST_OPEN_RANGES
    }

    pub fn take_open_as_ticks(&mut self) -> Vec<JoinedRange> {
        std::mem::take(&mut self.open).into_values().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_whose_name_never_came_is_counted() {
        let mut joiner = RangeJoiner::default();
        let mut add = |kind, name| {
            let event = RangeEvent {
                kind,
                id: 7,
                time: 0,
                thread: 1,
                name,
            };
            joiner.add(&event, 0).map(|range| range.name)
        };

        add(RangeEventKind::Name, RangeName::Text(b"step".into()));
        let known = add(RangeEventKind::Mark, RangeName::Number(7));
        let unknown = add(RangeEventKind::Mark, RangeName::Number(8));

        assert_eq!(known.unwrap(), "step");
        assert_eq!(unknown.unwrap(), NO_NAME);
        assert_eq!(joiner.take_nameless_count(), 1);
    }
}
