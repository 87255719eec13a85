//! Finds the steady part of a series of steps or kernels, between start-up and shutdown.
//!
//! A real program loads weights with a few kernels, falls silent, runs some slow first steps while
//! libraries tune themselves, and only then settles. Afterwards it may save its results.
//!
//! ```text
//! starts   |||      |     |   | | | | | | | | | | | | | | | | | |        ||
//!          └─── warm-up ────┘ └────────────── steady ───────────┘ wind-down
//! ```
//!
//! The method is the marginal standard error rule of simulation studies. The series is cut into
//! blocks of equal count, and the stretch of blocks is kept whose mean pace is known best. Leaving
//! out an odd block lowers the variance, and leaving out an ordinary one only loses evidence.

use crate::model::Ns;

const MOST_BLOCKS: usize = 40;
/// Blocks whose pace differs by less than this share are alike, so mere jitter costs none of them.
const ALIKE_WITHIN: f64 = 0.05;

/// How many of a series' first and last members are not steady.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Trim {
    pub warm_up: usize,
    pub wind_down: usize,
}

impl Trim {
    /// `starts` are in order. At most the first half and the last quarter are left out.
    pub fn of(starts: &[Ns]) -> Self {
        let gap_count = starts.len().saturating_sub(1);
        let block_count = gap_count.min(MOST_BLOCKS);
        if block_count < 2 {
            return Self::default();
        }

        let first_of = |block: usize| block * gap_count / block_count;
        let mut paces = Vec::new();
        for block in 0..block_count {
            let first = first_of(block);
            let next = first_of(block + 1);
            paces.push((starts[next] - starts[first]) as f64 / (next - first) as f64);
        }

        let kept = steadiest(&paces);
        Self {
            warm_up: first_of(kept.start),
            wind_down: gap_count - first_of(kept.end),
        }
    }

    /// The same for another run, which may be shorter if the program stops by the clock.
    pub fn within(self, count: usize) -> Self {
        Self {
            warm_up: self.warm_up.min(count / 2),
            wind_down: self.wind_down.min(count / 4),
        }
    }
}

/// The first block is never kept, since a first use of anything is slow.
fn steadiest(paces: &[f64]) -> std::ops::Range<usize> {
    let count = paces.len();
    let mut sorted = paces.to_vec();
    sorted.sort_by(f64::total_cmp);
    let least_variance = (ALIKE_WITHIN * sorted[count / 2]).powi(2);

    let mut best = 1..count;
    let mut least_error = f64::INFINITY;
    for start in 1..=count / 2 {
        for end in (count - count / 4..=count).rev() {
            let kept = &paces[start..end];
            let error = (variance(kept) + least_variance) / kept.len() as f64;
            if error < least_error {
                least_error = error;
                best = start..end;
            }
        }
    }
    best
}

fn variance(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares = values.iter().map(|value| (value - mean).powi(2));
    squares.sum::<f64>() / count
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::{MILLISECOND, SECOND};

    fn starts_after(gaps: impl IntoIterator<Item = Ns>) -> Vec<Ns> {
        let mut starts = vec![0];
        for gap in gaps {
            starts.push(starts[starts.len() - 1] + gap);
        }
        starts
    }

    #[test]
    fn an_even_series_loses_only_its_first_block() {
        let trim = Trim::of(&starts_after([MILLISECOND; 400]));

        assert_eq!((trim.warm_up, trim.wind_down), (10, 0));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn the_pace_of_what_is_kept_is_that_of_the_steady_part(
            loading_count in 0..300_usize,
            slow_count in 1..20_usize,
            steady_gaps in prop::collection::vec(9_800_000..10_200_000 as Ns, 1_000..3_000),
            saving_count in 0..50_usize,
        ) {
            let mut gaps = vec![20_000; loading_count];
            gaps.push(3 * SECOND);
            gaps.extend(vec![200 * MILLISECOND; slow_count]);
            gaps.extend(&steady_gaps);
            gaps.push(2 * SECOND);
            gaps.extend(vec![20_000; saving_count]);
            let starts = starts_after(gaps);

            let trim = Trim::of(&starts);

            let kept = &starts[trim.warm_up..starts.len() - trim.wind_down];
            let pace = (kept[kept.len() - 1] - kept[0]) as f64 / (kept.len() - 1) as f64;
            prop_assert!((pace / 1e7 - 1.0).abs() < 0.005, "{pace} {trim:?}");
            prop_assert!(kept.len() > steady_gaps.len() * 9 / 10, "{trim:?}");
        }
    }
}
