//! Keeps work whose period is a few pixel columns from drawing slow waves.
//!
//! Such work drifts against the columns' edges. Where it falls into step with them, columns are
//! full and empty in turn, and where it does not they are all half full:
//!
//! ```text
//! exact       █ █ █ ▆▂▆▂▄▄▄▄▄▄▂▆▂▆ █ █ █ ▆▂▆▂▄▄▄▄
//! smoothed    ▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄
//! ```
//!
//! So in a jagged lane each column gives a quarter of its share to each neighbour, which keeps the
//! area. The whole lane is smoothed or none of it, since a change along it would be a wave too.

/// A lane is jagged from this many peaks and troughs that are one column wide.
const FEWEST_SPIKES: usize = 24;
/// A spike differs from both its neighbours by at least this share.
const LOWEST_SPIKE: f32 = 0.04;

pub fn is_jagged(shares: &[f32]) -> bool {
    let is_spike = |&&[before, share, after]: &&[f32; 3]| {
        let is_peak = share - before.max(after) >= LOWEST_SPIKE;
        let is_trough = before.min(after) - share >= LOWEST_SPIKE;
        is_peak || is_trough
    };
    shares.array_windows().filter(is_spike).count() >= FEWEST_SPIKES
}

pub fn smoothed(shares: &[f32]) -> Vec<f32> {
    let mut smooth = shares.to_vec();
    for (left, [share, next]) in shares.array_windows().enumerate() {
        let moved = (share - next) / 4.0;
        smooth[left] -= moved;
        smooth[left + 1] += moved;
    }
    smooth
}

pub fn smoothed_if_jagged(shares: Vec<f32>) -> Vec<f32> {
    if is_jagged(&shares) {
        smoothed(&shares)
    } else {
        shares
    }
}

/// A column that was empty takes its colours from the neighbour that gave it a share.
pub fn own_or_neighbours<T: Copy>(by_column: &[Option<T>], column: usize) -> Option<T> {
    let nearby = [column, column.saturating_sub(1), column + 1];
    nearby.into_iter().find_map(|it| *by_column.get(it)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Intervals, Ns, Span};

    const COLUMN_LENGTH: Ns = 1_000;

    /// Of work that fills the first half of each period.
    fn shares_of_periodic_work(period: Ns) -> Vec<f32> {
        let starts = (0..1_000 * COLUMN_LENGTH).step_by(period as usize);
        let work = Intervals::covering(starts.map(|start| Span::new(start, start + period / 2)));

        let column = |number| Span::new(number, number + COLUMN_LENGTH);
        let columns = (0..1_000).map(|number| column(number * COLUMN_LENGTH));
        columns
            .map(|it| work.covered(it) as f32 / COLUMN_LENGTH as f32)
            .collect()
    }

    /// How much the height of the peaks changes along the lane.
    fn swell(shares: &[f32]) -> f32 {
        let runs = shares[10..990].chunks(14);
        let peaks: Vec<f32> = runs
            .map(|run| run.iter().copied().fold(0.0, f32::max))
            .collect();

        let highest = peaks.iter().copied().fold(0.0, f32::max);
        highest - peaks.iter().copied().fold(1.0, f32::min)
    }

    #[test]
    fn no_period_draws_a_swell_of_over_an_eighth_of_the_lane() {
        assert!(swell(&shares_of_periodic_work(2_004)) > 0.4);

        for period in (400..6_000).step_by(6) {
            let swell = swell(&smoothed_if_jagged(shares_of_periodic_work(period)));
            assert!(swell <= 0.125, "{swell} for a period of {period}");
        }
    }

    #[test]
    fn smoothing_keeps_the_area() {
        let shares = shares_of_periodic_work(2_345);

        let [before, after] = [&shares, &smoothed(&shares)].map(|it| it.iter().sum::<f32>());
        assert!((before - after).abs() < 0.01);
    }

    #[test]
    fn a_few_spikes_stay_sharp() {
        let mut shares = vec![1.0; 500];
        shares[100] = 0.0;

        assert_eq!(smoothed_if_jagged(shares.clone()), shares);
    }
}
