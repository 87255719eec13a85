//! Decodes one compressed batch of events into records.
//!
//! Batches do not depend on each other, so this runs on every core.

use prost::Message;

use super::event_messages::{
    ActivityMessage, BatchMessage, CallMessage, DiagnosticMessage, EventMessage, GenericEvent,
    KernelMessage, NvtxMessage, ProcessMessage, SwitchMessage,
};
use super::fault::{LayoutFault, ReportFault, require};
use super::messages::text_of;
use super::unpack::{PackedFrame, field_count};
use crate::import::event_detail::{CuptiLaunch, triple};
use crate::import::nsys::diagnostics::StatedLoss;
use crate::import::nsys::records::{
    ContextSwitch, CudaCall, GlobalId, GpuWork, KernelRecord, ListedProcess, NvtxEvent,
    RecordTimes, WorkPlacement,
};
use crate::model::{ArgumentBuffer, Ns};

/// An event has its type and one payload.
const FIELDS_OF_EVENT: usize = 2;
/// Other types with the payload of a call are tracing markers and the like.
const CALL_TYPE: u32 = 48;

// Kinds of GPU activity.
const COPY_KIND: u32 = 1;
const MEMSET_KIND: u32 = 2;
const KERNEL_KIND: u32 = 3;
const SYNCHRONIZATION_KIND: u32 = 5;
const EVENT_RECORD_KIND: u32 = 6;
const GRAPH_KIND: u32 = 7;

/// Some versions give a range that never ended an end just below 2^63.
const LATEST_REAL_END: Ns = 1 << 62;
const COUNT_DIAGNOSTIC: &str = "Number of CUDA events collected:";

pub enum BatchRecord {
    GpuWork(WorkPlacement, GpuWork),
    /// GPU activity of a kind that no verified version has.
    UnknownActivity,
    Call(CudaCall),
    Nvtx(NvtxEvent),
    Switch(ContextSwitch),
    Process(ListedProcess),
    /// The profiler's own count of a process's kernels, copies, memsets and calls.
    StatedCount {
        process: GlobalId,
        count: u64,
    },
    Loss(StatedLoss),
}

pub struct DecodedBatch {
    pub records: Vec<BatchRecord>,
    /// With the events that give no record.
    pub event_count: usize,
    pub generic_events: Vec<GenericEvent>,
}

pub fn decode(frame: &PackedFrame) -> Result<DecodedBatch, ReportFault> {
    let batch = BatchMessage::decode(frame.unpack()?)?;

    let mut records = Vec::with_capacity(batch.events.len());
    let mut event = EventMessage::default();
    for bytes in &batch.events {
        event.clear();
        event.merge(&bytes[..])?;

        let is_well_formed = event.event_type.is_some() && field_count(bytes)? == FIELDS_OF_EVENT;
        require(is_well_formed, LayoutFault::MalformedEvent)?;

        if let Some(activity) = &event.activity {
            check_activity_kind(activity)?;
        }
        if let Some(record) = record_of(&event) {
            records.push(record);
        }
    }

    Ok(DecodedBatch {
        records,
        event_count: batch.events.len(),
        generic_events: batch.generic_events,
    })
}

#[inline]
fn record_of(event: &EventMessage) -> Option<BatchRecord> {
    if let Some(activity) = &event.activity {
        activity_record(activity)
    } else if let Some(call) = &event.call
        && event.event_type == Some(CALL_TYPE)
    {
        call_record(call)
    } else if let Some(nvtx) = &event.nvtx {
        Some(BatchRecord::Nvtx(nvtx_event(nvtx)))
    } else if let Some(switch) = &event.switch {
        Some(BatchRecord::Switch(context_switch(switch)))
    } else if let Some(process) = &event.process {
        Some(BatchRecord::Process(listed_process(process)))
    } else {
        let diagnostic = event.diagnostic.as_ref()?;
        stated_count(diagnostic).or_else(|| stated_loss(diagnostic))
    }
}

/// An activity must have the part that its kind names, and no other.
fn check_activity_kind(activity: &ActivityMessage) -> Result<(), ReportFault> {
    let parts = [
        (KERNEL_KIND, activity.kernel.is_some()),
        (COPY_KIND, activity.copy.is_some()),
        (MEMSET_KIND, activity.memset.is_some()),
        (GRAPH_KIND, activity.graph.is_some()),
        (SYNCHRONIZATION_KIND, activity.synchronization.is_some()),
        (EVENT_RECORD_KIND, activity.event_record.is_some()),
    ];

    for (kind, is_present) in parts {
        let is_named = kind == activity.kind;
        require(is_present == is_named, LayoutFault::WrongActivityKind)?;
    }
    Ok(())
}

