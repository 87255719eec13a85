//! CUPTI's clock against the recording's. It is the wall clock, which can be set, or on WSL one that drifts.

use crate::model::{MILLISECOND, Ns, SECOND, Span, WarningKind};
use crate::record::local::agent::wire::Progress;
use crate::record::local::epoch::Epoch;
use crate::record::local::ledger::Ledger;

/// Following the noise of each comparison would push neighbouring kernels into one another.
const IGNORED_DRIFT: Ns = 5_000;
const SMALLEST_STEP: Ns = 100 * MILLISECOND;
/// CUPTI interpolates the GPU's times, so they may lie a little ahead.
const LEEWAY: Ns = SMALLEST_STEP / 2;

pub struct CuptiClock {
    offset: Ns,
    /// After a step, the offset from before it and its time, until the records from before it are in.
    stepped: Option<(Ns, Ns)>,
    is_compared: bool,
}

impl CuptiClock {
    /// All processes start with the same offset, so that their order is exactly CUPTI's.
    pub fn new(epoch: Epoch) -> Self {
        Self {
            offset: -epoch.wall,
            stepped: None,
            is_compared: false,
        }
    }

    pub fn compare(&mut self, ledger: &mut Ledger, progress: &Progress) {
        if self.adjust(ledger.epoch, progress) {
            ledger.warn(WarningKind::ClockChange, 1, || {
                "The system clock was set during the recording. Kernels from that moment may be misplaced or left out".into()
            });
        }
    }

    /// Returns whether the clock has jumped.
    fn adjust(&mut self, epoch: Epoch, progress: &Progress) -> bool {
        self.stepped
            .take_if(|(_, at)| progress.complete_until > *at);
        let measured = (progress.now - epoch.boot).saturating_sub(progress.cupti_now);
        let (change, was_compared) = (
            measured.abs_diff(self.offset),
            std::mem::replace(&mut self.is_compared, true),
        );
        if progress.cupti_now <= 0 || change <= (progress.cupti_error + IGNORED_DRIFT) as u64 {
            return false;
        }
        let (before, is_step) = (
            std::mem::replace(&mut self.offset, measured),
            was_compared && change > SMALLEST_STEP as u64,
        );
        self.stepped = is_step.then_some((before, progress.now)).or(self.stepped);
        is_step
    }

    /// Gives nothing for CUPTI's zeros, and for times outside the recording.
    pub fn span(&self, start: u64, end: u64, now: Ns) -> Option<Span> {
        let span = Span::new(start.try_into().ok()?, end.try_into().ok()?);
        let is_possible = |span: &Span, leeway| span.start > -SECOND && span.end < now + leeway;
        let before_step = self
            .stepped
            .map(|(offset, _)| span.shifted(offset))
            .filter(|span| is_possible(span, LEEWAY));
        let leeway = if before_step.is_some() {
            LEEWAY
        } else {
            10 * SECOND
        };
        let current = Some(span.shifted(self.offset)).filter(|span| is_possible(span, leeway));
        current
            .into_iter()
            .chain(before_step)
            .max_by_key(|span| span.start)
            .filter(|_| 0 < start && start <= end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::HOUR;

    const EPOCH: Epoch = Epoch {
        boot: 500 * SECOND,
        wall: 400_000 * HOUR,
    };

    fn at(time: Ns, cupti_ahead: Ns) -> Progress {
        let now = EPOCH.boot + time;
        Progress {
            now,
            cupti_now: EPOCH.wall + time + cupti_ahead,
            cupti_error: 50,
            complete_until: now - SECOND,
            dropped: 0,
        }
    }

    #[test]
    fn noise_moves_nothing_and_a_step_either_way_keeps_both_sides_in_place() {
        for step in [HOUR, -HOUR] {
            let (mut clock, now) = (CuptiClock::new(EPOCH), 3 * HOUR);
            assert!(!clock.adjust(EPOCH, &at(0, 900)));
            assert!(clock.adjust(EPOCH, &at(now, step)));
            for (time, ahead) in [(now - SECOND, 0), (now - 7, step)] {
                let stamp = (EPOCH.wall + time + ahead) as u64;
                assert_eq!(
                    clock.span(stamp, stamp + 5, now),
                    Some(Span::new(time, time + 5)),
                    "{step}"
                );
            }
            assert_eq!(clock.span(0, 0, now), None);
        }
    }
}
