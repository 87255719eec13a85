//! CUPTI's activity records as events.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::clock::CuptiClock;
use super::pairs::{RangeStart, Ranges, Switches};
use crate::model::{
    Detail, EventKind, Evidence, GpuInfo, LaunchShape, Ns, RangeKind, Span, Stream, TrackKey,
    TrackKind, WarningKind, Witness, copy_name, normalize_uuid,
};
use crate::model::{SourceGpuId, SourceProcessId};
use crate::record::local::agent::layout::{
    self, Record, context, copy, device, driver_call, green_context, kernel, marker, memset,
    peer_copy, runtime_call, switch,
};
use crate::record::local::agent::wire;
use crate::record::local::epoch::Epoch;
use crate::record::local::ledger::Ledger;
use crate::record::local::roster::Roster;
use crate::store::{StoredEvent, StoredType};

#[derive(Clone, Copy, Default)]
struct Context {
    device: u32,
    is_green: bool,
    green_sms: Option<u32>,
}

/// A record's name, with its index in the chunk once it has one.
struct Name<'a>(Cow<'a, str>, Option<u32>);

pub struct Decoder {
    /// Its index in the source.
    pub process: SourceProcessId,
    pid: u32,
    pub clock: CuptiClock,
    /// The source's GPU for each of the process's device numbers.
    gpus: FxHashMap<u32, SourceGpuId>,
    contexts: FxHashMap<u32, Context>,
    ranges: Ranges,
    switches: Switches,
    /// When the batch in hand is decoded.
    now: Ns,
}

/// The offsets of start, end, device, context, stream and correlation, for work on the GPU.
fn placement(kind: u32) -> Option<[usize; 6]> {
    macro_rules! of {
        ($record:ident) => {
            Some([
                $record::START,
                $record::END,
                $record::DEVICE,
                $record::CONTEXT,
                $record::STREAM,
                $record::CORRELATION,
            ])
        };
    }
    match kind {
        kernel::KIND => of!(kernel),
        copy::KIND => of!(copy),
        memset::KIND => of!(memset),
        peer_copy::KIND => of!(peer_copy),
        _ => None,
    }
}

fn records(batch: &[u8]) -> impl Iterator<Item = (u32, Record<'_>)> {
    wire::entries(batch)
        .filter(|(label, _)| *label != wire::NAME)
        .map(|(label, bytes)| (label, Record(bytes)))
}

fn names(batch: &[u8]) -> impl Iterator<Item = Cow<'_, str>> {
    wire::entries(batch)
        .filter(|(label, _)| *label == wire::NAME)
        .map(|(_, bytes)| String::from_utf8_lossy(bytes))
}

impl Decoder {
    pub fn new(process: SourceProcessId, pid: u32, epoch: Epoch) -> Self {
        let (gpus, contexts, ranges, switches) = Default::default();
        Self {
            process,
            pid,
            clock: CuptiClock::new(epoch),
            gpus,
            contexts,
            ranges,
            switches,
            now: 0,
        }
    }

    /// Reads the records that describe devices and contexts.
    pub fn learn_devices(&mut self, ledger: &mut Ledger, roster: &mut Roster, batch: &[u8]) {
        for (label, record) in records(batch) {
            match record.kind() {
                Some(device::KIND) => {
                    self.learn_device(ledger, record, names(batch).nth(label as usize))
                }
                Some(context::KIND) => self.learn_context(roster, record),
                Some(green_context::KIND) => self.learn_green_context(record),
                _ => None,
            };
        }
    }

