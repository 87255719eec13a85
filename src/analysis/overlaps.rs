//! How long each two of several sets of intervals overlap.
//!
//! Intersecting every pair would take time in the square of the number of sets. One walk over all
//! edges keeps a list of the open sets instead. When one ends, its overlap with each that is still
//! open is added to that pair, which costs a step for each open set and not for each pair.
//!
//! Where hundreds of sets all meet, the pairs themselves are too many. Then only the largest are
//! kept, or only those with one of the busiest sets are measured. Each that is kept is exact.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::model::{Intervals, Ns, Span, for_each_edge};

/// No GPU runs more kernels at once, and MPS allows far fewer clients.
const MOST_OPEN_AT_ONCE: usize = 128;
/// All pairs are kept while there are no more than this many for each set.
const MOST_PAIRS_PER_SET: usize = MOST_OPEN_AT_ONCE / 2;
/// Above that they are still measured up to this number, in order to find the largest.
const MOST_MEASURED_PAIRS: usize = 250_000;
/// Where pairs are left out, about this many stay for each set.
pub const KEPT_PAIRS_PER_SET: usize = 16;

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

#[derive(Clone)]
pub struct AllOverlaps<Id> {
    /// The pairs that overlap, the most first.
    pub pairs: Vec<Overlap<Id>>,
    pub left_out: Option<PairsLeftOut>,
    /// The time in which any two do.
    pub total: Ns,
}

impl<Id> Default for AllOverlaps<Id> {
    fn default() -> Self {
        Self {
            pairs: Vec::new(),
            left_out: None,
            total: 0,
        }
    }
}

