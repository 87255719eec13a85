//! What the user declares before anything is loaded, so files go by name and processes by pid.

use std::path::PathBuf;

use crate::import::FileColumns;
use crate::model::{
    Categories, Comparison, DEFAULT_MOST_RECORDS, MOST_RECORDS_AT_ONCE, Ns, Span, Start, Zone,
};
use crate::store::PartLimits;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The start of the chosen range, on the timeline.
    pub from: Option<Ns>,
    /// The end of the chosen range.
    pub to: Option<Ns>,
    pub same_gpu: bool,
    pub offsets: Vec<FileOffset>,
    /// The zone of logs that give none.
    pub zone: Option<Zone>,
    pub mps_caps: Vec<ProcessCap>,
    pub comparison: Option<Comparison>,
    /// The time between the rows of logs without times.
    pub intervals: Vec<ForLogs<Ns>>,
    /// When logs without a date began.
    pub starts: Vec<ForLogs<Start>>,
    /// What the columns of tables hold.
    pub columns: Vec<FileColumns>,
    /// The program that exports a report which cannot be read directly.
    pub nsys: Option<PathBuf>,
    pub aligns_ranks: bool,
    pub step_name: Option<String>,
    pub stream_names: Vec<StreamName>,
    pub categories: Option<Categories>,
    /// How many events and samples of `.gpulanes` files may be in memory at once.
    pub most_records: Option<u64>,
}

/// Names the streams with one number, in one process or in all.
#[derive(Clone, Debug)]
pub struct StreamName {
    pub pid: Option<u32>,
    pub stream: i64,
    pub name: String,
}

/// Moves a file, or all the files of a folder, later on the timeline.
#[derive(Clone, Debug)]
pub struct FileOffset {
    pub file: PathBuf,
    pub shift: Ns,
}

/// Declares a process an MPS client.
#[derive(Clone, Copy, Debug)]
pub struct ProcessCap {
    pub pid: u32,
    pub percent: f64,
}

/// A value for the named log, or with no name for every log that lacks it.
#[derive(Clone, Debug)]
pub struct ForLogs<T> {
    pub file: Option<PathBuf>,
    pub value: T,
}

impl Options {
    /// The chosen range. An end that is not given comes from `default`, and never makes it empty.
    pub fn range_or(&self, default: Span) -> Span {
        match (self.from, self.to) {
            (Some(from), Some(to)) => Span::new(from, to),
            (Some(from), None) => Span::new(from, default.end.max(from + 1)),
            (None, Some(to)) => Span::new(default.start.min(to - 1), to),
            (None, None) => Span::new(default.start, default.end.max(default.start + 1)),
        }
    }

    /// For the window, and for the commands that can go through a file in pieces.
    pub fn usual_limits(&self) -> PartLimits {
        // Aligning ranks takes all their collectives.
        if self.aligns_ranks {
            return self.limits_for_one_reading();
        }

        let most_records = self.most_records.unwrap_or(DEFAULT_MOST_RECORDS);
        PartLimits {
            most_read_whole: most_records,
            most_records,
            first_steps: 1,
        }
    }

    /// For the commands that need all the records of their range at once.
    pub fn limits_for_one_reading(&self) -> PartLimits {
        let most_records = self.most_records.unwrap_or(MOST_RECORDS_AT_ONCE);
        let needs_all_time = self.aligns_ranks || self.comparison.is_some();
        let most_read_whole = if self.has_range() && !needs_all_time {
            most_records.min(DEFAULT_MOST_RECORDS)
        } else {
            most_records
        };
        PartLimits {
            most_read_whole,
            most_records,
            first_steps: 1,
        }
    }

    pub fn has_range(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }
}
