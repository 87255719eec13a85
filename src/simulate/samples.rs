//! The scenarios of `sample-traces/`, which the program carries with it.

use super::{Scenario, parse};

macro_rules! samples {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../sample-traces/", $name, ".toml")))),*] };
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
    parse(SAMPLES.iter().find(|sample| sample.0 == name)?.1).ok()
}
