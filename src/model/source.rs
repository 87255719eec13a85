//! Everything read from one file, on that file's own clock, and the ids that point into it.

use std::path::PathBuf;

use super::{
    Counter, EventType, EventTypeId, GpuInfo, MpsClues, MpsRecord, Names, Ns, ProcessInfo, Span, Track, Warnings,
};

/// Stays with a source while others are opened and closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GpuRef {
    pub source: SourceId,
    pub gpu: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ProcessKey {
    Traced {
        source: SourceId,
        process: usize,
    },
    /// Known only from an MPS log. `joined` is on that log's clock, and tells reused pids apart.
    Logged {
        source: SourceId,
        pid: u32,
        joined: Ns,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TrackRef {
    pub source: SourceId,
    pub track: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EventRef {
    pub track: TrackRef,
    pub row: u32,
    pub index: u32,
}

/// How a source's times relate to the wall clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clock {
    /// Adding `anchor` gives nanoseconds since 1970 in UTC.
    Utc { anchor: Ns },
    /// Nanoseconds since 1970 on a wall clock whose time zone is not given.
    Local,
    #[default]
    Unanchored,
}

#[derive(Debug, Default)]
pub struct Source {
    pub path: PathBuf,
    /// The name in `summary --json`.
    pub format: &'static str,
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
    pub gpus: Vec<GpuInfo>,
    pub processes: Vec<ProcessInfo>,
    pub names: Names,
    pub event_types: Vec<EventType>,
    pub tracks: Vec<Track>,
    pub counters: Vec<Counter>,
    pub mps_clues: MpsClues,
    pub mps_records: Vec<MpsRecord>,
    pub warnings: Warnings,
}

impl Source {
    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy().into_owned()
    }

    pub fn event_type(&self, id: EventTypeId) -> &EventType {
        &self.event_types[id.0 as usize]
    }

    /// The time that this source's own tool shows as zero.
    pub fn zero(&self) -> Ns {
        if self.counts_from_start { 0 } else { self.bounds.start }
    }

    /// From the first kernel or graph to the last.
    pub fn work_bounds(&self) -> Option<Span> {
        Span::hull_of(self.tracks.iter().filter(|track| track.is_work()).filter_map(Track::bounds))
    }

    /// Whether both have the same processes on the same identified GPUs over exactly the same time.
    pub fn looks_like_copy_of(&self, other: &Self) -> bool {
        (self.clock, self.bounds, &self.host, &self.gpus, &self.processes)
            == (other.clock, other.bounds, &other.host, &other.gpus, &other.processes)
            && self.gpus.iter().any(|gpu| gpu.uuid.is_some())
    }

    /// Whether it has samples or MPS lines alone.
    pub fn is_log(&self) -> bool {
        self.tracks.is_empty()
    }
}
