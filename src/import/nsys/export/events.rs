//! The large tables of an export: GPU work, calls, ranges, metrics and context switches.

use rustc_hash::FxHashMap;

use crate::import::error::Cause;
use crate::import::event_detail::{CuptiLaunch, triple};
use crate::import::nsys::capture::Capture;
use crate::import::nsys::records::{
    ContextSwitch, CudaCall, GlobalId, GpuWork, KernelRecord, MpiCall, NvtxEvent, RecordTimes,
    WorkPlacement,
};
use crate::import::profiler_warning::ProfilerWarning;
use crate::import::sqlite::{Database, SqlValue};
use crate::model::ArgumentBuffer;

const KERNELS: &str = "CUPTI_ACTIVITY_KIND_KERNEL";
const GRAPHS: &str = "CUPTI_ACTIVITY_KIND_GRAPH_TRACE";
const COPIES: &str = "CUPTI_ACTIVITY_KIND_MEMCPY";
const MEMSETS: &str = "CUPTI_ACTIVITY_KIND_MEMSET";
const CUDA_CALLS: &str = "CUPTI_ACTIVITY_KIND_RUNTIME";
const NVTX_EVENTS: &str = "NVTX_EVENTS";
const MPI_CALLS: [&str; 4] = [
    "MPI_P2P_EVENTS",
    "MPI_COLLECTIVES_EVENTS",
    "MPI_START_WAIT_EVENTS",
    "MPI_OTHER_EVENTS",
];
const METRICS: &str = "TARGET_INFO_GPU_METRICS";
const SAMPLES: &str = "GPU_METRICS";
const SWITCHES: &str = "GPU_CONTEXT_SWITCH_EVENTS";

/// The columns that [`placement`] takes, and then the given ones.
macro_rules! placement_and {
    ($($column:literal),*) => {
        [
            "start", "end", "globalPid", "deviceId", "contextId", "greenContextId", "streamId",
            "correlationId", $($column),*
        ]
    };
}

pub fn read(database: &Database, capture: &mut Capture) -> Result<(), Cause> {
    database.measure_progress_by(&[KERNELS, COPIES, CUDA_CALLS, NVTX_EVENTS, SAMPLES, SWITCHES]);

    read_kernels(database, capture)?;
    read_other_gpu_work(database, capture)?;
    read_cuda_calls(database, capture)?;
    read_nvtx_events(database, capture)?;
    read_mpi_calls(database, capture)?;
    read_metrics(database, capture)?;
    read_context_switches(database, capture)
}

fn read_kernels(database: &Database, capture: &mut Capture) -> Result<(), Cause> {
    let columns = placement_and!(
        "demangledName",
        "shortName",
        "registersPerThread",
        "staticSharedMemory",
        "dynamicSharedMemory",
        "gridX",
        "gridY",
        "gridZ",
        "blockX",
        "blockY",
        "blockZ"
    );

    let kernel_of = |row: [SqlValue; 19]| {
        let [rest @ .., grid_x, grid_y, grid_z, block_x, block_y, block_z] = row;
        let [place @ .., name, short_name, registers, fixed, dynamic] = rest;

        let kernel = KernelRecord {
            name: name.as_i64(),
            short_name: short_name.as_i64(),
            launch: CuptiLaunch {
                grid: triple([grid_x.as_u32(), grid_y.as_u32(), grid_z.as_u32()]),
                block: triple([block_x.as_u32(), block_y.as_u32(), block_z.as_u32()]),
                registers: registers.as_u32(),
                static_shared_bytes: fixed.as_u32(),
                dynamic_shared_bytes: dynamic.as_u32(),
            },
        };
        (placement(place), GpuWork::Kernel(kernel))
    };

    database.scan_ahead(KERNELS, columns, kernel_of, |(placement, kernel)| {
        capture.add_gpu_work(placement, kernel);
    })
}

fn read_other_gpu_work(database: &Database, capture: &mut Capture) -> Result<(), Cause> {
    database.scan(GRAPHS, placement_and!("graphId"), |[place @ .., id]| {
        let graph = GpuWork::Graph { id: id.as_i64() };
        capture.add_gpu_work(&placement(place), &graph);
    })?;

    let columns = placement_and!("bytes", "copyKind", "srcKind", "dstKind");
    database.scan(COPIES, columns, |row| {
        let [place @ .., bytes, direction, source, destination] = row;
        let copy = GpuWork::Copy {
            bytes: bytes.as_i64(),
            direction: direction.as_u32(),
            memories: [source.as_u32(), destination.as_u32()],
        };
        capture.add_gpu_work(&placement(place), &copy);
    })?;

    database.scan(MEMSETS, placement_and!("bytes"), |[place @ .., bytes]| {
        let memset = GpuWork::Memset {
            bytes: bytes.as_i64(),
        };
        capture.add_gpu_work(&placement(place), &memset);
    })
}

