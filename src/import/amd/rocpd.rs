//! Reads the databases of rocprofv3.
//!
//! A database may hold several sessions, and the names of each one's tables end in its GUID. The
//! views over those tables are never run, since a view could run forever.

use rustc_hash::FxHashMap;

use super::conventions::{KernelResources, launch_detail, name_of_copy, program_among};
use super::rocpd_arguments::CallArguments;
use crate::import::activity::{Activity, StreamPlace, UNNAMED};
use crate::import::error::Cause;
use crate::import::event_detail::bytes_detail;
use crate::import::final_checks::warn_if_no_kernels;
use crate::import::owner_ids::OwnerIds;
use crate::import::profiler_warning::ProfilerWarning;
use crate::import::sqlite::{Database, Schema, SqlValue};
use crate::model::{
    ArgumentBuffer, ArgumentList, Detail, EventKind, GpuInfo, ProcessInfo, SourceBuilder,
    SourceGpuId, SourceProcessId,
};

pub const SCHEMA: Schema = Schema {
    key: "rocpd",
    recognise: |database| !database.guid_suffixes_of(KERNELS).is_empty(),
    read,
};

const KERNELS: &str = "rocpd_kernel_dispatch";
const EVENTS: &str = "rocpd_event";
/// Calls and markers.
const REGIONS: &str = "rocpd_region";
const CALL_ARGUMENTS: &str = "rocpd_arg";

/// Room for the ids of one host's agents, in a number that tells the GPUs of all hosts apart.
const AGENT_ID_BITS: u32 = 16;

fn read(database: &Database, builder: &mut SourceBuilder) -> Result<(), Cause> {
    builder.source.metadata.resolution = 1;
    let suffixes = database.guid_suffixes_of(KERNELS);

    let mut large_tables = Vec::new();
    for suffix in &suffixes {
        for table in [KERNELS, EVENTS, REGIONS, CALL_ARGUMENTS] {
            large_tables.push(format!("{table}{suffix}"));
        }
    }
    database.measure_progress_by(&large_tables);

    let mut owners = OwnerIds::default();
    for suffix in suffixes {
        let tables = SessionTables { database, suffix };
        let session = RocpdSession::new(tables, &mut owners, builder)?;
        session.read_kernels(builder)?;
        session.read_copies(builder)?;
        session.read_regions(builder)?;
    }

    warn_if_no_kernels(builder, "Record with `rocprofv3 --kernel-trace -- PROGRAM`");
    Ok(())
}

/// The tables of one session.
#[derive(Clone, Copy)]
struct SessionTables<'a> {
    database: &'a Database,
    suffix: &'a str,
}

impl SessionTables<'_> {
    fn name_of(self, table: &str) -> String {
        format!("{table}{}", self.suffix)
    }

    fn scan<const N: usize>(
        self,
        table: &str,
        columns: [&str; N],
        visit: impl FnMut([SqlValue; N]),
    ) -> Result<(), Cause> {
        self.database.scan(&self.name_of(table), columns, visit)
    }
}

/// What the rows of one session's kernels, copies and regions refer to, each by its id.
struct RocpdSession<'a> {
    tables: SessionTables<'a>,
    strings: FxHashMap<i64, String>,
    processes: FxHashMap<Option<i64>, SourceProcessId>,
    gpus: FxHashMap<i64, SourceGpuId>,
    symbols: FxHashMap<Option<i64>, KernelSymbol>,
    events: FxHashMap<Option<i64>, RocpdEvent>,
}

/// What all the runs of a kernel have in common.
#[derive(Default)]
struct KernelSymbol {
    name: Option<String>,
    arguments: ArgumentBuffer,
}

/// Further facts about a kernel, a copy or a region.
struct RocpdEvent {
    /// A call and the work that it starts have the same one.
    stack_id: Option<i64>,
    is_marker: bool,
    marker_message: Option<String>,
}

impl<'a> RocpdSession<'a> {
    /// Adds the session's host, processes and GPUs to the source.
    fn new(
        tables: SessionTables<'a>,
        owners: &mut OwnerIds,
        builder: &mut SourceBuilder,
    ) -> Result<Self, Cause> {
        let string_table = tables.name_of("rocpd_string");
        let mut session = Self {
            tables,
            strings: tables
                .database
                .texts_by_id(&string_table, ["id", "string"])?,
            processes: FxHashMap::default(),
            gpus: FxHashMap::default(),
            symbols: FxHashMap::default(),
            events: FxHashMap::default(),
        };

        tables.scan("rocpd_info_node", ["hostname"], |[host]| {
            builder.source.metadata.host = host.text();
        })?;
        session.read_processes(builder)?;
        session.read_gpus(owners, builder)?;
        session.read_symbols()?;
        session.read_events()?;
        Ok(session)
    }

