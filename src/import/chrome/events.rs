//! What Kineto's events mean. A GPU event's `pid` is its device, so its process is the one that made the CUDA calls.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::event::{Bar, Event, Scanned, integer};
use super::exported::Exported;
use super::json::unescape;
use super::plain::PlainLanes;
use crate::import::work::warn_if_no_kernels;
use crate::model::{
    EventKind, EventType, GpuInfo, NameId, Ns, ProcessInfo, RangeKind, SECOND, SourceBuilder,
    SourceGpuId, SourceProcessId, Span, TrackKey, TrackKind, WarningKind,
};

/// September 2001. Clocks that count from boot or from a base never come near it.
const EARLIEST_EPOCH: Ns = 1_000_000_000 * SECOND;

pub struct Events<'a> {
    pub builder: &'a mut SourceBuilder,
    /// Events with times since 1970, less those with other times.
    pub epoch_majority: i64,
    /// By their raw text, with whether it needed repair.
    names: FxHashMap<Box<[u8]>, (NameId, bool)>,
    /// Holds the GPU's events until the whole file says whose they are.
    gpu_owner: SourceProcessId,
    processes: FxHashMap<Option<u32>, SourceProcessId>,
    gpus: FxHashMap<Option<u32>, SourceGpuId>,
    process_names: FxHashMap<u32, String>,
    callers: BTreeSet<u32>,
    labelled_cpu: BTreeSet<u32>,
    has_fractions: bool,
    /// Whether any event was of one of Kineto's categories.
    is_kineto: bool,
    plain: PlainLanes,
    pub exported: Option<Exported>,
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
            is_kineto: false,
            plain: PlainLanes::default(),
            exported: None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.builder.source.tracks.is_empty()
    }

    pub fn add(&mut self, scanned: &Scanned) {
        match scanned {
            Scanned::Bar(bar) => self.add_bar(bar),
            Scanned::Other(event) => self.add_other(event),
        }
    }

    fn add_other(&mut self, event: &Event) {
        match (event.phase, event.category) {
            (b"X" | b"C", _) if self.exported.is_some() => self.add_exported(event),
            (b"M", _) => self.add_metadata(event),
            // These mark where the profiler started and stopped.
            (b"", b"") | (_, b"Trace") => {}
            (b"i" | b"I", b"") if self.is_kineto => {}
            (b"X" | b"B" | b"E" | b"b" | b"e" | b"i" | b"I" | b"n", _) if !self.is_kineto => {
                self.add_plain(event)
            }
            _ => self.builder.warn_in_words(WarningKind::NotDrawn, || {
                format!(
                    "Events of other kinds, such as \"{}\", are not drawn",
                    unescape(if event.category.is_empty() {
                        event.name
                    } else {
                        event.category
                    })
                    .0
                )
            }),
        }
    }

    fn add_plain(&mut self, event: &Event) {
        let name = self.name(event.name, EventKind::Range);
        if let Some(span) = self.plain.add(event, name, self.builder) {
            self.note_span(span);
        }
    }

    fn add_exported(&mut self, event: &Event) {
        let kind = EventKind::ALL
            .into_iter()
            .find(|kind| kind.key().as_bytes() == event.category);
        let event_type = kind.map(|kind| EventType {
            kind,
            name: self.name(event.name, kind),
            detail: event.detail(),
        });
        if self
            .exported
            .as_ref()
            .and_then(|exported| exported.add(event, event_type, self.builder))
            .is_none()
        {
            self.builder.warn_in_words(WarningKind::Malformed, || {
                "Events that fit none of the export's lanes are left out".into()
            });
        }
    }

    fn note_span(&mut self, span: Span) {
        self.epoch_majority += if span.start >= EARLIEST_EPOCH {
            1
        } else {
            -i64::from(span.start > 0)
        };
        self.has_fractions |= span.start % 1_000 != 0;
    }

    fn add_metadata(&mut self, event: &Event) {
        self.plain.note_name(event);
        match (event.name, integer(event.pid)) {
            (b"process_name", Some(pid)) => drop(
                self.process_names
                    .insert(pid, unescape(event.label).0.into_owned()),
            ),
            (b"process_labels", Some(pid)) if event.label == b"CPU" => {
                drop(self.labelled_cpu.insert(pid))
            }
            _ => {}
        }
    }

    fn add_bar(
        &mut self,
        &Bar {
            kind,
            lane,
            name,
            span,
            pid,
            device,
            detail,
            correlation,
        }: &Bar,
    ) {
        let Some(span) = span else {
            return self.builder.count_untimed(1);
        };
        self.note_span(span);
        self.is_kineto = true;
        let key = if kind.runs_on_gpu()
            || matches!(
                lane,
                TrackKind::Ranges {
                    kind: RangeKind::GpuAnnotation | RangeKind::GpuSync,
                    ..
                }
            ) {
            let index = device.or(pid);
            let gpu = *self.gpus.entry(index).or_insert_with(|| {
                self.builder.add_gpu(GpuInfo {
                    index,
                    ..GpuInfo::default()
                })
            });
            TrackKey {
                kind: lane,
                process: Some(self.gpu_owner),
                gpu: Some(gpu),
            }
        } else {
            // Frames of threads that were running before the profiler started have pid 0.
            let process = match pid {
                None | Some(0) => self.gpu_owner,
                _ => *self.processes.entry(pid).or_insert_with(|| {
                    self.builder.add_process(ProcessInfo {
                        pid,
                        ..ProcessInfo::default()
                    })
                }),
            };
            TrackKey {
                kind: lane,
                process: Some(process),
                gpu: None,
            }
        };
        if kind == EventKind::Call {
            self.callers.extend(pid.filter(|&pid| pid > 0));
        }
        let event_type = EventType {
            kind,
            name: self.name(name, kind),
            detail,
        };
        let (track, type_id) = (self.builder.track(key), self.builder.event_type(event_type));
        self.builder.add_event(track, span, type_id, correlation);
    }

    fn name(&mut self, raw: &[u8], kind: EventKind) -> NameId {
        let (name, is_repaired) = self.names.get(raw).copied().unwrap_or_else(|| {
            let ((text, is_repaired), names) = (unescape(raw), &mut self.builder.source.names);
            let name = if kind == EventKind::Kernel {
                names.intern_kernel(&text)
            } else {
                names.intern(&text)
            };
            self.names.insert(raw.into(), (name, is_repaired));
            (name, is_repaired)
        });
        if is_repaired {
            self.builder.warn_in_words(WarningKind::RepairedText, || {
                "Names with bytes that are not UTF-8, or with unknown escapes, are kept as well as can be".into()
            });
        }
        name
    }

    pub fn finish(self, rank: Option<u32>) {
        if self.exported.is_some() {
            (self.builder.source.format, self.builder.source.resolution) =
                ("chrome-json".into(), 1);
            return;
        }
        self.builder.source.resolution = if self.has_fractions { 1 } else { 1_000 };
        if !self.is_kineto {
            self.builder.source.format = "chrome-json".into();
            self.plain.finish(self.builder);
            return warn_if_no_kernels(
                self.builder,
                "It is a Chrome trace of no known profiler, so its events are plain lanes",
            );
        }
        let others = self.builder.clear_tracks(|key| {
            matches!(
                key.kind,
                TrackKind::Ranges {
                    kind: RangeKind::Other,
                    ..
                }
            )
        });
        self.builder
            .source
            .warnings
            .add_many(WarningKind::NotDrawn, others as u64, || {
                "Events of other kinds are not drawn".into()
            });
        let all_pids = self.processes.keys().flatten().copied().collect();
        let owners = [self.callers, self.labelled_cpu, all_pids]
            .into_iter()
            .find(|pids| !pids.is_empty())
            .unwrap_or_default();
        let (builder, owner) = (self.builder, self.gpu_owner);
        if owners.len() > 1 {
            builder.source.processes[owner] = ProcessInfo {
                name: Some("Several processes".into()),
                is_mixed: true,
                ..ProcessInfo::default()
            };
            builder.warn_in_words(WarningKind::MixedProcesses, || {
                "Several processes were merged into it, and its GPU events do not say whose they are. Open their own files instead".into()
            });
        } else {
            let pid = owners.first().copied();
            builder.source.processes[owner] = ProcessInfo {
                pid,
                rank,
                ..ProcessInfo::default()
            };
            let same_process = self.processes.get(&pid).copied();
            for track in builder
                .source
                .tracks
                .iter_mut()
                .filter(|track| track.key.process == same_process)
            {
                track.key.process = Some(owner);
            }
        }
        for process in &mut builder.source.processes {
            process.name = process
                .name
                .take()
                .or_else(|| self.process_names.get(&process.pid?).cloned());
        }
        warn_if_no_kernels(builder, "Profile with `ProfilerActivity.CUDA`");
    }
}
