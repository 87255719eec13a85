//! The harmonized result. Its times are nanoseconds after the start of the earliest source.

use super::ids::{GpuId, ProcessId, RunId, ServerId};
use crate::model::{CounterRef, EventTypeId};
use std::collections::BTreeMap;
use std::sync::Arc;
use typed_index_collections::TiVec;

use super::clock::WallClock;
use super::{Alignment, Cluster, Membership, Server, Turns, WaitingClient};
use crate::model::{
    Counter, EventRef, EventType, Evidence, GpuInfo, GpuRef, Intervals, Note, Ns, OriginalProcess,
    ProcessKey, Row, SmPartition, Source, SourceId, Span, TIME_LIMIT, Track, TrackRef, Warning,
    Warnings, sms_under_cap,
};
use crate::text::counted;

pub type PlacedSources = BTreeMap<SourceId, Placed>;

pub struct Timeline {
    pub sources: PlacedSources,
    pub wall_clock: Option<WallClock>,
    pub gpus: TiVec<GpuId, Gpu>,
    pub servers: TiVec<ServerId, Server>,
    pub waiting_clients: Vec<WaitingClient>,
    /// Where the data lies. Several only if the gaps between them would leave each a sliver.
    pub clusters: Vec<Cluster>,
    pub bounds: Span,
    /// The names of the runs of a comparison. Each has its own GPUs, so no figure spans two.
    pub runs: TiVec<RunId, String>,
}

pub struct Placed {
    pub source: Arc<Source>,
    pub alignment: Alignment,
    /// Those that arise among the other sources.
    pub(super) placement_warnings: Warnings,
}

impl Placed {
    pub fn bounds(&self) -> Span {
        self.source
            .coverage
            .kept
            .unwrap_or(self.source.bounds)
            .shifted(self.alignment.offset)
    }

    /// Whether it is a log that another tool sampled.
    pub(super) fn is_monitor(&self) -> bool {
        self.source.is_log() && !self.source.is_recording()
    }

    /// Whether something that it saw during `own` may have been there during `other`. A snapshot is often taken
    /// minutes before or after a run, or has no time at all.
    pub(super) fn could_meet(&self, own: Span, other: Span) -> bool {
        let is_snapshot =
            self.is_monitor() && self.source.bounds.duration() <= 2 * crate::model::SECOND;
        (self.is_monitor() && self.alignment.is_guess())
            || own
                .padded(if is_snapshot {
                    10 * crate::model::MINUTE
                } else {
                    0
                })
                .meets(other)
    }

    /// Where the time that its own tool calls zero lies.
    pub fn start(&self) -> Ns {
        self.source
            .zero()
            .saturating_add(self.alignment.offset)
            .max(-TIME_LIMIT)
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        self.source
            .warnings
            .all()
            .iter()
            .chain(self.placement_warnings.all())
    }
}

/// One GPU or MIG instance. With no members, it is the group of things on no known GPU.
#[derive(Default)]
pub struct Gpu {
    pub title: String,
    pub run: RunId,
    pub info: GpuInfo,
    pub host: Option<String>,
    /// Its description in each source, kernel traces first.
    pub members: Vec<GpuRef>,
    /// The weakest link between the members, where there are several.
    pub identity: Option<Evidence>,
    pub processes: TiVec<ProcessId, Process>,
    pub counters: Vec<CounterRef>,
    pub turn_tracks: Vec<TrackRef>,
    pub servers: Vec<ServerId>,
    /// Static MPS partitions, on the timeline's clock.
    pub partitions: Vec<SmPartition>,
    /// When a kernel trace of it was running and lost nothing. Outside that, no kernels does not mean idle.
    pub traced: Intervals,
    /// When work on it is known to be missing.
    pub lost: Intervals,
    /// The part of that which is of turns, or of a source that is lost whole.
    pub lost_turns_or_sources: Intervals,
}

impl Gpu {
    pub fn key(&self) -> Option<GpuRef> {
        self.members.first().copied()
    }

    /// `NVIDIA A10G · 80 SMs · node01`
    pub fn description(&self) -> String {
        let sms = self
            .info
            .sm_count
            .map(|count| format!("{count} {}", self.info.sm_noun()));
        [self.info.name.clone(), sms, self.host.clone()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" · ")
    }
}