    fn read_processes(&mut self, builder: &mut SourceBuilder) -> Result<(), Cause> {
        // The same row holds the environment, which is not read.
        let columns = ["id", "pid", "command"];

        self.tables.scan("rocpd_info_process", columns, |row| {
            let [id, pid, command] = row;
            let process = builder.add_process(ProcessInfo {
                pid: pid.as_u32(),
                name: command
                    .text()
                    .and_then(|text| program_among(text.split(' '))),
                ..ProcessInfo::default()
            });
            self.processes.insert(id.as_i64(), process);
        })
    }

    fn read_gpus(
        &mut self,
        owners: &mut OwnerIds,
        builder: &mut SourceBuilder,
    ) -> Result<(), Cause> {
        let columns = ["id", "nid", "type", "type_index", "product_name", "extdata"];

        self.tables.scan("rocpd_info_agent", columns, |row| {
            let [id, host, kind, index, name, extra] = row;
            if let Some(id) = id.as_i64()
                && kind.text().as_deref() == Some("GPU")
            {
                // The table's `uuid` is the same for every GPU of a host, so it is no use.
                let number = (host.as_i64().unwrap_or(0) << AGENT_ID_BITS) ^ id;
                let gpu = owners.gpu(builder, number, || GpuInfo {
                    index: index.as_u32(),
                    name: name.text(),
                    sm_count: compute_units_in(extra),
                    ..GpuInfo::default()
                });
                self.gpus.insert(id, gpu);
            }
        })
    }

    fn read_symbols(&mut self) -> Result<(), Cause> {
        let columns = [
            "id",
            "display_name",
            "kernel_name",
            "arch_vgpr_count",
            "accum_vgpr_count",
            "sgpr_count",
            "private_segment_size",
        ];

        self.tables
            .scan("rocpd_info_kernel_symbol", columns, |row| {
                let [
                    id,
                    demangled,
                    mangled,
                    vector,
                    accumulation,
                    scalar,
                    scratch,
                ] = row;
                let resources = KernelResources {
                    vector_registers: vector.as_u32(),
                    accumulation_registers: accumulation.as_u32(),
                    scalar_registers: scalar.as_u32(),
                    scratch_bytes: scratch.as_u32(),
                };

                let symbol = KernelSymbol {
                    name: demangled.text().or_else(|| mangled.text()),
                    arguments: resources.to_arguments(),
                };
                self.symbols.insert(id.as_i64(), symbol);
            })
    }

    fn read_events(&mut self) -> Result<(), Cause> {
        let columns = ["id", "stack_id", "category_id", "extdata"];

        self.tables
            .scan(EVENTS, columns, |[id, stack, category, extra]| {
                let mut event = RocpdEvent {
                    stack_id: stack.as_i64(),
                    is_marker: self.string(category).starts_with("MARKER"),
                    marker_message: None,
                };
                if event.is_marker {
                    event.marker_message = json_in(extra)["message"].as_str().map(str::to_owned);
                }
                self.events.insert(id.as_i64(), event);
            })
    }

    fn read_kernels(&self, builder: &mut SourceBuilder) -> Result<(), Cause> {
        let columns = [
            "start",
            "end",
            "pid",
            "agent_id",
            "stream_id",
            "kernel_id",
            "event_id",
            "group_segment_size",
            "grid_size_x",
            "grid_size_y",
            "grid_size_z",
            "workgroup_size_x",
            "workgroup_size_y",
            "workgroup_size_z",
        ];

        self.tables.scan(KERNELS, columns, |row| {
            let [
                start,
                end,
                process,
                agent,
                stream,
                symbol,
                event,
                sizes @ ..,
            ] = row;
            let Some(place) = self.stream_place(process, self.gpu(agent), stream) else {
                builder.warn(ProfilerWarning::RecordOfUnlistedOwner);
                return;
            };

            let unlisted = KernelSymbol::default();
            let symbol = self.symbols.get(&symbol.as_i64()).unwrap_or(&unlisted);

            let kernel = Activity {
                kind: EventKind::Kernel,
                name: symbol.name.as_deref().unwrap_or(UNNAMED),
                detail: kernel_detail(sizes),
                start: start.as_i64(),
                end: end.as_i64(),
                correlation: self.correlation(event),
                arguments: symbol.arguments.list(),
            };
            kernel.add_to_stream(builder, place);
        })
    }

