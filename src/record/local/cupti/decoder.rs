//! Turns CUPTI's activity records into the events of a chunk.
//!
//! Each `add_` function that takes a record gives `None` if the record has no usable time or is cut
//! short. Such records are left out and counted.

use std::borrow::Cow;

use super::batch::{ForwardedRecord, RecordBatch};
use super::clock::CuptiClock;
use super::devices::ProcessDevices;
use super::gpu_work::{CuptiTransfer, WorkOffsets, arguments_of, launch_shape};
use super::ranges::{JoinedRange, NO_NAME, RangeJoiner};
use super::turns::{CuptiSwitch, OpenTurns, PairedTurn, SwitchDirection};
use crate::model::{
    Detail, EventKind, NO_ARGUMENTS, NO_CORRELATION, Ns, RangeKind, SourceProcessId, Span, Stream,
    TrackKey, TrackKind,
};
use crate::record::local::agent::layout::{
    self, CuptiRecord, copy, driver_call, kernel, memset, peer_copy, runtime_call, switch,
};
use crate::record::local::agent::wire::{self, RangeEvent};
use crate::record::local::chunk_builder::ChunkBuilder;
use crate::record::local::clock::RecordingClock;
use crate::record::warnings::RecordWarning;
use crate::store::{Draft, StoredEvent, StoredType};

/// Decodes the records of one process.
pub struct RecordDecoder {
    pub clock: CuptiClock,
    pub devices: ProcessDevices,
    process: SourceProcessId,
    pid: u32,
    ranges: RangeJoiner,
    open_turns: OpenTurns,
    /// The recording's time when the batch in hand began to be decoded.
    now: Ns,
}

impl RecordDecoder {
    pub fn new(process: SourceProcessId, pid: u32, clock: RecordingClock) -> Self {
        Self {
            clock: CuptiClock::new(clock),
            devices: ProcessDevices::new(process),
            process,
            pid,
            ranges: RangeJoiner::default(),
            open_turns: OpenTurns::default(),
            now: 0,
        }
    }

    pub fn decode(&mut self, builder: &mut ChunkBuilder, batch: &RecordBatch) {
        self.now = builder.clock.now();

        let mut names: Vec<BatchName> = batch.names().map(BatchName::new).collect();
        let mut no_name = BatchName::new(NO_NAME.into());
        let mut switches = Vec::new();
        let mut untimed_count = 0;

        for ForwardedRecord {
            record,
            name_number,
        } in batch.records()
        {
            let name = names.get_mut(name_number).unwrap_or(&mut no_name);
            let added = match record.kind() {
                Some(kernel::KIND) => self.add_kernel(builder, record, name),
                Some(copy::KIND | peer_copy::KIND | memset::KIND) => {
                    self.add_transfer(builder, record)
                }
                Some(runtime_call::KIND | driver_call::KIND) => {
                    self.add_call(&mut builder.draft, record, name)
                }
                Some(switch::KIND) => self.add_switch(&mut switches, record),
                _ => continue,
            };
            if added.is_none() {
                untimed_count += 1;
            }
        }
        builder.warn_many(RecordWarning::UntimedRecords, untimed_count);

        self.add_turns(builder, switches);
    }

    fn span_in(&self, record: CuptiRecord, start_offset: usize, end_offset: usize) -> Option<Span> {
        let start = record.u64(start_offset)?;
        let end = record.u64(end_offset)?;
        self.clock.span(start, end, self.now)
    }

    fn time_in(&self, record: CuptiRecord, offset: usize) -> Option<Ns> {
        self.clock.time(record.u64(offset)?, self.now)
    }

    /// A track of the process that is on no GPU.
    fn host_track(&self, kind: TrackKind) -> TrackKey {
        TrackKey {
            kind,
            process: Some(self.process),
            gpu: None,
        }
    }

