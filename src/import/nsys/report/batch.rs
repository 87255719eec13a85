//! One compressed batch of events, to records. Batches do not depend on each other, so this runs on every core.

use prost::Message;

use super::container::{field_count, unpack};
use super::event_messages::{self as message, Activity, Batch, Event, GenericEvent, Payload};
use super::failure::{Failure, require};
use super::messages::text;
use crate::import::nsys::cpu_events::BACKTRACE_CLASS;
use crate::import::nsys::records::{
    Call, GlobalId, GpuWork, Kernel, ListedProcess, NvtxEvent, Placement, Switch, Times,
};
use crate::import::work::triple;
use crate::model::Ns;

/// Other types with the payload of a call are tracing markers and the like.
const CALL_TYPE: u32 = 48;
/// Other classes are the OS runtime, libraries and the profiler's overhead.
const RUNTIME_CLASS: i64 = 0;
const DRIVER_CLASS: i64 = 1;

const COPY_KIND: u32 = 1;
const MEMSET_KIND: u32 = 2;
const KERNEL_KIND: u32 = 3;
const SYNCHRONIZATION_KIND: u32 = 5;
const EVENT_RECORD_KIND: u32 = 6;
const GRAPH_KIND: u32 = 7;

/// Some versions give a range that never ended an end just below 2^63.
const LATEST_REAL_END: Ns = 1 << 62;
const COUNT_DIAGNOSTIC: &str = "Number of CUDA events collected:";

pub enum Record {
    GpuWork(Placement, GpuWork),
    /// GPU activity of a kind that no verified version has.
    UnknownActivity,
    Call(Call),
    Nvtx(NvtxEvent),
    Switch(Switch),
    Process(ListedProcess),
    /// The profiler's own count of a process's kernels, copies, memsets and calls.
    StatedCount {
        process: GlobalId,
        count: u64,
    },
}

pub struct DecodedBatch {
    pub records: Vec<Record>,
    /// With the events that give no record.
    pub event_count: usize,
    pub generic_events: Vec<GenericEvent>,
}

pub fn decode(stored: &[u8], unpacked_size: u64) -> Result<DecodedBatch, Failure> {
    let batch = Batch::decode(unpack(stored, unpacked_size)?)?;

    let mut records = Vec::new();
    for bytes in &batch.events {
        let event = Event::decode(&bytes[..])?;
        require(
            event.event_type.is_some() && field_count(bytes)? == 2,
            "an event is not one type and one payload",
        )?;
        records.extend(record_of(event)?);
    }
    Ok(DecodedBatch {
        records,
        event_count: batch.events.len(),
        generic_events: batch.generic_events,
    })
}

fn record_of(event: Event) -> Result<Option<Record>, Failure> {
    Ok(match event.payload {
        Some(Payload::Activity(activity)) => return activity_record(&activity),
        Some(Payload::Call(call)) if event.event_type == Some(CALL_TYPE) => {
            cuda_call(&call).map(Record::Call)
        }
        Some(Payload::Nvtx(nvtx)) => Some(Record::Nvtx(nvtx_event(&nvtx))),
        Some(Payload::Switch(switch)) => Some(Record::Switch(context_switch(&switch))),
        Some(Payload::Process(process)) => Some(Record::Process(listed_process(&process))),
        Some(Payload::Diagnostic(diagnostic)) => stated_count(&diagnostic),
        Some(Payload::Call(_)) | None => None,
    })
}

/// Goes by the activity's part and not by the event's type, which has changed between versions.
fn activity_record(activity: &Activity) -> Result<Option<Record>, Failure> {
    let parts = [
        (KERNEL_KIND, activity.kernel.is_some()),
        (COPY_KIND, activity.copy.is_some()),
        (MEMSET_KIND, activity.memset.is_some()),
        (GRAPH_KIND, activity.graph.is_some()),
        (SYNCHRONIZATION_KIND, activity.synchronization.is_some()),
        (EVENT_RECORD_KIND, activity.event_record.is_some()),
    ];
    for (kind, is_present) in parts {
        require(
            is_present == (kind == activity.kind),
            "a GPU activity is not of the kind that it says",
        )?;
    }

    let work = if let Some(kernel) = &activity.kernel {
        GpuWork::Kernel(kernel_of(kernel))
    } else if let Some(copy) = &activity.copy {
        GpuWork::Copy {
            bytes: copy.bytes,
            direction: copy.direction,
        }
    } else if let Some(memset) = &activity.memset {
        GpuWork::Memset {
            bytes: memset.bytes,
        }
    } else if let Some(graph) = &activity.graph {
        GpuWork::Graph { id: graph.id }
    } else if [SYNCHRONIZATION_KIND, EVENT_RECORD_KIND].contains(&activity.kind) {
        return Ok(None);
    } else {
        return Ok(Some(Record::UnknownActivity));
    };

    let placement = Placement {
        times: Times {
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
    Ok(Some(Record::GpuWork(placement, work)))
}

fn kernel_of(kernel: &message::Kernel) -> Kernel {
    Kernel {
        name: kernel.name,
        short_name: kernel.short_name,
        grid: triple([kernel.grid_x, kernel.grid_y, kernel.grid_z]),
        block: triple([kernel.block_x, kernel.block_y, kernel.block_z]),
        registers: kernel.registers,
        static_shared_bytes: kernel.static_shared_bytes,
        dynamic_shared_bytes: kernel.dynamic_shared_bytes,
    }
}

fn cuda_call(call: &message::Call) -> Option<Call> {
    if !matches!(
        call.class,
        Some(RUNTIME_CLASS | DRIVER_CLASS | BACKTRACE_CLASS)
    ) {
        return None;
    }

    Some(Call {
        times: Times {
            start: call.start,
            end: call.end,
        },
        thread: call.thread.map(GlobalId),
        name: call.name,
        correlation: call.correlation,
        class: call.class,
    })
}

fn nvtx_event(nvtx: &message::Nvtx) -> NvtxEvent {
    NvtxEvent {
        times: Times {
            start: nvtx.start,
            end: nvtx.end.filter(|&end| end <= LATEST_REAL_END),
        },
        thread: nvtx.thread.map(GlobalId),
        event_type: nvtx.event_type,
        text: text(&nvtx.text),
        registered_text: nvtx.registered_text,
    }
}

fn context_switch(switch: &message::Switch) -> Switch {
    Switch {
        tag: switch.tag,
        time: switch.time,
        sequence: switch.sequence,
        gpu_id: switch.gpu_id,
        process: switch.process.map(GlobalId),
        context: switch.context,
    }
}

fn listed_process(process: &message::Process) -> ListedProcess {
    ListedProcess {
        id: process.id.map(GlobalId),
        name: text(&process.name).or_else(|| text(&process.program)),
        environment: process.environment,
    }
}

fn stated_count(diagnostic: &message::Diagnostic) -> Option<Record> {
    let sentence = str::from_utf8(&diagnostic.text).ok()?;
    let number = sentence
        .strip_prefix(COUNT_DIAGNOSTIC)?
        .trim()
        .trim_end_matches('.');
    Some(Record::StatedCount {
        process: GlobalId(diagnostic.process).process(),
        count: number.parse().ok()?,
    })
}
