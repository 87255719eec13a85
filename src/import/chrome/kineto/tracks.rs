//! Puts Kineto's events on tracks, and finds the process that the GPU's work belongs to.
//!
//! The `pid` of an event on a GPU is its device, so nothing in it says whose it is. Such events are
//! given to a process without a name, until the whole trace shows which one made the CUDA calls.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::event::KinetoEvent;
use super::header::KinetoHeader;
use crate::import::chrome::event::ChromeEvent;
use crate::import::chrome::json::{integer, to_text};
use crate::import::chrome::warning::ChromeWarning;
use crate::import::final_checks::warn_if_no_kernels;
use crate::model::{
    ArgumentList, EventKind, EventType, GpuInfo, NameId, ProcessInfo, RangeKind, Source,
    SourceBuilder, SourceGpuId, SourceProcessId, Span, TrackKey, TrackKind,
};

pub struct KinetoTracks {
    /// The process that has all the work on the GPUs.
    gpu_owner: SourceProcessId,
    processes_by_pid: FxHashMap<u32, SourceProcessId>,
    gpus_by_index: FxHashMap<Option<u32>, SourceGpuId>,
    names_by_pid: FxHashMap<u32, String>,
    pids_calling_cuda: BTreeSet<u32>,
    pids_labelled_cpu: BTreeSet<u32>,
}

impl KinetoTracks {
    pub fn new(builder: &mut SourceBuilder) -> Self {
        Self {
            gpu_owner: builder.add_process(ProcessInfo::default()),
            processes_by_pid: FxHashMap::default(),
            gpus_by_index: FxHashMap::default(),
            names_by_pid: FxHashMap::default(),
            pids_calling_cuda: BTreeSet::new(),
            pids_labelled_cpu: BTreeSet::new(),
        }
    }

    pub fn note_metadata(&mut self, event: &ChromeEvent) {
        let Some(pid) = integer(event.pid) else {
            return;
        };

        if event.name == b"process_name" {
            self.names_by_pid.insert(pid, to_text(event.label));
        } else if event.name == b"process_labels" && event.label == b"CPU" {
            self.pids_labelled_cpu.insert(pid);
        }
    }

    #[inline]
    pub fn add(
        &mut self,
        event: &KinetoEvent,
        name: NameId,
        span: Span,
        arguments: ArgumentList,
        builder: &mut SourceBuilder,
    ) {
        let mut key = TrackKey {
            kind: event.track,
            process: Some(self.gpu_owner),
            gpu: None,
        };

        // The frames of threads that were running before the profiler started have pid 0. They stay
        // with the GPU's owner.
        if event.is_on_gpu() {
            key.gpu = Some(self.gpu_with(event.device.or(event.pid), builder));
        } else if let Some(pid @ 1..) = event.pid {
            key.process = Some(self.process_with(pid, builder));
            if event.kind == EventKind::Call {
                self.pids_calling_cuda.insert(pid);
            }
        }

        let track = builder.track(key);
        let type_id = builder.event_type(EventType {
            kind: event.kind,
            name,
            detail: event.detail,
        });
        builder.add_event_with_arguments(track, span, type_id, event.correlation, arguments);
    }

    fn gpu_with(&mut self, index: Option<u32>, builder: &mut SourceBuilder) -> SourceGpuId {
        *self.gpus_by_index.entry(index).or_insert_with(|| {
            builder.add_gpu(GpuInfo {
                index,
                ..GpuInfo::default()
            })
        })
    }

    fn process_with(&mut self, pid: u32, builder: &mut SourceBuilder) -> SourceProcessId {
        *self.processes_by_pid.entry(pid).or_insert_with(|| {
            builder.add_process(ProcessInfo {
                pid: Some(pid),
                ..ProcessInfo::default()
            })
        })
    }

    pub fn finish(self, header: &KinetoHeader, builder: &mut SourceBuilder) {
        let dropped = builder.clear_tracks(is_plain_track) as u64;
        let warnings = &mut builder.source.warnings;
        warnings.warn_many(ChromeWarning::PlainEventsInKineto, dropped);

        let candidates = self.pids_that_may_own_gpu_work();
        if candidates.len() > 1 {
            builder.source.processes[self.gpu_owner] = ProcessInfo {
                name: Some("Several processes".into()),
                is_several_processes: true,
                ..ProcessInfo::default()
            };
            builder.warn(ChromeWarning::MergedKinetoProcesses);
        } else {
            self.identify_gpu_owner(candidates.first().copied(), header, &mut builder.source);
        }

        for process in &mut builder.source.processes {
            if let Some(pid) = process.pid
                && process.name.is_none()
            {
                process.name = self.names_by_pid.get(&pid).cloned();
            }
        }
        warn_if_no_kernels(builder, "Profile with `ProfilerActivity.CUDA`");
    }

    /// Goes by the best evidence that the trace has.
    fn pids_that_may_own_gpu_work(&self) -> BTreeSet<u32> {
        if !self.pids_calling_cuda.is_empty() {
            self.pids_calling_cuda.clone()
        } else if !self.pids_labelled_cpu.is_empty() {
            self.pids_labelled_cpu.clone()
        } else {
            self.processes_by_pid.keys().copied().collect()
        }
    }

    /// Gives the GPU's owner its pid, and also the CPU's tracks with that pid.
    fn identify_gpu_owner(&self, pid: Option<u32>, header: &KinetoHeader, source: &mut Source) {
        source.processes[self.gpu_owner] = ProcessInfo {
            pid,
            rank: header.rank,
            world_size: header.world_size,
            ..ProcessInfo::default()
        };

        let same_process = pid.and_then(|pid| self.processes_by_pid.get(&pid).copied());
        for track in &mut source.tracks {
            if track.key.process == same_process {
                track.key.process = Some(self.gpu_owner);
            }
        }
    }
}

/// Whether a track has events that were read before the trace turned out to be Kineto's.
fn is_plain_track(key: TrackKey) -> bool {
    matches!(
        key.kind,
        TrackKind::Ranges {
            kind: RangeKind::Other,
            ..
        }
    )
}
