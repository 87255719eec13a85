//! What one run of a sweep comes to: each command's speed, or the reason why it does not count.

use serde::{Deserialize, Serialize};

use crate::analysis::durations::Distribution;
use crate::model::{RunFailure, RunKey, Span};

/// What a command's throughput counts, and whose durations are its latency.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Basis {
    Steps,
    Kernels,
    WallTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Speed {
    pub command: usize,
    pub per_second: f64,
    pub latency: Distribution,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeasuredRun {
    pub key: RunKey,
    pub outcome: Result<RunFigures, Rejection>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunFigures {
    /// The time on the run's timeline in which all its commands were steady.
    pub stretch: Span,
    /// One for each command of the run.
    pub speeds: Vec<Speed>,
    pub caveats: Vec<Caveat>,
}

/// Why a run does not count.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rejection {
    Failed(RunFailure),
    /// Holds the reader's own words.
    Unreadable(String),
    NotJoined {
        command: usize,
    },
    OtherCap {
        command: usize,
        found: f64,
    },
    JoinedOtherDaemon {
        command: usize,
    },
    NeverAlone {
        command: usize,
    },
    NeverTogether,
    SeparateGpus,
    TooLittleWork {
        command: usize,
        basis: Basis,
    },
}

/// Something that a run's figures should be read with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Caveat {
    JoiningUnchecked { command: usize },
    OtherKernels { command: usize },
    OthersOnGpu,
}

impl Rejection {
    /// Whether the run went wrong, as opposed to having too little in it to measure.
    pub fn is_failure(&self) -> bool {
        !matches!(
            self,
            Self::NeverAlone { .. } | Self::NeverTogether | Self::TooLittleWork { .. }
        )
    }
}
