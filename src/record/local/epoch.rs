//! A recording's clock: nanoseconds since its start on `CLOCK_BOOTTIME`, which never jumps.

use rustix::time::{ClockId, clock_gettime};

use crate::model::{MINUTE, Ns, SECOND};

#[derive(Clone, Copy, Debug)]
pub struct Epoch {
    pub boot: Ns,
    /// The wall clock at that moment.
    pub wall: Ns,
}

fn read(clock: ClockId) -> Ns {
    let time = clock_gettime(clock);
    time.tv_sec * SECOND + time.tv_nsec as Ns
}

impl Epoch {
    pub fn now() -> Self {
        Self {
            boot: read(ClockId::Boottime),
            wall: read(ClockId::Realtime),
        }
    }

    pub fn elapsed(self) -> Ns {
        read(ClockId::Boottime) - self.boot
    }

    /// What turns the stamps of a clock into the recording's, given a stamp from the last minute.
    ///
    /// NVML does not say which clock stamps its samples, and drivers differ.
    pub fn offset_for(self, recent: Ns) -> Option<Ns> {
        let clocks = [
            ClockId::Realtime,
            ClockId::Monotonic,
            ClockId::Boottime,
            ClockId::MonotonicRaw,
        ];
        let readings = clocks.map(|clock| (read(clock), self.elapsed()));
        let fits = readings
            .into_iter()
            .filter(|(now, _)| (-SECOND / 100..MINUTE).contains(&now.saturating_sub(recent)));
        fits.min_by_key(|(now, _)| now - recent)
            .map(|(now, elapsed)| elapsed - now)
    }
}
