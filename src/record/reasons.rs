//! What a recording stores in words, other than its warnings. `wording/recording.rs` has the words.

use super::labels::{NvmlQuery, SampledDevice};

/// A query that is never asked of a device again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SeriesOff {
    pub device: SampledDevice,
    pub query: NvmlQuery,
    pub reason: SeriesOffReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeriesOffReason {
    NotSupported,
    MissingFunction,
    NoPermission,
}

/// How the recorder learnt that an MPS server has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeenServerFault {
    StatusFromDaemon,
}

/// What an MPS server gives the clients of one namespace.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NamespaceSettings<'a> {
    /// Absent for the default namespace.
    pub namespace: Option<&'a str>,
    pub cap: Option<f64>,
    pub priority: Option<&'a str>,
    pub memory_limit: Option<&'a str>,
}

impl NamespaceSettings<'_> {
    pub fn is_empty(&self) -> bool {
        self.cap.is_none() && self.priority.is_none() && self.memory_limit.is_none()
    }
}
