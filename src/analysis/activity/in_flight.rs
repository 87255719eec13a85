//! Divides a GPU's busy time by how many processes had work in flight.
//!
//! ```text
//! process A    ==========      ====
//! process B         ========
//! busy         =============   ====
//! overlap           =====
//! alone        AAAAA     BBB   AAAA
//! ```

use std::sync::Arc;

use typed_index_collections::TiSlice;

use crate::analysis::overlaps::{AllOverlaps, overlaps};
use crate::harmonize::ProcessId;
use crate::model::{Intervals, Span, for_each_edge};

/// The fields are those of `GpuActivity`, before untraced neighbours' turns are taken out of
/// `alone`.
#[derive(Default)]
pub struct DividedTime {
    pub busy: Arc<Intervals>,
    pub overlap: Arc<Intervals>,
    pub alone: Arc<Intervals>,
    pub owners: Owners,
    pub pairs: AllOverlaps<ProcessId>,
}

/// Whose each interval of the time alone is. There can be millions, so each takes four bytes.
#[derive(Default)]
pub struct Owners(Vec<u32>);

impl Owners {
    #[inline]
    pub fn push(&mut self, process: ProcessId) {
        self.0.push(process.index() as u32);
    }

    /// Where only one process has work, a single entry stands for all intervals.
    #[inline]
    pub fn of(&self, interval: usize) -> ProcessId {
        let entry = interval.min(self.0.len() - 1);
        ProcessId::new(self.0[entry] as usize)
    }

    pub fn sole(&self) -> Option<ProcessId> {
        (self.0.len() == 1).then(|| self.of(0))
    }
}

impl DividedTime {
    pub fn new(busy_by_process: &TiSlice<ProcessId, Arc<Intervals>>) -> Self {
        let working: Vec<_> = busy_by_process
            .keys()
            .filter(|&process| !busy_by_process[process].is_empty())
            .collect();
        if let [only] = working[..] {
            return Self::of_one(only, &busy_by_process[only]);
        }

        let sets: Vec<_> = busy_by_process.iter().map(AsRef::as_ref).collect();
        let (mut divided, overlaps) =
            rayon::join(|| Self::of_several(&sets), || overlaps(&sets, Span::ALL));
        divided.pairs = overlaps;
        divided
    }

    /// Shares the process's own intervals, which saves a walk and two copies.
    fn of_one(process: ProcessId, busy: &Arc<Intervals>) -> Self {
        let mut owners = Owners::default();
        owners.push(process);

        Self {
            busy: busy.clone(),
            alone: busy.clone(),
            owners,
            ..Self::default()
        }
    }

    fn of_several(busy_by_process: &[&Intervals]) -> Self {
        let mut busy = Intervals::default();
        let mut overlap = Intervals::default();
        let mut alone = Intervals::default();
        let mut owners = Owners::default();

        let mut in_flight = 0;
        // The XOR of the ids of those in flight. Where one process is in flight, this is its id.
        let mut owner = 0;
        let mut since = 0;

        for_each_edge(busy_by_process, Span::ALL, |edge| {
            // After idle time the span is empty. Covering it keeps work of no duration in `busy`.
            let start = if in_flight > 0 { since } else { edge.time };
            let span = Span::new(start, edge.time);
            busy.cover(span);

            if span.duration() > 0 {
                if in_flight == 1 {
                    alone.push(span);
                    owners.push(ProcessId::new(owner));
                } else {
                    overlap.cover(span);
                }
            }

            in_flight += if edge.is_start { 1 } else { -1 };
            // The sets are in the order of the processes' ids.
            owner ^= edge.set;
            since = edge.time;
        });

        Self {
            busy: Arc::new(busy),
            overlap: Arc::new(overlap),
            alone: Arc::new(alone),
            owners,
            pairs: AllOverlaps::default(),
        }
    }
}
