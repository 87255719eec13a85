//! How long each two of several sets of intervals overlap.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::sweep::sweep;
use crate::model::{Intervals, Ns, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overlap {
    /// Indexes of the sets, the lower first.
    pub pair: [usize; 2],
    pub total: Ns,
    /// The longest unbroken stretch.
    pub longest: Span,
}

/// Of the pairs that overlap, the most first.
pub fn overlaps(sets: &[Arc<Intervals>], window: Span) -> Vec<Overlap> {
    // A pair's stretch is added when one of the two ends it, which costs a step per busy set and not per pair.
    let mut found = FxHashMap::<[usize; 2], Overlap>::default();
    let (mut open, mut reached) = (Vec::<(usize, Ns)>::new(), 0);
    let mut is_marked = vec![false; sets.len()];
    let mut close = |open: &mut Vec<(usize, Ns)>, at: Ns, goes_on: &[bool]| {
        while let Some(ended) = open.iter().position(|&(set, _)| goes_on.get(set) != Some(&true)) {
            let (a, a_since) = open.swap_remove(ended);
            for &(b, b_since) in &*open {
                let (pair, stretch) = ([a.min(b), a.max(b)], Span::new(a_since.max(b_since), at));
                let overlap = found.entry(pair).or_insert(Overlap { pair, total: 0, longest: stretch });
                overlap.total += stretch.duration();
                if stretch.duration() > overlap.longest.duration() {
                    overlap.longest = stretch;
                }
            }
        }
    };
    sweep(sets, window, |span, active| {
        active.iter().for_each(|&set| is_marked[set] = true);
        close(&mut open, reached, if span.start == reached { &is_marked } else { &[] });
        open.iter().for_each(|&(set, _)| is_marked[set] = false);
        open.extend(active.iter().filter(|&&set| std::mem::take(&mut is_marked[set])).map(|&set| (set, span.start)));
        reached = span.end;
    });
    close(&mut open, reached, &[]);
    let mut found: Vec<_> = found.into_values().collect();
    found.sort_by_key(|overlap| (-overlap.total, overlap.pair));
    found
}
