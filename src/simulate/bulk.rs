//! Writes huge `.gpulanes` files for benchmarks, chunk by chunk as a recorder does.

use std::path::Path;

use crate::files::IfExists;
use crate::model::{
    CounterId, CounterInfo, CounterKind, Detail, EventKind, GpuInfo, LaunchShape, NO_ARGUMENTS, Ns,
    ProcessInfo, RECORDING_FORMAT, SECOND, SourceGpuId, SourceMetadata, SourceProcessId, Span,
    Stream, TrackKey, TrackKind,
};
use crate::store::{Draft, Facts, StoredEvent, StoredType, Writer};

/// Each kernel is two events, since it comes with its call.
const KERNELS_IN_CHUNK: usize = Draft::FULL / 2;
const FIRST_PID: u32 = 1_000;
const SAMPLES_PER_SECOND: i64 = 10;

/// A kernel and the call that launched it.
#[derive(Clone, Copy)]
pub struct BulkKernel {
    /// The number of its GPU, from 0.
    pub gpu: usize,
    /// The number of its process, from 0.
    pub process: usize,
    /// The id of its stream.
    pub stream: i64,
    /// The position of its name in the list of names.
    pub name: usize,
    /// The size of its grid.
    pub blocks: u32,
    /// Ties the kernel to its call.
    pub correlation: u32,
    /// The start and end of the call, in nanoseconds.
    pub call: [Ns; 2],
    /// The start and end of the kernel, in nanoseconds.
    pub run: [Ns; 2],
}

/// Writes kernels that run on `gpus` GPUs.
pub fn write_kernels(
    path: &Path,
    gpus: usize,
    names: &[String],
    kernels: impl Iterator<Item = BulkKernel>,
) -> anyhow::Result<()> {
    let mut file = Writer::create(path, IfExists::Replace)?;
    let mut kernels = kernels.peekable();
    let mut start = 0;

    while kernels.peek().is_some() {
        let mut draft = empty_draft(gpus);
        let names: Vec<_> = names.iter().map(|name| draft.name(name)).collect();
        let call_type = StoredType {
            kind: EventKind::Call,
            name: draft.name("cudaLaunchKernel"),
            detail: Detail::None,
        };

        for kernel in kernels.by_ref().take(KERNELS_IN_CHUNK) {
            let kernel_type = StoredType {
                kind: EventKind::Kernel,
                name: names[kernel.name],
                detail: Detail::Launch(shape_of(&kernel)),
            };
            add_kernel(&mut draft, &kernel, kernel_type, call_type);
        }

        // No later kernel starts before its call.
        let end = kernels.peek().map_or(start, |next| next.call[0]);
        draft.chunk.span = Span::new(start, end);
        start = end;

        draft.chunk.is_last = kernels.peek().is_none();
        file.append(&draft.chunk)?;
    }
    Ok(file.close()?)
}

fn shape_of(kernel: &BulkKernel) -> LaunchShape {
    LaunchShape {
        grid: [kernel.blocks, 1, 1],
        block: [256, 1, 1],
        registers: Some(32),
        shared_bytes: Some(0),
    }
}

fn add_kernel(
    draft: &mut Draft,
    kernel: &BulkKernel,
    kernel_type: StoredType,
    call_type: StoredType,
) {
    let process = SourceProcessId::new(kernel.process);
    let process_info = || ProcessInfo {
        pid: Some(FIRST_PID + kernel.process as u32),
        ..ProcessInfo::default()
    };
    draft
        .chunk
        .processes
        .entry(process)
        .or_insert_with(process_info);

    let stream = Stream {
        id: kernel.stream,
        context: 1,
        green_context: None,
    };
    let on_gpu = TrackKey {
        kind: TrackKind::Work(stream),
        process: Some(process),
        gpu: Some(SourceGpuId::new(kernel.gpu)),
    };
    add_event(draft, on_gpu, kernel_type, kernel.run, kernel.correlation);

    let on_cpu = TrackKey {
        kind: TrackKind::Calls { thread: 1 },
        process: Some(process),
        gpu: None,
    };
    add_event(draft, on_cpu, call_type, kernel.call, kernel.correlation);
}

fn add_event(
    draft: &mut Draft,
    key: TrackKey,
    event_type: StoredType,
    [start, end]: [Ns; 2],
    correlation: u32,
) {
    let track = draft.track(key, None, None);
    let event = StoredEvent {
        span: Span::new(start, end),
        type_index: draft.event_type(event_type),
        correlation,
        arguments: NO_ARGUMENTS,
    };
    draft.add_event(track, event);
}

/// Writes `series` counters for each GPU at 10 Hz, in one chunk a second.
///
/// `sample` gives each value, and how late it is.
pub fn write_samples(
    path: &Path,
    (gpus, series): (usize, usize),
    seconds: i64,
    mut sample: impl FnMut() -> (f64, Ns),
) -> anyhow::Result<()> {
    let mut file = Writer::create(path, IfExists::Replace)?;

    for second in 0..seconds {
        let start = second * SECOND;
        let mut draft = empty_draft(gpus);
        draft.chunk.span = Span::new(start, start + SECOND);
        draft.chunk.is_last = second + 1 == seconds;

        for position in 0..gpus * series {
            let counter = CounterId::new(position);
            let info = counter_info(SourceGpuId::new(position / series), position % series);
            for tick in 0..SAMPLES_PER_SECOND {
                let (value, delay) = sample();
                let time = start + tick * SECOND / SAMPLES_PER_SECOND + delay;
                draft.add_sample(counter, &info, false, (Span::new(time, time), value));
            }
        }
        file.append(&draft.chunk)?;
    }
    Ok(file.close()?)
}

/// The first series of each GPU says how busy it is.
fn counter_info(gpu: SourceGpuId, series: usize) -> CounterInfo {
    let kind = if series == 0 {
        CounterKind::GpuUtil
    } else {
        CounterKind::Other
    };
    CounterInfo {
        gpu,
        process: None,
        kind,
        name: format!("Series {series}"),
        unit: "%".into(),
    }
}

/// A chunk of a recording of `gpus` A100s.
fn empty_draft(gpus: usize) -> Draft {
    let gpu = |index| GpuInfo {
        index: Some(index),
        sm_count: Some(108),
        capability: Some((8, 0)),
        is_simulated: true,
        ..GpuInfo::default()
    };

    let mut draft = Draft::default();
    draft.chunk.facts = Facts {
        metadata: SourceMetadata {
            format: RECORDING_FORMAT.into(),
            resolution: 1,
            counts_from_start: true,
            gpus: (0..gpus as u32).map(gpu).collect(),
            ..SourceMetadata::default()
        },
        ..Facts::default()
    };
    draft
}