/// A process on one GPU. One that uses several appears on each, under the same key.
pub struct Process {
    pub key: ProcessKey,
    pub pid: Option<u32>,
    pub name: Option<String>,
    /// Tells it from the other processes on its GPU.
    pub title: String,
    pub rank: Option<u32>,
    pub is_mixed: bool,
    /// Such a process cannot be an MPS client.
    pub is_graphics_only: bool,
    /// Whether a profiler or the recorder's agent watched it from inside, even if no event of it is left.
    pub is_traced: bool,
    pub tracks: Vec<TrackRef>,
    /// From its first event on the GPU to its last.
    pub gpu_bounds: Option<Span>,
    /// When a recording saw it on a GPU.
    pub lifetime: Option<Span>,
    /// The stretch whose kernels CUPTI had yet to hand to a recorder.
    pub incomplete: Option<Span>,
    /// When its work on this GPU may be missing, for that or any other reason.
    pub lost: Intervals,
    pub counters: Vec<CounterRef>,
    pub membership: Membership,
    pub turns: Turns,
    /// What an extract remembers of it, on that source's own clock.
    pub original: Option<OriginalProcess>,
    /// Whether context switches show it holding the GPU, while no trace has its work.
    pub is_untraced_neighbour: bool,
}

impl Process {
    pub(super) fn new(key: ProcessKey, pid: Option<u32>) -> Self {
        Self {
            key,
            pid,
            name: None,
            title: String::new(),
            rank: None,
            is_mixed: false,
            is_graphics_only: false,
            is_traced: false,
            tracks: Vec::new(),
            gpu_bounds: None,
            lifetime: None,
            incomplete: None,
            lost: Intervals::default(),
            counters: Vec::new(),
            membership: Membership::Unknown,
            turns: Turns::NONE,
            original: None,
            is_untraced_neighbour: false,
        }
    }

    /// Whether it has lanes of events. An untraced neighbour's are its turns.
    pub fn has_events(&self) -> bool {
        !self.tracks.is_empty() || self.is_untraced_neighbour
    }

    /// Whether no source lists it as a process.
    pub fn is_known_only_from_switches(&self) -> bool {
        self.is_untraced_neighbour && self.lifetime.is_none()
    }

    /// The most SMs that MPS lets it use, where that is fewer than the GPU has.
    pub fn sm_ceiling(&self, gpu: &GpuInfo) -> Option<u32> {
        let (client, total) = (self.membership.client()?, gpu.sm_count?);
        client
            .partition_sms
            .or(client.cap.map(|cap| sms_under_cap(total, cap.percent)))
            .filter(|&sms| sms < total)
    }

    /// When it is known to have used the GPU.
    pub fn presence(&self) -> Option<Span> {
        self.gpu_bounds.or(self.lifetime)
    }

    /// Without the folders of a program that was started by its path.
    pub fn short_name(&self) -> Option<&str> {
        self.name.as_deref().map(|name| {
            name.rsplit('/')
                .find(|part| !part.is_empty())
                .unwrap_or(name)
        })
    }

    pub fn source(&self) -> SourceId {
        let (ProcessKey::Traced { source, .. } | ProcessKey::Logged { source, .. }) = self.key;
        source
    }
}

/// One event with all that it refers to.
pub struct Event<'a> {
    pub span: Span,
    pub event_type: &'a EventType,
    pub correlation: u32,
    pub track: &'a Track,
    pub source: &'a Source,
}

impl<'a> Event<'a> {
    pub fn full_name(&self) -> &'a str {
        self.source.names.full(self.event_type.name)
    }

    pub fn short_name(&self) -> &'a str {
        self.source.names.short(self.event_type.name)
    }
}

/// An event that a walk over a track came to. Its other facts are read only when asked for.
#[derive(Clone, Copy)]
pub struct FoundEvent<'a> {
    pub reference: EventRef,
    /// On the timeline's clock.
    pub span: Span,
    row: &'a Row,
}

impl FoundEvent<'_> {
    #[inline]
    pub fn type_id(self) -> EventTypeId {
        self.row.type_id(self.reference.index as usize)
    }

    #[inline]
    pub fn correlation(self) -> u32 {
        self.row.correlation(self.reference.index as usize)
    }
}

impl Timeline {
    pub fn source(&self, id: SourceId) -> &Source {
        &self.sources[&id].source
    }

    /// What turns a source's times into the timeline's.
    pub fn offset(&self, id: SourceId) -> Ns {
        self.sources[&id].alignment.offset
    }

    pub fn track(&self, track: TrackRef) -> &Track {
        &self.source(track.source).tracks[track.track]
    }

