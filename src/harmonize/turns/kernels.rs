//! Compares the kernels of a process with turns on the GPU.
//!
//! A kernel can start and end only in a turn of its own context. In between it may be paused for
//! the turns of others, and a trace shows it as running all the while. So there are two tests,
//! which differ for a turn that lies wholly inside a kernel:
//!
//! ```text
//! kernel        [==================]      overlap   start_or_end_in
//! turn A     [-----]                      yes       yes
//! turn B              [-----]             yes       no
//! turn C                             [-]  no        no
//! ```
//!
//! Only an edge proves that the kernel ran in the turn, so ruling a process out as an MPS client
//! takes [`ProcessKernels::start_or_end_in`]. To leave a process with the turns that it has
//! already, [`ProcessKernels::overlap`] is enough.

use crate::harmonize::timeline::{PlacedSources, Process};
use crate::model::{Intervals, Ns, Span};

/// The most kernels of one row whose edges are compared with the turns.
const MOST_SAMPLED_KERNELS: usize = 500;

/// The times of all the kernels of one process on one GPU.
pub struct ProcessKernels<'a> {
    /// On their source's clock.
    rows: Vec<&'a Intervals>,
    offset: Ns,
}

impl<'a> ProcessKernels<'a> {
    pub fn of(process: &Process, sources: &'a PlacedSources) -> Self {
        let placed = &sources[&process.source()];

        let mut rows = Vec::new();
        for reference in &process.tracks {
            let track = &placed.source.tracks[reference.track];
            if track.is_work() {
                rows.extend(track.rows().iter().map(|row| row.spans()));
            }
        }

        Self {
            rows,
            offset: placed.alignment.offset,
        }
    }

    /// Whether any kernel is in flight during one of the turns, even if only paused.
    pub fn overlap(&self, turns: &Intervals) -> bool {
        for row in &self.rows {
            for turn in turns.iter() {
                if !row.touching(turn.shifted(-self.offset)).is_empty() {
                    return true;
                }
            }
        }
        false
    }

    /// Whether one of a sample of the kernels starts or ends in one of the turns.
    pub fn start_or_end_in(&self, turns: &Intervals) -> bool {
        let Some(watched) = turns.bounds() else {
            return false;
        };
        count_edges_in(turns, &self.sample_edges(watched)) > 0
    }

    /// The first and last nanoseconds of an even sample of the kernels, if they lie in `watched`.
    pub fn sample_edges(&self, watched: Span) -> Vec<Ns> {
        let mut edges = Vec::new();

        for row in &self.rows {
            let positions = row.touching(watched.shifted(-self.offset));
            let step = positions.len().div_ceil(MOST_SAMPLED_KERNELS).max(1);

            for position in positions.step_by(step) {
                let kernel = row.get(position).shifted(self.offset);
                edges.push(kernel.start);
                edges.push((kernel.end - 1).max(kernel.start));
            }
        }

        edges.retain(|&time| watched.contains(time));
        edges
    }
}

pub fn count_edges_in(turns: &Intervals, edges: &[Ns]) -> usize {
    let is_in_turn = |time: Ns| turns.covered(Span::new(time, time + 1)) > 0;
    edges.iter().filter(|&&time| is_in_turn(time)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only(start: Ns, end: Ns) -> Intervals {
        Intervals::covering([Span::new(start, end)])
    }

    /// The kernel lies from 100 to 200 on the timeline's clock.
    fn with_one_kernel(check: impl Fn(&ProcessKernels)) {
        check(&ProcessKernels {
            rows: vec![&only(0, 100)],
            offset: 100,
        });
    }

    #[test]
    fn a_turn_over_an_edge_passes_both_tests() {
        with_one_kernel(|kernels| {
            assert!(kernels.overlap(&only(90, 110)));
            assert!(kernels.start_or_end_in(&only(90, 110)));
        });
    }

    #[test]
    fn a_turn_inside_a_kernel_only_overlaps_it() {
        with_one_kernel(|kernels| {
            assert!(kernels.overlap(&only(140, 160)));
            assert!(!kernels.start_or_end_in(&only(140, 160)));
        });
    }

    #[test]
    fn a_turn_that_begins_as_the_kernel_ends_passes_neither() {
        with_one_kernel(|kernels| {
            assert!(!kernels.overlap(&only(200, 210)));
            assert!(!kernels.start_or_end_in(&only(200, 210)));
        });
    }
}
