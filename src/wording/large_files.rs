//! What is said where only a part of a file, or only its overview, is in memory.

use crate::harmonize::Timeline;
use crate::model::OverviewSteps;
use crate::text::{bytes, count, duration, from_to, rough_count};

/// With its analysis, as measured on kernels and their calls.
const BYTES_IN_RECORD: u64 = 42;

impl OverviewSteps {
    pub fn caveat(self) -> String {
        let step = duration(self.length.max(self.longest_stored));
        format!(
            "This is the file's overview, which has busy times in steps of up to {step}, and no \
             single events. Its figures are approximate."
        )
    }
}

impl Timeline {
    /// What must be said beside any figure that is taken of all that is in memory.
    pub fn part_caveat(&self) -> Option<String> {
        if let Some(steps) = self.overview_steps {
            return Some(steps.caveat());
        }
        let part = from_to(self.part_in_detail()?);
        Some(format!(
            "This is of {part} only, which is the part in memory."
        ))
    }
}

pub const SHORTER_RANGE: &str = "Choose a shorter range";
pub const SHORTER_RUNS: &str = "Export a shorter range of each run and compare those";

/// For work that needs all its records at once. It ends without a full stop.
pub fn too_many_records(record_count: u64, most: u64, remedy: &str) -> String {
    format!(
        "this needs about {} events and samples in memory at once, which take about {}, and the \
         limit is {}. {remedy}, or raise the limit with --most-records",
        rough_count(record_count),
        bytes(record_count.saturating_mul(BYTES_IN_RECORD)),
        count(most)
    )
}
