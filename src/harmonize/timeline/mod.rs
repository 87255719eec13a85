//! The result of harmonizing: every source on one clock, and their GPUs and processes joined.
//!
//! Its times are nanoseconds after the start of the earliest source. Events stay in their sources,
//! on those sources' own clocks, and are moved by an offset as they are read.

mod alignment;
mod cluster;
mod event;
mod gpu;
mod ncu_report;
mod placed;
mod process;
mod worker;

use std::collections::BTreeMap;
use std::sync::Arc;

use typed_index_collections::TiVec;

pub use alignment::{Alignment, AlignmentMethod, WallClock};
pub use cluster::Cluster;
pub use event::{Event, FoundEvent};
pub use gpu::{Gpu, GpuTitle, Gpus, gpu_with_member, unknown_gpu};
pub use ncu_report::NcuReport;
pub use placed::{Placed, PlacedSources, Sources};
pub use process::Process;
pub use worker::{TaskCounts, Worker, WorkerTask};

use super::ids::{GpuId, RunId, ServerId};
use super::mps::server::{Server, WaitingClient};
use crate::model::{
    Counter, CounterRef, EventRef, Note, Ns, OverviewSteps, ProcessKey, Source, SourceId, Span,
    StreamRef, Track, TrackRef,
};

pub struct Timeline {
    pub sources: PlacedSources,
    /// The open sources that have no times. They are not among `sources`.
    pub ncu_reports: BTreeMap<SourceId, NcuReport>,
    /// Absent where no source is tied to a wall clock, and in a comparison.
    pub wall_clock: Option<WallClock>,
    pub gpus: TiVec<GpuId, Gpu>,
    pub servers: TiVec<ServerId, Server>,
    pub waiting_clients: Vec<WaitingClient>,
    /// Where the data lies. There are several only if the gaps would leave each a sliver.
    pub clusters: Vec<Cluster>,
    pub bounds: Span,
    /// The names of the runs of a comparison. Each has its own GPUs, so no figure spans two.
    pub runs: TiVec<RunId, String>,
    pub stream_names: BTreeMap<StreamRef, String>,
    /// The time of which the large sources have something in memory. Absent where that is all.
    pub span_in_memory: Option<Span>,
    /// Present if any events and samples are placeholders. Then nothing may be said of single ones.
    pub overview_steps: Option<OverviewSteps>,
}

impl Timeline {
    pub fn source(&self, id: SourceId) -> &Source {
        &self.sources[&id].source
    }

    /// Every open source, with or without times, in the order in which they were opened.
    pub fn open_sources(&self) -> impl Iterator<Item = &Source> {
        let mut all = BTreeMap::<SourceId, &Source>::new();
        for (&id, placed) in &self.sources {
            all.insert(id, &placed.source);
        }
        for (&id, report) in &self.ncu_reports {
            all.insert(id, &report.source);
        }
        all.into_values()
    }

    /// Whether nothing that is open has any times.
    pub fn has_only_ncu_reports(&self) -> bool {
        self.sources.is_empty() && !self.ncu_reports.is_empty()
    }

    /// What is added to a source's times to give the timeline's.
    pub fn offset(&self, id: SourceId) -> Ns {
        self.sources[&id].alignment.offset
    }

    pub fn track(&self, track: TrackRef) -> &Track {
        &self.source(track.source).tracks[track.track]
    }

