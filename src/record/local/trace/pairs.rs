//! Joins the two halves of an NVTX range or of a stay on the GPU. Either half may come first.

use rustc_hash::FxHashMap;

use crate::model::{Ns, Span};

/// Halves that never find their other must not pile up.
const MOST_OPEN: usize = 1 << 16;

pub struct RangeStart {
    pub time: Ns,
    pub name: String,
    pub thread: u32,
}

#[derive(Default)]
pub struct Ranges {
    pub starts: FxHashMap<u32, RangeStart>,
    pub ends: FxHashMap<u32, Ns>,
}

impl Ranges {
    pub fn add_start(&mut self, id: u32, start: RangeStart) -> Option<(RangeStart, Ns)> {
        match self.ends.remove(&id) {
            Some(end) => Some((start, end)),
            None => self.starts.insert(id, start).and(None),
        }
    }

    pub fn add_end(&mut self, id: u32, end: Ns) -> Option<(RangeStart, Ns)> {
        self.starts
            .remove(&id)
            .map(|start| (start, end))
            .or_else(|| self.ends.insert(id, end).and(None))
    }

    pub fn is_overfull(&self) -> bool {
        self.starts.len() + self.ends.len() > MOST_OPEN
    }
}

#[derive(Default)]
pub struct Switches {
    /// By context.
    entered: FxHashMap<u32, Ns>,
}

impl Switches {
    /// Takes each switch's time, whether it enters, and its context. Gives the stays, and how many have no partner.
    pub fn pair(&mut self, mut switches: Vec<(Ns, bool, u32)>) -> (Vec<(u32, Span)>, u64) {
        switches.sort_unstable();
        let (mut stays, mut unpaired) = (Vec::new(), 0);
        for (time, enters, context) in switches {
            match (enters, self.entered.remove(&context)) {
                (false, Some(since)) if since <= time => {
                    stays.push((context, Span::new(since, time)))
                }
                (_, lone) => {
                    unpaired += u64::from(lone.is_some()) + u64::from(!enters);
                    self.entered.extend(enters.then_some((context, time)));
                }
            }
        }
        (stays, unpaired)
    }
}
