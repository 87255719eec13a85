//! One chunk: some events and samples of one source, with everything that they refer to.

use crate::model::{CounterId, SourceGpuId, SourceProcessId};
use std::collections::BTreeMap;
use typed_index_collections::TiVec;

use serde::{Deserialize, Serialize};

use crate::model::{
    Arrangement, Clock, CounterInfo, Detail, EventKind, Extract, GpuInfo, Loss, MpsClues,
    MpsRecord, Ns, Observed, ProcessInfo, Span, TIME_LIMIT, TrackKey, Warnings, is_plausible,
};

/// Process numbers index a list, which a bad number must not be able to blow up.
const MOST_PROCESSES: usize = 1 << 21;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Chunk {
    /// Which of the file's sources it belongs to.
    pub source: u32,
    pub facts: Facts,
    /// The time for which it speaks.
    pub span: Span,
    /// Those that it refers to or has news of, by their index in the source.
    pub processes: BTreeMap<SourceProcessId, ProcessInfo>,
    pub mps_records: Vec<MpsRecord>,
    pub names: Vec<String>,
    pub types: Vec<StoredType>,
    pub tracks: Vec<StoredTrack>,
    pub counters: Vec<StoredCounter>,
    pub arrangement: Option<Arrangement>,
    /// In the first and the last chunk of a saved source.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub index: Vec<IndexEntry>,
    /// In every chunk of a saved source.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub companions: Vec<Companion>,
    /// Whether the file or stream ends with it, as it should. It is in the chunk's header.
    #[serde(skip)]
    pub is_last: bool,
}

/// The part of one track that a chunk holds. It tells a reader what is lost with that chunk.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct IndexEntry {
    pub sequence: u64,
    pub track: TrackKey,
    pub span: Span,
}

/// Another source of the file that has work on one of this source's GPUs.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Companion {
    /// Its number in the file.
    pub source: u32,
    /// What this source lacks if that one is lost whole.
    pub loss: Loss,
}

/// What holds for the whole source. Every chunk repeats it, and the latest counts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// The parts of the path of a source that came from another file. Empty for a recording.
    pub name: Vec<String>,
    pub format: String,
    pub host: Option<String>,
    pub clock: Clock,
    pub resolution: Ns,
    pub counts_from_start: bool,
    pub utc_offset: Option<Ns>,
    pub gpus: TiVec<SourceGpuId, GpuInfo>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub holder_names: BTreeMap<u32, String>,
    pub mps_clues: MpsClues,
    pub observed: Observed,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assumed_interval: Option<Ns>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extract: Option<Extract>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub losses: Vec<Loss>,
    pub warnings: Warnings,
    /// Those of kinds that the first release lacks. It would refuse a chunk that had them in `warnings`.
    #[serde(skip_serializing_if = "Warnings::is_empty")]
    pub newer_warnings: Warnings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StoredType {
    pub kind: EventKind,
    /// An index into the chunk's names.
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
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StoredEvent {
    pub span: Span,
    /// An index into the chunk's types.
    pub type_index: u32,
    pub correlation: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredCounter {
    /// The same in every chunk of the source.
    pub id: CounterId,
    pub info: CounterInfo,
    /// Whether the samples say how long they are shown. A recorder cannot know that yet.
    pub has_holds: bool,
    /// NaN marks a query that failed.
    #[serde(skip)]
    pub samples: Vec<(Span, f64)>,
}

impl Chunk {
    pub fn event_count(&self) -> usize {
        self.tracks.iter().map(|track| track.events.len()).sum()
    }

    pub fn kernel_count(&self) -> usize {
        let events = self
            .tracks
            .iter()
            .filter(|track| track.key.gpu.is_some())
            .flat_map(|track| &track.events);
        events
            .filter(|event| self.types[event.type_index as usize].kind == EventKind::Kernel)
            .count()
    }

    pub fn sample_count(&self) -> usize {
        self.counters
            .iter()
            .map(|counter| counter.samples.len())
            .sum()
    }

    /// Whether every index points at something, and every time can be computed with.
    pub(super) fn is_sound(&self) -> bool {
        let (facts, observed) = (&self.facts, &self.facts.observed);
        let has_gpu = |gpu: &SourceGpuId| gpu.index() < facts.gpus.len();
        let has_process = |process: Option<SourceProcessId>| {
            process.is_none_or(|process| self.processes.contains_key(&process))
        };
        let seen = || {
            self.processes
                .values()
                .filter_map(|process| process.seen.as_ref())
        };
        let mut spans = (seen()
            .flat_map(|seen| [Some(seen.lifetime), seen.incomplete])
            .flatten())
        .chain(observed.servers.values().map(|server| server.lifetime))
        .chain(observed.partitions.values().map(|partition| partition.span))
        .chain(facts.kept)
        .chain(facts.losses.iter().map(|loss| loss.span))
        .chain(self.companions.iter().map(|companion| companion.loss.span))
        .chain(self.index.iter().map(|entry| entry.span))
        .chain([self.span]);
        let mut gpus = (seen().flat_map(|seen| &seen.gpus))
            .chain(observed.servers.values().flat_map(|server| &server.gpus))
            .chain(observed.partitions.values().map(|partition| &partition.gpu))
            .chain(self.tracks.iter().flat_map(|track| &track.key.gpu))
            .chain(self.counters.iter().map(|counter| &counter.info.gpu));
        let mut offsets = [Some(facts.resolution), facts.utc_offset]
            .into_iter()
            .flatten()
            .chain(
                observed
                    .remote_clock
                    .iter()
                    .flat_map(|clock| [clock.ahead, clock.error]),
            );
        spans.all(is_possible)
            && gpus.all(has_gpu)
            && offsets.all(|offset| (-TIME_LIMIT / 2..TIME_LIMIT / 2).contains(&offset))
            && facts
                .extract
                .as_ref()
                .is_none_or(|extract| self.fits(extract))
            && self
                .mps_records
                .iter()
                .all(|record| is_plausible(record.time))
            && self
                .processes
                .keys()
                .all(|&process| process.index() < MOST_PROCESSES)
            && self
                .counters
                .iter()
                .all(|counter| has_process(counter.info.process))
            && self
                .types
                .iter()
                .all(|stored| (stored.name as usize) < self.names.len())
            && self.tracks.iter().all(|track| {
                has_process(track.key.process)
                    && track
                        .events
                        .iter()
                        .all(|event| (event.type_index as usize) < self.types.len())
            })
    }

    fn fits(&self, extract: &Extract) -> bool {
        is_possible(extract.range)
            && extract.processes.iter().all(|original| {
                self.processes.contains_key(&original.process)
                    && original.gpu.index() < self.facts.gpus.len()
                    && is_possible(original.bounds)
                    && original.earlier_work_end.is_none_or(is_plausible)
            })
    }
}

fn is_possible(span: Span) -> bool {
    span.start <= span.end && is_plausible(span.start) && is_plausible(span.end)
}
