//! What a browser's worker does. A new job has to be listed here.

use super::load::LoadJob;
use super::query::QueryJob;
use super::sweep::{MeasureSweepJob, OpenRunJob};
use super::write::WriteJob;
use crate::platform::{Job, Outcome, decode, encode};

/// Runs the job that these bytes hold, and gives the bytes of its output.
pub fn run_encoded(activity: &str, job: &[u8]) -> Outcome<Vec<u8>> {
    match activity {
        LoadJob::ACTIVITY => run::<LoadJob>(job),
        QueryJob::ACTIVITY => run::<QueryJob>(job),
        MeasureSweepJob::ACTIVITY => run::<MeasureSweepJob>(job),
        OpenRunJob::ACTIVITY => run::<OpenRunJob>(job),
        WriteJob::ACTIVITY => run::<WriteJob>(job),
        _ => Err(format!("no job is called {activity:?}")),
    }
}

fn run<J: Job>(bytes: &[u8]) -> Outcome<Vec<u8>> {
    let job: J = decode(bytes)?;
    encode(&job.run())
}
