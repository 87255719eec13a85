//! When a monitor looked at the GPUs. A process that one round lists is taken to be there until the
//! next round.

use crate::model::{Ns, SECOND, Span, is_plausible};

/// A pid that stays away for more rounds than this is another process when it comes back.
pub const LONGEST_ABSENCE: usize = 3;

/// The rows of one round may be stamped a few milliseconds apart, but no further than this.
const LONGEST_ROUND: Ns = SECOND / 25;

/// The start of each round, in order. The rounds are numbered from 1.
pub struct RoundTimes(Vec<Ns>);

impl RoundTimes {
    pub fn of(row_times: &[Ns]) -> Self {
        let mut starts = row_times.to_vec();
        starts.sort_unstable();
        starts.dedup_by(|later, first| later.saturating_sub(*first) < LONGEST_ROUND);
        Self(starts)
    }

    /// A list of processes alone prints nothing while there is none. So a long pause in one stands
    /// for empty rounds, and enough of them are added here to end the processes before it.
    pub fn fill_pauses(&mut self) {
        let Some(usual_step) = self.median_step() else {
            return;
        };

        let absence = LONGEST_ABSENCE as Ns;
        let mut empty_rounds = Vec::new();
        for pair in self.0.windows(2) {
            let step = pair[1].saturating_sub(pair[0]);
            if step / (absence + 1) > usual_step {
                empty_rounds.extend((1..=absence).map(|count| pair[0] + count * usual_step));
            }
        }

        self.0.append(&mut empty_rounds);
        self.0.sort_unstable();
    }

    fn median_step(&self) -> Option<Ns> {
        let pairs = self.0.windows(2);
        let mut steps: Vec<Ns> = pairs.map(|pair| pair[1].saturating_sub(pair[0])).collect();
        steps.sort_unstable();
        steps.get(steps.len().saturating_sub(1) / 2).copied()
    }

    pub fn is_snapshot(&self) -> bool {
        self.0.len() == 1
    }

    /// The round of the row at `time`.
    pub fn round_at(&self, time: Ns) -> ListingRound {
        let number = self.0.partition_point(|&start| start <= time);
        let previous_start = number.checked_sub(2).map(|previous| self.0[previous]);
        let next_start = self.0.get(number).copied();

        // The last round lasts as long as the one before it, but no more than a second.
        let end = match (next_start, previous_start) {
            (Some(next), _) if is_plausible(next) => next,
            (_, Some(previous)) => time + time.saturating_sub(previous).min(SECOND),
            (_, None) => time + SECOND,
        };
        ListingRound {
            number,
            span: Span::new(time, end),
            is_last: next_start.is_none(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct ListingRound {
    pub number: usize,
    /// From the row's own time to the end of the round.
    pub span: Span,
    pub is_last: bool,
}
