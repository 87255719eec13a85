//! One chunk: some events and samples of one source, with everything that they refer to.
//!
//! Serde writes a chunk's tables as JSON. The events and samples are skipped there, since `codec`
//! writes them as columns.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::facts::Facts;
use crate::model::{
    ArgumentTable, ArgumentsId, Arrangement, CounterId, CounterInfo, Detail, EventKind, Loss,
    MpsRecord, ProcessInfo, SourceProcessId, Span, TrackKey,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Chunk {
    /// The number of its source within the file.
    pub source: u32,
    pub facts: Facts,
    /// The time for which it speaks.
    pub span: Span,
    /// The processes that it refers to or has news of.
    pub processes: BTreeMap<SourceProcessId, ProcessInfo>,
    pub mps_records: Vec<MpsRecord>,
    pub names: Vec<String>,
    pub types: Vec<StoredType>,
    pub tracks: Vec<StoredTrack>,
    pub counters: Vec<StoredCounter>,
    /// Present in the last chunk of a saved file.
    pub arrangement: Option<Arrangement>,
    /// Present in the first and the last chunk of a saved source.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub index: Vec<IndexEntry>,
    /// Present in every chunk of a saved source.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub companions: Vec<Companion>,
    /// Whether the file or stream ends with it, as it should. This is stored in the header.
    #[serde(skip)]
    pub is_last: bool,
}

impl Chunk {
    pub fn event_count(&self) -> usize {
        self.tracks.iter().map(|track| track.events.len()).sum()
    }

    pub fn kernel_count(&self) -> usize {
        let is_kernel =
            |event: &&StoredEvent| self.types[event.type_index as usize].kind == EventKind::Kernel;

        let gpu_tracks = self.tracks.iter().filter(|track| track.key.gpu.is_some());
        gpu_tracks
            .flat_map(|track| &track.events)
            .filter(is_kernel)
            .count()
    }

    pub fn sample_count(&self) -> usize {
        self.counters
            .iter()
            .map(|counter| counter.samples.len())
            .sum()
    }
}

/// The part of one track that a chunk holds. It tells a reader what is lost with that chunk.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct IndexEntry {
    /// The number of the chunk.
    pub sequence: u64,
    pub track: TrackKey,
    pub span: Span,
}

/// Another source of the file that has work on one of this source's GPUs.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Companion {
    /// The other source's number in the file.
    pub source: u32,
    /// What this source lacks if the other is lost whole.
    pub loss: Loss,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StoredType {
    pub kind: EventKind,
    /// A position in the chunk's `names`.
    pub name: u32,
    pub detail: Detail,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredTrack {
    pub key: TrackKey,
    pub priority: Option<i32>,
    pub green_sms: Option<u32>,
    #[serde(skip)]
    pub events: Vec<StoredEvent>,
    /// Whether the body has `arguments` for this track.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_arguments: bool,
    #[serde(skip)]
    pub arguments: ArgumentTable,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StoredEvent {
    pub span: Span,
    /// A position in the chunk's `types`.
    pub type_index: u32,
    pub correlation: u32,
    /// Its list in the `arguments` of its track.
    pub arguments: ArgumentsId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredCounter {
    /// It is the same in every chunk of the source.
    pub id: CounterId,
    pub info: CounterInfo,
    /// Whether the samples say how long they are shown. A recorder cannot know that yet.
    pub has_holds: bool,
    /// Each value with its hold, or else with an empty span at its time. NaN marks a failed query.
    #[serde(skip)]
    pub samples: Vec<(Span, f64)>,
}
