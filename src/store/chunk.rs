//! One chunk: some events and samples of one source, with everything that they refer to.
//!
//! Serde writes a chunk's tables as JSON. The events and samples are skipped there, since `codec`
//! writes them as columns.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::block_figures::BlockFigures;
use super::facts::Facts;
use crate::model::{
    ArgumentTable, ArgumentsId, Arrangement, CounterId, CounterInfo, Detail, EventKind, Loss,
    MpsRecord, Ns, OriginalProcess, ProcessInfo, SourceProcessId, Span, TrackKey,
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
    /// Present in every chunk of a saved source, unless it is of version 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<SavedSlice>,
    /// Present in the last chunk of a saved source that has context switches.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub original_processes: Vec<OriginalProcess>,
    /// Present in a block of the overview, which is a chunk without events.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overview: Option<BlockFigures>,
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

    /// The time before which CUPTI had handed over all kernels. Later ones come in a later chunk.
    pub fn complete_until(&self) -> Ns {
        let mut until = self.span.end;
        for process in self.processes.values() {
            if let Some(seen) = &process.seen
                && let Some(undelivered) = seen.incomplete
                && !seen.has_ended
            {
                until = until.min(undelivered.start);
            }
        }
        until
    }

    pub fn sample_count(&self) -> usize {
        self.counters
            .iter()
            .map(|counter| counter.samples.len())
            .sum()
    }
}

/// What tells a reader how much time is lost with the other chunks of a saved source.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SavedSlice {
    /// The spans of the source's chunks fill these bounds.
    pub source_bounds: Span,
    /// When the last kernel, copy or turn of the earlier chunks ended.
    pub earlier_work_end: Ns,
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

impl StoredTrack {
    pub fn new(key: TrackKey, priority: Option<i32>, green_sms: Option<u32>) -> Self {
        Self {
            key,
            priority,
            green_sms,
            events: Vec::new(),
            has_arguments: false,
            arguments: ArgumentTable::default(),
        }
    }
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

impl StoredCounter {
    /// The same counter with other samples.
    pub fn with_samples(&self, has_holds: bool, samples: Vec<(Span, f64)>) -> Self {
        Self {
            id: self.id,
            info: self.info.clone(),
            has_holds,
            samples,
        }
    }
}