/// Goes by the activity's part and not by the event's type, which has changed between versions.
fn activity_record(activity: &ActivityMessage) -> Option<BatchRecord> {
    let work = if let Some(kernel) = &activity.kernel {
        GpuWork::Kernel(kernel_record(kernel))
    } else if let Some(copy) = &activity.copy {
        GpuWork::Copy {
            bytes: copy.bytes,
            direction: copy.direction,
            memories: [copy.source_memory, copy.destination_memory],
        }
    } else if let Some(memset) = &activity.memset {
        GpuWork::Memset {
            bytes: memset.bytes,
        }
    } else if let Some(graph) = &activity.graph {
        GpuWork::Graph { id: graph.id }
    } else if matches!(activity.kind, SYNCHRONIZATION_KIND | EVENT_RECORD_KIND) {
        return None;
    } else {
        return Some(BatchRecord::UnknownActivity);
    };

    let placement = WorkPlacement {
        times: RecordTimes {
            start: activity.start,
            end: activity.end,
        },
        process: activity.process.map(GlobalId),
        ordinal: activity.ordinal,
        context: activity.context,
        green_context: activity.green_context,
        stream: activity.stream,
        correlation: activity.correlation,
    };
    Some(BatchRecord::GpuWork(placement, work))
}

fn kernel_record(kernel: &KernelMessage) -> KernelRecord {
    KernelRecord {
        name: kernel.name,
        short_name: kernel.short_name,
        launch: CuptiLaunch {
            grid: triple([kernel.grid_x, kernel.grid_y, kernel.grid_z]),
            block: triple([kernel.block_x, kernel.block_y, kernel.block_z]),
            registers: kernel.registers,
            static_shared_bytes: kernel.static_shared_bytes,
            dynamic_shared_bytes: kernel.dynamic_shared_bytes,
        },
    }
}

/// Gives nothing for a call of another library than CUDA.
fn call_record(call: &CallMessage) -> Option<BatchRecord> {
    let is_of_cuda = matches!(
        call.class?,
        CudaCall::RUNTIME_CLASS | CudaCall::DRIVER_CLASS | CudaCall::BACKTRACE_CLASS
    );
    if !is_of_cuda {
        return None;
    }

    Some(BatchRecord::Call(CudaCall {
        times: RecordTimes {
            start: call.start,
            end: call.end,
        },
        thread: call.thread.map(GlobalId),
        name: call.name,
        correlation: call.correlation,
        class: call.class,
    }))
}

fn nvtx_event(nvtx: &NvtxMessage) -> NvtxEvent {
    NvtxEvent {
        times: RecordTimes {
            start: nvtx.start,
            end: nvtx.end.filter(|&end| end <= LATEST_REAL_END),
        },
        thread: nvtx.thread.map(GlobalId),
        event_type: nvtx.event_type,
        text: text_of(&nvtx.text),
        registered_text: nvtx.registered_text,
        arguments: ArgumentBuffer::default(),
    }
}

fn context_switch(switch: &SwitchMessage) -> ContextSwitch {
    ContextSwitch {
        tag: switch.tag,
        time: switch.time,
        sequence: switch.sequence,
        gpu_id: switch.gpu_id,
        process: switch.process.map(GlobalId),
        context: switch.context,
    }
}

fn listed_process(process: &ProcessMessage) -> ListedProcess {
    ListedProcess {
        id: process.id.map(GlobalId),
        name: text_of(&process.name).or_else(|| text_of(&process.program)),
        environment: process.environment,
    }
}

/// Gives nothing for any other diagnostic than the count of a process's CUDA events.
fn stated_count(diagnostic: &DiagnosticMessage) -> Option<BatchRecord> {
    let sentence = str::from_utf8(&diagnostic.text).ok()?;
    let number = sentence.strip_prefix(COUNT_DIAGNOSTIC)?;

    Some(BatchRecord::StatedCount {
        process: GlobalId(diagnostic.process).process(),
        count: number.trim().trim_end_matches('.').parse().ok()?,
    })
}

fn stated_loss(diagnostic: &DiagnosticMessage) -> Option<BatchRecord> {
    let sentence = str::from_utf8(&diagnostic.text).ok()?;
    StatedLoss::in_diagnostic(sentence, GlobalId(diagnostic.process)).map(BatchRecord::Loss)
}
