//! Works out for how long each sample of a counter is shown, which is called its hold.
//!
//! A sample is held until the next one. But a log may pause, and a value held across the pause
//! would claim what nobody measured. So where the next sample is more than a few usual periods
//! away, the value is held for one usual period, and a gap follows. A failed query also leaves a
//! gap.
//!
//! ```text
//! samples   a   b   failed  c   d                       e   f
//! holds     |-a-|-b-|       |-c-|-d-|        gap        |-e-|-f-|
//! ```
//!
//! The usual period is the median of the steps nearby, since a log can change its rate.

use std::ops::Range;

use super::intervals::Intervals;
use super::time::{Ns, Span};

/// A pause of more than this many usual periods is a gap.
const GAP_PERIODS: Ns = 3;
/// The steps on each side of a sample that count as nearby.
const NEARBY_STEPS: usize = 4;
/// The hold of a sample depends on no more than this many samples on each side of it.
pub const NEARBY_SAMPLES: usize = NEARBY_STEPS + 1;
/// This many samples share one quick test for gaps.
const BATCH_LENGTH: usize = 32;

/// A counter's samples as they arrive. A value that is not finite is a query that failed.
#[derive(Clone, Default)]
pub(super) struct Samples {
    times: Vec<Ns>,
    values: Vec<f64>,
}

impl Samples {
    #[inline]
    pub fn push(&mut self, time: Ns, value: f64) {
        self.times.push(time);
        self.values.push(value);
    }

    pub fn is_empty(&self) -> bool {
        self.times.is_empty()
    }

    pub fn forget_before(&mut self, time: Ns) {
        let mut times = self.times.iter();
        self.values
            .retain(|_| times.next().is_some_and(|&taken| taken >= time));
        self.times.retain(|&taken| taken >= time);

        // A series that has ended would otherwise keep the room that it once needed.
        self.times.shrink_to_fit();
        self.values.shrink_to_fit();
    }

    /// The holds and the values of the samples that have a value, in the order of time.
    pub fn into_holds_and_values(mut self) -> (Intervals, Vec<f64>) {
        self.sort();

        let mut holds = Intervals::default();
        for first in (0..self.times.len()).step_by(BATCH_LENGTH) {
            self.push_holds(first..first + BATCH_LENGTH, &mut holds);
        }

        self.values.retain(|value| value.is_finite());
        (holds, self.values)
    }

    fn sort(&mut self) {
        if self.times.is_sorted() {
            return;
        }

        let mut samples: Vec<_> = self.times.drain(..).zip(self.values.drain(..)).collect();
        samples.sort_by_key(|&(time, _)| time);
        (self.times, self.values) = samples.into_iter().unzip();
    }

    fn push_holds(&self, batch: Range<usize>, holds: &mut Intervals) {
        let times = &self.times;

        // The usual period is no shorter than the shortest step nearby. That settles nearly every
        // sample without finding a median.
        let shortest_step = steps_near(times, batch.clone()).min().unwrap_or(0);
        let surely_no_gap = shortest_step.saturating_mul(GAP_PERIODS);

        for position in batch.start..batch.end.min(times.len()) {
            if !self.values[position].is_finite() {
                continue;
            }

            let start = times[position];
            let end = match times.get(position + 1) {
                Some(&next) if next - start <= surely_no_gap => next,
                _ => start + hold_length(times, position),
            };
            holds.push(Span::new(start, end));
        }
    }
}

/// The steps that follow each of `samples`, and those nearby.
fn steps_near(times: &[Ns], samples: Range<usize>) -> impl Iterator<Item = Ns> {
    let first = samples.start.saturating_sub(NEARBY_STEPS);
    let end = times.len().min(samples.end + NEARBY_STEPS + 1);
    times[first..end].windows(2).map(|pair| pair[1] - pair[0])
}

fn hold_length(times: &[Ns], position: usize) -> Ns {
    let period = usual_period(times, position);
    let Some(next) = times.get(position + 1) else {
        return period;
    };

    let step = next - times[position];
    let is_gap = step > period.saturating_mul(GAP_PERIODS);
    if is_gap { period } else { step }
}

/// The median of the steps nearby. Repeated time stamps do not count.
fn usual_period(times: &[Ns], position: usize) -> Ns {
    let nearby = steps_near(times, position..position + 1);
    let mut steps: Vec<Ns> = nearby.filter(|&step| step > 0).collect();
    if steps.is_empty() {
        return 0;
    }

    steps.sort_unstable();
    steps[(steps.len() - 1) / 2]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn pauses_and_missing_values_are_gaps() {
        let samples = Samples {
            times: vec![0, 10, 20, 30, 500, 510, 520],
            values: vec![1.0, f64::NAN, 2.0, 3.0, 4.0, 5.0, 6.0],
        };
        let (holds, values) = samples.into_holds_and_values();

        let expected = [0, 20, 30, 500, 510, 520].map(|start| Span::new(start, start + 10));
        assert_eq!(holds.iter().collect::<Vec<_>>(), expected);
        assert_eq!(values, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    }

    fn mostly_even_steps() -> impl Strategy<Value = Vec<Ns>> {
        prop::collection::vec(prop_oneof![30 => 10..14_i64, 1 => 0..90_i64], 1..200)
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn holds_match_those_found_one_by_one(steps in mostly_even_steps()) {
            let mut times = Vec::new();
            let mut now = 0;
            for step in steps {
                times.push(now);
                now += step;
            }

            let mut samples = Samples::default();
            for &time in times.iter().rev() {
                samples.push(time, 1.0);
            }
            let (holds, _) = samples.into_holds_and_values();

            prop_assert_eq!(holds.len(), times.len());
            for (position, &time) in times.iter().enumerate() {
                let expected = Span::new(time, time + hold_length(&times, position));
                prop_assert_eq!(holds.get(position), expected);
            }
        }
    }
}
