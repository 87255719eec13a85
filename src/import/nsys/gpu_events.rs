//! Kernels, whole graphs, copies and memsets.

use super::capture::Capture;
use super::records::{GlobalId, GpuWork, Placement};
use crate::import::work::bytes_detail;
use crate::model::{
    Detail, EventKind, EventType, Stream, TrackKey, TrackKind, WarningKind, copy_name,
};

impl Capture<'_> {
    #[inline]
    pub fn add_gpu_work(&mut self, placement: &Placement, work: &GpuWork) {
        let event_type = self.type_of(work);
        let Some(span) = self.span(placement.times) else {
            return;
        };

        let stream = Stream {
            id: placement.stream.unwrap_or(0),
            context: placement.context.unwrap_or(0),
            // "None" is 0 in some files and absent in others.
            green_context: placement.green_context.filter(|&id| id != 0),
        };
        let kind = match work {
            GpuWork::Kernel(_) | GpuWork::Graph { .. } => TrackKind::Work(stream),
            GpuWork::Copy { .. } | GpuWork::Memset { .. } => TrackKind::Transfers(stream),
        };
        let process = self.traced_process(placement.process);
        let pid = placement.process.map(GlobalId::pid);
        let gpu = self
            .devices
            .of_event(pid, placement.ordinal.unwrap_or(0), self.builder);

        let track = self.builder.track(TrackKey {
            kind,
            process: Some(process),
            gpu: Some(gpu),
        });
        let type_id = self.builder.event_type(event_type);
        self.builder.add_event(
            track,
            span,
            type_id,
            placement.correlation.unwrap_or(0) as u32,
        );
    }

    #[inline]
    fn type_of(&mut self, work: &GpuWork) -> EventType {
        match *work {
            GpuWork::Kernel(kernel) => {
                let name = self.kernel_name(kernel.name.or(kernel.short_name));
                EventType {
                    kind: EventKind::Kernel,
                    name,
                    detail: kernel.shape().map_or(Detail::None, Detail::Launch),
                }
            }
            GpuWork::Graph { id } => {
                self.builder.warn_in_words(WarningKind::GraphsOnly, || {
                    "CUDA graphs are traced as wholes. Record with `--cuda-graph-trace=node` to see their kernels"
                        .into()
                });
                let name = self
                    .builder
                    .source
                    .names
                    .intern(&format!("CUDA graph {}", id.unwrap_or(0)));
                EventType {
                    kind: EventKind::Graph,
                    name,
                    detail: Detail::None,
                }
            }
            GpuWork::Copy { bytes, direction } => {
                let name = self
                    .builder
                    .source
                    .names
                    .intern(copy_name(direction.unwrap_or(0)));
                EventType {
                    kind: EventKind::Copy,
                    name,
                    detail: bytes_detail(bytes),
                }
            }
            GpuWork::Memset { bytes } => {
                let name = self.builder.source.names.intern("Memset");
                EventType {
                    kind: EventKind::Memset,
                    name,
                    detail: bytes_detail(bytes),
                }
            }
        }
    }
}
