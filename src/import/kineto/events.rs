//! What Kineto's events mean. A GPU event's `pid` is its device, so its process is the one that made the CUDA calls.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::json::{Scanner, Stop, unescape};
use crate::import::Cause;
use crate::model::{
    Detail, EventKind, EventType, GpuInfo, LaunchShape, NameId, Ns, ProcessInfo, RangeKind, SECOND, SourceBuilder,
    Span, Stream, TrackKey, TrackKind, WarningKind, parse_scaled,
};

/// September 2001. Clocks that count from boot or from a base never come near it.
const EARLIEST_EPOCH: Ns = 1_000_000_000 * SECOND;

/// The raw text of the fields that matter; empty where absent.
#[derive(Default)]
pub struct Event<'a> {
    phase: &'a [u8],
    category: &'a [u8],
    name: &'a [u8],
    pid: &'a [u8],
    tid: &'a [u8],
    start: &'a [u8],
    duration: &'a [u8],
    device: &'a [u8],
    context: &'a [u8],
    stream: &'a [u8],
    correlation: &'a [u8],
    grid: &'a [u8],
    block: &'a [u8],
    registers: &'a [u8],
    shared_bytes: &'a [u8],
    bytes: &'a [u8],
    /// The value of a metadata event.
    label: &'a [u8],
}

impl<'a> Event<'a> {
    pub fn scan(scanner: &mut Scanner<'a>) -> Result<Self, Stop> {
        let mut event = Self::default();
        scanner.object(|scanner, key| {
            if key == b"args" && scanner.peek()? == b'{' {
                return scanner.object(|scanner, key| scanner.value().map(|value| event.set_argument(key, value)));
            }
            scanner.value().map(|value| event.set_field(key, value))
        })?;
        Ok(event)
    }

    fn set_field(&mut self, key: &[u8], value: &'a [u8]) {
        match key {
            b"ph" => self.phase = value,
            b"cat" => self.category = value,
            b"name" => self.name = value,
            b"pid" => self.pid = value,
            b"tid" => self.tid = value,
            b"ts" => self.start = value,
            b"dur" => self.duration = value,
            _ => {}
        }
    }

    fn set_argument(&mut self, key: &[u8], value: &'a [u8]) {
        match key {
            b"device" => self.device = value,
            b"context" => self.context = value,
            b"stream" => self.stream = value,
            b"correlation" => self.correlation = value,
            b"grid" => self.grid = value,
            b"block" => self.block = value,
            b"registers per thread" => self.registers = value,
            b"shared memory" => self.shared_bytes = value,
            b"bytes" => self.bytes = value,
            b"name" | b"labels" => self.label = value,
            _ => {}
        }
    }

    /// Times are microseconds, whatever `displayTimeUnit` says.
    fn span(&self) -> Option<Span> {
        let start = parse_scaled(self.start, 3)?;
        Some(Span::new(start, start.checked_add(parse_scaled(self.duration, 3)?)?))
    }

    fn thread(&self) -> i64 {
        integer(self.tid.strip_prefix(b"stream ").unwrap_or(self.tid)).unwrap_or(0)
    }

    fn stream(&self) -> Stream {
        let id = integer(self.stream).unwrap_or_else(|| self.thread());
        Stream { id, context: integer(self.context).unwrap_or(0), green_context: None }
    }

    fn detail(&self) -> Detail {
        match (triple(self.grid).zip(triple(self.block)), integer(self.bytes)) {
            (_, Some(bytes)) => Detail::Bytes(bytes),
            (Some((grid, block)), None) => Detail::Launch(LaunchShape {
                grid,
                block,
                registers: integer(self.registers),
                shared_bytes: integer(self.shared_bytes),
            }),
            (None, None) => Detail::None,
        }
    }

