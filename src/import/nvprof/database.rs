//! Reads the tables of an nvprof database. Each holds one process, with times since 1970.

use rustc_hash::FxHashMap;

use super::call_names::CudaApi;
use crate::import::activity::{Activity, StreamPlace, UNNAMED};
use crate::import::error::Cause;
use crate::import::event_detail::{CuptiLaunch, bytes_detail, triple};
use crate::import::final_checks::warn_if_no_kernels;
use crate::import::owner_ids::OwnerIds;
use crate::import::profiler_warning::ProfilerWarning;
use crate::import::sqlite::{Database, Schema, SqlValue};
use crate::model::{
    ArgumentList, Clock, CopyMemories, Detail, EventKind, GpuInfo, Ns, SourceBuilder,
    SourceProcessId, TrackKind, copy_name, normalize_uuid,
};

pub const SCHEMA: Schema = Schema {
    key: "nvprof-sqlite",
    recognise: |database| database.has_table(STRINGS),
    read,
};

const STRINGS: &str = "StringTable";
const CONCURRENT_KERNELS: &str = "CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL";
const SERIALIZED_KERNELS: &str = "CUPTI_ACTIVITY_KIND_KERNEL";
const COPIES: &str = "CUPTI_ACTIVITY_KIND_MEMCPY";
const PEER_COPIES: &str = "CUPTI_ACTIVITY_KIND_MEMCPY2";
const MEMSETS: &str = "CUPTI_ACTIVITY_KIND_MEMSET";
const RUNTIME_CALLS: &str = "CUPTI_ACTIVITY_KIND_RUNTIME";
const DRIVER_CALLS: &str = "CUPTI_ACTIVITY_KIND_DRIVER";

// The flags of an NVTX marker. One with neither is a mark.
const RANGE_START_FLAG: i64 = 2;
const RANGE_END_FLAG: i64 = 4;

/// The columns that [`NvprofReader::add_gpu_work`] takes, and then the given ones.
macro_rules! placement_and {
    ($($column:literal),*) => {
        ["start", "end", "deviceId", "contextId", "streamId", "correlationId", $($column),*]
    };
}

fn read(database: &Database, builder: &mut SourceBuilder) -> Result<(), Cause> {
    builder.source.metadata.clock = Clock::Utc { anchor: 0 };
    builder.source.metadata.resolution = 1;

    let strings = database.texts_by_id(STRINGS, ["_id_", "value"])?;
    database.measure_progress_by(&[CONCURRENT_KERNELS, RUNTIME_CALLS, DRIVER_CALLS]);

    let mut owners = OwnerIds::default();
    let mut reader = NvprofReader {
        database,
        strings: &strings,
        process: owners.process(builder, None),
        owners,
        builder,
    };
    reader.read_gpus()?;
    reader.read_kernels(CONCURRENT_KERNELS)?;
    reader.read_kernels(SERIALIZED_KERNELS)?;
    reader.read_transfers()?;
    reader.read_calls(RUNTIME_CALLS, CudaApi::Runtime)?;
    reader.read_calls(DRIVER_CALLS, CudaApi::Driver)?;
    reader.read_markers()?;
    reader.read_stream_priorities()?;

    let remedy = "Record with `nvprof -o run.nvvp PROGRAM`, without metrics or events";
    warn_if_no_kernels(builder, remedy);
    Ok(())
}

struct NvprofReader<'a> {
    database: &'a Database,
    strings: &'a FxHashMap<i64, String>,
    builder: &'a mut SourceBuilder,
    owners: OwnerIds,
    process: SourceProcessId,
}

/// An NVTX mark, or the start of a range.
struct NamedMarker<'a> {
    name: &'a str,
    id: Option<i64>,
    is_range: bool,
    time: Option<Ns>,
    thread: Option<i64>,
}

impl<'a> NvprofReader<'a> {
    fn read_gpus(&mut self) -> Result<(), Cause> {
        let columns = [
            "id",
            "name",
            "uuid",
            "numMultiprocessors",
            "computeCapabilityMajor",
            "computeCapabilityMinor",
        ];

        let database = self.database;
        database.scan("CUPTI_ACTIVITY_KIND_DEVICE", columns, |row| {
            let [id, name, uuid, sm_count, major, minor] = row;
            let gpu = GpuInfo {
                index: id.as_u32(),
                name: self.string(name).map(str::to_owned),
                uuid: normalize_uuid(&hex(&uuid.blob().unwrap_or_default())),
                sm_count: sm_count.as_u32().filter(|&count| count > 0),
                capability: major.as_u32().zip(minor.as_u32()),
                ..GpuInfo::default()
            };

            let number = id.as_i64().unwrap_or(0);
            self.owners.gpu(self.builder, number, || gpu);
        })
    }

