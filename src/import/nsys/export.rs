//! Takes the records out of a SQLite export. Tables and columns are probed, since the version number predicts neither.

use jiff::civil::DateTime;
use rustc_hash::FxHashMap;

use super::capture::Capture;
use super::records::{
    Call, Context, GlobalId, GpuView, GpuWork, Kernel, ListedGpu, ListedProcess, ListedStream,
    MpiCall, NvtxEvent, OldGpuView, Placement, Setup, Strings, Switch, Times,
};
use crate::import::Cause;
use crate::import::sqlite::{Database, Value};
use crate::import::work::triple;
use crate::model::{SourceBuilder, WarningKind};

const KERNELS: &str = "CUPTI_ACTIVITY_KIND_KERNEL";
const COPIES: &str = "CUPTI_ACTIVITY_KIND_MEMCPY";
const CALLS: &str = "CUPTI_ACTIVITY_KIND_RUNTIME";
const NVTX: &str = "NVTX_EVENTS";
const MPI: [&str; 4] = [
    "MPI_P2P_EVENTS",
    "MPI_COLLECTIVES_EVENTS",
    "MPI_START_WAIT_EVENTS",
    "MPI_OTHER_EVENTS",
];
const SAMPLES: &str = "GPU_METRICS";
const SWITCHES: &str = "GPU_CONTEXT_SWITCH_EVENTS";

/// The columns of [`placement`], then the given ones.
macro_rules! placed {
    ($($column:literal),*) => {
        ["start", "end", "globalPid", "deviceId", "contextId", "greenContextId", "streamId", "correlationId", $($column),*]
    };
}

pub fn read(db: &Database, builder: &mut SourceBuilder) -> Result<(), Cause> {
    let mut strings = Strings::default();
    db.scan("StringIds", ["id", "value"], |[id, value]| {
        strings.extend(id.int().zip(value.text()))
    })?;

    let mut setup = Setup::default();
    read_clock_and_host(db, &mut setup)?;
    read_gpus(db, &mut setup)?;
    read_contexts_and_streams(db, &mut setup)?;

    let mut capture = Capture::new(builder, &strings, setup);
    db.expect(&[KERNELS, COPIES, CALLS, NVTX, SAMPLES, SWITCHES]);
    read_gpu_work(db, &mut capture)?;
    read_cpu_events(db, &mut capture)?;
    read_metrics(db, &mut capture)?;
    read_switches(db, &mut capture)?;
    read_processes(db, &mut capture)?;
    capture.finish();
    Ok(())
}

fn read_clock_and_host(db: &Database, setup: &mut Setup) -> Result<(), Cause> {
    db.scan(
        "TARGET_INFO_SESSION_START_TIME",
        ["utcEpochNs", "utcTime", "localTime"],
        |[anchor, utc, local]| {
            let civil = |value: Value| value.text()?.parse::<DateTime>().ok();
            setup.anchor = anchor.int();
            setup.zone_minutes = civil(local)
                .zip(civil(utc))
                .map(|(local, utc)| local.duration_since(utc).as_mins());
        },
    )?;

    db.scan(
        "TARGET_INFO_SYSTEM_ENV",
        ["name", "value"],
        |[name, value]| {
            if name.text().as_deref() == Some("Hostname") {
                setup.host = value.text();
            }
        },
    )
}

fn read_gpus(db: &Database, setup: &mut Setup) -> Result<(), Cause> {
    let columns = [
        "id",
        "cuDevice",
        "name",
        "uuid",
        "busLocation",
        "smCount",
        "clockRate",
        "computeMajor",
        "computeMinor",
    ];
    db.scan(
        "TARGET_INFO_GPU",
        columns,
        |[id, ordinal, name, uuid, bus, sm_count, hertz, major, minor]| {
            let Some(id) = id.small() else { return };
            setup.gpus.push(ListedGpu {
                id,
                ordinal: ordinal.small(),
                name: name.text(),
                uuid: uuid.text(),
                bus: bus.text(),
                sm_count: sm_count.small(),
                hertz: hertz.number(),
                capability: major.small().zip(minor.small()),
            });
        },
    )?;

    let columns = [
        "pid",
        "deviceId",
        "name",
        "pciBusId",
        "numMultiprocessors",
        "computeCapabilityMajor",
        "computeCapabilityMinor",
    ];
    db.scan(
        "TARGET_INFO_CUDA_GPU",
        columns,
        |[pid, ordinal, name, bus, sm_count, major, minor]| {
            setup.old_gpu_views.push(OldGpuView {
                pid: pid.small(),
                ordinal: ordinal.small(),
                name: name.text(),
                bus: bus.text(),
                sm_count: sm_count.small(),
                capability: major.small().zip(minor.small()),
            });
        },
    )?;

    let columns = ["pid", "cudaId", "gpuId", "uuid", "numMultiprocessors"];
    db.scan(
        "TARGET_INFO_CUDA_DEVICE",
        columns,
        |[pid, ordinal, gpu_id, uuid, sm_count]| {
            setup.gpu_views.push(GpuView {
                pid: pid.small(),
                ordinal: ordinal.small(),
                gpu_id: gpu_id.small(),
                uuid: uuid.text(),
                sm_count: sm_count.small(),
            });
        },
    )
}