    fn learn_device(
        &mut self,
        ledger: &mut Ledger,
        record: Record,
        name: Option<Cow<str>>,
    ) -> Option<()> {
        let uuid_at = |offset| {
            normalize_uuid(&format!(
                "{:032x}",
                u128::from_be_bytes(record.bytes(offset)?)
            ))
        };
        let instance = (record.u8(device::IS_MIG) == Some(1))
            .then(|| uuid_at(device::MIG_UUID))
            .flatten();
        let info = GpuInfo {
            name: name.map(Cow::into_owned),
            uuid: instance.or_else(|| uuid_at(device::UUID)),
            sm_count: record.u32(device::SM_COUNT).filter(|&count| count > 0),
            capability: record.u32(device::MAJOR).zip(record.u32(device::MINOR)),
            ..GpuInfo::default()
        };
        let id = record.u32(device::ID)?;
        self.gpus.insert(
            id,
            if info.uuid.is_some() {
                ledger.traced_gpu(info)
            } else {
                ledger.unknown_gpu()
            },
        );
        Some(())
    }

    fn learn_context(&mut self, roster: &mut Roster, record: Record) -> Option<()> {
        let known = self.contexts.entry(record.u32(context::ID)?).or_default();
        known.device = record.u32(context::DEVICE)?;
        if record.u8(context::IS_GREEN) == Some(1) {
            let sms = record
                .u16(context::SM_COUNT)
                .filter(|&count| count > 0)
                .map(u32::from);
            (known.is_green, known.green_sms) = (true, sms.or(known.green_sms));
        }
        match record.u16(context::API)?.into() {
            layout::API_MPS => roster.see_client(self.process, Witness::Cupti),
            // That CUPTI always marks MPS contexts has not been seen on hardware.
            layout::API_CUDA if !roster.has_mps() => roster.member(self.process)?.see_outside(
                Evidence::Inferred,
                "CUPTI does not mark its context as one of MPS, and no daemon was found.",
            ),
            _ => {}
        }
        Some(())
    }

    fn learn_green_context(&mut self, record: Record) -> Option<()> {
        let green_sms = record.u16(green_context::SM_COUNT).map(u32::from);
        let context = Context {
            device: record.u32(green_context::DEVICE)?,
            is_green: true,
            green_sms,
        };
        self.contexts
            .insert(record.u32(green_context::ID)?, context);
        Some(())
    }

    pub fn knows_devices_of(&self, batch: &[u8]) -> bool {
        let device = |record: Record| record.u32(placement(record.kind()?)?[2]);
        records(batch)
            .filter_map(|(_, record)| device(record))
            .all(|device| self.gpus.contains_key(&device))
    }

    pub fn decode(&mut self, ledger: &mut Ledger, batch: &[u8]) {
        self.now = ledger.epoch.elapsed();
        let (mut names, mut switches): (Vec<_>, _) = (
            names(batch).map(|name| Name(name, None)).collect(),
            Vec::new(),
        );
        let (mut unnamed, mut untimed) = (Name("(no name)".into(), None), 0);
        for (label, record) in records(batch) {
            let name = names.get_mut(label as usize).unwrap_or(&mut unnamed);
            let outcome = match record.kind().unwrap_or(0) {
                kernel::KIND => self.add_kernel(ledger, record, name),
                copy::KIND | peer_copy::KIND | memset::KIND => self.add_transfer(ledger, record),
                runtime_call::KIND | driver_call::KIND => self.add_call(ledger, record, name),
                marker::KIND => self.add_marker(ledger, record, &name.0),
                switch::KIND => self.read_switch(record).map(|switch| switches.push(switch)),
                _ => Some(()),
            };
            untimed += u64::from(outcome.is_none());
        }
        ledger.warn(WarningKind::Untimed, untimed, || {
            "Records with no usable time are left out. CUPTI gives none to work that still runs when its program exits".into()
        });
        self.add_residencies(ledger, switches);
        if self.ranges.is_overfull() {
            self.close_ranges(ledger);
        }
    }

    fn time(&self, record: Record, offset: usize) -> Option<Ns> {
        let stamp = record.u64(offset)?;
        self.clock
            .span(stamp, stamp, self.now)
            .map(|span| span.start)
    }

    fn gpu(&mut self, ledger: &mut Ledger, device: u32) -> SourceGpuId {
        *self
            .gpus
            .entry(device)
            .or_insert_with(|| ledger.unknown_gpu())
    }