    fn read_kernels(&mut self, table: &str) -> Result<(), Cause> {
        let columns = placement_and!(
            "name",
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

        self.database.scan(table, columns, |row| {
            let [rest @ .., grid_x, grid_y, grid_z, block_x, block_y, block_z] = row;
            let [place @ .., name, registers, fixed, dynamic] = rest;

            let launch = CuptiLaunch {
                grid: triple([grid_x, grid_y, grid_z].map(SqlValue::as_u32)),
                block: triple([block_x, block_y, block_z].map(SqlValue::as_u32)),
                registers: registers.as_u32(),
                static_shared_bytes: fixed.as_u32(),
                dynamic_shared_bytes: dynamic.as_u32(),
            };
            let name = self.string(name).unwrap_or(UNNAMED);
            let no_arguments = ArgumentList::default();
            self.add_gpu_work(
                place,
                EventKind::Kernel,
                name,
                launch.detail(),
                no_arguments,
            );
        })
    }

    fn read_transfers(&mut self) -> Result<(), Cause> {
        let database = self.database;
        for table in [COPIES, PEER_COPIES] {
            let columns = placement_and!("copyKind", "bytes", "srcKind", "dstKind");

            database.scan(table, columns, |row| {
                let [place @ .., direction, bytes, source, destination] = row;
                let name = copy_name(direction.as_u32().unwrap_or(0));
                let detail = bytes_detail(bytes.as_i64());

                let memories = CopyMemories::from_cupti(source.as_u32(), destination.as_u32());
                let arguments = memories.to_arguments();
                self.add_gpu_work(place, EventKind::Copy, name, detail, arguments.list());
            })?;
        }

        database.scan(MEMSETS, placement_and!("bytes"), |[place @ .., bytes]| {
            let detail = bytes_detail(bytes.as_i64());
            let no_arguments = ArgumentList::default();
            self.add_gpu_work(place, EventKind::Memset, "Memset", detail, no_arguments);
        })
    }

    fn add_gpu_work(
        &mut self,
        place: [SqlValue; 6],
        kind: EventKind,
        name: &str,
        detail: Detail,
        arguments: ArgumentList,
    ) {
        let [start, end, device, context, stream, correlation] = place;
        let gpu_number = device.as_i64().unwrap_or(0);

        let place = StreamPlace {
            process: self.process,
            gpu: self.owners.numbered_gpu(self.builder, gpu_number),
            context: context.as_i64(),
            stream: stream.as_i64(),
        };
        let activity = Activity {
            kind,
            name,
            detail,
            start: start.as_i64(),
            end: end.as_i64(),
            correlation: correlation.as_i64(),
            arguments,
        };
        activity.add_to_stream(self.builder, place);
    }

    fn read_calls(&mut self, table: &str, api: CudaApi) -> Result<(), Cause> {
        let columns = [
            "start",
            "end",
            "cbid",
            "processId",
            "threadId",
            "correlationId",
        ];

        self.database.scan(table, columns, |row| {
            let [start, end, callback_id, pid, thread, correlation] = row;

            // Only calls tell the pid.
            let process = &mut self.builder.source.processes[self.process];
            process.pid = process.pid.or(pid.as_u32());

            let call = Activity {
                kind: EventKind::Call,
                name: &api.call_name(callback_id.as_i64().unwrap_or(0)),
                detail: Detail::None,
                start: start.as_i64(),
                end: end.as_i64(),
                correlation: correlation.as_i64(),
                arguments: ArgumentList::default(),
            };
            // A thread's id is unsigned, but may be stored as a signed 32-bit number.
            let thread = thread.as_i64().map(|thread| i64::from(thread as u32));
            call.add_to_thread(self.builder, self.process, thread);
        })
    }

    /// An NVTX range is two markers with one id, of which the first has the name.
    fn read_markers(&mut self) -> Result<(), Cause> {
        let columns = ["flags", "timestamp", "id", "objectId", "name"];
        let mut markers = Vec::new();
        let mut end_by_id = FxHashMap::default();

        let database = self.database;
        database.scan("CUPTI_ACTIVITY_KIND_MARKER", columns, |row| {
            let [flags, time, id, object, name] = row;
            let flags = flags.as_i64().unwrap_or(0);

            if flags & RANGE_END_FLAG == 0 {
                markers.push(NamedMarker {
                    name: self.string(name).unwrap_or(UNNAMED),
                    id: id.as_i64(),
                    is_range: flags & RANGE_START_FLAG != 0,
                    time: time.as_i64(),
                    thread: thread_of_object(object),
                });
            } else if let Some(time) = time.as_i64() {
                end_by_id.insert(id.as_i64(), time);
            }
        })?;

        for marker in markers {
            self.add_marker(&marker, end_by_id.get(&marker.id).copied());
        }
        Ok(())
    }

    fn add_marker(&mut self, marker: &NamedMarker, range_end: Option<Ns>) {
        let mut end = marker.time;
        if marker.is_range {
            match range_end {
                Some(_) => end = range_end,
                None => self.builder.warn(ProfilerWarning::MarkerNeverEnded),
            }
        }

        let range = Activity {
            kind: EventKind::Range,
            name: marker.name,
            detail: Detail::None,
            start: marker.time,
            end,
            correlation: None,
            arguments: ArgumentList::default(),
        };
        range.add_to_thread(self.builder, self.process, marker.thread);
    }

    fn read_stream_priorities(&mut self) -> Result<(), Cause> {
        let columns = ["streamId", "priority"];
        let mut priorities = FxHashMap::default();

        let database = self.database;
        database.scan("CUPTI_ACTIVITY_KIND_STREAM", columns, |[id, priority]| {
            if let (Some(id), Some(priority)) = (id.as_i64(), priority.as_i64()) {
                priorities.insert(id, priority as i32);
            }
        })?;

        for track in &mut self.builder.source.tracks {
            if let TrackKind::Work(stream) = track.key.kind {
                track.priority = priorities.get(&stream.id).copied();
            }
        }
        Ok(())
    }

    fn string(&self, id: SqlValue) -> Option<&'a str> {
        self.strings.get(&id.as_i64()?).map(String::as_str)
    }
}

/// A marker's object is a pid and a thread, of four bytes each.
fn thread_of_object(object: SqlValue) -> Option<i64> {
    let object = object.blob()?;
    let thread = object.get(4..)?.first_chunk()?;
    Some(u32::from_le_bytes(*thread).into())
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
