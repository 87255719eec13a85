//! Kernels, whole graphs, copies and memsets.

use super::{Reader, pid_of};
use crate::import::Cause;
use crate::import::sqlite::Value;
use crate::model::{Detail, EventKind, EventType, LaunchShape, Stream, TrackKey, TrackKind, WarningKind, copy_name};

pub const KERNELS: &str = "CUPTI_ACTIVITY_KIND_KERNEL";
pub const COPIES: &str = "CUPTI_ACTIVITY_KIND_MEMCPY";

/// The columns that say when and where any GPU event ran, then the given ones.
macro_rules! placed {
    ($($column:literal),*) => {
        ["start", "end", "globalPid", "deviceId", "contextId", "greenContextId", "streamId", "correlationId", $($column),*]
    };
}

impl Reader<'_> {
    pub(super) fn read_gpu_events(&mut self) -> Result<(), Cause> {
        let db = self.db;
        let columns = placed!(
            "demangledName",
            "shortName",
            "gridX",
            "gridY",
            "gridZ",
            "blockX",
            "blockY",
            "blockZ",
            "registersPerThread",
            "staticSharedMemory",
            "dynamicSharedMemory"
        );
        db.scan(
            KERNELS,
            columns,
            |[place @ .., name, short_name, gx, gy, gz, bx, by, bz, registers, fixed, dynamic]| {
                let size = |x: Value, y: Value, z: Value| Some([x.small()?, y.small()?, z.small()?]);
                let shared_bytes =
                    fixed.small().zip(dynamic.small()).map(|(fixed, dynamic)| fixed.saturating_add(dynamic));
                let detail = size(gx, gy, gz).zip(size(bx, by, bz)).map_or(Detail::None, |(grid, block)| {
                    Detail::Launch(LaunchShape { grid, block, registers: registers.small(), shared_bytes })
                });
                let name = self.name(name.int().or(short_name.int()), true);
                self.add_gpu_event(place, EventType { kind: EventKind::Kernel, name, detail });
            },
        )?;
        db.scan("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", placed!("graphId"), |[place @ .., graph]| {
            let name = self.builder.source.names.intern(&format!("CUDA graph {}", graph.int().unwrap_or(0)));
            self.builder.warn(WarningKind::GraphsOnly, || {
                "CUDA graphs are traced as wholes. Record with `--cuda-graph-trace=node` to see their kernels".into()
            });
            self.add_gpu_event(place, EventType { kind: EventKind::Graph, name, detail: Detail::None });
        })?;
        db.scan(COPIES, placed!("bytes", "copyKind"), |[place @ .., bytes, direction]| {
            self.add_transfer(place, EventKind::Copy, copy_name(direction.small().unwrap_or(0)), bytes);
        })?;
        db.scan("CUPTI_ACTIVITY_KIND_MEMSET", placed!("bytes"), |[place @ .., bytes]| {
            self.add_transfer(place, EventKind::Memset, "Memset", bytes);
        })
    }

    fn add_transfer(&mut self, place: [Value; 8], kind: EventKind, name: &str, bytes: Value) {
        let detail = bytes.int().and_then(|bytes| bytes.try_into().ok()).map_or(Detail::None, Detail::Bytes);
        let name = self.builder.source.names.intern(name);
        self.add_gpu_event(place, EventType { kind, name, detail });
    }

    fn add_gpu_event(&mut self, place: [Value; 8], event_type: EventType) {
        let [start, end, global_pid, device, context, green_context, stream, correlation] = place;
        let Some(span) = self.span(start, end) else { return };
        let stream = Stream {
            id: stream.int().unwrap_or(0),
            context: context.int().unwrap_or(0),
            // "None" is 0 in some exports and NULL in others.
            green_context: green_context.int().filter(|&id| id != 0),
        };
        let is_work = matches!(event_type.kind, EventKind::Kernel | EventKind::Graph);
        let key = TrackKey {
            kind: if is_work { TrackKind::Work(stream) } else { TrackKind::Transfers(stream) },
            process: Some(self.process(global_pid.int())),
            gpu: Some(self.devices.of_event(global_pid.int().map(pid_of), device.small().unwrap_or(0), self.builder)),
        };
        let (track, type_id) = (self.builder.track(key), self.builder.event_type(event_type));
        self.builder.add_event(track, span, type_id, correlation.int().unwrap_or(0) as u32);
    }
}
