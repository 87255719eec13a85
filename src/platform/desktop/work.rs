//! Each piece of background work gets a thread.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::platform::interface::{Job, Outcome};

pub fn start_work<V>(
    work: impl FnOnce() -> V + Send + 'static,
    finish: impl FnOnce(Outcome<V>) + Send + 'static,
) {
    std::thread::spawn(move || {
        // The work owns its inputs or only reads them, so a panic leaves nothing half changed.
        let outcome = catch_unwind(AssertUnwindSafe(work));
        finish(outcome.map_err(|payload| panic_message(payload.as_ref())));
    });
}

/// Gives what ends the job by force. Nothing can end a thread, so here it does nothing.
pub fn start_job<J: Job>(
    job: J,
    finish: impl FnOnce(Outcome<J::Output>) + Send + 'static,
) -> impl FnOnce() + Send + 'static {
    start_work(move || job.run(), finish);
    || {}
}

/// The window reads a thread's progress from their shared memory.
pub fn report_progress(_fraction: f32) {}

fn panic_message(payload: &(dyn Any + Send)) -> String {
    if let Some(text) = payload.downcast_ref::<&str>() {
        (*text).to_owned()
    } else if let Some(text) = payload.downcast_ref::<String>() {
        text.clone()
    } else {
        "no message".to_owned()
    }
}
