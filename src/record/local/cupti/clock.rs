//! Turns CUPTI's timestamps into the recording's time.
//!
//! # The problem
//!
//! The recording's clock never jumps. CUPTI's is the wall clock, which can be set, or on WSL one
//! that drifts. And records arrive some time after they were stamped, so for a while after a step,
//! stamps from both sides of it come mixed.
//!
//! # The method
//!
//! With each progress message the agent reads both clocks, which gives their offset. A change
//! within the noise of that reading is ignored, and a larger one is followed. After a step the
//! earlier offset is kept too, until the agent says that all from before the step has been sent.
//!
//! ```text
//!                      kernel a      the clock is set      kernel b     both arrive
//! recording's time  ───── 5 s ──────────────┼─────────────── 7 s ────────── 8 s ───>
//! CUPTI's stamp        12:00:05        one hour on         13:00:07
//!
//! earlier offset          5 s                              1 h 7 s, in the future
//! present offset      an hour ago                            7 s
//! ```
//!
//! Each stamp is then tried with both offsets. The wrong one moves it by the whole step: into the
//! future, which is impossible, or into the past. So the latest possible result is the right one.
//!
//! NVTX ranges are stamped with the agent's clock. Which calls lie in a range is a matter of less
//! than a microsecond, so the ranges are moved by whatever change has been ignored for the calls.

use crate::model::{MILLISECOND, Ns, SECOND, Span};
use crate::record::local::agent::wire::AgentProgress;
use crate::record::local::clock::RecordingClock;

/// Following the noise of each comparison would push neighbouring kernels into one another.
const IGNORED_DRIFT: Ns = 5_000;
/// The same for ranges, which have no kernels to push.
const IGNORED_DRIFT_OF_RANGES: Ns = 100;
/// A larger change is a step, and a smaller one is drift.
const SMALLEST_STEP: Ns = 100 * MILLISECOND;
/// How far in the future a time may lie. CUPTI interpolates the GPU's times, so some do.
const LEEWAY: Ns = 10 * SECOND;
/// The leeway where two offsets compete. It must be less than any step, to rule the wrong one out.
const LEEWAY_AFTER_STEP: Ns = SMALLEST_STEP / 2;
/// How far before the recording's start a time may lie.
const EARLIEST_TIME: Ns = -SECOND;

pub struct CuptiClock {
    recording: RecordingClock,
    /// What is added to a stamp to give the recording's time.
    offset: Ns,
    /// How much later CUPTI's stamps land than the agent's own of the same moment.
    ignored_change: Ns,
    /// The latest step, until the records from before it are in.
    step: Option<CuptiClockStep>,
    has_compared: bool,
}

#[derive(Clone, Copy)]
struct CuptiClockStep {
    earlier_offset: Ns,
    /// On `CLOCK_BOOTTIME`, like the agent's other times.
    noticed_at: Ns,
}

impl CuptiClock {
    /// All processes start with the same offset, so that their order is exactly CUPTI's.
    pub fn new(recording: RecordingClock) -> Self {
        Self {
            recording,
            offset: -recording.wall_at_start,
            ignored_change: 0,
            step: None,
            has_compared: false,
        }
    }

    /// Follows the agent's reading of both clocks. Returns whether CUPTI's has made a step.
    pub fn compare(&mut self, progress: &AgentProgress) -> bool {
        if let Some(step) = self.step
            && progress.complete_until > step.noticed_at
        {
            self.step = None;
        }

        // The first reading only corrects an assumption, so it is never a step.
        let is_first = !self.has_compared;
        self.has_compared = true;

        let now = self.recording.time_of(progress.now);
        let measured = now.saturating_sub(progress.cupti_now);
        let change = measured.abs_diff(self.offset);
        let noise = (progress.cupti_error + IGNORED_DRIFT) as u64;
        if progress.cupti_now <= 0 {
            return false;
        }
        if change <= noise {
            self.note_ignored_change(self.offset - measured, progress.cupti_error);
            return false;
        }

        let is_step = !is_first && change > SMALLEST_STEP as u64;
        if is_step {
            self.step = Some(CuptiClockStep {
                earlier_offset: self.offset,
                noticed_at: progress.now,
            });
        }
        self.offset = measured;
        self.ignored_change = 0;
        is_step
    }

    fn note_ignored_change(&mut self, change: Ns, error: Ns) {
        if (change - self.ignored_change).abs() > error + IGNORED_DRIFT_OF_RANGES {
            self.ignored_change = change;
        }
    }

    /// The recording's time for a stamp of the agent's own clock.
    pub fn time_of_agent(&self, stamp: Ns) -> Ns {
        self.recording.time_of(stamp) + self.ignored_change
    }

    /// Gives nothing for CUPTI's zeros, which mean "no time", or for times outside the recording.
    pub fn span(&self, start: u64, end: u64, now: Ns) -> Option<Span> {
        if start == 0 || start > end {
            return None;
        }
        let stamped = Span::new(start.try_into().ok()?, end.try_into().ok()?);
        let present = stamped.shifted(self.offset);

        if let Some(step) = self.step {
            let earlier = stamped.shifted(step.earlier_offset);
            let latest_time = now + LEEWAY_AFTER_STEP;
            if is_possible(earlier, latest_time) {
                let is_present_later =
                    is_possible(present, latest_time) && present.start > earlier.start;
                return Some(if is_present_later { present } else { earlier });
            }
        }

        if is_possible(present, now + LEEWAY) {
            Some(present)
        } else {
            None
        }
    }

    pub fn time(&self, stamp: u64, now: Ns) -> Option<Ns> {
        Some(self.span(stamp, stamp, now)?.start)
    }
}

fn is_possible(span: Span, latest_time: Ns) -> bool {
    span.start > EARLIEST_TIME && span.end < latest_time
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::HOUR;

    const RECORDING: RecordingClock = RecordingClock {
        boot_at_start: 500 * SECOND,
        wall_at_start: 400_000 * HOUR,
    };

    fn progress_at(time: Ns, cupti_ahead: Ns) -> AgentProgress {
        let now = RECORDING.boot_at_start + time;
        AgentProgress {
            now,
            cupti_now: RECORDING.wall_at_start + time + cupti_ahead,
            cupti_error: 50,
            complete_until: now - SECOND,
            dropped: 0,
        }
    }

    #[test]
    fn a_range_and_a_call_of_one_moment_get_one_time() {
        for cupti_ahead in [0, 3_000, -4_000, 80_000] {
            let mut clock = CuptiClock::new(RECORDING);
            let progress = progress_at(SECOND, cupti_ahead);
            clock.compare(&progress);

            let call = clock.time(progress.cupti_now as u64, SECOND);
            assert_eq!(call, Some(clock.time_of_agent(progress.now)));
        }
    }

    #[test]
    fn noise_moves_nothing_and_a_step_either_way_keeps_both_sides_in_place() {
        let now = 3 * HOUR;

        for step in [HOUR, -HOUR] {
            let mut clock = CuptiClock::new(RECORDING);
            assert!(!clock.compare(&progress_at(0, 900)));
            assert!(clock.compare(&progress_at(now, step)));

            for (time, cupti_ahead) in [(now - SECOND, 0), (now - 7, step)] {
                let stamp = (RECORDING.wall_at_start + time + cupti_ahead) as u64;
                let span = clock.span(stamp, stamp + 5, now);
                assert_eq!(span, Some(Span::new(time, time + 5)), "{step}");
            }
            assert_eq!(clock.span(0, 0, now), None);
        }
    }
}
