//! The GPU, and perhaps the process, that a lane is about, with the way to their data.

use crate::analysis::{Analysis, GpuActivity, Place, Projection, Sharing};
use crate::harmonize::{Gpu, GpuId, Process, ProcessId, Timeline, Worker};
use crate::model::{CounterKind, CounterRef, Span};

#[derive(Clone, Copy)]
pub struct LaneOwner<'a> {
    pub analysis: &'a Analysis,
    pub gpu_id: GpuId,
    /// Absent for a lane of the whole GPU.
    pub process_id: Option<ProcessId>,
}

impl<'a> LaneOwner<'a> {
    pub fn whole_gpu(analysis: &'a Analysis, gpu_id: GpuId) -> Self {
        Self {
            analysis,
            gpu_id,
            process_id: None,
        }
    }

    pub fn with_process(self, process_id: ProcessId) -> Self {
        Self {
            process_id: Some(process_id),
            ..self
        }
    }

    pub fn is_process(self) -> bool {
        self.process_id.is_some()
    }

    pub fn timeline(self) -> &'a Timeline {
        &self.analysis.timeline
    }

    pub fn gpu(self) -> &'a Gpu {
        &self.timeline().gpus[self.gpu_id]
    }

    pub fn process(self) -> Option<&'a Process> {
        Some(&self.gpu().processes[self.process_id?])
    }

    /// The time that the live view has dropped, if the GPU is of a running recording.
    pub fn forgotten_time(self) -> Option<Span> {
        let mut members = self.gpu().members.iter();
        members.find_map(|member| {
            let placed = &self.timeline().sources[&member.source];
            let end = placed.source.coverage.forgotten_before?;
            Some(Span::new(0, end).shifted(placed.alignment.offset))
        })
    }

    pub fn worker(self) -> Option<&'a Worker> {
        self.process()?.worker.as_ref()
    }

    pub fn place(self) -> Option<Place> {
        Some(Place {
            gpu: self.gpu_id,
            process: self.process_id?,
        })
    }

    pub fn projection(self) -> Option<&'a Projection> {
        self.analysis.structure().projections.get(&self.place()?)
    }

    pub fn activity(self) -> &'a GpuActivity {
        &self.analysis.activity[self.gpu_id]
    }

    pub fn sharing(self) -> &'a Sharing {
        &self.analysis.sharing[self.gpu_id]
    }

    /// The time of which the GPU's sources speak. An extract's long events reach beyond it.
    pub fn exported_range(self) -> Span {
        self.timeline().within_extract_of(self.gpu(), Span::ALL)
    }

    /// The counters in which the driver sampled how busy the GPU was.
    pub fn driver_samples(self) -> impl Iterator<Item = CounterRef> + 'a {
        let counters = self.gpu().counters.iter().copied();
        counters.filter(move |&id| self.timeline().counter(id).info.kind == CounterKind::GpuUtil)
    }

    pub fn has_driver_samples(self) -> bool {
        self.driver_samples().next().is_some()
    }
}
