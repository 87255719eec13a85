//! Adds a capture's CUDA calls, NVTX ranges and MPI calls to the source.

use super::capture::Capture;
use super::records::{CudaCall, GlobalId, MpiCall, NvtxEvent, RecordTimes};
use crate::import::event_detail::bytes_detail;
use crate::import::profiler_warning::ProfilerWarning;
use crate::model::{
    ArgumentList, Detail, EventKind, EventType, NO_CORRELATION, RangeKind, TrackKey, TrackKind,
};

// Types of NVTX events. The others name threads, domains and the like.
const NVTX_MARK_TYPES: [i64; 2] = [34, 65];
const NVTX_RANGE_TYPES: [i64; 4] = [59, 60, 70, 71];

impl Capture<'_> {
    #[inline]
    pub fn add_cuda_call(&mut self, call: &CudaCall) {
        if call.is_backtrace() {
            self.builder.warn(ProfilerWarning::CudaBacktrace);
            return;
        }

        let track_kind = TrackKind::Calls {
            thread: call.thread.map_or(0, GlobalId::thread),
        };
        let event_type = EventType {
            kind: EventKind::Call,
            name: self.names.of_cpu_event(call.name, self.builder),
            detail: Detail::None,
        };
        let correlation = call.correlation.unwrap_or(0) as u32;
        self.add_cpu_event(
            call.thread,
            track_kind,
            call.times,
            event_type,
            correlation,
            ArgumentList::default(),
        );
    }

    pub fn add_nvtx_event(&mut self, event: &NvtxEvent) {
        let mut times = event.times;
        match event.event_type {
            Some(code) if NVTX_MARK_TYPES.contains(&code) => times.end = times.start,
            Some(code) if NVTX_RANGE_TYPES.contains(&code) => {}
            _ => return,
        }

        let name = match &event.text {
            Some(text) => self.builder.source.names.intern(text),
            None => self.names.of_cpu_event(event.registered_text, self.builder),
        };

        // Reports and older exports have MPI calls as NVTX ranges.
        let range_kind = if self.builder.source.names.full(name).starts_with("MPI_") {
            RangeKind::Mpi
        } else {
            RangeKind::Nvtx
        };

        let event_type = EventType {
            kind: EventKind::Range,
            name,
            detail: Detail::None,
        };
        self.add_range(
            event.thread,
            range_kind,
            times,
            event_type,
            event.arguments.list(),
        );
    }

    pub fn add_mpi_call(&mut self, call: &MpiCall) {
        let event_type = EventType {
            kind: EventKind::Range,
            name: self.names.of_cpu_event(call.name, self.builder),
            detail: bytes_detail(call.bytes),
        };
        self.add_range(
            call.thread,
            RangeKind::Mpi,
            call.times,
            event_type,
            call.arguments.list(),
        );
    }

    fn add_range(
        &mut self,
        thread: Option<GlobalId>,
        range_kind: RangeKind,
        mut times: RecordTimes,
        event_type: EventType,
        arguments: ArgumentList,
    ) {
        if times.end.is_none() {
            self.builder.warn(ProfilerWarning::RangeNeverEnded);
            times.end = times.start;
        }

        let track_kind = TrackKind::Ranges {
            kind: range_kind,
            thread: thread.map_or(0, GlobalId::thread),
        };
        self.add_cpu_event(
            thread,
            track_kind,
            times,
            event_type,
            NO_CORRELATION,
            arguments,
        );
    }

    #[inline]
    fn add_cpu_event(
        &mut self,
        thread: Option<GlobalId>,
        track_kind: TrackKind,
        times: RecordTimes,
        event_type: EventType,
        correlation: u32,
        arguments: ArgumentList,
    ) {
        let Some(span) = self.span_or_warn(times) else {
            return;
        };

        let process = self.processes.of_event(thread, self.builder);
        let track = self.builder.track(TrackKey {
            kind: track_kind,
            process: Some(process),
            gpu: None,
        });
        let type_id = self.builder.event_type(event_type);
        self.builder
            .add_event_with_arguments(track, span, type_id, correlation, arguments);
    }
}
