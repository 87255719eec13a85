//! Tells GPUs apart in a log that does not. nvidia-smi prints them in turn, milliseconds apart, and then pauses.

use crate::model::{MILLISECOND, Ns};

const MOST_GPUS: usize = 64;
const SLOWEST_QUERY: Ns = 500 * MILLISECOND;
const STEPS_JUDGED: usize = 4_096;

/// Each row's place in its round. Where a round in mid-log has lost a row, nothing says whose the others are.
pub fn places(times: &[Ns]) -> Vec<Option<usize>> {
    let steps: Vec<Ns> = times
        .windows(2)
        .map(|pair| pair[1].saturating_sub(pair[0]).saturating_abs())
        .collect();
    if times.len() <= 16 && steps.iter().all(|&step| step < 10 * MILLISECOND) {
        return (0..times.len()).map(Some).collect();
    }
    let judged = &steps[..steps.len().min(STEPS_JUDGED)];
    let mut sorted = judged.to_vec();
    sorted.sort_unstable();
    let Some((size, pause)) =
        (2..=MOST_GPUS).find_map(|size| Some((size, least_pause(judged, &sorted, size)?)))
    else {
        return vec![Some(0); times.len()];
    };
    let lengths = round_lengths(&steps, pause);
    let of_round = |(round, &length): (usize, &usize)| {
        let first = match round {
            _ if length.is_multiple_of(size) || round + 1 == lengths.len() => Some(0),
            0 => Some(size - length % size),
            _ => None,
        };
        (0..length).map(move |row| Some((first? + row) % size))
    };
    lengths.iter().enumerate().flat_map(of_round).collect()
}

fn round_lengths(steps: &[Ns], pause: Ns) -> Vec<usize> {
    steps
        .split(|&step| step >= pause)
        .map(|within| within.len() + 1)
        .collect()
}

/// What parts the rows into rounds of `size`, if anything does.
fn least_pause(steps: &[Ns], sorted: &[Ns], size: usize) -> Option<Ns> {
    // One step in `size` is then a pause, so this is their median.
    let usual_pause = *sorted.get(
        sorted
            .len()
            .checked_sub(1 + (sorted.len() / size).saturating_sub(1) / 2)?,
    )?;
    let pause = (usual_pause / 2).clamp(1, SLOWEST_QUERY);
    let lengths = round_lengths(steps, pause);
    let inner = lengths.get(1..lengths.len() - 1).unwrap_or_default();
    let whole = |rounds: &[usize]| rounds.iter().filter(|&&length| length == size).count();
    (whole(&lengths) >= 2 && 4 * whole(inner) >= 3 * inner.len()).then_some(pause)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With 9 for a row that has no place.
    fn places_at(milliseconds: impl IntoIterator<Item = Ns>) -> Vec<usize> {
        let times: Vec<_> = milliseconds
            .into_iter()
            .map(|time| time * MILLISECOND)
            .collect();
        places(&times)
            .into_iter()
            .map(|place| place.unwrap_or(9))
            .collect()
    }

    #[test]
    fn bursts_are_rounds() {
        assert_eq!(
            places_at([0, 3, 9, 1000, 1004, 1008, 2000, 2001, 2010, 3000]),
            [0, 1, 2, 0, 1, 2, 0, 1, 2, 0]
        );
        assert_eq!(places_at([0, 0, 1000, 1000]), [0, 1, 0, 1]);
        assert_eq!(
            places_at((0..40).map(|row| row / 4 * 50 + row % 4 * 9)),
            [0, 1, 2, 3].repeat(10)
        );
    }

    #[test]
    fn a_lost_row_costs_at_most_its_round() {
        let without = |lost| {
            places_at(
                (0..30)
                    .filter(|&row| row != lost)
                    .map(|row| row / 3 * 1000 + row % 3),
            )
        };
        assert_eq!(without(0)[..5], [1, 2, 0, 1, 2]);
        assert_eq!(without(4)[..8], [0, 1, 2, 9, 9, 0, 1, 2]);
    }

    #[test]
    fn a_hole_in_one_gpus_log_is_no_round() {
        assert_eq!(
            places_at((0..60).map(|row| row * 50 + if row > 40 { 180_000 } else { 0 })),
            [0; 60]
        );
        assert_eq!(places_at((0..12).map(|row| row * 10)), [0; 12]);
    }
}
