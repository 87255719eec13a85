//! The events of one lane, packed into rows within which nothing overlaps.

use serde::{Deserialize, Serialize};

use super::{Row, SourceGpuId, SourceProcessId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stream {
    pub id: i64,
    pub context: i64,
    pub green_context: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RangeKind {
    GpuAnnotation,
    GpuSync,
    Nvtx,
    Mpi,
    Annotation,
    Operator,
    Python,
    /// From a Chrome trace of no known profiler.
    Other,
}

/// Lanes of a process appear by stream, and then in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum TrackKind {
    /// Kernels and whole graphs.
    Work(Stream),
    /// Copies and memsets.
    Transfers(Stream),
    /// `thread` is a stream for the kinds that lie on the GPU.
    Ranges {
        kind: RangeKind,
        thread: i64,
    },
    Calls {
        thread: i64,
    },
    /// When a context held the GPU. The pid is the host's, or 0 for another user.
    #[serde(rename = "Residency")]
    Turns {
        pid: u32,
        context: i64,
    },
}

impl TrackKind {
    pub fn stream(self) -> Option<Stream> {
        match self {
            Self::Work(stream) | Self::Transfers(stream) => Some(stream),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TrackKey {
    pub kind: TrackKind,
    pub process: Option<SourceProcessId>,
    pub gpu: Option<SourceGpuId>,
}

#[derive(Clone, Debug)]
pub struct Track {
    pub key: TrackKey,
    /// CUDA's stream priority: lower runs first.
    pub priority: Option<i32>,
    /// The SMs set aside for the stream's green context.
    pub green_sms: Option<u32>,
    rows: Vec<Row>,
}

impl Track {
    /// A track with no events yet.
    pub fn new(key: TrackKey) -> Self {
        Self {
            key,
            priority: None,
            green_sms: None,
            rows: Vec::new(),
        }
    }

    /// The same track with other events.
    pub fn with_rows(&self, rows: Vec<Row>) -> Self {
        Self { rows, ..*self }
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn bounds(&self) -> Option<Span> {
        Span::hull_of(self.rows.iter().filter_map(|row| row.spans().bounds()))
    }

    pub fn event_count(&self) -> usize {
        self.rows.iter().map(|row| row.len()).sum()
    }

    pub fn is_work(&self) -> bool {
        matches!(self.key.kind, TrackKind::Work(_))
    }
}
