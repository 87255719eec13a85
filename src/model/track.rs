//! A track: the events of one stream, thread or context, packed into rows in which none overlap.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::arguments::ArgumentTable;
use super::ids::{SourceGpuId, SourceProcessId};
use super::row::Row;
use super::time::Span;

/// A CUDA stream, by the ids that its process gave it and its contexts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stream {
    pub id: i64,
    pub context: i64,
    pub green_context: Option<i64>,
}

impl Stream {
    /// The id of all the streams of a process together, in a file that does not tell them apart.
    pub const UNKNOWN_ID: i64 = -1;

    pub fn known_id(self) -> Option<i64> {
        (self.id != Self::UNKNOWN_ID).then_some(self.id)
    }
}

/// Where a track's named ranges come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RangeKind {
    /// The user's annotations, as PyTorch projects them onto a stream.
    GpuAnnotation,
    /// Waits for a stream or an event.
    GpuSync,
    Nvtx,
    Mpi,
    /// The user's annotations on a thread.
    Annotation,
    /// A framework's operators, such as `aten::mm`.
    Operator,
    /// Calls of Python functions.
    Python,
    /// From a Chrome trace of no known profiler.
    Other,
}

/// What a context switch gives as the pid of any process of another user.
pub const HIDDEN_PID: u32 = 0;

/// What a track holds. The lanes of a process appear by stream, and then in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum TrackKind {
    /// Kernels and whole graphs.
    Work(Stream),
    /// Copies and memsets.
    Transfers(Stream),
    /// Named ranges. `thread` is a stream for the kinds that lie on the GPU.
    Ranges { kind: RangeKind, thread: i64 },
    /// API calls.
    Calls { thread: i64 },
    /// When a context held the GPU. The pid is the host's, or [`HIDDEN_PID`].
    #[serde(rename = "Residency")]
    Turns { pid: u32, context: i64 },
}

impl TrackKind {
    pub fn stream(self) -> Option<Stream> {
        match self {
            Self::Work(stream) | Self::Transfers(stream) => Some(stream),
            Self::Ranges { .. } | Self::Calls { .. } | Self::Turns { .. } => None,
        }
    }
}

/// Tells a track from the others of its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TrackKey {
    pub kind: TrackKind,
    pub process: Option<SourceProcessId>,
    pub gpu: Option<SourceGpuId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Track {
    pub key: TrackKey,
    /// CUDA's stream priority: lower runs first.
    pub priority: Option<i32>,
    /// The SMs set aside for the stream's green context.
    pub green_sms: Option<u32>,
    rows: Vec<Row>,
    arguments: Arc<ArgumentTable>,
    /// Present if only some of its events are in memory.
    bounds_in_file: Option<Span>,
}

impl Track {
    /// A track with no events yet.
    pub fn new(key: TrackKey) -> Self {
        Self {
            key,
            priority: None,
            green_sms: None,
            rows: Vec::new(),
            arguments: Arc::default(),
            bounds_in_file: None,
        }
    }

    /// The same track with other events.
    pub fn with_rows(&self, rows: Vec<Row>) -> Self {
        Self {
            rows,
            arguments: self.arguments.clone(),
            bounds_in_file: None,
            ..*self
        }
    }

    /// Makes it a part of a track with these bounds. It keeps a row, and so a lane, even in a part
    /// that has none of its events.
    pub fn make_part_of(&mut self, bounds_in_file: Span) {
        self.bounds_in_file = Some(bounds_in_file);
        if self.rows.is_empty() {
            self.rows.push(Row::default());
        }
    }

    /// The same track with the table that its events' arguments are in.
    pub fn with_arguments(self, table: ArgumentTable) -> Self {
        Self {
            arguments: Arc::new(table.finish()),
            ..self
        }
    }

    pub fn arguments(&self) -> &ArgumentTable {
        &self.arguments
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// From the start of its first event to the end of its last, whether or not they are in memory.
    pub fn bounds(&self) -> Option<Span> {
        let of_rows = self.rows.iter().filter_map(|row| row.spans().bounds());
        self.bounds_in_file.or_else(|| Span::hull_of(of_rows))
    }

    pub fn event_count(&self) -> usize {
        self.rows.iter().map(Row::len).sum()
    }

    /// Whether it has the events of any number of streams, which its file does not tell apart.
    pub fn has_unknown_streams(&self) -> bool {
        let stream = self.key.kind.stream();
        stream.is_some_and(|stream| stream.known_id().is_none())
    }

    /// Whether it holds kernels, graphs, copies or memsets.
    pub fn is_of_stream(&self) -> bool {
        self.key.kind.stream().is_some()
    }

    pub fn is_calls(&self) -> bool {
        matches!(self.key.kind, TrackKind::Calls { .. })
    }

    pub fn is_work(&self) -> bool {
        matches!(self.key.kind, TrackKind::Work(_))
    }
}