    fn read_copies(&self, builder: &mut SourceBuilder) -> Result<(), Cause> {
        let columns = [
            "start",
            "end",
            "pid",
            "dst_agent_id",
            "src_agent_id",
            "stream_id",
            "name_id",
            "size",
            "event_id",
        ];

        self.tables.scan("rocpd_memory_copy", columns, |row| {
            let [start, end, process, to, from, stream, name, size, event] = row;
            let gpu = self.gpu(to).or_else(|| self.gpu(from));
            let Some(place) = self.stream_place(process, gpu, stream) else {
                builder.warn(ProfilerWarning::RecordOfUnlistedOwner);
                return;
            };

            let copy = Activity {
                kind: EventKind::Copy,
                name: &name_of_copy(self.string(name)),
                detail: bytes_detail(size.as_i64()),
                start: start.as_i64(),
                end: end.as_i64(),
                correlation: self.correlation(event),
                arguments: ArgumentList::default(),
            };
            copy.add_to_stream(builder, place);
        })
    }

    fn read_regions(&self, builder: &mut SourceBuilder) -> Result<(), Cause> {
        let columns = ["start", "end", "pid", "tid", "name_id", "event_id"];

        let argument_table = self.tables.name_of(CALL_ARGUMENTS);
        let arguments = CallArguments::read(self.tables.database, &argument_table)?;
        let mut lists = arguments.table.reader();

        self.tables.scan(REGIONS, columns, |row| {
            let [start, end, process, thread, name, event] = row;
            let Some(&process) = self.processes.get(&process.as_i64()) else {
                builder.warn(ProfilerWarning::RecordOfUnlistedOwner);
                return;
            };

            let own_arguments = arguments.of_event(event.as_i64(), &mut lists);
            let mut region = Activity {
                kind: EventKind::Call,
                name: self.string(name),
                detail: Detail::None,
                start: start.as_i64(),
                end: end.as_i64(),
                correlation: self.correlation(event),
                arguments: own_arguments.list(),
            };
            if let Some(event) = self.events.get(&event.as_i64())
                && event.is_marker
            {
                region.kind = EventKind::Range;
                region.name = event.marker_message.as_deref().unwrap_or(region.name);
            }
            region.add_to_thread(builder, process, thread.as_i64());
        })
    }

    /// Gives nothing if the process or the GPU is not listed.
    fn stream_place(
        &self,
        process: SqlValue,
        gpu: Option<SourceGpuId>,
        stream: SqlValue,
    ) -> Option<StreamPlace> {
        Some(StreamPlace {
            process: *self.processes.get(&process.as_i64())?,
            gpu: gpu?,
            context: None,
            stream: stream.as_i64(),
        })
    }

    /// Gives nothing for an agent that is a CPU.
    fn gpu(&self, agent: SqlValue) -> Option<SourceGpuId> {
        self.gpus.get(&agent.as_i64()?).copied()
    }

    fn correlation(&self, event: SqlValue) -> Option<i64> {
        self.events.get(&event.as_i64())?.stack_id
    }

    fn string(&self, id: SqlValue) -> &str {
        let string = id.as_i64().and_then(|id| self.strings.get(&id));
        string.map_or(UNNAMED, String::as_str)
    }
}

fn kernel_detail(sizes: [SqlValue; 7]) -> Detail {
    let [shared_bytes, grid_x, grid_y, grid_z, workgroup @ ..] = sizes.map(SqlValue::as_u32);
    launch_detail([grid_x, grid_y, grid_z], workgroup, shared_bytes)
}

fn compute_units_in(extra: SqlValue) -> Option<u32> {
    let units = json_in(extra)["cu_count"].as_u64()?;
    u32::try_from(units).ok().filter(|&units| units > 0)
}

/// The JSON of an `extdata` column, or null if it holds none.
fn json_in(extra: SqlValue) -> serde_json::Value {
    let text = extra.text().unwrap_or_default();
    serde_json::from_str(&text).unwrap_or_default()
}