    /// What has to be said wherever simulated data shows.
    pub fn simulation_notice(&self) -> Option<&'static str> {
        match self
            .sources
            .values()
            .filter(|placed| placed.source.is_simulated())
            .count()
        {
            0 => None,
            count if count == self.sources.len() => {
                Some("Simulated: this comes from a teaching model, and was not measured.")
            }
            _ => Some(
                "Simulated in part: the GPUs called so come from a teaching model, and were not measured.",
            ),
        }
    }

    pub fn tracks(&self) -> impl Iterator<Item = TrackRef> + '_ {
        self.sources.iter().flat_map(|(&source, placed)| {
            placed
                .source
                .tracks
                .keys()
                .map(move |track| TrackRef { source, track })
        })
    }

    pub fn counter(&self, counter: CounterRef) -> &Counter {
        &self.source(counter.source).counters[counter.counter]
    }

    pub fn event(&self, event: EventRef) -> Event<'_> {
        let placed = &self.sources[&event.track.source];
        let track = &placed.source.tracks[event.track.track];
        let (row, index) = (&track.rows()[event.row as usize], event.index as usize);
        Event {
            span: row.span(index).shifted(placed.alignment.offset),
            event_type: placed.source.event_type(row.type_id(index)),
            correlation: row.correlation(index),
            track,
            source: &placed.source,
        }
    }

    /// The event that is `event` of another timeline, where a running recording may have had other indexes.
    pub fn find_again(&self, other: &Self, event: EventRef) -> Option<EventRef> {
        let [ours, theirs] = [self, other].map(|timeline| {
            timeline
                .sources
                .get(&event.track.source)
                .map(|placed| &placed.source)
        });
        if Arc::ptr_eq(ours?, theirs?) {
            Some(event)
        } else {
            ours?.find_again(theirs?, event)
        }
    }

    /// Where a note is, unless its source is closed.
    pub fn span_of(&self, note: &Note) -> Option<Span> {
        Some(
            note.span
                .shifted(self.sources.get(&note.source)?.alignment.offset),
        )
    }

    /// Visits each event of a track that is in flight at some time in `window`.
    pub fn for_each_event(&self, track: TrackRef, window: Span, mut visit: impl FnMut(FoundEvent)) {
        let offset = self.offset(track.source);

        for (row_number, row) in self.track(track).rows().iter().enumerate() {
            for position in row.spans().touching(window.shifted(-offset)) {
                visit(FoundEvent {
                    reference: EventRef {
                        track,
                        row: row_number as u32,
                        index: position as u32,
                    },
                    span: row.span(position).shifted(offset),
                    row,
                });
            }
        }
    }

    pub fn owner_of(&self, track: TrackRef) -> Option<(&Gpu, &Process)> {
        self.gpus.iter().find_map(|gpu| {
            Some((
                gpu,
                gpu.processes
                    .iter()
                    .find(|process| process.tracks.contains(&track))?,
            ))
        })
    }

    /// A process's title, with its GPU where there are several.
    pub fn title_of(&self, gpu: &Gpu, process: &Process) -> String {
        if self.gpus.len() > 1 {
            format!("{}, {}", process.title, gpu.title)
        } else {
            process.title.clone()
        }
    }

    /// Whether a running recording has more in its file than is shown.
    pub fn is_partial(&self) -> bool {
        self.sources
            .values()
            .any(|placed| placed.source.coverage.forgotten_before.is_some())
    }

    /// The first stretch of GPU work, or else of any data.
    pub fn first_cluster(&self) -> Option<&Cluster> {
        self.clusters
            .iter()
            .find(|cluster| cluster.has_work)
            .or(self.clusters.first())
    }

    /// What the window first shows.
    pub fn first_view(&self) -> Span {
        self.first_cluster()
            .map_or(self.bounds, |cluster| cluster.span)
    }

    /// `3 sources on one clock, ±1.00 ms`
    pub fn alignment_text(&self) -> String {
        let sources = counted(self.sources.len(), "source");
        match self
            .sources
            .values()
            .map(|placed| placed.alignment.uncertainty)
            .collect::<Option<Vec<_>>>()
        {
            _ if !self.runs.is_empty() => {
                format!("{} side by side", counted(self.runs.len(), "run"))
            }
            _ if self.sources.len() == 1 => sources,
            Some(errors) => format!(
                "{sources} on one clock, ±{}",
                crate::text::duration(errors.into_iter().max().unwrap_or(0))
            ),
            None => format!("{sources}, clock error unknown"),
        }
    }
}
