//! Shows on stderr how far long work has come.

use std::io::{IsTerminal, Write, stderr};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use super::output::report;
use crate::import::Progress;

const TERMINAL_INTERVAL: Duration = Duration::from_millis(300);
/// A log gets a line only now and then, and none for work that is soon done.
const LOG_INTERVAL: Duration = Duration::from_secs(30);

/// Does the work, and meanwhile shows the progress that it makes.
pub fn with_progress<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    // Nothing is ever sent. Dropping the sender is what ends the display.
    let (running, finished) = channel();

    std::thread::scope(|scope| {
        scope.spawn(move || {
            if stderr().is_terminal() {
                show_in_terminal(progress, &finished);
            } else {
                show_in_log(progress, &finished);
            }
        });

        let result = work();
        drop(running);
        result
    })
}

fn show_in_terminal(progress: &Progress, finished: &Receiver<()>) {
    let mut is_shown = false;
    while finished.recv_timeout(TERMINAL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        let percent = 100.0 * progress.fraction();
        is_shown = write!(stderr(), "\rReading… {percent:3.0} %").is_ok();
    }

    if is_shown {
        // Blanks the line. If that fails, the terminal is gone.
        let _ = write!(stderr(), "\r{:16}\r", "");
    }
}

fn show_in_log(progress: &Progress, finished: &Receiver<()>) {
    while finished.recv_timeout(LOG_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        let percent = 100.0 * progress.fraction();
        report("progress", format!("{percent:.0} % is read"));
    }
}
