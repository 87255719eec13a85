//! Adds a capture's kernels, whole graphs, copies and memsets to the source.

use super::capture::Capture;
use super::records::{GlobalId, GpuWork, WorkPlacement};
use crate::import::event_detail::bytes_detail;
use crate::import::profiler_warning::ProfilerWarning;
use crate::model::{
    ArgumentBuffer, CopyMemories, Detail, EventKind, EventType, Stream, TrackKey, TrackKind,
    copy_name,
};

impl Capture<'_> {
    #[inline]
    pub fn add_gpu_work(&mut self, placement: &WorkPlacement, work: &GpuWork) {
        let event_type = self.type_of_work(work);
        let Some(span) = self.span_or_warn(placement.times) else {
            return;
        };

        let key = self.track_of_work(placement, work);
        let track = self.builder.track(key);
        let type_id = self.builder.event_type(event_type);
        let correlation = placement.correlation.unwrap_or(0) as u32;
        let arguments = arguments_of(work);
        self.builder
            .add_event_with_arguments(track, span, type_id, correlation, arguments.list());
    }

    #[inline]
    fn track_of_work(&mut self, placement: &WorkPlacement, work: &GpuWork) -> TrackKey {
        let stream = Stream {
            id: placement.stream.unwrap_or(0),
            context: placement.context.unwrap_or(0),
            // Without a green context, this is 0 in some files and absent in others.
            green_context: placement.green_context.filter(|&id| id != 0),
        };
        let kind = match work {
            GpuWork::Kernel(_) | GpuWork::Graph { .. } => TrackKind::Work(stream),
            GpuWork::Copy { .. } | GpuWork::Memset { .. } => TrackKind::Transfers(stream),
        };

        let process = self.processes.of_event(placement.process, self.builder);
        let pid = placement.process.map(GlobalId::pid);
        let ordinal = placement.ordinal.unwrap_or(0);
        let gpu = self.gpus.of_event(pid, ordinal, self.builder);

        TrackKey {
            kind,
            process: Some(process),
            gpu: Some(gpu),
        }
    }

    #[inline]
    fn type_of_work(&mut self, work: &GpuWork) -> EventType {
        match *work {
            GpuWork::Kernel(kernel) => {
                let name = kernel.name.or(kernel.short_name);
                EventType {
                    kind: EventKind::Kernel,
                    name: self.names.of_kernel(name, self.builder),
                    detail: kernel.launch.detail(),
                }
            }
            GpuWork::Graph { id } => {
                self.builder.warn(ProfilerWarning::GraphsTracedWhole);
                let name = format!("CUDA graph {}", id.unwrap_or(0));
                self.named_type(EventKind::Graph, &name, Detail::None)
            }
            GpuWork::Copy {
                bytes, direction, ..
            } => {
                let name = copy_name(direction.unwrap_or(0));
                self.named_type(EventKind::Copy, name, bytes_detail(bytes))
            }
            GpuWork::Memset { bytes } => {
                self.named_type(EventKind::Memset, "Memset", bytes_detail(bytes))
            }
        }
    }

    #[inline]
    fn named_type(&mut self, kind: EventKind, name: &str, detail: Detail) -> EventType {
        let name = self.builder.source.names.intern(name);
        EventType { kind, name, detail }
    }
}

#[inline]
fn arguments_of(work: &GpuWork) -> ArgumentBuffer {
    match *work {
        GpuWork::Copy {
            memories: [source, destination],
            ..
        } => CopyMemories::from_nsys(source, destination).to_arguments(),
        _ => ArgumentBuffer::default(),
    }
}