fn read_contexts_and_streams(db: &Database, setup: &mut Setup) -> Result<(), Cause> {
    let columns = [
        "processId",
        "contextId",
        "isGreenContext",
        "numMultiprocessors",
    ];
    db.scan(
        "TARGET_INFO_CUDA_CONTEXT_INFO",
        columns,
        |[pid, id, is_green, sm_count]| {
            let is_green = is_green.int().is_some_and(|flag| flag != 0);
            setup.contexts.push(Context {
                pid: pid.small(),
                id: id.int(),
                is_green,
                sm_count: sm_count.small(),
            });
        },
    )?;

    db.scan(
        "TARGET_INFO_CUDA_STREAM",
        ["processId", "streamId", "priority"],
        |[pid, id, priority]| {
            setup.streams.push(ListedStream {
                pid: pid.small(),
                id: id.int(),
                priority: priority.int(),
            });
        },
    )
}

fn read_gpu_work(db: &Database, capture: &mut Capture) -> Result<(), Cause> {
    let columns = placed!(
        "demangledName",
        "shortName",
        "gridX",
        "gridY",
        "gridZ",
        "blockX",
        "blockY",
        "blockZ",
        "registersPerThread",
        "staticSharedMemory",
        "dynamicSharedMemory"
    );
    db.scan(
        KERNELS,
        columns,
        |[
            place @ ..,
            name,
            short_name,
            gx,
            gy,
            gz,
            bx,
            by,
            bz,
            registers,
            fixed,
            dynamic,
        ]| {
            let kernel = Kernel {
                name: name.int(),
                short_name: short_name.int(),
                grid: triple([gx.small(), gy.small(), gz.small()]),
                block: triple([bx.small(), by.small(), bz.small()]),
                registers: registers.small(),
                static_shared_bytes: fixed.small(),
                dynamic_shared_bytes: dynamic.small(),
            };
            capture.add_gpu_work(&placement(place), &GpuWork::Kernel(kernel));
        },
    )?;

    db.scan(
        "CUPTI_ACTIVITY_KIND_GRAPH_TRACE",
        placed!("graphId"),
        |[place @ .., id]| {
            capture.add_gpu_work(&placement(place), &GpuWork::Graph { id: id.int() });
        },
    )?;

    db.scan(
        COPIES,
        placed!("bytes", "copyKind"),
        |[place @ .., bytes, direction]| {
            capture.add_gpu_work(
                &placement(place),
                &GpuWork::Copy {
                    bytes: bytes.int(),
                    direction: direction.small(),
                },
            );
        },
    )?;

    db.scan(
        "CUPTI_ACTIVITY_KIND_MEMSET",
        placed!("bytes"),
        |[place @ .., bytes]| {
            capture.add_gpu_work(&placement(place), &GpuWork::Memset { bytes: bytes.int() });
        },
    )
}

