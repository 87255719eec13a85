//! Lets the recorders of one machine take turns at an MPS daemon.
//!
//! The daemon talks to one control program at a time, and gives another an empty reply. Recorders
//! that see the same process appear ask at the same moment, as those of a sweep always do.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

/// Anyone can hold the lock, so a query goes ahead without it after this long.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(2);

/// The turn lasts until the file is dropped. The lock is on the folder, which the daemon ignores.
pub fn await_turn(pipe_directory: &Path) -> Option<File> {
    let folder = File::open(pipe_directory).ok()?;
    let began = Instant::now();

    loop {
        match folder.try_lock() {
            Ok(()) => return Some(folder),
            Err(TryLockError::WouldBlock) if began.elapsed() < LONGEST_WAIT => {
                std::thread::sleep(PAUSE);
            }
            Err(_) => return None,
        }
    }
}