    /// What it is and in which lane it goes, for the categories that are drawn.
    fn classify(&self) -> Option<(EventKind, TrackKind)> {
        let range = |kind| (EventKind::Range, TrackKind::Ranges { kind, thread: self.thread() });
        Some(match self.category {
            b"kernel" | b"Kernel" => (EventKind::Kernel, TrackKind::Work(self.stream())),
            b"gpu_memcpy" | b"Memcpy" => (EventKind::Copy, TrackKind::Transfers(self.stream())),
            b"gpu_memset" | b"Memset" => (EventKind::Memset, TrackKind::Transfers(self.stream())),
            b"cuda_runtime" | b"cuda_driver" | b"Runtime" => {
                (EventKind::Call, TrackKind::Calls { thread: self.thread() })
            }
            b"gpu_user_annotation" => range(RangeKind::GpuAnnotation),
            b"cuda_sync" => (EventKind::Range, TrackKind::Ranges { kind: RangeKind::GpuSync, thread: 0 }),
            b"user_annotation" => range(RangeKind::Annotation),
            b"cpu_op" | b"Operator" => range(RangeKind::Operator),
            b"python_function" => range(RangeKind::Python),
            _ => return None,
        })
    }
}

pub fn integer<T: TryFrom<i64>>(text: &[u8]) -> Option<T> {
    parse_scaled(text, 0)?.try_into().ok()
}

fn triple(array: &[u8]) -> Option<[u32; 3]> {
    let mut numbers =
        array.strip_prefix(b"[")?.strip_suffix(b"]")?.split(|&byte| byte == b',').map(|n| integer(n.trim_ascii()));
    Some([numbers.next()??, numbers.next()??, numbers.next()??])
}

pub struct Events<'a> {
    pub builder: &'a mut SourceBuilder,
    /// Events with times since 1970, less those with other times.
    pub epoch_majority: i64,
    /// By their raw text, with whether it needed repair.
    names: FxHashMap<Box<[u8]>, (NameId, bool)>,
    /// Holds the GPU's events until the whole file says whose they are.
    gpu_owner: usize,
    processes: FxHashMap<Option<u32>, usize>,
    gpus: FxHashMap<Option<u32>, usize>,
    process_names: FxHashMap<u32, String>,
    callers: BTreeSet<u32>,
    labelled_cpu: BTreeSet<u32>,
    has_fractions: bool,
    not_drawn: u64,
}

