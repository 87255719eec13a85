//! Runs the window in a web page, as `launch` does on a desktop.

mod page_app;
mod page_output;

use std::panic::PanicHookInfo;
use std::process::ExitCode;

use eframe::{AppCreator, WebOptions, WebRunner};

use self::page_app::PageApp;
use super::jobs::worker::run_encoded;
use crate::platform::{page_script, worker_script};

/// Shows the window in the page, or in one of its workers runs that worker's job.
pub fn run() -> ExitCode {
    if worker_script::is_in_worker() {
        run_job();
    } else {
        wasm_bindgen_futures::spawn_local(show_window());
    }
    ExitCode::SUCCESS
}

fn run_job() {
    std::panic::set_hook(Box::new(|panic| worker_script::fail(cause_of(panic))));

    match run_encoded(&worker_script::activity(), &worker_script::job()) {
        Ok(output) => worker_script::finish(&output),
        Err(cause) => worker_script::fail(&cause),
    }
}

async fn show_window() {
    std::panic::set_hook(Box::new(|panic| {
        let cause = format!("It met a bug in gpulanes: {}.", cause_of(panic));
        page_script::show_failure(&cause);
    }));

    let create_app: AppCreator = Box::new(|creation| Ok(Box::new(PageApp::new(creation))));
    let runner = WebRunner::new();
    let started = runner.start(page_script::canvas(), WebOptions::default(), create_app);

    if started.await.is_err() {
        page_script::show_failure(
            "It draws with WebGL, which this browser lacks or has turned off.",
        );
    }
}

fn cause_of<'a>(panic: &'a PanicHookInfo) -> &'a str {
    panic.payload_as_str().unwrap_or("no message")
}