    fn add_kernel(&mut self, ledger: &mut Ledger, record: Record, name: &mut Name) -> Option<()> {
        let size = |[x, y, z]: [usize; 3]| Some([record.u32(x)?, record.u32(y)?, record.u32(z)?]);
        let shape = LaunchShape {
            grid: size([kernel::GRID_X, kernel::GRID_Y, kernel::GRID_Z])?,
            block: size([kernel::BLOCK_X, kernel::BLOCK_Y, kernel::BLOCK_Z])?,
            registers: record.u16(kernel::REGISTERS).map(u32::from),
            shared_bytes: record
                .u32(kernel::STATIC_SHARED)?
                .checked_add(record.u32(kernel::DYNAMIC_SHARED)?),
        };
        let name = *name.1.get_or_insert_with(|| ledger.draft.name(&name.0));
        let priority = record.u32(kernel::PRIORITY).map(u32::cast_signed);
        self.add_gpu_event(
            ledger,
            record,
            StoredType {
                kind: EventKind::Kernel,
                name,
                detail: Detail::Launch(shape),
            },
            priority,
        )
    }

    fn add_transfer(&mut self, ledger: &mut Ledger, record: Record) -> Option<()> {
        let (kind, name, bytes) = match record.kind()? {
            memset::KIND => (EventKind::Memset, "Memset", memset::BYTES),
            copy::KIND => (
                EventKind::Copy,
                copy_name(record.u8(copy::DIRECTION)?.into()),
                copy::BYTES,
            ),
            _ => (
                EventKind::Copy,
                copy_name(record.u8(peer_copy::DIRECTION)?.into()),
                peer_copy::BYTES,
            ),
        };
        let stored = StoredType {
            kind,
            name: ledger.draft.name(name),
            detail: Detail::Bytes(record.u64(bytes)?),
        };
        self.add_gpu_event(ledger, record, stored, None)
    }

    fn add_gpu_event(
        &mut self,
        ledger: &mut Ledger,
        record: Record,
        stored: StoredType,
        priority: Option<i32>,
    ) -> Option<()> {
        let [start, end, device, context, stream, correlation] = placement(record.kind()?)?;
        let span = self
            .clock
            .span(record.u64(start)?, record.u64(end)?, self.now)?;
        let (context, gpu) = (record.u32(context)?, self.gpu(ledger, record.u32(device)?));
        let known = self.contexts.get(&context).copied().unwrap_or_default();
        let green_context = known.is_green.then_some(context.into());
        let stream = Stream {
            id: record.u32(stream)?.into(),
            context: context.into(),
            green_context,
        };
        let (kind, green_sms) = match stored.kind {
            EventKind::Kernel => (TrackKind::Work(stream), known.green_sms),
            _ => (TrackKind::Transfers(stream), None),
        };
        let track = ledger.draft.track(
            TrackKey {
                kind,
                process: Some(self.process),
                gpu: Some(gpu),
            },
            priority,
            green_sms,
        );
        let type_index = ledger.draft.event_type(stored);
        ledger.draft.add_event(
            track,
            StoredEvent {
                span,
                type_index,
                correlation: record.u32(correlation)?,
            },
        );
        Some(())
    }

    fn add_call(&self, ledger: &mut Ledger, record: Record, name: &mut Name) -> Option<()> {
        let span = self.clock.span(
            record.u64(runtime_call::START)?,
            record.u64(runtime_call::END)?,
            self.now,
        )?;
        let name = *name
            .1
            .get_or_insert_with(|| ledger.draft.name(without_version(&name.0)));
        let kind = TrackKind::Calls {
            thread: record.u32(runtime_call::THREAD)?.into(),
        };
        let key = TrackKey {
            kind,
            process: Some(self.process),
            gpu: None,
        };
        add_plain_event(
            ledger,
            key,
            (EventKind::Call, name),
            span,
            record.u32(runtime_call::CORRELATION)?,
        );
        Some(())
    }

