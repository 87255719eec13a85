//! nvprof databases. Each holds one process, with times since 1970.

use rustc_hash::FxHashMap;

use super::Cause;
use super::sqlite::{Database, Value};
use super::work::{Activity, Work, bytes_detail, triple, warn_if_no_kernels};
use crate::model::SourceProcessId;
use crate::model::{
    Clock, Detail, EventKind, GpuInfo, LaunchShape, Ns, SourceBuilder, TrackKind, WarningKind,
    copy_name, normalize_uuid,
};

const KERNELS: [&str; 2] = [
    "CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL",
    "CUPTI_ACTIVITY_KIND_KERNEL",
];
const RUNTIME: &str = "CUPTI_ACTIVITY_KIND_RUNTIME";
const DRIVER: &str = "CUPTI_ACTIVITY_KIND_DRIVER";

/// The file has only CUPTI's numbers for calls. These are the ones that start or wait for GPU work.
fn call_name(table: &str, id: i64) -> Option<&'static str> {
    Some(match (table, id) {
        (RUNTIME, 13) => "cudaLaunch",
        (RUNTIME, 20) => "cudaMalloc",
        (RUNTIME, 22) => "cudaFree",
        (RUNTIME, 31) => "cudaMemcpy",
        (RUNTIME, 41) => "cudaMemcpyAsync",
        (RUNTIME, 49) => "cudaMemset",
        (RUNTIME, 51) => "cudaMemsetAsync",
        (RUNTIME, 131) => "cudaStreamSynchronize",
        (RUNTIME, 135) => "cudaEventRecord",
        (RUNTIME, 137) => "cudaEventSynchronize",
        (RUNTIME, 147) => "cudaStreamWaitEvent",
        (RUNTIME, 165) => "cudaDeviceSynchronize",
        (RUNTIME, 211) => "cudaLaunchKernel",
        (RUNTIME, 269) => "cudaLaunchCooperativeKernel",
        (RUNTIME, 311) => "cudaGraphLaunch",
        (RUNTIME, 430) => "cudaLaunchKernelExC",
        (DRIVER, 307) => "cuLaunchKernel",
        (DRIVER, 477) => "cuLaunchCooperativeKernel",
        (DRIVER, 514) => "cuGraphLaunch",
        (DRIVER, 652) => "cuLaunchKernelEx",
        _ => return None,
    })
}

struct Reader<'a> {
    db: &'a Database,
    builder: &'a mut SourceBuilder,
    strings: FxHashMap<i64, String>,
    work: Work,
    process: SourceProcessId,
}

pub fn read(db: &Database, builder: &mut SourceBuilder) -> Result<(), Cause> {
    (builder.source.clock, builder.source.resolution) = (Clock::Utc { anchor: 0 }, 1);
    let (mut strings, mut work) = (FxHashMap::default(), Work::default());
    db.scan("StringTable", ["_id_", "value"], |[id, value]| {
        strings.extend(id.int().zip(value.text()))
    })?;
    db.expect(&[KERNELS[0], RUNTIME, DRIVER]);
    let mut reader = Reader {
        db,
        process: work.process(builder, None),
        builder,
        strings,
        work,
    };
    reader.read_devices()?;
    reader.read_gpu_events()?;
    reader.read_calls()?;
    reader.read_markers()?;
    let mut priorities = FxHashMap::default();
    db.scan(
        "CUPTI_ACTIVITY_KIND_STREAM",
        ["streamId", "priority"],
        |[stream, priority]| priorities.extend(stream.int().zip(priority.int())),
    )?;
    for track in &mut builder.source.tracks {
        if let TrackKind::Work(stream) = track.key.kind {
            track.priority = priorities.get(&stream.id).map(|&priority| priority as i32);
        }
    }
    warn_if_no_kernels(
        builder,
        "Record with `nvprof -o`, without metrics or events",
    );
    Ok(())
}

fn text_of<'a>(strings: &'a FxHashMap<i64, String>, id: Value) -> &'a str {
    id.int()
        .and_then(|id| strings.get(&id))
        .map_or("(unnamed)", String::as_str)
}