    /// The tracks of all sources.
    pub fn tracks(&self) -> impl Iterator<Item = TrackRef> + '_ {
        self.sources.iter().flat_map(|(&source, placed)| {
            let ids = placed.source.tracks.keys();
            ids.map(move |track| TrackRef { source, track })
        })
    }

    /// The stream whose kernels or copies a track holds.
    pub fn stream_of(&self, track: TrackRef) -> Option<StreamRef> {
        let key = self.track(track).key;
        Some(StreamRef {
            process: ProcessKey::Traced {
                source: track.source,
                process: key.process?,
            },
            stream: key.kind.stream()?.id,
        })
    }

    /// The name that the user gave a track's stream.
    pub fn stream_name(&self, track: TrackRef) -> Option<&str> {
        self.stream_names
            .get(&self.stream_of(track)?)
            .map(String::as_str)
    }

    pub fn counter(&self, counter: CounterRef) -> &Counter {
        &self.source(counter.source).counters[counter.counter]
    }

    pub fn event(&self, event: EventRef) -> Event<'_> {
        let placed = &self.sources[&event.track.source];
        let track = &placed.source.tracks[event.track.track];
        let row = &track.rows()[event.row as usize];
        let position = event.index as usize;

        Event {
            span: placed.on_timeline(row.span(position)),
            event_type: placed.source.event_type(row.type_id(position)),
            type_id: row.type_id(position),
            correlation: row.correlation(position),
            arguments: row.arguments(position),
            track,
            source: &placed.source,
        }
    }

    /// Visits each event of a track that is in flight at some time in `range`.
    pub fn for_each_event(&self, track: TrackRef, range: Span, mut visit: impl FnMut(FoundEvent)) {
        let offset = self.offset(track.source);

        for (row_number, row) in self.track(track).rows().iter().enumerate() {
            for position in row.spans().touching(range.shifted(-offset)) {
                let reference = EventRef {
                    track,
                    row: row_number as u32,
                    index: position as u32,
                };
                visit(FoundEvent {
                    reference,
                    span: row.span(position).shifted(offset),
                    row,
                });
            }
        }
    }

    /// Finds an event of another timeline in this one. Its position may differ, since each
    /// snapshot of a running recording is indexed anew.
    pub fn find_again(&self, other: &Self, event: EventRef) -> Option<EventRef> {
        let ours = &self.sources.get(&event.track.source)?.source;
        let theirs = &other.sources.get(&event.track.source)?.source;

        if Arc::ptr_eq(ours, theirs) {
            Some(event)
        } else {
            ours.find_again(theirs, event)
        }
    }

    /// Where a note is, unless its source is closed.
    pub fn span_of(&self, note: &Note) -> Option<Span> {
        let placed = self.sources.get(&note.source)?;
        Some(placed.on_timeline(note.span))
    }

    /// The process whose events a track holds, with the GPU under which it is shown.
    pub fn owner_of(&self, track: TrackRef) -> Option<(&Gpu, &Process)> {
        for gpu in &self.gpus {
            for process in &gpu.processes {
                if process.tracks.contains(&track) {
                    return Some((gpu, process));
                }
            }
        }
        None
    }

    /// A process's title, with its GPU where there are several.
    pub fn title_of(&self, gpu: &Gpu, process: &Process) -> String {
        if self.gpus.len() > 1 {
            format!("{}, {}", process.title, gpu.title)
        } else {
            process.title.clone()
        }
    }

    /// The end of a running recording's view, if one is open.
    pub fn live_edge(&self) -> Option<Ns> {
        let mut sources = self.sources.values();
        let live = sources.find(|placed| placed.source.coverage.is_live)?;
        Some(live.on_timeline(live.source.bounds).end)
    }

    /// Whether a running recording has seen the process end.
    pub fn has_left_live_view(&self, process: &Process) -> bool {
        let ProcessKey::Traced { source, process } = process.key else {
            return false;
        };

        let source = self.source(source);
        let seen = source.processes[process].seen.as_ref();
        source.coverage.is_live && seen.is_some_and(|seen| seen.has_ended)
    }

    /// Whether the view of a running recording has dropped its beginning.
    pub fn is_partial(&self) -> bool {
        self.sources
            .values()
            .any(|placed| placed.source.coverage.forgotten_before.is_some())
    }

    /// The first cluster with GPU work, or else the first of all.
    pub fn first_cluster(&self) -> Option<&Cluster> {
        let with_work = self.clusters.iter().find(|cluster| cluster.has_work);
        with_work.or(self.clusters.first())
    }

    /// What the window shows first.
    pub fn first_view(&self) -> Span {
        self.first_cluster()
            .map_or(self.bounds, |cluster| cluster.span)
    }
}
