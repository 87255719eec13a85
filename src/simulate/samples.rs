//! The sample scenarios and the workloads that the program carries with it.
//!
//! Tests parse all of them, so a failure to parse one is not reported here.

use std::sync::LazyLock;

use serde::Deserialize;

use super::document::parse;
use super::scenario::{Process, Scenario};

/// Pairs each name with the text of its file in `sample-traces/`.
macro_rules! samples {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../sample-traces/", $name, ".toml")))),*]
    };
}

/// Names and texts, in the order in which they are offered.
pub const SAMPLES: [(&str, &str); 13] = samples!(
    "time-sliced",
    "mps-uncapped",
    "mps-70-30",
    "mps-70-70",
    "partitions-70-30",
    "mig",
    "shared-bandwidth",
    "mps-no-gain",
    "small-kernels",
    "missed-daemon",
    "capped-alone",
    "launch-queue",
    "stream-priorities"
);

pub fn sample(name: &str) -> Option<Scenario> {
    let (_, text) = SAMPLES.iter().find(|(known, _)| *known == name)?;
    parse(text).ok()
}

#[derive(Default, Deserialize)]
struct WorkloadsFile {
    process: Vec<Process>,
}

static WORKLOADS: LazyLock<WorkloadsFile> =
    LazyLock::new(|| parse(include_str!("../../assets/workloads.toml")).unwrap_or_default());

/// The built-in workloads. Each is a process, whose `name` is what a scenario calls it by.
pub fn workloads() -> &'static [Process] {
    &WORKLOADS.process
}