impl Reader<'_> {
    fn read_devices(&mut self) -> Result<(), Cause> {
        let columns = [
            "id",
            "name",
            "uuid",
            "numMultiprocessors",
            "computeCapabilityMajor",
            "computeCapabilityMinor",
        ];
        self.db.scan(
            "CUPTI_ACTIVITY_KIND_DEVICE",
            columns,
            |[id, name, uuid, sms, major, minor]| {
                let hex: String = uuid
                    .blob()
                    .unwrap_or_default()
                    .iter()
                    .map(|byte| format!("{byte:02x}"))
                    .collect();
                self.work
                    .gpu(self.builder, id.int().unwrap_or(0), || GpuInfo {
                        index: id.small(),
                        name: name.int().and_then(|id| self.strings.get(&id).cloned()),
                        uuid: normalize_uuid(&hex),
                        sm_count: sms.small().filter(|&sms| sms > 0),
                        capability: major.small().zip(minor.small()),
                        ..GpuInfo::default()
                    });
            },
        )
    }

    fn read_gpu_events(&mut self) -> Result<(), Cause> {
        macro_rules! placed {
            ($($column:literal),*) => { ["start", "end", "deviceId", "contextId", "streamId", "correlationId", $($column),*] };
        }
        let mut add = |[start, end, device, context, stream, correlation]: [Value; 6],
                       kind,
                       name: &str,
                       detail| {
            let gpu = self
                .work
                .numbered_gpu(self.builder, device.int().unwrap_or(0));
            let activity = Activity {
                kind,
                name,
                detail,
                times: start.int().zip(end.int()),
                correlation: correlation.int(),
            };
            activity.add_on_gpu(
                self.builder,
                (self.process, gpu),
                context.int(),
                stream.int(),
            );
        };
        let columns = placed!(
            "name",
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
        for table in KERNELS {
            self.db.scan(
                table,
                columns,
                |[
                    place @ ..,
                    name,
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
                    let shared_bytes = fixed
                        .small()
                        .zip(dynamic.small())
                        .map(|(fixed, dynamic)| fixed.saturating_add(dynamic));
                    let sizes = triple([gx, gy, gz].map(Value::small))
                        .zip(triple([bx, by, bz].map(Value::small)));
                    let shape = sizes.map(|(grid, block)| LaunchShape {
                        grid,
                        block,
                        registers: registers.small(),
                        shared_bytes,
                    });
                    add(
                        place,
                        EventKind::Kernel,
                        text_of(&self.strings, name),
                        shape.map_or(Detail::None, Detail::Launch),
                    );
                },
            )?;
        }
        for table in ["CUPTI_ACTIVITY_KIND_MEMCPY", "CUPTI_ACTIVITY_KIND_MEMCPY2"] {
            self.db.scan(
                table,
                placed!("copyKind", "bytes"),
                |[place @ .., direction, bytes]| {
                    add(
                        place,
                        EventKind::Copy,
                        copy_name(direction.small().unwrap_or(0)),
                        bytes_detail(bytes.int()),
                    );
                },
            )?;
        }
        self.db.scan(
            "CUPTI_ACTIVITY_KIND_MEMSET",
            placed!("bytes"),
            |[place @ .., bytes]| {
                add(
                    place,
                    EventKind::Memset,
                    "Memset",
                    bytes_detail(bytes.int()),
                )
            },
        )
    }

    fn read_calls(&mut self) -> Result<(), Cause> {
        for (table, api) in [(RUNTIME, "Runtime"), (DRIVER, "Driver")] {
            self.db.scan(
                table,
                [
                    "start",
                    "end",
                    "cbid",
                    "processId",
                    "threadId",
                    "correlationId",
                ],
                |[start, end, id, pid, thread, correlation]| {
                    let (process, id) = (
                        &mut self.builder.source.processes[self.process],
                        id.int().unwrap_or(0),
                    );
                    process.pid = process.pid.or(pid.small());
                    let name = &call_name(table, id)
                        .map_or_else(|| format!("{api} call {id}"), str::to_owned);
                    let call = Activity {
                        kind: EventKind::Call,
                        name,
                        detail: Detail::None,
                        times: start.int().zip(end.int()),
                        correlation: correlation.int(),
                    };
                    call.add_on_cpu(
                        self.builder,
                        self.process,
                        thread.int().map(|thread| i64::from(thread as u32)),
                    );
                },
            )?;
        }
        Ok(())
    }

    /// An NVTX range is two rows with one id, of which the first has the name.
    fn read_markers(&mut self) -> Result<(), Cause> {
        const START: i64 = 2;
        const END: i64 = 4;
        let (mut starts, mut ends) = (Vec::new(), FxHashMap::<Option<i64>, Ns>::default());
        self.db.scan(
            "CUPTI_ACTIVITY_KIND_MARKER",
            ["flags", "timestamp", "id", "objectId", "name"],
            |[flags, time, id, object, name]| {
                // The object is a pid and a thread, of four bytes each.
                let thread = object.blob().and_then(|bytes| {
                    Some(u32::from_le_bytes(bytes.get(4..8)?.try_into().ok()?).into())
                });
                match flags.int().unwrap_or(0) {
                    flags if flags & END != 0 => {
                        ends.extend(time.int().map(|time| (id.int(), time)))
                    }
                    flags => starts.push((
                        flags & START != 0,
                        id.int(),
                        time.int(),
                        thread,
                        text_of(&self.strings, name),
                    )),
                }
            },
        )?;
        for (is_range, id, start, thread, name) in starts {
            let end = ends.get(&id).copied().filter(|_| is_range);
            if is_range && end.is_none() {
                self.builder.warn_in_words(WarningKind::Unfinished, || {
                    "NVTX ranges that never ended are drawn as marks".into()
                });
            }
            let range = Activity {
                kind: EventKind::Range,
                name,
                detail: Detail::None,
                times: start.zip(end.or(start)),
                correlation: None,
            };
            range.add_on_cpu(self.builder, self.process, thread);
        }
        Ok(())
    }
}
