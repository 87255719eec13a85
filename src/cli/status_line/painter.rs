//! The thread that keeps the status line up to date.
//!
//! A terminal can block, as after Ctrl+S, and the recorder must not wait for it.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rustix::process::{getpgrp, getsid};
use signal_hook::consts::SIGTSTP;

use super::bottom_row::BottomRow;
use crate::cli::signals::is_ignored;

/// Ctrl+Z is noticed within this time.
const WAKE_PERIOD: Duration = Duration::from_millis(50);
const PAINT_PERIOD: Duration = Duration::from_millis(500);

pub struct StatusLine {
    /// Dropping this ends the thread.
    keep_alive: Sender<()>,
    thread: JoinHandle<bool>,
}

impl StatusLine {
    /// Shows what `text` gives, and no line while it gives nothing. There is no status line unless
    /// stderr is a terminal.
    pub fn start(text: impl Fn() -> Option<String> + Send + 'static) -> Option<Self> {
        let row = BottomRow::open()?;
        let is_suspend_asked = catch_suspend().ok()?;

        let (keep_alive, ending) = channel();
        let thread = std::thread::spawn(move || paint(row, text, &is_suspend_asked, &ending));
        Some(Self { keep_alive, thread })
    }

    /// Removes the line, and returns whether it was ever shown.
    pub fn finish(self) -> bool {
        drop(self.keep_alive);
        self.thread.join().unwrap_or(false)
    }
}

/// The row has to be given back before Ctrl+Z hands the terminal to the shell.
fn catch_suspend() -> io::Result<Arc<AtomicBool>> {
    let is_asked = Arc::default();

    // With no shell above it, as under `ssh -t`, the key does nothing, and that must stay so.
    let has_job_control = getsid(None)? != getpgrp();
    if has_job_control && !is_ignored(SIGTSTP) {
        signal_hook::flag::register(SIGTSTP, Arc::clone(&is_asked))?;
    }
    Ok(is_asked)
}

fn paint(
    mut row: BottomRow,
    text: impl Fn() -> Option<String>,
    is_suspend_asked: &AtomicBool,
    ending: &Receiver<()>,
) -> bool {
    let mut was_shown = false;
    let mut due = Instant::now();

    while ending.recv_timeout(WAKE_PERIOD) == Err(RecvTimeoutError::Timeout) {
        let outcome = if is_suspend_asked.swap(false, Ordering::Relaxed) {
            suspend(&mut row)
        } else if Instant::now() < due {
            continue;
        } else if let Some(text) = text() {
            due = Instant::now() + PAINT_PERIOD;
            row.show(&text).map(|is_shown| was_shown |= is_shown)
        } else {
            row.give_back()
        };

        if let Err(error) = outcome {
            log::debug!("the status line was not written: {error}");
        }
    }
    was_shown
}

/// Returns once the job has been continued.
fn suspend(row: &mut BottomRow) -> io::Result<()> {
    let given_back = row.give_back();
    signal_hook::low_level::emulate_default_handler(SIGTSTP)?;
    given_back
}
