//! Measures how far the remote machine's wall clock is ahead of this one's.
//!
//! The remote clock is read at some unknown moment of a ping's round trip. Taking that to be the
//! middle is wrong by at most half the trip, so the shortest of many trips gives the best estimate.
//!
//! ```text
//! here    sent ─────────── middle ─────────── returned
//!              \                             /
//! there         `─── remote clock is read ──'
//! ```

use std::time::{Duration, Instant};

use crate::model::{Ns, RemoteClock};
use crate::record::host::host_name;

pub const PING_PERIOD: Duration = Duration::from_millis(100);
/// The recording is anchored at its start, so later pings would only add the clocks' drift.
const PING_COUNT: u32 = 50;

#[derive(Default)]
pub struct Pinger {
    pings_left: u32,
    pinged_at: Option<Instant>,
    best: Option<RemoteClock>,
}

impl Pinger {
    pub fn start(&mut self) {
        self.pings_left = PING_COUNT;
    }

    /// Returns whether a ping is due, and if so counts it as sent.
    pub fn take_due_ping(&mut self) -> bool {
        let has_waited = self.pinged_at.is_none_or(|at| at.elapsed() >= PING_PERIOD);
        if self.pings_left == 0 || !has_waited {
            return false;
        }

        self.pings_left -= 1;
        self.pinged_at = Some(Instant::now());
        true
    }

    pub fn receive_pong(&mut self, sent: Ns, remote: Ns, returned: Ns) {
        let least_error = self.best.as_ref().map_or(Ns::MAX, |best| best.error);
        if let Some(clock) = estimate(sent, remote, returned)
            && clock.error < least_error
        {
            self.best = Some(clock);
        }
    }

    pub fn best_estimate(&self) -> Option<RemoteClock> {
        self.best.clone()
    }
}

fn estimate(sent: Ns, remote: Ns, returned: Ns) -> Option<RemoteClock> {
    let round_trip = returned.checked_sub(sent)?;
    if round_trip < 0 {
        return None;
    }

    let error = round_trip / 2;
    let middle = sent + error;
    Some(RemoteClock {
        watcher: host_name(),
        ahead: remote.checked_sub(middle)?,
        error,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_true_offset_is_within_the_error_however_lopsided_the_link() {
        let sent = 1_000;
        let ahead = 77_000;

        for (there, back) in [(0, 800), (400, 400), (800, 0)] {
            let clock = estimate(sent, sent + there + ahead, sent + there + back).unwrap();
            assert_eq!(clock.error, 400);
            assert!((clock.ahead - ahead).abs() <= clock.error, "{clock:?}");
        }
    }
}
