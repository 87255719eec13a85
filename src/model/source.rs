//! Everything read from one file, on that file's own clock, and the ids that point into it.

use super::{CounterId, SourceGpuId, SourceProcessId, TrackId};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use typed_index_collections::TiVec;

use serde::{Deserialize, Serialize};

use super::{
    Counter, Coverage, EventType, EventTypeId, GpuInfo, Loss, LossScope, MpsClues, MpsRecord,
    Names, Ns, Observed, OriginalProcess, ProcessInfo, Span, Track, Warnings,
};

/// The format of what gpulanes recorded itself, in `summary --json`.
pub const RECORDING_FORMAT: &str = "gpulanes";
pub const SIMULATION_FORMAT: &str = "simulation";

/// Stays with a source while others are opened and closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SourceId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GpuRef {
    pub source: SourceId,
    pub gpu: SourceGpuId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ProcessKey {
    Traced {
        source: SourceId,
        process: SourceProcessId,
    },
    /// Known only from an MPS log or from context switches. `joined` is on the log's clock, and tells reused pids apart.
    Logged {
        source: SourceId,
        pid: u32,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EventRef {
    pub track: TrackRef,
    pub row: u32,
    pub index: u32,
}

/// How a source's times relate to the wall clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Clock {
    /// Adding `anchor` gives nanoseconds since 1970 in UTC.
    Utc { anchor: Ns },
    /// Nanoseconds since 1970 on a wall clock whose time zone is not given.
    Local,
    #[default]
    Unanchored,
}

#[derive(Clone, Debug, Default)]
pub struct Source {
    /// For a source that was saved with others, its name under the path of that file.
    pub path: PathBuf,
    /// That file.
    pub saved_in: Option<PathBuf>,
    /// The name in `summary --json`.
    pub format: String,
    pub host: Option<String>,
    pub clock: Clock,
    /// The step of the file's time stamps.
    pub resolution: Ns,
    /// Whether time 0 is the start of the capture. Otherwise the first record is.
    pub counts_from_start: bool,
    /// How far the host's wall clock was ahead of UTC.
    pub utc_offset: Option<Ns>,
    /// From the first record to the last.
    pub bounds: Span,
    pub gpus: TiVec<SourceGpuId, GpuInfo>,
    pub processes: TiVec<SourceProcessId, ProcessInfo>,
    /// By pid, the names of the processes that its context switches show, traced or not.
    pub holder_names: BTreeMap<u32, String>,
    pub names: Names,
    pub event_types: TiVec<EventTypeId, EventType>,
    pub tracks: TiVec<TrackId, Track>,
    pub counters: TiVec<CounterId, Counter>,
    pub mps_clues: MpsClues,
    pub mps_records: Vec<MpsRecord>,
    pub observed: Observed,
    /// For a simulation, what it was made from, as TOML.
    pub scenario: Option<String>,
    /// For a log without times, the step that its rows were given.
    pub assumed_interval: Option<Ns>,
    pub coverage: Coverage,
    pub warnings: Warnings,
}

impl Source {
    /// The file on disk that it was read from.
    pub fn file(&self) -> &Path {
        self.saved_in.as_ref().unwrap_or(&self.path)
    }

    pub fn file_name(&self) -> String {
        self.path
            .file_name()
            .unwrap_or(self.path.as_os_str())
            .to_string_lossy()
            .into_owned()
    }

    pub fn event_type(&self, id: EventTypeId) -> &EventType {
        &self.event_types[id]
    }

    /// The time that this source's own tool shows as zero.
    pub fn zero(&self) -> Ns {
        if self.counts_from_start {
            0
        } else {
            self.bounds.start
        }
    }

    /// From the first kernel or graph to the last.
    pub fn work_bounds(&self) -> Option<Span> {
        Span::hull_of(
            self.tracks
                .iter()
                .filter(|track| track.is_work())
                .filter_map(Track::bounds),
        )
    }

    /// The time that it has kept, whether or not data is lost within it.
    pub fn covered_span(&self) -> Span {
        let whole = self.bounds.hull(Span::new(self.zero(), self.zero()));
        let kept = self.coverage.kept.unwrap_or(whole);
        Span::new(
            self.coverage
                .forgotten_before
                .unwrap_or(kept.start)
                .min(kept.end),
            kept.end,
        )
    }

    /// All that is known to be missing, with the kernels that CUPTI had yet to hand to a recorder.
    pub fn losses(&self) -> impl Iterator<Item = Loss> + '_ {
        let undelivered = self
            .processes
            .iter_enumerated()
            .filter_map(|(index, process)| {
                let span = process.seen.as_ref()?.incomplete?;
                Some(Loss {
                    span,
                    scope: LossScope::Process(index),
                })
            });
        self.coverage.losses.iter().copied().chain(undelivered)
    }

    /// The event of this source that is `event` of an earlier state of it, which may have had other indexes.
    pub fn find_again(&self, earlier: &Self, event: EventRef) -> Option<EventRef> {
        let old = earlier.tracks.get(event.track.track)?;
        let row = old.rows().get(event.row as usize)?;
        let (span, correlation) = (
            row.span(event.index as usize),
            row.correlation(event.index as usize),
        );
        let (track, new) = self
            .tracks
            .iter_enumerated()
            .find(|(_, track)| track.key == old.key)?;
        new.rows().iter().enumerate().find_map(|(row_index, row)| {
            let mut near = row.spans().touching(Span::new(span.start, span.start + 1));
            let index = near
                .find(|&index| row.span(index) == span && row.correlation(index) == correlation)?;
            let track = TrackRef {
                track,
                ..event.track
            };
            Some(EventRef {
                track,
                row: row_index as u32,
                index: index as u32,
            })
        })
    }

    /// Whether both have the same processes on the same identified GPUs over exactly the same time.
    pub fn looks_like_copy_of(&self, other: &Self) -> bool {
        (
            self.clock,
            self.bounds,
            &self.host,
            &self.gpus,
            &self.processes,
        ) == (
            other.clock,
            other.bounds,
            &other.host,
            &other.gpus,
            &other.processes,
        ) && self.gpus.iter().any(|gpu| gpu.uuid.is_some())
    }

    /// A copy with other events and samples, which spares copying its own.
    pub fn with_lanes(
        &self,
        tracks: TiVec<TrackId, Track>,
        counters: TiVec<CounterId, Counter>,
    ) -> Self {
        Self {
            path: self.path.clone(),
            saved_in: self.saved_in.clone(),
            format: self.format.clone(),
            host: self.host.clone(),
            gpus: self.gpus.clone(),
            processes: self.processes.clone(),
            holder_names: self.holder_names.clone(),
            names: self.names.clone(),
            event_types: self.event_types.clone(),
            tracks,
            counters,
            mps_clues: self.mps_clues.clone(),
            mps_records: self.mps_records.clone(),
            observed: self.observed.clone(),
            scenario: None,
            coverage: self.coverage.clone(),
            warnings: self.warnings.clone(),
            ..*self
        }
    }

    pub fn is_recording(&self) -> bool {
        self.format == RECORDING_FORMAT
    }

    pub fn is_simulated(&self) -> bool {
        self.gpus.iter().any(|gpu| gpu.is_simulated)
    }

    /// Whether it has samples or MPS lines alone.
    pub fn is_log(&self) -> bool {
        self.tracks.is_empty() && self.original_processes().is_empty()
    }

    /// The pids of the processes that have events, or had some in the original of an extract.
    pub fn traced_pids(&self) -> BTreeSet<u32> {
        let mut pids = BTreeSet::new();
        for process in self.tracks.iter().filter_map(|track| track.key.process) {
            pids.extend(self.processes[process].pid);
        }

        if let Some(extract) = &self.coverage.extract {
            pids.extend(&extract.traced_pids);
        }
        pids
    }

    /// Empty unless it is an extract.
    pub fn original_processes(&self) -> &[OriginalProcess] {
        self.coverage
            .extract
            .as_ref()
            .map_or(&[], |extract| &extract.processes)
    }
}
