//! Random recordings of a few seconds, whose processes deliver their events late.

use std::path::Path;

use proptest::prelude::*;

use crate::files::IfExists;
use crate::model::{
    CounterId, CounterInfo, CounterKind, Detail, EventKind, GpuInfo, MILLISECOND, NO_ARGUMENTS, Ns,
    ProcessInfo, RECORDING_FORMAT, RangeKind, SECOND, SeenProcess, SourceGpuId, SourceMetadata,
    SourceProcessId, Span, Stream, TrackKey, TrackKind,
};
use crate::store::{Chunk, Draft, StoredEvent, StoredType, Writer};

pub const BLOCK_RECORDS: usize = 24;
pub const LENGTH: Ns = 20 * SECOND;

const CHUNK_COUNT: Ns = 24;
const PROCESS_COUNT: usize = 3;
const FIRST_PID: u32 = 100;

#[derive(Clone, Debug)]
pub struct Recording {
    events: Vec<RandomEvent>,
    /// The time and the value of each.
    samples: Vec<(Ns, f64)>,
    has_turns: bool,
}

#[derive(Clone, Copy, Debug)]
struct RandomEvent {
    process: usize,
    kind: EventKind,
    stream: i64,
    span: Span,
}

pub fn recordings() -> impl Strategy<Value = Recording> {
    let kind = prop_oneof![
        6 => Just(EventKind::Kernel),
        1 => Just(EventKind::Copy),
        1 => Just(EventKind::Range),
    ];
    let length = prop_oneof![1 => Just(0), 30 => 1..400 * MILLISECOND, 1 => 1..3 * SECOND];
    let event = (0..PROCESS_COUNT, kind, 0..2_i64, 1..LENGTH, length).prop_map(
        |(process, kind, stream, start, length)| RandomEvent {
            process,
            kind,
            stream,
            span: Span::new(start, start + length),
        },
    );

    let events = prop::collection::vec(event, 110..200);
    let samples = prop::collection::vec((0..LENGTH, 0..100_u8), 0..70);
    (events, samples, any::<bool>()).prop_map(|(events, samples, has_turns)| Recording {
        events,
        samples: samples
            .into_iter()
            .map(|(at, it)| (at, it.into()))
            .collect(),
        has_turns,
    })
}

impl Recording {
    /// A killed recorder neither writes its last chunk nor closes the file.
    pub fn write(&self, path: &Path, is_killed: bool) {
        let writer = Writer::create(path, IfExists::Replace).unwrap();
        let mut writer = writer.with_block_records(BLOCK_RECORDS);

        let chunk_count = if is_killed { 17 } else { CHUNK_COUNT };
        for number in 0..chunk_count {
            let mut chunk = self.chunk(Span::new(number * SECOND, (number + 1) * SECOND));
            chunk.is_last = number + 1 == CHUNK_COUNT;
            writer.append(&chunk).unwrap();
        }
    }

    /// It has the events that ended in its span.
    fn chunk(&self, span: Span) -> Chunk {
        let mut draft = Draft::default();
        draft.chunk.span = span;
        draft.chunk.facts.metadata = SourceMetadata {
            format: RECORDING_FORMAT.into(),
            counts_from_start: true,
            gpus: vec![GpuInfo::default()].into(),
            ..SourceMetadata::default()
        };

        for process in 0..PROCESS_COUNT {
            let info = self.process_at(process, span.end);
            draft.chunk.processes.insert(process.into(), info);
        }
        for event in self.events.iter().filter(|it| span.contains(it.span.end)) {
            add_event(&mut draft, track_of(event), event.kind, event.span);
        }
        if self.has_turns {
            add_turns(&mut draft, span);
        }

        for &(time, value) in self.samples.iter().filter(|(at, _)| span.contains(*at)) {
            let sample = (Span::new(time, time), value);
            draft.add_sample(CounterId::FIRST, &power(), false, sample);
        }
        draft.finish()
    }

    fn process_at(&self, process: usize, now: Ns) -> ProcessInfo {
        let is_running = |event: &&RandomEvent| {
            event.process == process && event.kind != EventKind::Range && event.span.end >= now
        };
        let starts = self
            .events
            .iter()
            .filter(is_running)
            .map(|it| it.span.start);
        let first_start = starts.min().filter(|&start| start < now);

        ProcessInfo {
            pid: Some(FIRST_PID + process as u32),
            seen: Some(SeenProcess {
                lifetime: Span::new(0, now),
                is_traced: true,
                incomplete: first_start.map(|start| Span::new(start, now)),
                ..SeenProcess::default()
            }),
            ..ProcessInfo::default()
        }
    }
}

/// The processes and one that is not traced each have a turn in every chunk.
fn add_turns(draft: &mut Draft, span: Span) {
    let length = span.duration() / (PROCESS_COUNT as Ns + 1);

    for holder in 0..=PROCESS_COUNT as Ns {
        let key = TrackKey {
            kind: TrackKind::Turns {
                pid: FIRST_PID + holder as u32,
                context: holder,
            },
            process: None,
            gpu: Some(SourceGpuId::FIRST),
        };
        let turn = Span::new(0, length).shifted(span.start + holder * length);
        add_event(draft, key, EventKind::Turn, turn);
    }
}

fn track_of(event: &RandomEvent) -> TrackKey {
    let stream = Stream {
        id: event.stream,
        context: 1,
        green_context: None,
    };
    let ranges = TrackKind::Ranges {
        kind: RangeKind::Nvtx,
        thread: 1,
    };

    let (kind, gpu) = match event.kind {
        EventKind::Kernel => (TrackKind::Work(stream), Some(SourceGpuId::FIRST)),
        EventKind::Copy => (TrackKind::Transfers(stream), Some(SourceGpuId::FIRST)),
        _ => (ranges, None),
    };
    let process = Some(SourceProcessId::new(event.process));
    TrackKey { kind, process, gpu }
}

fn add_event(draft: &mut Draft, key: TrackKey, kind: EventKind, span: Span) {
    let name = draft.name(if span.start % 5 == 0 {
        "ncclAllReduce"
    } else {
        "work"
    });
    let detail = Detail::None;
    let event = StoredEvent {
        span,
        type_index: draft.event_type(StoredType { kind, name, detail }),
        correlation: 0,
        arguments: NO_ARGUMENTS,
    };

    let track = draft.track(key, None, None);
    draft.add_event(track, event);
}

fn power() -> CounterInfo {
    CounterInfo {
        gpu: SourceGpuId::FIRST,
        process: None,
        kind: CounterKind::Power,
        name: "Power".into(),
        unit: "W".into(),
    }
}