    fn add_kernel(
        &mut self,
        builder: &mut ChunkBuilder,
        record: CuptiRecord,
        name: &mut BatchName,
    ) -> Option<()> {
        let shape = launch_shape(record)?;
        let event_type = StoredType {
            kind: EventKind::Kernel,
            name: name.store_as_kernel(&mut builder.draft),
            detail: Detail::Launch(shape),
        };
        let priority = record.u32(kernel::PRIORITY).map(u32::cast_signed);
        self.add_gpu_work(builder, record, event_type, priority)
    }

    fn add_transfer(&mut self, builder: &mut ChunkBuilder, record: CuptiRecord) -> Option<()> {
        let transfer = CuptiTransfer::read(record)?;
        let event_type = StoredType {
            kind: transfer.kind,
            name: builder.draft.name(transfer.name),
            detail: Detail::Bytes(transfer.bytes),
        };
        self.add_gpu_work(builder, record, event_type, None)
    }

    fn add_gpu_work(
        &mut self,
        builder: &mut ChunkBuilder,
        record: CuptiRecord,
        event_type: StoredType,
        priority: Option<i32>,
    ) -> Option<()> {
        let offsets = WorkOffsets::of(record)?;
        let span = self.span_in(record, offsets.start, offsets.end)?;
        let context_id = record.u32(offsets.context)?;
        let device = record.u32(offsets.device)?;
        let gpu = self.devices.gpu_of_device(builder, device);

        let context = self.devices.context(context_id);
        let mut stream = Stream {
            id: record.u32(offsets.stream)?.into(),
            context: context_id.into(),
            green_context: None,
        };
        if context.is_green {
            stream.green_context = Some(context_id.into());
        }

        let key_of = |kind| TrackKey {
            kind,
            process: Some(self.process),
            gpu: Some(gpu),
        };
        let draft = &mut builder.draft;
        let track = if event_type.kind == EventKind::Kernel {
            draft.track(key_of(TrackKind::Work(stream)), priority, context.green_sms)
        } else {
            draft.track(key_of(TrackKind::Transfers(stream)), priority, None)
        };

        let arguments = arguments_of(record);
        let event = StoredEvent {
            span,
            type_index: draft.event_type(event_type),
            correlation: record.u32(offsets.correlation)?,
            arguments: draft.add_arguments(track, arguments.list()),
        };
        draft.add_event(track, event);
        Some(())
    }

    /// The records of runtime calls and driver calls have one layout.
    fn add_call(&self, draft: &mut Draft, record: CuptiRecord, name: &mut BatchName) -> Option<()> {
        let span = self.span_in(record, runtime_call::START, runtime_call::END)?;
        let name = name.store_as_call(draft);
        let thread = record.u32(runtime_call::THREAD)?.into();

        let event = PlainEvent {
            track: self.host_track(TrackKind::Calls { thread }),
            kind: EventKind::Call,
            name,
            span,
            correlation: record.u32(runtime_call::CORRELATION)?,
        };
        event.add_to(draft);
        Some(())
    }

    /// Decodes the payload of a [`wire::RANGES`] message.
    pub fn decode_ranges(&mut self, builder: &mut ChunkBuilder, payload: &[u8]) {
        for entry in wire::entries(payload) {
            let Some(event) = RangeEvent::parse(&entry) else {
                continue;
            };

            let time = self.clock.time_of_agent(event.time);
            if let Some(range) = self.ranges.add(&event, time) {
                self.add_range(&mut builder.draft, &range);
            }
        }

        let startless_count = self.ranges.take_startless_count();
        builder.warn_many(RecordWarning::RangesWithoutStart, startless_count);
        let nameless_count = self.ranges.take_nameless_count();
        builder.warn_many(RecordWarning::RangesWithoutName, nameless_count);

        if self.ranges.is_overfull() {
            self.close_ranges(builder);
        }
    }

