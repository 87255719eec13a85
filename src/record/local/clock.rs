//! A recording's clock: nanoseconds since its start, on `CLOCK_BOOTTIME`, which never jumps.

use std::ops::Range;

use rustix::time::{ClockId, clock_gettime};

use crate::model::{MILLISECOND, MINUTE, Ns, SECOND};

/// The clocks with which one driver or another stamps its samples.
const STAMPING_CLOCKS: [ClockId; 4] = [
    ClockId::Realtime,
    ClockId::Monotonic,
    ClockId::Boottime,
    ClockId::MonotonicRaw,
];
/// How old a recent stamp can be on the clock that made it.
const RECENT_AGES: Range<Ns> = -10 * MILLISECOND..MINUTE;

#[derive(Clone, Copy, Debug)]
pub struct RecordingClock {
    /// `CLOCK_BOOTTIME` at the start of the recording.
    pub boot_at_start: Ns,
    pub wall_at_start: Ns,
}

impl RecordingClock {
    pub fn start() -> Self {
        Self {
            boot_at_start: read(ClockId::Boottime),
            wall_at_start: read(ClockId::Realtime),
        }
    }

    pub fn now(self) -> Ns {
        self.time_of(read(ClockId::Boottime))
    }

    /// The recording's time at a reading of `CLOCK_BOOTTIME`.
    pub fn time_of(self, boot_time: Ns) -> Ns {
        boot_time - self.boot_at_start
    }

    /// What to add to the stamps of an unknown clock, given one of them from the last minute.
    ///
    /// NVML does not say which clock stamps its samples, and drivers differ. The clock on which the
    /// stamp is youngest is taken for the one.
    pub fn offset_for(self, recent_stamp: Ns) -> Option<Ns> {
        let mut least_age = Ns::MAX;
        let mut offset = None;

        for clock in STAMPING_CLOCKS {
            let reading = read(clock);
            let now = self.now();

            let age = reading.saturating_sub(recent_stamp);
            if RECENT_AGES.contains(&age) && age < least_age {
                least_age = age;
                offset = Some(now - reading);
            }
        }
        offset
    }
}

fn read(clock: ClockId) -> Ns {
    let time = clock_gettime(clock);
    time.tv_sec * SECOND + time.tv_nsec as Ns
}