fn read_cpu_events(db: &Database, capture: &mut Capture) -> Result<(), Cause> {
    let columns = [
        "start",
        "end",
        "globalTid",
        "nameId",
        "correlationId",
        "eventClass",
    ];
    db.scan(
        CALLS,
        columns,
        |[start, end, thread, name, correlation, class]| {
            capture.add_call(&Call {
                times: times(start, end),
                thread: global_id(thread),
                name: name.int(),
                correlation: correlation.int(),
                class: class.int(),
            });
        },
    )?;

    let columns = ["start", "end", "globalTid", "eventType", "text", "textId"];
    db.scan(
        NVTX,
        columns,
        |[start, end, thread, event_type, text, registered_text]| {
            capture.add_nvtx_event(&NvtxEvent {
                times: times(start, end),
                thread: global_id(thread),
                event_type: event_type.int(),
                text: text.text(),
                registered_text: registered_text.int(),
            });
        },
    )?;

    for table in MPI {
        db.scan(
            table,
            ["start", "end", "globalTid", "textId", "size"],
            |[start, end, thread, name, bytes]| {
                let thread = global_id(thread);
                capture.add_mpi_call(&MpiCall {
                    times: times(start, end),
                    thread,
                    name: name.int(),
                    bytes: bytes.int(),
                });
            },
        )?;
    }
    Ok(())
}

fn read_metrics(db: &Database, capture: &mut Capture) -> Result<(), Cause> {
    let mut metrics = FxHashMap::default();
    db.scan(
        "TARGET_INFO_GPU_METRICS",
        ["typeId", "metricId", "metricName"],
        |[type_id, metric_id, name]| {
            let metric =
                capture.add_metric(type_id.int().unwrap_or(0), &name.text().unwrap_or_default());
            metrics.insert((type_id.int(), metric_id.int()), metric);
        },
    )?;

    db.scan(
        SAMPLES,
        ["timestamp", "typeId", "metricId", "value"],
        |[time, type_id, metric_id, value]| {
            if let (Some(&metric), Some(time)) =
                (metrics.get(&(type_id.int(), metric_id.int())), time.int())
            {
                capture.add_metric_sample(metric, time, value.number());
            } else {
                capture.builder.warn_in_words(WarningKind::Malformed, || {
                    "Metric samples without a name or a time are left out".into()
                });
            }
        },
    )?;

    if metrics.is_empty() {
        capture.builder.source.warnings.add_many(
            WarningKind::NotDrawn,
            db.estimated_rows("GENERIC_EVENTS"),
            || {
                "Its generic events are not read. If they are GPU metrics, open the report itself"
                    .into()
            },
        );
    }
    Ok(())
}

fn read_switches(db: &Database, capture: &mut Capture) -> Result<(), Cause> {
    let columns = [
        "tag",
        "timestamp",
        "seqNo",
        "gpuId",
        "globalPid",
        "contextId",
    ];
    db.scan(
        SWITCHES,
        columns,
        |[tag, time, sequence, gpu_id, process, context]| {
            capture.add_switch(&Switch {
                tag: tag.int(),
                time: time.int(),
                sequence: sequence.int(),
                gpu_id: gpu_id.small(),
                process: global_id(process),
                context: context.int(),
            });
        },
    )
}

fn read_processes(db: &Database, capture: &mut Capture) -> Result<(), Cause> {
    db.scan("ThreadNames", ["globalTid", "nameId"], |[thread, name]| {
        if let (Some(thread), Some(name)) = (global_id(thread), name.int()) {
            capture.add_thread_name(thread, name);
        }
    })?;

    db.scan("PROCESSES", ["globalPid", "name"], |[id, name]| {
        capture.add_listed_process(ListedProcess {
            id: global_id(id),
            name: name.text(),
            environment: None,
        });
    })?;

    db.scan("MPI_RANKS", ["globalTid", "rank"], |[thread, rank]| {
        if let (Some(thread), Some(rank)) = (global_id(thread), rank.small()) {
            capture.add_rank(thread, rank);
        }
    })?;

    for table in ["META_DATA_CAPTURE", "TARGET_INFO_SYSTEM_ENV"] {
        db.scan(table, ["value"], |[value]| {
            capture.add_launch_text(&value.text().unwrap_or_default())
        })?;
    }
    Ok(())
}

#[inline]
fn placement(
    [
        start,
        end,
        process,
        ordinal,
        context,
        green_context,
        stream,
        correlation,
    ]: [Value; 8],
) -> Placement {
    Placement {
        times: times(start, end),
        process: global_id(process),
        ordinal: ordinal.small(),
        context: context.int(),
        green_context: green_context.int(),
        stream: stream.int(),
        correlation: correlation.int(),
    }
}

#[inline]
fn times(start: Value, end: Value) -> Times {
    Times {
        start: start.int(),
        end: end.int(),
    }
}

#[inline]
fn global_id(value: Value) -> Option<GlobalId> {
    value.int().map(GlobalId)
}
