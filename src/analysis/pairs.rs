//! How long each two of several sets of intervals overlap.

use rustc_hash::FxHashMap;

use super::sweep::{Edge, for_each_edge};
use crate::model::{Intervals, Ns, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overlap<Id> {
    /// Indexes of the sets, the lower first.
    pub pair: [Id; 2],
    pub total: Ns,
    /// The longest unbroken stretch.
    pub longest: Span,
}

/// The pairs that overlap, the most first, and the time in which any do.
pub fn overlaps<Id: Copy + Ord + From<usize>>(
    sets: &[&Intervals],
    window: Span,
) -> (Vec<Overlap<Id>>, Ns) {
    let mut found = FxHashMap::<(usize, usize), Overlap<Id>>::default();
    // A pair's stretch is added when one of the two ends it, which costs a step per busy set and not per pair.
    let (mut open, mut goes_on) = (Vec::<(usize, Ns)>::new(), vec![false; sets.len()]);
    let (mut in_all, mut reached) = (0, 0);
    for_each_edge(
        sets,
        window,
        |Edge {
             time,
             set,
             index,
             is_start,
         }| {
            in_all += if open.len() > 1 { time - reached } else { 0 };
            reached = time;
            if is_start {
                return open.extend((!goes_on[set]).then_some((set, time)));
            }
            // Intervals that touch are one stretch.
            goes_on[set] = time < window.end
                && index + 1 < sets[set].len()
                && sets[set].start(index + 1) == time;
            let Some(ended) = open
                .iter()
                .position(|&(other, _)| other == set)
                .filter(|_| !goes_on[set])
            else {
                return;
            };
            let (_, since) = open.swap_remove(ended);
            for &(other, other_since) in open
                .iter()
                .filter(|(_, other_since)| since.max(*other_since) < time)
            {
                let (pair, stretch) = (
                    (set.min(other), set.max(other)),
                    Span::new(since.max(other_since), time),
                );
                let overlap = found.entry(pair).or_insert(Overlap {
                    pair: [pair.0.into(), pair.1.into()],
                    total: 0,
                    longest: stretch,
                });
                overlap.total += stretch.duration();
                if stretch.duration() > overlap.longest.duration() {
                    overlap.longest = stretch;
                }
            }
        },
    );
    let mut found: Vec<_> = found.into_values().collect();
    found.sort_by_key(|overlap| (-overlap.total, overlap.pair));
    (found, in_all)
}