impl<Id: Copy + Ord + Into<usize>> AllOverlaps<Id> {
    /// For each of the sets, those that it is paired with, in ascending order.
    pub fn partners(&self, set_count: usize) -> Vec<Vec<Id>> {
        let mut partners = vec![Vec::new(); set_count];
        for Overlap { pair: [a, b], .. } in &self.pairs {
            partners[(*a).into()].push(*b);
            partners[(*b).into()].push(*a);
        }

        for of_one in &mut partners {
            of_one.sort_unstable();
        }
        partners
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PairsLeftOut {
    /// So many overlap too, for no longer than any that is kept.
    Smallest(u64),
    /// So many lack any of the busiest sets, and may or may not overlap.
    Unmeasured(u64),
    /// Up to so many were left out of one piece of a large file, so the rest may lack some time.
    InPieces(u64),
}

impl PairsLeftOut {
    pub fn count(self) -> u64 {
        match self {
            Self::Smallest(count) | Self::Unmeasured(count) | Self::InPieces(count) => count,
        }
    }
}

pub fn overlaps<Id: Copy + Ord + From<usize>>(sets: &[&Intervals], range: Span) -> AllOverlaps<Id> {
    let mut present: Vec<usize> = (0..sets.len()).collect();
    present.retain(|&set| !sets[set].touching(range).is_empty());
    let most_kept = MOST_PAIRS_PER_SET * present.len();

    let mut all = Walk::new(vec![true; sets.len()], most_kept.max(MOST_MEASURED_PAIRS));
    all.go_through(sets, range);
    if all.has_given_up {
        return overlaps_of_busiest(sets, present, range);
    }

    let mut overlaps = all.finish();
    if overlaps.pairs.len() > most_kept {
        let smallest = overlaps.pairs.drain(KEPT_PAIRS_PER_SET * present.len()..);
        overlaps.left_out = Some(PairsLeftOut::Smallest(smallest.count() as u64));
    }
    overlaps
}

fn overlaps_of_busiest<Id: Copy + Ord + From<usize>>(
    sets: &[&Intervals],
    mut present: Vec<usize>,
    range: Span,
) -> AllOverlaps<Id> {
    present.sort_by_cached_key(|&set| Reverse(sets[set].covered(range)));
    let (busiest, others) = present.split_at(KEPT_PAIRS_PER_SET.min(present.len()));

    let mut is_measured = vec![false; sets.len()];
    for &set in busiest {
        is_measured[set] = true;
    }
    let mut walk = Walk::new(is_measured, usize::MAX);
    walk.go_through(sets, range);

    let other_count = others.len() as u64;
    let unmeasured_count = other_count * other_count.saturating_sub(1) / 2;
    AllOverlaps {
        left_out: Some(PairsLeftOut::Unmeasured(unmeasured_count)),
        ..walk.finish()
    }
}

struct Walk<Id> {
    /// A pair is measured if either of its sets is.
    is_measured: Vec<bool>,
    most_pairs: usize,
    has_given_up: bool,

    open_measured: Vec<OpenSet>,
    open_others: Vec<OpenSet>,
    /// Where each open set is in its list.
    places: Vec<usize>,
    by_pair: FxHashMap<[u32; 2], Overlap<Id>>,
    total: Ns,
}

#[derive(Clone, Copy)]
struct OpenSet {
    set: usize,
    since: Ns,
}

impl<Id: Copy + Ord + From<usize>> Walk<Id> {
    fn new(is_measured: Vec<bool>, most_pairs: usize) -> Self {
        Self {
            places: vec![0; is_measured.len()],
            is_measured,
            most_pairs,
            has_given_up: false,
            open_measured: Vec::new(),
            open_others: Vec::new(),
            by_pair: FxHashMap::default(),
            total: 0,
        }
    }

    fn go_through(&mut self, sets: &[&Intervals], range: Span) {
        let mut stays_open = vec![false; sets.len()];
        let mut previous_time = 0;

        for_each_edge(sets, range, |edge| {
            if self.has_given_up {
                return;
            }

            let (set, time) = (edge.set, edge.time);
            if self.open_measured.len() + self.open_others.len() > 1 {
                self.total += time - previous_time;
            }
            previous_time = time;

            if edge.is_start {
                if !stays_open[set] {
                    self.open(OpenSet { set, since: time });
                }
                return;
            }

            // Intervals that touch make one unbroken span.
            let next = edge.interval + 1;
            stays_open[set] =
                time < range.end && next < sets[set].len() && sets[set].start(next) == time;
            if !stays_open[set] {
                self.close(set, time);
            }
        });
    }

    fn list_of(&mut self, set: usize) -> &mut Vec<OpenSet> {
        if self.is_measured[set] {
            &mut self.open_measured
        } else {
            &mut self.open_others
        }
    }

    #[inline]
    fn open(&mut self, opened: OpenSet) {
        self.places[opened.set] = self.list_of(opened.set).len();
        self.list_of(opened.set).push(opened);

        let is_crowded = self.open_measured.len() > MOST_OPEN_AT_ONCE;
        self.has_given_up = is_crowded || self.by_pair.len() > self.most_pairs;
    }

    #[inline]
    fn close(&mut self, set: usize, end: Ns) {
        let place = self.places[set];
        let list = self.list_of(set);
        let ended = list.swap_remove(place);
        if let Some(&moved) = list.get(place) {
            self.places[moved.set] = place;
        }

        add_overlaps(&mut self.by_pair, ended, end, &self.open_measured);
        if self.is_measured[set] {
            add_overlaps(&mut self.by_pair, ended, end, &self.open_others);
        }
    }

    fn finish(self) -> AllOverlaps<Id> {
        let mut pairs: Vec<_> = self.by_pair.into_values().collect();
        pairs.sort_unstable_by_key(|overlap| (-overlap.total, overlap.pair));

        AllOverlaps {
            pairs,
            left_out: None,
            total: self.total,
        }
    }
}

/// Adds the overlap of a set that ended at `end` with each of those that are still open.
#[inline]
fn add_overlaps<Id: From<usize>>(
    by_pair: &mut FxHashMap<[u32; 2], Overlap<Id>>,
    ended: OpenSet,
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
        let known = by_pair.entry(pair.map(|set| set as u32));
        let overlap = known.or_insert_with(|| Overlap {
            pair: pair.map(Id::from),
            total: 0,
            longest: span,
        });
        overlap.add(span);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{seeded, spans};

    /// The overlap of every two sets that have any, the most first.
    fn by_intersecting(sets: &[Intervals]) -> Vec<([usize; 2], Ns)> {
        let mut pairs = Vec::new();
        for (a, first) in sets.iter().enumerate() {
            for (b, second) in sets.iter().enumerate().skip(a + 1) {
                pairs.push(([a, b], first.intersection(second).total()));
            }
        }

        pairs.retain(|&(_, total)| total > 0);
        pairs.sort_by_key(|&(pair, total)| (-total, pair));
        pairs
    }

    fn by_walking(sets: &[Intervals]) -> (Vec<([usize; 2], Ns)>, Option<PairsLeftOut>) {
        let sets: Vec<_> = sets.iter().collect();
        let found = overlaps::<usize>(&sets, Span::ALL);

        let pairs = found.pairs.iter().map(|it| (it.pair, it.total));
        (pairs.collect(), found.left_out)
    }

    #[test]
    fn of_many_sets_that_meet_a_few_at_a_time_the_largest_pairs_are_kept() {
        let mut spans = vec![Vec::new(); 200];
        let mut now = 0;
        for a in 0..200 {
            for b in 0..a {
                let meeting = Span::new(now, now + 1 + ((a * b) % 97) as Ns);
                spans[a].push(meeting);
                spans[b].push(meeting);
                now = meeting.end + 1;
            }
        }
        let sets: Vec<_> = spans.into_iter().map(Intervals::covering).collect();

        let (pairs, left_out) = by_walking(&sets);

        assert_eq!(pairs, by_intersecting(&sets)[..3_200]);
        assert_eq!(left_out, Some(PairsLeftOut::Smallest(19_900 - 3_200)));
    }

    #[test]
    fn in_a_crowd_the_pairs_of_the_busiest_are_exact() {
        let set = |number| Intervals::covering([Span::new(number, 1_000 + 2 * number)]);
        let sets: Vec<_> = (0..200).map(set).collect();

        let (pairs, left_out) = by_walking(&sets);

        let mut expected = by_intersecting(&sets);
        expected.retain(|&([_, later], _)| later >= 200 - KEPT_PAIRS_PER_SET);
        assert_eq!(pairs, expected);
        assert_eq!(left_out, Some(PairsLeftOut::Unmeasured(184 * 183 / 2)));
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn pairs_match_their_intersections(spans in prop::collection::vec(spans(6), 0..9)) {
            let sets: Vec<_> = spans.into_iter().map(Intervals::covering).collect();
            prop_assert_eq!(by_walking(&sets), (by_intersecting(&sets), None));
        }
    }
}
