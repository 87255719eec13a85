//! A page that is opened from disk can share no memory between threads. So a job goes to a worker
//! as bytes, and other work takes its turn on the page's own thread.

use std::rc::Rc;

use wasm_bindgen::prelude::Closure;

use super::page_script::{self, JobEnding};
use super::worker_script;
use crate::platform::interface::{Job, Outcome, decode, encode};

/// A panic here ends the page, since WebAssembly cannot unwind.
pub fn start_work<V>(
    work: impl FnOnce() -> V + Send + 'static,
    finish: impl FnOnce(Outcome<V>) + Send + 'static,
) {
    page_script::later(Closure::once_into_js(move || finish(Ok(work()))));
}

/// Gives what ends the job by force.
pub fn start_job<J: Job>(
    job: J,
    finish: impl FnOnce(Outcome<J::Output>) + Send + 'static,
) -> impl FnOnce() + Send + 'static {
    let worker_id = match encode(&job) {
        Ok(bytes) => Some(start_worker(job, &bytes, finish)),
        Err(cause) => {
            finish(Err(cause));
            None
        }
    };

    move || {
        if let Some(id) = worker_id {
            page_script::stop_job(id);
        }
    }
}

fn start_worker<J: Job>(
    job: J,
    bytes: &[u8],
    finish: impl FnOnce(Outcome<J::Output>) + 'static,
) -> u32 {
    let job = Rc::new(job);
    let watched_job = job.clone();

    let on_progress = Closure::<dyn Fn(f32)>::new(move |fraction| {
        watched_job.note_progress(fraction);
    });
    let on_ending = Closure::once(move |ending: JobEnding| finish(outcome_of(&*job, &ending)));

    // The browser frees both when it no longer needs them.
    let on_progress = on_progress.into_js_value();
    let on_ending = on_ending.into_js_value();
    page_script::start_job(J::ACTIVITY, bytes, on_progress, on_ending)
}

fn outcome_of<J: Job>(job: &J, ending: &JobEnding) -> Outcome<J::Output> {
    if let Some(output) = ending.output() {
        return decode(&output.to_vec());
    }

    match ending.panic() {
        Some(message) => Err(message),
        None => Ok(job.refusal_for_lack_of_memory()),
    }
}

pub fn report_progress(fraction: f32) {
    if worker_script::is_in_worker() {
        worker_script::report_progress(fraction);
    }
}
