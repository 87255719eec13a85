//! Adds events for formats that name a process, a GPU and a stream in every row.

use rustc_hash::FxHashMap;

use crate::model::{
    Detail, EventKind, EventType, GpuInfo, LaunchShape, Ns, ProcessInfo, RangeKind, SourceBuilder,
    Span, Stream, TrackKey, TrackKind, WarningKind,
};
use crate::model::{SourceGpuId, SourceProcessId};

pub struct Activity<'a> {
    pub kind: EventKind,
    pub name: &'a str,
    pub detail: Detail,
    /// Start and end.
    pub times: Option<(Ns, Ns)>,
    pub correlation: Option<i64>,
}

#[derive(Default)]
pub struct Work {
    processes: FxHashMap<Option<u32>, SourceProcessId>,
    gpus: FxHashMap<i64, SourceGpuId>,
}

impl Work {
    pub fn process(&mut self, builder: &mut SourceBuilder, pid: Option<u32>) -> SourceProcessId {
        *self.processes.entry(pid).or_insert_with(|| {
            builder.add_process(ProcessInfo {
                pid,
                ..ProcessInfo::default()
            })
        })
    }

    /// By the file's own number for it.
    pub fn gpu(
        &mut self,
        builder: &mut SourceBuilder,
        id: i64,
        describe: impl FnOnce() -> GpuInfo,
    ) -> SourceGpuId {
        *self
            .gpus
            .entry(id)
            .or_insert_with(|| builder.add_gpu(describe()))
    }

    pub fn numbered_gpu(&mut self, builder: &mut SourceBuilder, id: i64) -> SourceGpuId {
        self.gpu(builder, id, || GpuInfo {
            index: id.try_into().ok(),
            ..GpuInfo::default()
        })
    }
}

impl Activity<'_> {
    pub fn add_on_gpu(
        self,
        builder: &mut SourceBuilder,
        (process, gpu): (SourceProcessId, SourceGpuId),
        context: Option<i64>,
        stream: Option<i64>,
    ) {
        let stream = Stream {
            id: stream.unwrap_or(0),
            context: context.unwrap_or(0),
            green_context: None,
        };
        let kind = if self.kind == EventKind::Kernel {
            TrackKind::Work(stream)
        } else {
            TrackKind::Transfers(stream)
        };
        self.add(
            builder,
            TrackKey {
                kind,
                process: Some(process),
                gpu: Some(gpu),
            },
        );
    }

    pub fn add_on_cpu(
        self,
        builder: &mut SourceBuilder,
        process: SourceProcessId,
        thread: Option<i64>,
    ) {
        let thread = thread.unwrap_or(0);
        let kind = if self.kind == EventKind::Call {
            TrackKind::Calls { thread }
        } else {
            TrackKind::Ranges {
                kind: RangeKind::Nvtx,
                thread,
            }
        };
        self.add(
            builder,
            TrackKey {
                kind,
                process: Some(process),
                gpu: None,
            },
        );
    }

    fn add(self, builder: &mut SourceBuilder, key: TrackKey) {
        let Some((start, end)) = self.times.filter(|&times| times != (0, 0)) else {
            return builder.count_untimed(1);
        };
        let names = &mut builder.source.names;
        let name = if self.kind == EventKind::Kernel {
            names.intern_kernel(self.name)
        } else {
            names.intern(self.name)
        };
        let (track, type_id) = (
            builder.track(key),
            builder.event_type(EventType {
                kind: self.kind,
                name,
                detail: self.detail,
            }),
        );
        builder.add_event(
            track,
            Span::new(start, end),
            type_id,
            self.correlation.unwrap_or(0) as u32,
        );
    }
}

pub fn triple([x, y, z]: [Option<u32>; 3]) -> Option<[u32; 3]> {
    Some([x?, y?, z?])
}

pub fn bytes_detail(bytes: Option<i64>) -> Detail {
    bytes
        .and_then(|bytes| bytes.try_into().ok())
        .map_or(Detail::None, Detail::Bytes)
}

/// AMD's grids count work-items, not blocks.
pub fn amd_shape(
    items: [Option<u32>; 3],
    group: [Option<u32>; 3],
    shared_bytes: Option<u32>,
) -> Detail {
    let sizes = triple(items).zip(triple(group).filter(|group| !group.contains(&0)));
    sizes.map_or(Detail::None, |(items, block)| {
        Detail::Launch(LaunchShape {
            grid: [0, 1, 2].map(|axis| items[axis].div_ceil(block[axis])),
            block,
            registers: None,
            shared_bytes,
        })
    })
}

pub fn warn_if_no_kernels(builder: &mut SourceBuilder, remedy: &str) {
    if !builder.source.tracks.iter().any(|track| track.is_work()) {
        builder.warn_in_words(WarningKind::NoKernels, || {
            format!("It has no kernels. {remedy}")
        });
    }
}