    fn add_marker(&mut self, ledger: &mut Ledger, record: Record, name: &str) -> Option<()> {
        let (flags, id, time) = (
            record.u32(marker::FLAGS)?,
            record.u32(marker::ID)?,
            self.time(record, marker::TIME)?,
        );
        let start = RangeStart {
            time,
            name: name.to_owned(),
            thread: record.u32(marker::THREAD)?,
        };
        let range = match flags {
            _ if flags & layout::MARKER_START != 0 => self.ranges.add_start(id, start),
            _ if flags & layout::MARKER_END != 0 => self.ranges.add_end(id, time),
            _ => (flags & layout::MARKER_INSTANT != 0).then_some((start, time)),
        };
        range
            .into_iter()
            .for_each(|(start, end)| self.add_range(ledger, &start, end));
        Some(())
    }

    fn add_range(&self, ledger: &mut Ledger, start: &RangeStart, end: Ns) {
        let kind = TrackKind::Ranges {
            kind: RangeKind::Nvtx,
            thread: start.thread.into(),
        };
        let (key, name) = (
            TrackKey {
                kind,
                process: Some(self.process),
                gpu: None,
            },
            ledger.draft.name(&start.name),
        );
        add_plain_event(
            ledger,
            key,
            (EventKind::Range, name),
            Span::new(start.time, end.max(start.time)),
            0,
        );
    }

    pub fn close_ranges(&mut self, ledger: &mut Ledger) {
        let Ranges { starts, ends } = std::mem::take(&mut self.ranges);
        starts
            .values()
            .for_each(|start| self.add_range(ledger, start, start.time));
        ledger.warn(WarningKind::Unfinished, starts.len() as u64, || {
            "Ranges that never ended are drawn as ticks at their start".into()
        });
        ledger.warn(WarningKind::NotDrawn, ends.len() as u64, || {
            "Ranges that began before CUDA started are left out".into()
        });
    }

    fn read_switch(&self, record: Record) -> Option<(Ns, bool, u32)> {
        let enters = match record.u32(switch::OPERATION)? {
            layout::SWITCH_START => true,
            layout::SWITCH_END => false,
            _ => return None,
        };
        Some((
            self.time(record, switch::TIME)?,
            enters,
            record.u32(switch::CONTEXT)?,
        ))
    }

    fn add_residencies(&mut self, ledger: &mut Ledger, switches: Vec<(Ns, bool, u32)>) {
        let (stays, mut left_out) = self.switches.pair(switches);
        for (context, span) in stays {
            let Some(&gpu) = self
                .contexts
                .get(&context)
                .and_then(|known| self.gpus.get(&known.device))
            else {
                left_out += 2;
                continue;
            };
            let kind = TrackKind::Turns {
                pid: self.pid,
                context: context.into(),
            };
            let name = ledger.draft.name(&format!("context {context}"));
            add_plain_event(
                ledger,
                TrackKey {
                    kind,
                    process: None,
                    gpu: Some(gpu),
                },
                (EventKind::Turn, name),
                span,
                0,
            );
        }
        ledger.warn(WarningKind::NotDrawn, left_out, || {
            "Context switches without a counterpart or a known context are left out".into()
        });
    }
}

fn add_plain_event(
    ledger: &mut Ledger,
    key: TrackKey,
    (kind, name): (EventKind, u32),
    span: Span,
    correlation: u32,
) {
    let (track, type_index) = (
        ledger.draft.track(key, None, None),
        ledger.draft.event_type(StoredType {
            kind,
            name,
            detail: Detail::None,
        }),
    );
    ledger.draft.add_event(
        track,
        StoredEvent {
            span,
            type_index,
            correlation,
        },
    );
}

/// `cudaLaunchKernel_v7000` as `cudaLaunchKernel`.
fn without_version(function: &str) -> &str {
    let versioned = function
        .rsplit_once("_v")
        .filter(|(_, version)| version.parse::<u32>().is_ok());
    versioned
        .map_or(function, |(name, _)| name)
        .trim_start_matches('_')
}
