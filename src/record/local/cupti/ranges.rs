//! Joins the start and the end of each NVTX range. They are separate records, in either order.

use rustc_hash::FxHashMap;

use crate::model::{Ns, Span};

/// Halves that never find their partner must not pile up.
const MOST_OPEN_HALVES: usize = 1 << 16;

pub struct RangeStart {
    pub time: Ns,
    pub name: String,
    pub thread: u32,
}

pub struct JoinedRange {
    pub span: Span,
    pub name: String,
    pub thread: u32,
}

impl RangeStart {
    fn ended_at(self, end: Ns) -> JoinedRange {
        JoinedRange {
            span: Span::new(self.time, end.max(self.time)),
            name: self.name,
            thread: self.thread,
        }
    }

    /// A range of no length, at the start.
    pub fn into_tick(self) -> JoinedRange {
        let time = self.time;
        self.ended_at(time)
    }
}

/// The halves that wait for their partner, by the id of their range.
#[derive(Default)]
pub struct OpenRanges {
    pub starts: FxHashMap<u32, RangeStart>,
    pub ends: FxHashMap<u32, Ns>,
}

impl OpenRanges {
    /// Gives the whole range if its end has already come.
    pub fn add_start(&mut self, id: u32, start: RangeStart) -> Option<JoinedRange> {
        if let Some(end) = self.ends.remove(&id) {
            return Some(start.ended_at(end));
        }
        self.starts.insert(id, start);
        None
    }

    /// Gives the whole range if its start has already come.
    pub fn add_end(&mut self, id: u32, end: Ns) -> Option<JoinedRange> {
        if let Some(start) = self.starts.remove(&id) {
            return Some(start.ended_at(end));
        }
        self.ends.insert(id, end);
        None
    }

    pub fn is_overfull(&self) -> bool {
        self.starts.len() + self.ends.len() > MOST_OPEN_HALVES
    }
}
