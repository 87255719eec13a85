//! Variants of binary search, for times that come in order.

use std::ops::RangeInclusive;

use crate::model::time::Ns;

/// Of many times, one in this many is sought first, which narrows the search for the others.
const TIMES_IN_GROUP: usize = 16;

/// How many of `length` sorted things are below what is sought.
///
/// Any `hint` up to `length` gives the right answer, and one near the answer gives it in a few
/// steps.
#[inline]
pub fn search_from(hint: usize, length: usize, is_below: impl Fn(usize) -> bool) -> usize {
    let mut low = hint;
    let mut high = hint;

    // Steps that double in length find a range that holds the answer, below the hint or above it.
    let mut step = 1;
    while low > 0 && !is_below(low - 1) {
        high = low - 1;
        low = high.saturating_sub(step);
        step *= 2;
    }
    while high < length && is_below(high) {
        low = high + 1;
        high = length.min(high + step);
        step *= 2;
    }

    while low < high {
        let middle = low.midpoint(high);
        if is_below(middle) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

/// For each of `times`, which ascend, how many of the sorted `starts` are below it.
pub(super) fn counts_below(
    starts: &[Ns],
    possible_counts: RangeInclusive<usize>,
    times: &[Ns],
) -> Vec<usize> {
    let (fewest, most) = possible_counts.into_inner();
    let start_at = |position: usize| starts[position];

    let first_times: Vec<Ns> = times.iter().copied().step_by(TIMES_IN_GROUP).collect();
    let mut first_counts = vec![fewest; first_times.len()];
    search_in_step(
        starts.len(),
        start_at,
        &mut first_counts,
        most - fewest,
        &first_times,
    );

    first_counts.push(most);
    let gaps = first_counts.array_windows().map(|[this, next]| next - this);
    let widest_gap = gaps.max().unwrap_or(0);

    let of_its_group = |position| first_counts[position / TIMES_IN_GROUP];
    let mut counts: Vec<usize> = (0..times.len()).map(of_its_group).collect();
    search_in_step(starts.len(), start_at, &mut counts, widest_gap, times);
    counts
}

/// Runs one search for each of `times`, among `length` sorted starts. Each entry of `counts` is
/// raised, by at most `most_added`, to the number of starts below its time.
///
/// Every search takes one step before any takes the next, which lets the processor wait for many
/// cache misses at once.
pub(super) fn search_in_step(
    length: usize,
    start_at: impl Fn(usize) -> Ns,
    counts: &mut [usize],
    most_added: usize,
    times: &[Ns],
) {
    let mut uncertainty = most_added;
    while uncertainty > 0 {
        let half = uncertainty.div_ceil(2);
        for (count, &time) in counts.iter_mut().zip(times) {
            let probe = (*count + half).min(length);
            let is_below = start_at(probe - 1) < time;
            *count = std::hint::select_unpredictable(is_below, probe, *count);
        }
        uncertainty -= half;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_hint_finds_every_answer() {
        for hint in 0..=40 {
            for answer in 0..=40 {
                assert_eq!(search_from(hint, 40, |position| position < answer), answer);
            }
        }
    }
}