fn read_cuda_calls(database: &Database, capture: &mut Capture) -> Result<(), Cause> {
    let columns = [
        "start",
        "end",
        "globalTid",
        "nameId",
        "correlationId",
        "eventClass",
    ];

    let call_of = |[start, end, thread, name, correlation, class]: [SqlValue; 6]| CudaCall {
        times: times(start, end),
        thread: global_id(thread),
        name: name.as_i64(),
        correlation: correlation.as_i64(),
        class: class.as_i64(),
    };

    database.scan_ahead(CUDA_CALLS, columns, call_of, |call| {
        capture.add_cuda_call(call);
    })
}

fn read_nvtx_events(database: &Database, capture: &mut Capture) -> Result<(), Cause> {
    let columns = [
        "start",
        "end",
        "globalTid",
        "eventType",
        "text",
        "textId",
        "category",
        "int64Value",
        "uint64Value",
        "int32Value",
        "uint32Value",
        "doubleValue",
        "floatValue",
    ];

    database.scan(NVTX_EVENTS, columns, |row| {
        let [start, end, thread, event_type, text, rest @ ..] = row;
        let [registered_text, category, integers @ .., double, float] = rest;

        // At most one of the payload's columns is filled.
        let mut arguments = ArgumentBuffer::default();
        arguments.push_known("category", category.as_i64());
        arguments.push_known("payload", integers.iter().find_map(|value| value.as_i64()));
        arguments.push_known("payload", double.as_f64().or(float.as_f64()));

        capture.add_nvtx_event(&NvtxEvent {
            times: times(start, end),
            thread: global_id(thread),
            event_type: event_type.as_i64(),
            text: text.text(),
            registered_text: registered_text.as_i64(),
            arguments,
        });
    })
}

fn read_mpi_calls(database: &Database, capture: &mut Capture) -> Result<(), Cause> {
    let columns = [
        "start",
        "end",
        "globalTid",
        "textId",
        "size",
        "tag",
        "remoteRank",
        "rootRank",
        "recvSize",
    ];

    for table in MPI_CALLS {
        database.scan(table, columns, |row| {
            let [start, end, thread, name, bytes, tag, remote, root, received] = row;

            let mut arguments = ArgumentBuffer::default();
            arguments.push_known("tag", tag.as_i64());
            arguments.push_known("remote rank", remote.as_i64());
            arguments.push_known("root rank", root.as_i64());
            arguments.push_known("bytes received", received.as_i64());

            capture.add_mpi_call(&MpiCall {
                times: times(start, end),
                thread: global_id(thread),
                name: name.as_i64(),
                bytes: bytes.as_i64(),
                arguments,
            });
        })?;
    }
    Ok(())
}

fn read_metrics(database: &Database, capture: &mut Capture) -> Result<(), Cause> {
    let mut by_type_and_id = FxHashMap::default();
    database.scan(METRICS, ["typeId", "metricId", "metricName"], |row| {
        let [type_id, metric_id, name] = row;
        let name = name.text().unwrap_or_default();
        let metric = capture.add_metric(type_id.as_i64().unwrap_or(0), &name);
        by_type_and_id.insert((type_id.as_i64(), metric_id.as_i64()), metric);
    })?;

    let columns = ["timestamp", "typeId", "metricId", "value"];
    database.scan(SAMPLES, columns, |[time, type_id, metric_id, value]| {
        if let Some(&metric) = by_type_and_id.get(&(type_id.as_i64(), metric_id.as_i64()))
            && let Some(time) = time.as_i64()
        {
            capture.add_metric_sample(metric, time, value.as_f64());
        } else {
            let warning = ProfilerWarning::MetricSampleWithoutNameOrTime;
            capture.builder.warn(warning);
        }
    })?;

    // An export without named metrics may hold them as generic events.
    if by_type_and_id.is_empty() {
        let unread = database.estimated_rows("GENERIC_EVENTS");
        let warnings = &mut capture.builder.source.warnings;
        warnings.warn_many(ProfilerWarning::GenericEventsNotRead, unread);
    }
    Ok(())
}

fn read_context_switches(database: &Database, capture: &mut Capture) -> Result<(), Cause> {
    let columns = [
        "tag",
        "timestamp",
        "seqNo",
        "gpuId",
        "globalPid",
        "contextId",
    ];

    database.scan(SWITCHES, columns, |row| {
        let [tag, time, sequence, gpu_id, process, context] = row;
        capture.add_context_switch(&ContextSwitch {
            tag: tag.as_i64(),
            time: time.as_i64(),
            sequence: sequence.as_i64(),
            gpu_id: gpu_id.as_u32(),
            process: global_id(process),
            context: context.as_i64(),
        });
    })
}

#[inline]
fn placement(columns: [SqlValue; 8]) -> WorkPlacement {
    let [start, end, process, ordinal, rest @ ..] = columns;
    let [context, green_context, stream, correlation] = rest;

    WorkPlacement {
        times: times(start, end),
        process: global_id(process),
        ordinal: ordinal.as_u32(),
        context: context.as_i64(),
        green_context: green_context.as_i64(),
        stream: stream.as_i64(),
        correlation: correlation.as_i64(),
    }
}

#[inline]
fn times(start: SqlValue, end: SqlValue) -> RecordTimes {
    RecordTimes {
        start: start.as_i64(),
        end: end.as_i64(),
    }
}

#[inline]
fn global_id(value: SqlValue) -> Option<GlobalId> {
    value.as_i64().map(GlobalId)
}