    fn add_range(&self, draft: &mut Draft, range: &JoinedRange) {
        let track = self.host_track(TrackKind::Ranges {
            kind: RangeKind::Nvtx,
            thread: range.thread.into(),
        });
        let event = PlainEvent {
            track,
            kind: EventKind::Range,
            name: draft.name(&range.name),
            span: range.span,
            correlation: NO_CORRELATION,
        };
        event.add_to(draft);
    }

    /// Gives up on the ranges that have not ended.
    pub fn close_ranges(&mut self, builder: &mut ChunkBuilder) {
        let ticks = self.ranges.take_open_as_ticks();
        builder.warn_many(RecordWarning::RangesWithoutEnd, ticks.len() as u64);

        for tick in ticks {
            self.add_range(&mut builder.draft, &tick);
        }
    }

    fn add_switch(&self, switches: &mut Vec<CuptiSwitch>, record: CuptiRecord) -> Option<()> {
        let direction = match record.u32(switch::OPERATION)? {
            layout::SWITCH_START => SwitchDirection::Enters,
            layout::SWITCH_END => SwitchDirection::Leaves,
            _ => return None,
        };

        switches.push(CuptiSwitch {
            time: self.time_in(record, switch::TIME)?,
            direction,
            context: record.u32(switch::CONTEXT)?,
        });
        Some(())
    }

    fn add_turns(&mut self, builder: &mut ChunkBuilder, switches: Vec<CuptiSwitch>) {
        let paired = self.open_turns.pair(switches);
        let mut switches_left_out = paired.unpaired_count;

        for PairedTurn { context, span } in paired.turns {
            let Some(gpu) = self.devices.gpu_of_context(context) else {
                switches_left_out += 2;
                continue;
            };

            let kind = TrackKind::Turns {
                pid: self.pid,
                context: context.into(),
            };
            let track = TrackKey {
                kind,
                process: None,
                gpu: Some(gpu),
            };
            let event = PlainEvent {
                track,
                kind: EventKind::Turn,
                name: builder.draft.name(&format!("context {context}")),
                span,
                correlation: NO_CORRELATION,
            };
            event.add_to(&mut builder.draft);
        }
        builder.warn_many(RecordWarning::UnpairedSwitches, switches_left_out);
    }
}

/// A name of the batch in hand. Many records share one, so it is looked up in the chunk only once.
struct BatchName<'a> {
    text: Cow<'a, str>,
    index_in_chunk: Option<u32>,
}

impl<'a> BatchName<'a> {
    fn new(text: Cow<'a, str>) -> Self {
        Self {
            text,
            index_in_chunk: None,
        }
    }

    fn store_as_kernel(&mut self, draft: &mut Draft) -> u32 {
        let store = || draft.name(&self.text);
        *self.index_in_chunk.get_or_insert_with(store)
    }

    fn store_as_call(&mut self, draft: &mut Draft) -> u32 {
        let store = || draft.name(without_version(&self.text));
        *self.index_in_chunk.get_or_insert_with(store)
    }
}

/// An event that has no details, on a track that has no priority.
struct PlainEvent {
    track: TrackKey,
    kind: EventKind,
    name: u32,
    span: Span,
    correlation: u32,
}

impl PlainEvent {
    fn add_to(self, draft: &mut Draft) {
        let track = draft.track(self.track, None, None);
        let type_index = draft.event_type(StoredType {
            kind: self.kind,
            name: self.name,
            detail: Detail::None,
        });

        let event = StoredEvent {
            span: self.span,
            type_index,
            correlation: self.correlation,
            arguments: NO_ARGUMENTS,
        };
        draft.add_event(track, event);
    }
}

/// Turns `cudaLaunchKernel_v7000` and `__cudaLaunchKernel_v13000` into `cudaLaunchKernel`.
fn without_version(function: &str) -> &str {
    let name = match function.rsplit_once("_v") {
        Some((name, version)) if version.parse::<u32>().is_ok() => name,
        _ => function,
    };
    name.trim_start_matches('_')
}
