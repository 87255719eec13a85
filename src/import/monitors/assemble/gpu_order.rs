//! Tells GPUs apart by the order of their rows, in a log that gives neither index nor UUID.
//!
//! nvidia-smi prints its GPUs in turn, milliseconds apart, and then pauses until the next round:
//!
//! ```text
//! rows    |||         |||         ||          |||
//! place   012         012         ??          012
//!         ------------------------------------------> time
//! ```
//!
//! The number of GPUs is not known, so each number is tried in turn. With three, every third step
//! between rows must be a pause, so the longest third of the steps say how long a pause is. The
//! number is right if such pauses cut the log into rounds that mostly have three rows.

use crate::model::{MILLISECOND, Ns};

const MOST_GPUS_IN_ROUND: usize = 64;

/// A step this long is a pause, however long the other pauses are.
const SLOWEST_QUERY: Ns = 500 * MILLISECOND;

/// The size of a round is found from this many steps at the start of the log.
const STEPS_JUDGED: usize = 4_096;

/// A log with this few rows, this close together, is a single round.
const MOST_ROWS_IN_LONE_ROUND: usize = 16;
const LONGEST_STEP_IN_LONE_ROUND: Ns = 10 * MILLISECOND;

struct Rhythm {
    gpus: usize,
    /// A step of at least this length ends a round.
    shortest_pause: Ns,
}

/// Each row's place in its round. Where a round in mid-log has lost a row, the others have none.
pub fn places_in_rounds(times: &[Ns]) -> Vec<Option<usize>> {
    let steps: Vec<Ns> = times
        .windows(2)
        .map(|pair| pair[1].saturating_sub(pair[0]).saturating_abs())
        .collect();

    let is_lone_round = times.len() <= MOST_ROWS_IN_LONE_ROUND
        && steps.iter().all(|&step| step < LONGEST_STEP_IN_LONE_ROUND);
    if is_lone_round {
        return (0..times.len()).map(Some).collect();
    }

    match Rhythm::find(&steps[..steps.len().min(STEPS_JUDGED)]) {
        Some(rhythm) => rhythm.places(&steps),
        None => vec![Some(0); times.len()],
    }
}

impl Rhythm {
    /// Gives nothing for the log of a single GPU.
    fn find(steps: &[Ns]) -> Option<Self> {
        let mut longest_first = steps.to_vec();
        longest_first.sort_unstable();
        longest_first.reverse();

        for gpus in 2..=MOST_GPUS_IN_ROUND {
            let pause_count = steps.len() / gpus;
            let median_pause = longest_first.get(pause_count.saturating_sub(1) / 2)?;
            let rhythm = Self {
                gpus,
                shortest_pause: (median_pause / 2).clamp(1, SLOWEST_QUERY),
            };
            if rhythm.fits(steps) {
                return Some(rhythm);
            }
        }
        None
    }

    /// Two rounds must be whole, and three quarters of those between the first and the last.
    fn fits(&self, steps: &[Ns]) -> bool {
        let lengths = self.round_lengths(steps);
        let inner = lengths.get(1..lengths.len() - 1).unwrap_or_default();
        let count_whole =
            |lengths: &[usize]| lengths.iter().filter(|&&rows| rows == self.gpus).count();

        count_whole(&lengths) >= 2 && 4 * count_whole(inner) >= 3 * inner.len()
    }

    /// The number of rows between each pause and the next.
    fn round_lengths(&self, steps: &[Ns]) -> Vec<usize> {
        let rounds = steps.split(|&step| step >= self.shortest_pause);
        rounds.map(|steps_within| steps_within.len() + 1).collect()
    }

    fn places(&self, steps: &[Ns]) -> Vec<Option<usize>> {
        let lengths = self.round_lengths(steps);
        let mut places = Vec::with_capacity(steps.len() + 1);

        for (round, &rows) in lengths.iter().enumerate() {
            // A short last round has lost its end, and a short first round its beginning.
            let first_place = if rows.is_multiple_of(self.gpus) || round + 1 == lengths.len() {
                Some(0)
            } else if round == 0 {
                Some(self.gpus - rows % self.gpus)
            } else {
                None
            };

            for row in 0..rows {
                places.push(first_place.map(|first| (first + row) % self.gpus));
            }
        }
        places
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNKNOWN: usize = usize::MAX;

    fn places_at(milliseconds: impl IntoIterator<Item = Ns>) -> Vec<usize> {
        let times = milliseconds.into_iter().map(|time| time * MILLISECOND);
        let places = places_in_rounds(&times.collect::<Vec<_>>());
        places
            .iter()
            .map(|place| place.unwrap_or(UNKNOWN))
            .collect()
    }

    #[test]
    fn bursts_are_rounds() {
        let uneven = [0, 3, 9, 1000, 1004, 1008, 2000, 2001, 2010, 3000];
        assert_eq!(places_at(uneven), [0, 1, 2, 0, 1, 2, 0, 1, 2, 0]);

        let in_whole_seconds = [0, 0, 1000, 1000];
        assert_eq!(places_at(in_whole_seconds), [0, 1, 0, 1]);

        let with_short_pauses = (0..40).map(|row| row / 4 * 50 + row % 4 * 9);
        assert_eq!(places_at(with_short_pauses), [0, 1, 2, 3].repeat(10));
    }

    #[test]
    fn a_lost_row_costs_at_most_its_round() {
        let without = |lost| {
            let rows = (0..30).filter(|&row| row != lost);
            places_at(rows.map(|row| row / 3 * 1000 + row % 3))
        };

        assert_eq!(without(0)[..5], [1, 2, 0, 1, 2]);
        assert_eq!(without(4)[..8], [0, 1, 2, UNKNOWN, UNKNOWN, 0, 1, 2]);
    }

    #[test]
    fn a_hole_in_one_gpus_log_is_no_round() {
        let with_hole = (0..60).map(|row| row * 50 + if row > 40 { 180_000 } else { 0 });
        assert_eq!(places_at(with_hole), [0; 60]);

        let evenly_fast = (0..12).map(|row| row * 10);
        assert_eq!(places_at(evenly_fast), [0; 12]);
    }
}
