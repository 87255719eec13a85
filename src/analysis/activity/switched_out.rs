//! When a process's kernels stood still because another context had its turn on the GPU.
//!
//! One kernel can wait through the turns of every other process, so a list of those times for each
//! process would grow with the square of their number. It keeps its waits instead, each with the
//! total of the turns in it.
//!
//! ```text
//! kernel of A         ==========================
//! turns              AAAA BBBB CCCC DDDD AAAA BBBB
//! outside own turns      ================    ===
//! switched out            ==== ==== ====      ==
//! ```

use std::sync::Arc;

use super::tracks::{time_covered, time_with_several};
use crate::harmonize::{Gpu, Process, Timeline};
use crate::model::{Evidence, Intervals, Ns, Span, TrackRef};

#[derive(Default)]
pub struct SwitchedOut {
    /// Only the parts of its work that have another's turn in them.
    outside_own_turns: Intervals,
    /// The time switched out up to the end of each of those.
    totals: Vec<Ns>,
    all_turns: Arc<Intervals>,
}

impl SwitchedOut {
    pub fn is_empty(&self) -> bool {
        self.totals.is_empty()
    }

    pub(super) fn outside_own_turns(&self) -> &Intervals {
        &self.outside_own_turns
    }

    /// How long it was switched out in the range.
    pub fn covered(&self, range: Span) -> Ns {
        self.time_before(range.end) - self.time_before(range.start)
    }

    /// The same for the time in the range that `work` covers.
    pub fn shared_time(&self, work: &Intervals, range: Span) -> Ns {
        if self.is_empty() {
            return 0;
        }
        work.clipped(range).map(|span| self.covered(span)).sum()
    }

    pub fn time_before(&self, time: Ns) -> Ns {
        let Some(last) = self.outside_own_turns.count_before(time).checked_sub(1) else {
            return 0;
        };

        let end = self.outside_own_turns.get(last).end;
        if end <= time {
            return self.totals[last];
        }
        self.totals[last] - self.all_turns.covered(Span::new(time, end))
    }
}

pub struct TurnsOfGpu<'a> {
    timeline: &'a Timeline,
    gpu: &'a Gpu,
    /// When any context held the GPU.
    pub time: Arc<Intervals>,
    /// When the turns of two contexts overlap, as those of two captures can.
    doubled: Intervals,
}

impl<'a> TurnsOfGpu<'a> {
    pub fn new(timeline: &'a Timeline, gpu: &'a Gpu) -> Self {
        Self {
            timeline,
            gpu,
            time: Arc::new(time_covered(timeline, gpu.turn_tracks.iter().copied())),
            doubled: time_with_several(timeline, &gpu.turn_tracks),
        }
    }

    /// For the part of a process's `busy` time that lies in the turns of others.
    pub fn switched_out(&self, process: &Process, busy: &Intervals) -> SwitchedOut {
        let mut switched_out = SwitchedOut {
            all_turns: self.time.clone(),
            ..SwitchedOut::default()
        };

        // If no turn is known to be the process's own, any of the others could be.
        if process.turns.tracks.is_empty() || busy.is_empty() {
            return switched_out;
        }

        let mut all_turns = self.time.cursor();
        let mut total = 0;
        for span in busy.without(&self.time_only_own(process)).iter() {
            let time = all_turns.covered(span);
            if time > 0 {
                total += time;
                switched_out.outside_own_turns.push(span);
                switched_out.totals.push(total);
            }
        }
        switched_out
    }

    /// When it or its MPS server held the GPU, and nobody else.
    fn time_only_own(&self, process: &Process) -> Intervals {
        let mut own_tracks: Vec<TrackRef> = Vec::new();
        for ally in &self.gpu.processes {
            if ally.key == process.key || are_recorded_clients_of_one_server(ally, process) {
                own_tracks.extend(&ally.turns.tracks);
            }
        }
        own_tracks.sort_unstable();
        own_tracks.dedup();

        let own = time_covered(self.timeline, own_tracks.iter().copied());
        if self.doubled.is_empty() || time_with_several(self.timeline, &own_tracks).is_empty() {
            return own.without(&self.doubled);
        }

        // Its own turns overlap, so `doubled` does not tell when others had theirs.
        let is_of_other = |track: &TrackRef| own_tracks.binary_search(track).is_err();
        let other_tracks = self.gpu.turn_tracks.iter().copied().filter(is_of_other);
        own.without(&time_covered(self.timeline, other_tracks))
    }
}

/// Such processes are switched in and out together, whenever an outsider has its turn.
pub fn are_recorded_clients_of_one_server(a: &Process, b: &Process) -> bool {
    let (Some(a), Some(b)) = (a.membership.client(), b.membership.client()) else {
        return false;
    };
    a.server == b.server && a.evidence.min(b.evidence) == Evidence::Recorded
}
