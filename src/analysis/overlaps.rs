//! How long each two of several sets of intervals overlap.
//!
//! Intersecting every pair would take time in the square of the number of sets. One walk over all
//! edges keeps a list of the open sets instead. When one ends, its overlap with each that is still
//! open is added to that pair, which costs a step for each open set and not for each pair.

use rustc_hash::FxHashMap;

use crate::model::{Intervals, Ns, Span, for_each_edge};

/// The overlap of two sets. `Id` names a set by its position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overlap<Id> {
    /// The lower id comes first.
    pub pair: [Id; 2],
    pub total: Ns,
    /// The longest unbroken span of overlap.
    pub longest: Span,
}

impl<Id> Overlap<Id> {
    fn add(&mut self, span: Span) {
        self.total += span.duration();
        if span.duration() > self.longest.duration() {
            self.longest = span;
        }
    }
}

pub struct AllOverlaps<Id> {
    /// The pairs that overlap, the most first.
    pub pairs: Vec<Overlap<Id>>,
    /// The time in which any two do.
    pub total: Ns,
}

struct OpenSet {
    set: usize,
    since: Ns,
}

pub fn overlaps<Id: Copy + Ord + From<usize>>(sets: &[&Intervals], range: Span) -> AllOverlaps<Id> {
    let mut by_pair = FxHashMap::<[usize; 2], Overlap<Id>>::default();
    let mut total = 0;
    let mut open: Vec<OpenSet> = Vec::new();
    let mut stays_open = vec![false; sets.len()];
    let mut previous_time = 0;

    for_each_edge(sets, range, |edge| {
        let set = edge.set;
        let time = edge.time;
        if open.len() > 1 {
            total += time - previous_time;
        }
        previous_time = time;

        if edge.is_start {
            if !stays_open[set] {
                open.push(OpenSet { set, since: time });
            }
            return;
        }

        // Intervals that touch make one unbroken span.
        let next = edge.interval + 1;
        stays_open[set] =
            time < range.end && next < sets[set].len() && sets[set].start(next) == time;
        if stays_open[set] {
            return;
        }

        if let Some(position) = open.iter().position(|other| other.set == set) {
            let ended = open.swap_remove(position);
            add_overlaps(&mut by_pair, &ended, time, &open);
        }
    });

    let mut pairs: Vec<_> = by_pair.into_values().collect();
    pairs.sort_by_key(|overlap| (-overlap.total, overlap.pair));
    AllOverlaps { pairs, total }
}

/// Adds the overlap of a set that ended at `end` with each of those that are still open.
#[inline]
fn add_overlaps<Id: From<usize>>(
    by_pair: &mut FxHashMap<[usize; 2], Overlap<Id>>,
    ended: &OpenSet,
    end: Ns,
    still_open: &[OpenSet],
) {
    for other in still_open {
        let start = ended.since.max(other.since);
        if start >= end {
            continue;
        }

        let span = Span::new(start, end);
        let pair = [ended.set.min(other.set), ended.set.max(other.set)];
        let overlap = by_pair.entry(pair).or_insert_with(|| Overlap {
            pair: pair.map(Id::from),
            total: 0,
            longest: span,
        });
        overlap.add(span);
    }
}
