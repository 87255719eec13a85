//! CUDA calls, NVTX ranges and MPI calls.

use super::capture::Capture;
use super::records::{Call, GlobalId, MpiCall, NvtxEvent, Times};
use crate::import::work::bytes_detail;
use crate::model::{Detail, EventKind, EventType, RangeKind, TrackKey, TrackKind, WarningKind};

pub const BACKTRACE_CLASS: i64 = 67;

/// NVTX event types. The others name threads, domains and the like.
const NVTX_MARKS: [i64; 2] = [34, 65];
const NVTX_RANGES: [i64; 4] = [59, 60, 70, 71];

impl Capture<'_> {
    #[inline]
    pub fn add_call(&mut self, call: &Call) {
        if call.class == Some(BACKTRACE_CLASS) {
            self.builder.warn_in_words(WarningKind::NotDrawn, || {
                "CUDA backtraces, which repeat their calls, are not drawn".into()
            });
            return;
        }

        let kind = TrackKind::Calls {
            thread: call.thread.map_or(0, GlobalId::thread),
        };
        let event_type = EventType {
            kind: EventKind::Call,
            name: self.name(call.name),
            detail: Detail::None,
        };
        self.add_cpu_event(
            call.thread,
            kind,
            call.times,
            event_type,
            call.correlation.unwrap_or(0) as u32,
        );
    }

    pub fn add_nvtx_event(&mut self, event: &NvtxEvent) {
        let times = match event.event_type {
            Some(kind) if NVTX_MARKS.contains(&kind) => Times {
                end: event.times.start,
                ..event.times
            },
            Some(kind) if NVTX_RANGES.contains(&kind) => event.times,
            _ => return,
        };
        let name = match &event.text {
            Some(text) => self.builder.source.names.intern(text),
            None => self.name(event.registered_text),
        };

        // Reports and older exports have MPI calls as NVTX ranges.
        let is_mpi = self.builder.source.names.full(name).starts_with("MPI_");
        let kind = if is_mpi {
            RangeKind::Mpi
        } else {
            RangeKind::Nvtx
        };
        self.add_range(
            event.thread,
            kind,
            times,
            EventType {
                kind: EventKind::Range,
                name,
                detail: Detail::None,
            },
        );
    }

    pub fn add_mpi_call(&mut self, call: &MpiCall) {
        let name = self.name(call.name);
        let event_type = EventType {
            kind: EventKind::Range,
            name,
            detail: bytes_detail(call.bytes),
        };
        self.add_range(call.thread, RangeKind::Mpi, call.times, event_type);
    }

    fn add_range(
        &mut self,
        thread: Option<GlobalId>,
        kind: RangeKind,
        mut times: Times,
        event_type: EventType,
    ) {
        if times.end.is_none() {
            self.builder.warn_in_words(WarningKind::Unfinished, || {
                "Ranges that never ended are drawn as ticks at their start".into()
            });
            times.end = times.start;
        }

        let kind = TrackKind::Ranges {
            kind,
            thread: thread.map_or(0, GlobalId::thread),
        };
        self.add_cpu_event(thread, kind, times, event_type, 0);
    }

    #[inline]
    fn add_cpu_event(
        &mut self,
        thread: Option<GlobalId>,
        kind: TrackKind,
        times: Times,
        event_type: EventType,
        correlation: u32,
    ) {
        let Some(span) = self.span(times) else { return };

        let process = self.traced_process(thread);
        let track = self.builder.track(TrackKey {
            kind,
            process: Some(process),
            gpu: None,
        });
        let type_id = self.builder.event_type(event_type);
        self.builder.add_event(track, span, type_id, correlation);
    }
}