impl<'a> Events<'a> {
    pub fn new(builder: &'a mut SourceBuilder) -> Self {
        Self {
            gpu_owner: builder.add_process(ProcessInfo::default()),
            builder,
            epoch_majority: 0,
            names: FxHashMap::default(),
            processes: FxHashMap::default(),
            gpus: FxHashMap::default(),
            process_names: FxHashMap::default(),
            callers: BTreeSet::new(),
            labelled_cpu: BTreeSet::new(),
            has_fractions: false,
            not_drawn: 0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.builder.source.tracks.is_empty()
    }

    pub fn add(&mut self, event: &Event) {
        match (event.phase, event.category) {
            (b"M", _) => self.add_metadata(event),
            // Flows repeat the correlation ids, and the rest marks where the profiler started and stopped.
            (b"s" | b"t" | b"f", _) | (b"" | b"i" | b"I", b"") | (_, b"Trace") => {}
            (b"X", _) if let Some((kind, lane)) = event.classify() => self.add_span(event, kind, lane),
            _ => {
                self.not_drawn += 1;
                self.builder.warn(WarningKind::NotDrawn, || {
                    format!("Events of other kinds, such as \"{}\", are not drawn", unescape(event.category).0)
                });
            }
        }
    }

    fn add_metadata(&mut self, event: &Event) {
        match (event.name, integer(event.pid)) {
            (b"process_name", Some(pid)) => drop(self.process_names.insert(pid, unescape(event.label).0.into_owned())),
            (b"process_labels", Some(pid)) if event.label == b"CPU" => drop(self.labelled_cpu.insert(pid)),
            _ => {}
        }
    }

    fn add_span(&mut self, event: &Event, kind: EventKind, lane: TrackKind) {
        let Some(span) = event.span() else { return self.builder.count_untimed(1) };
        self.epoch_majority += if span.start >= EARLIEST_EPOCH { 1 } else { -i64::from(span.start > 0) };
        self.has_fractions |= span.start % 1_000 != 0;
        let pid = integer(event.pid);
        let key = if kind.runs_on_gpu()
            || matches!(lane, TrackKind::Ranges { kind: RangeKind::GpuAnnotation | RangeKind::GpuSync, .. })
        {
            let index = integer(event.device).or(pid);
            let gpu = *self
                .gpus
                .entry(index)
                .or_insert_with(|| self.builder.add_gpu(GpuInfo { index, ..GpuInfo::default() }));
            TrackKey { kind: lane, process: Some(self.gpu_owner), gpu: Some(gpu) }
        } else {
            // Frames of threads that were running before the profiler started have pid 0.
            let process = match pid {
                None | Some(0) => self.gpu_owner,
                _ => *self
                    .processes
                    .entry(pid)
                    .or_insert_with(|| self.builder.add_process(ProcessInfo { pid, ..ProcessInfo::default() })),
            };
            TrackKey { kind: lane, process: Some(process), gpu: None }
        };
        if kind == EventKind::Call {
            self.callers.extend(pid.filter(|&pid| pid > 0));
        }
        let detail = if kind.runs_on_gpu() { event.detail() } else { Detail::None };
        let event_type = EventType { kind, name: self.name(event.name, kind), detail };
        let (track, type_id) = (self.builder.track(key), self.builder.event_type(event_type));
        self.builder.add_event(track, span, type_id, integer::<i64>(event.correlation).unwrap_or(0) as u32);
    }

    fn name(&mut self, raw: &[u8], kind: EventKind) -> NameId {
        let (name, is_repaired) = self.names.get(raw).copied().unwrap_or_else(|| {
            let ((text, is_repaired), names) = (unescape(raw), &mut self.builder.source.names);
            let name = if kind == EventKind::Kernel { names.intern_kernel(&text) } else { names.intern(&text) };
            self.names.insert(raw.into(), (name, is_repaired));
            (name, is_repaired)
        });
        if is_repaired {
            self.builder.warn(WarningKind::RepairedText, || {
                "Names with bytes that are not UTF-8, or with unknown escapes, are kept as well as can be".into()
            });
        }
        name
    }

    pub fn finish(self, rank: Option<u32>) -> Result<(), Cause> {
        if self.is_empty() && self.not_drawn > 0 {
            let remedy = "Export one with `torch.profiler`'s `export_chrome_trace`";
            return Err(Cause::Unsupported { what: "a Chrome trace that the PyTorch profiler did not write", remedy });
        }
        let all_pids = self.processes.keys().flatten().copied().collect();
        let owners =
            [self.callers, self.labelled_cpu, all_pids].into_iter().find(|pids| !pids.is_empty()).unwrap_or_default();
        let (builder, owner) = (self.builder, self.gpu_owner);
        if owners.len() > 1 {
            builder.source.processes[owner] =
                ProcessInfo { name: Some("Several processes".into()), is_mixed: true, ..ProcessInfo::default() };
            builder.warn(WarningKind::MixedProcesses, || {
                "Several processes were merged into it, and its GPU events do not say whose they are. Open their own files instead".into()
            });
        } else {
            let pid = owners.first().copied();
            builder.source.processes[owner] = ProcessInfo { pid, rank, ..ProcessInfo::default() };
            let same_process = self.processes.get(&pid).copied();
            for track in builder.source.tracks.iter_mut().filter(|track| track.key.process == same_process) {
                track.key.process = Some(owner);
            }
        }
        for process in &mut builder.source.processes {
            process.name = process.name.take().or_else(|| self.process_names.get(&process.pid?).cloned());
        }
        builder.source.resolution = if self.has_fractions { 1 } else { 1_000 };
        if !builder.source.tracks.iter().any(|track| track.is_work()) {
            builder.warn(WarningKind::NoKernels, || "It has no kernels. Profile with `ProfilerActivity.CUDA`".into());
        }
        Ok(())
    }
}
