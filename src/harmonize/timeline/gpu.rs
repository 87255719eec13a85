//! A GPU of the timeline, joined from what each source says about it.

use typed_index_collections::{TiSlice, TiVec};

use super::process::Process;
use super::worker::Worker;
use crate::harmonize::ids::{GpuId, ProcessId, RunId, ServerId};
use crate::model::{
    CounterRef, Evidence, GpuInfo, GpuRef, Intervals, SmPartition, SourceGpuId, SourceId, TrackRef,
};

pub type Gpus = TiSlice<GpuId, Gpu>;

/// One GPU or MIG instance. With no members, it is the group of things on no known GPU, or that of
/// HyperQueue's workers.
#[derive(Default)]
pub struct Gpu {
    /// The text of `title_parts`. [`Gpu::set_title`] keeps the two alike.
    pub title: String,
    pub title_parts: GpuTitle,
    pub run: RunId,
    pub info: GpuInfo,
    pub host: Option<String>,
    /// Its description in each source, kernel traces first.
    pub members: Vec<GpuRef>,
    /// The weakest link between the members, where there are several.
    pub identity: Option<Evidence>,
    pub processes: TiVec<ProcessId, Process>,
    /// The counters of the whole GPU. Those of one process are with that process.
    pub counters: Vec<CounterRef>,
    /// For each context, the turns that it had on the GPU.
    pub turn_tracks: Vec<TrackRef>,
    pub servers: Vec<ServerId>,
    /// Static MPS partitions, on the timeline's clock.
    pub partitions: Vec<SmPartition>,
    /// When a kernel trace of it was running and lost nothing. At other times, an absence of
    /// kernels does not mean that it was idle.
    pub traced: Intervals,
    /// When work on it is known to be missing.
    pub lost: Intervals,
    /// The part of `lost` in which its turns are missing, or all of a source.
    pub lost_turns_or_sources: Intervals,
}

/// `mps-70-30 · GPU 0 on node01` in its parts, so that a figure can change or drop one.
#[derive(Clone, Default)]
pub struct GpuTitle {
    /// Only in a comparison.
    pub run: Option<String>,
    pub name: String,
    pub host: Option<String>,
}

impl GpuTitle {
    pub fn text(&self) -> String {
        let mut text = self.name.clone();
        if let Some(host) = &self.host {
            text = format!("{text} on {host}");
        }
        if let Some(run) = &self.run {
            text = format!("{run} · {text}");
        }
        text
    }
}

impl Gpu {
    /// A group that is shown like a GPU, and has no members.
    pub fn group(name: &str) -> Self {
        let mut group = Self::default();
        group.set_title(GpuTitle {
            name: name.into(),
            ..GpuTitle::default()
        });
        group
    }

    pub fn set_title(&mut self, parts: GpuTitle) {
        self.title = parts.text();
        self.title_parts = parts;
    }

    /// Names it across rebuilds of the timeline. The group on no known GPU has no key.
    pub fn key(&self) -> Option<GpuRef> {
        self.members.first().copied()
    }

    /// Whether it is the group of HyperQueue's workers, which has no other processes.
    pub fn holds_workers(&self) -> bool {
        let first = self.processes.first();
        first.is_some_and(|process| process.worker.is_some())
    }

    pub fn workers(&self) -> impl Iterator<Item = (&Process, &Worker)> {
        let processes = self.processes.iter();
        processes.filter_map(|process| Some((process, process.worker.as_ref()?)))
    }

    /// The process that a track of turns belongs to, unless it belongs to none or to several.
    pub fn owner_of_turns(&self, track: TrackRef) -> Option<ProcessId> {
        let mut holders = self
            .processes
            .keys()
            .filter(|&id| self.processes[id].turns.tracks.contains(&track));

        match (holders.next(), holders.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    }

    /// When work of any other process may be missing, so that `process` is not known to be alone.
    pub fn lost_by_others(&self, process: ProcessId) -> Intervals {
        if self.lost.is_empty() {
            return Intervals::default();
        }

        let mut lost: Vec<_> = self.lost_turns_or_sources.iter().collect();
        for (id, other) in self.processes.iter_enumerated() {
            if id != process {
                lost.extend(other.lost.iter());
            }
        }
        Intervals::covering(lost)
    }

    /// The id that it has in a source, if that source describes it.
    pub(in crate::harmonize) fn id_in(&self, source: SourceId) -> Option<SourceGpuId> {
        let member = self.members.iter().find(|member| member.source == source)?;
        Some(member.gpu)
    }
}

/// The timeline's GPU that a source's GPU became. One with nothing to show became none.
pub fn gpu_with_member(gpus: &Gpus, source: SourceId, gpu: SourceGpuId) -> Option<GpuId> {
    gpus.position(|known| known.members.contains(&GpuRef { source, gpu }))
}

/// The group for things on no known GPU, which is always last while a timeline is being made.
pub fn unknown_gpu(gpus: &Gpus) -> GpuId {
    GpuId::new(gpus.len() - 1)
}
