//! Writes huge `.gpulanes` files for benchmarks, chunk by chunk as a recorder does.

use std::path::Path;

use crate::model::{
    CounterInfo, CounterKind, Detail, EventKind, GpuInfo, LaunchShape, Ns, ProcessInfo,
    RECORDING_FORMAT, SECOND, SourceGpuId, SourceProcessId, Span, Stream, TrackKey, TrackKind,
};
use crate::store::{Draft, Facts, StoredEvent, StoredType, Writer};

/// A kernel and the call that launched it, with times in nanoseconds.
#[allow(missing_docs)]
#[derive(Clone, Copy)]
pub struct BulkKernel {
    pub gpu: usize,
    pub process: usize,
    pub stream: i64,
    /// An index into the names.
    pub name: usize,
    pub blocks: u32,
    pub correlation: u32,
    pub call: [Ns; 2],
    pub run: [Ns; 2],
}

fn draft(gpus: usize) -> Draft {
    let gpu = |index| GpuInfo {
        index: Some(index),
        sm_count: Some(108),
        capability: Some((8, 0)),
        is_simulated: true,
        ..GpuInfo::default()
    };
    let mut draft = Draft::default();
    draft.chunk.facts = Facts {
        format: RECORDING_FORMAT.into(),
        resolution: 1,
        counts_from_start: true,
        gpus: (0..gpus as u32).map(gpu).collect(),
        ..Facts::default()
    };
    draft
}

/// Writes kernels that run on `gpus` GPUs.
pub fn write_kernels(
    path: &Path,
    gpus: usize,
    names: &[String],
    kernels: impl Iterator<Item = BulkKernel>,
) -> anyhow::Result<()> {
    let (mut file, mut kernels) = (Writer::create(path, true)?, kernels.peekable());
    while kernels.peek().is_some() {
        let mut draft = draft(gpus);
        let names: Vec<_> = names.iter().map(|name| draft.name(name)).collect();
        let launch = StoredType {
            kind: EventKind::Call,
            name: draft.name("cudaLaunchKernel"),
            detail: Detail::None,
        };
        for kernel in kernels.by_ref().take(Draft::FULL / 2) {
            let BulkKernel {
                process,
                correlation,
                ..
            } = kernel;
            let info = || ProcessInfo {
                pid: Some(1_000 + process as u32),
                ..ProcessInfo::default()
            };
            draft
                .chunk
                .processes
                .entry(SourceProcessId::new(process))
                .or_insert_with(info);
            let shape = LaunchShape {
                grid: [kernel.blocks, 1, 1],
                block: [256, 1, 1],
                registers: Some(32),
                shared_bytes: Some(0),
            };
            let work = StoredType {
                kind: EventKind::Kernel,
                name: names[kernel.name],
                detail: Detail::Launch(shape),
            };
            let stream = TrackKind::Work(Stream {
                id: kernel.stream,
                context: 1,
                green_context: None,
            });
            for (kind, gpu, stored, [start, end]) in [
                (stream, Some(SourceGpuId::new(kernel.gpu)), work, kernel.run),
                (TrackKind::Calls { thread: 1 }, None, launch, kernel.call),
            ] {
                let (track, type_index) = (
                    draft.track(
                        TrackKey {
                            kind,
                            process: Some(SourceProcessId::new(process)),
                            gpu,
                        },
                        None,
                        None,
                    ),
                    draft.event_type(stored),
                );
                draft.add_event(
                    track,
                    StoredEvent {
                        span: Span::new(start, end),
                        type_index,
                        correlation,
                    },
                );
            }
        }
        draft.chunk.is_last = kernels.peek().is_none();
        file.append(&draft.chunk)?;
    }
    Ok(file.close()?)
}

/// Writes `series` counters for each GPU at 10 Hz, in a chunk a second. `sample` gives each value and how late it is.
pub fn write_samples(
    path: &Path,
    (gpus, series): (usize, usize),
    seconds: i64,
    mut sample: impl FnMut() -> (f64, Ns),
) -> anyhow::Result<()> {
    let mut file = Writer::create(path, true)?;
    for second in 0..seconds {
        let mut draft = draft(gpus);
        (draft.chunk.span, draft.chunk.is_last) = (
            Span::new(second * SECOND, (second + 1) * SECOND),
            second + 1 == seconds,
        );
        for id in 0..gpus * series {
            let kind = if id % series == 0 {
                CounterKind::GpuUtil
            } else {
                CounterKind::Other
            };
            let info = CounterInfo {
                gpu: SourceGpuId::new(id / series),
                process: None,
                kind,
                name: format!("Series {}", id % series),
                unit: "%".into(),
            };
            for tenth in 0..10 {
                let (value, delay) = sample();
                let time = second * SECOND + tenth * SECOND / 10 + delay;
                draft.add_sample(id.into(), &info, false, (Span::new(time, time), value));
            }
        }
        file.append(&draft.chunk)?;
    }
    Ok(file.close()?)
}
