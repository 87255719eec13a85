//! Tells GPUs apart in a log that does not. nvidia-smi prints them in turn, milliseconds apart, and then pauses.

use crate::model::{MILLISECOND, Ns};

const MOST_GPUS: usize = 64;
const SLOWEST_QUERY: Ns = 500 * MILLISECOND;

/// Each row's place in its round.
pub fn places(times: &[Ns]) -> Vec<usize> {
    let steps: Vec<Ns> = times.windows(2).map(|pair| pair[1].saturating_sub(pair[0]).saturating_abs()).collect();
    let is_one_round = times.len() <= 16 && steps.iter().all(|&step| step < 15 * MILLISECOND);
    if is_one_round {
        return (0..times.len()).collect();
    }
    let Some((size, pause)) = (2..=MOST_GPUS).find_map(|size| Some((size, pause_between_rounds(&steps, size)?))) else {
        return vec![0; times.len()];
    };
    // A pause starts a round afresh, so one lost row does not swap the GPUs for the rest of the log.
    let later = steps.iter().scan(0, |place, &step| {
        *place = if step >= pause / 2 { 0 } else { (*place + 1) % size };
        Some(*place)
    });
    std::iter::once(0).chain(later).collect()
}

/// The shortest pause, if the first rounds all have `size` rows.
fn pause_between_rounds(steps: &[Ns], size: usize) -> Option<Ns> {
    let rounds: Vec<_> = steps.chunks_exact(size).take(8).collect();
    let is_round = |round: &&&[Ns]| {
        round[..size - 1].iter().all(|&step| step <= SLOWEST_QUERY && step.saturating_mul(3) < round[size - 1])
    };
    let pauses: Vec<_> = rounds.iter().filter(is_round).map(|round| round[size - 1]).collect();
    // A lone hole in one GPU's fast log looks like a round of many, so a large round must repeat.
    let is_convincing = 4 * pauses.len() >= 3 * rounds.len() && (pauses.len() > 1 || steps.len() + 1 == 2 * size);
    pauses.into_iter().min().filter(|_| is_convincing)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places_at(milliseconds: impl IntoIterator<Item = Ns>) -> Vec<usize> {
        places(&milliseconds.into_iter().map(|time| time * MILLISECOND).collect::<Vec<_>>())
    }

    #[test]
    fn bursts_are_rounds() {
        assert_eq!(places_at([0, 3, 9, 1000, 1004, 1008, 2000, 2001, 2010, 3000]), [0, 1, 2, 0, 1, 2, 0, 1, 2, 0]);
        assert_eq!(places_at([0, 0, 1000, 1000]), [0, 1, 0, 1]);
    }

    #[test]
    fn a_hole_in_one_gpus_log_is_no_round() {
        assert_eq!(places_at((0..60).map(|row| row * 50 + if row > 40 { 180_000 } else { 0 })), [0; 60]);
    }
}
