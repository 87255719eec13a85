//! Names for a source and for the things in it, which stay valid when the timeline is rebuilt.

use serde::{Deserialize, Serialize};

use super::ids::{CounterId, SourceGpuId, SourceProcessId, TrackId};
use super::time::Ns;

/// Stays with a source while others are opened and closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SourceId(pub u32);

/// One source's description of a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GpuRef {
    pub source: SourceId,
    pub gpu: SourceGpuId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ProcessKey {
    /// One of the processes that a source lists.
    Traced {
        source: SourceId,
        process: SourceProcessId,
    },
    /// Known only from an MPS log or from context switches.
    Logged {
        source: SourceId,
        pid: u32,
        /// Tells apart processes that had the same pid. It is on the log's clock.
        joined: Ns,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TrackRef {
    pub source: SourceId,
    pub track: TrackId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CounterRef {
    pub source: SourceId,
    pub counter: CounterId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EventRef {
    pub track: TrackRef,
    /// The position of the event's row in the track.
    pub row: u32,
    /// The position of the event in that row.
    pub index: u32,
}

/// The streams of one process that have this number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StreamRef {
    pub process: ProcessKey,
    pub stream: i64,
}
