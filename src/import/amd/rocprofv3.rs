//! Reads the CSV files of rocprofv3. Those of one process open as one source, as
//! `rocprofv3_files.rs` explains.

use rustc_hash::{FxHashMap, FxHashSet};

use super::agents::Agents;
use super::conventions::{KernelResources, launch_detail, name_of_copy};
use super::rocprofv3_files::{AGENT_FILE, FileName, OTHER_EVENT_FILES};
use crate::import::activity::{Activity, StreamPlace};
use crate::import::error::Cause;
use crate::import::final_checks::warn_if_no_kernels;
use crate::import::format::TextFormat;
use crate::import::input::Input;
use crate::import::parse::csv_table::{CsvEntry, CsvRow, for_each_entry, has_header};
use crate::import::profiler_warning::ProfilerWarning;
use crate::model::{
    ArgumentList, Detail, EventKind, Ns, ProcessInfo, SourceBuilder, SourceGpuId, SourceProcessId,
    WarningCause,
};

pub const FORMAT: TextFormat = TextFormat {
    key: "rocprofv3-csv",
    recognise: |head| has_events(head) || has_header(head, AGENTS.columns),
    read,
};

/// One kind of file: the columns by which its header is known, and what each row adds.
struct TableKind {
    columns: &'static [&'static str],
    add_row: fn(&mut CsvReader, &CsvRow, &mut SourceBuilder) -> Result<(), Cause>,
}

const EVENTS: TableKind = TableKind {
    columns: &["starttimestamp", "endtimestamp"],
    add_row: CsvReader::add_event,
};
const AGENTS: TableKind = TableKind {
    columns: &["nodeid", "agenttype"],
    add_row: CsvReader::list_agent,
};

/// What the files of kernels, of copies and of calls need besides their times.
const NEEDED_COLUMNS: [&[&str]; 3] = [
    &["kernelname", "agentid"],
    &["direction", "sourceagentid", "destinationagentid"],
    &["function", "correlationid domain"],
];

fn has_events(head: &[u8]) -> bool {
    has_header(head, EVENTS.columns) && NEEDED_COLUMNS.iter().any(|needed| has_header(head, needed))
}

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    if !has_events(input.head()) {
        return Err(Cause::Unsupported {
            what: "rocprofv3's list of agents",
            remedy: "Open the kernel_trace.csv that belongs beside it",
        });
    }
    builder.source.metadata.resolution = 1;

    let mut reader = CsvReader::default();
    reader.read_table(input, &EVENTS, builder)?;
    reader.read_companion(input, AGENT_FILE, &AGENTS, builder);
    if FileName::parse(input.name()).is_some_and(|name| name.is_main()) {
        for part in OTHER_EVENT_FILES {
            reader.read_companion(input, part, &EVENTS, builder);
        }
    }
    reader.agents.describe(builder);

    let remedy =
        "Open the kernel_trace.csv of `rocprofv3 --kernel-trace --output-format csv -- PROGRAM`";
    warn_if_no_kernels(builder, remedy);
    Ok(())
}

/// One run of a kernel, of which a collection of counters has a row for each counter.
#[derive(PartialEq, Eq, Hash)]
struct Dispatch {
    process: SourceProcessId,
    id: Option<i64>,
    start: Option<Ns>,
}

#[derive(Default)]
struct CsvReader {
    agents: Agents,
    /// By the GUID that `rocpd convert` gives each process. rocprofv3's own files have none.
    processes_by_guid: FxHashMap<String, SourceProcessId>,
    processes_by_pid: FxHashMap<u32, SourceProcessId>,
    counted_dispatches: FxHashSet<Dispatch>,
}

impl CsvReader {
    /// A companion may be missing, and one that cannot be read gives only a warning.
    fn read_companion(
        &mut self,
        main_file: &Input,
        part: &str,
        kind: &TableKind,
        builder: &mut SourceBuilder,
    ) {
        let Some(name) = FileName::parse(main_file.name()) else {
            return;
        };
        let Some(companion) = main_file.sibling(name.with_part(part).as_ref()) else {
            return;
        };

        let outcome = companion.and_then(|mut input| self.read_table(&mut input, kind, builder));
        if let Err(cause) = &outcome {
            // By its words, so that each companion has a warning of its own.
            let warning = ProfilerWarning::UnreadableCompanion { name: part, cause };
            let warnings = &mut builder.source.warnings;
            warnings.add_by_wording(warning.kind(), 1, warning.to_string());
        }
    }

    fn read_table(
        &mut self,
        input: &mut Input,
        kind: &TableKind,
        builder: &mut SourceBuilder,
    ) -> Result<(), Cause> {
        for_each_entry(input, builder, kind.columns, |entry, builder| {
            match entry {
                CsvEntry::Row(row) => (kind.add_row)(self, &row, builder)?,
                CsvEntry::Other(line) => line.skip(builder),
            }
            Ok(())
        })
    }

    fn list_agent(&mut self, row: &CsvRow, _: &mut SourceBuilder) -> Result<(), Cause> {
        self.agents.list(row);
        Ok(())
    }

    /// The columns that a row has tell what kind of event it is.
    fn add_event(&mut self, row: &CsvRow, builder: &mut SourceBuilder) -> Result<(), Cause> {
        if let Some(name) = row.text("kernelname") {
            self.add_kernel(name, row, builder)
        } else if let Some(direction) = row.text("direction").map(str::to_ascii_uppercase)
            && direction.contains("DEVICE")
        {
            self.add_copy(&direction, row, builder)
        } else if let Some(name) = row.text("function") {
            self.add_call_or_marker(name, row, builder)
        } else {
            builder.warn(ProfilerWarning::RowOfOtherKind);
            Ok(())
        }
    }

    fn add_kernel(
        &mut self,
        name: &str,
        row: &CsvRow,
        builder: &mut SourceBuilder,
    ) -> Result<(), Cause> {
        let Some(gpu) = self.gpu_in(row, "agentid", builder) else {
            return Ok(());
        };
        let place = StreamPlace {
            process: self.process_of(row, builder)?,
            gpu,
            context: None,
            stream: row.id("streamid queueid")?,
        };

        let arguments = KernelResources::in_row(row).to_arguments();
        let mut kernel = activity(row, EventKind::Kernel, name, kernel_detail(row))?;
        kernel.arguments = arguments.list();

        if row.has_column("countername countervalue") {
            let dispatch = Dispatch {
                process: place.process,
                id: row.integer("dispatchid"),
                start: kernel.start,
            };
            if !self.counted_dispatches.insert(dispatch) {
                return Ok(());
            }
            builder.warn(ProfilerWarning::KernelOfCounterRun);
        }
        kernel.add_to_stream(builder, place);
        Ok(())
    }

    fn add_copy(
        &mut self,
        direction: &str,
        row: &CsvRow,
        builder: &mut SourceBuilder,
    ) -> Result<(), Cause> {
        let column = if direction.ends_with("TO_HOST") {
            "sourceagentid"
        } else {
            "destinationagentid"
        };
        let Some(gpu) = self.gpu_in(row, column, builder) else {
            return Ok(());
        };
        let place = StreamPlace {
            process: self.process_of(row, builder)?,
            gpu,
            context: None,
            stream: row.id("streamid")?,
        };

        let name = name_of_copy(direction);
        activity(row, EventKind::Copy, &name, Detail::None)?.add_to_stream(builder, place);
        Ok(())
    }

    fn add_call_or_marker(
        &mut self,
        name: &str,
        row: &CsvRow,
        builder: &mut SourceBuilder,
    ) -> Result<(), Cause> {
        let kind = match row.text("domain") {
            Some(domain) if domain.starts_with("MARKER") => EventKind::Range,
            _ => EventKind::Call,
        };
        let process = self.process_of(row, builder)?;
        let thread = row.id("threadid")?;

        activity(row, kind, name, Detail::None)?.add_to_thread(builder, process, thread);
        Ok(())
    }

    /// Most files have no pid, so the first that is met is taken for theirs too.
    fn process_of(
        &mut self,
        row: &CsvRow,
        builder: &mut SourceBuilder,
    ) -> Result<SourceProcessId, Cause> {
        let guid = row.text("guid").unwrap_or_default();
        let process = *self
            .processes_by_guid
            .entry(guid.to_owned())
            .or_insert_with(|| builder.add_process(ProcessInfo::default()));

        let Some(pid) = row.pid("processid")? else {
            return Ok(process);
        };
        if *builder.source.processes[process].pid.get_or_insert(pid) == pid {
            return Ok(process);
        }

        let other = self.processes_by_pid.entry(pid).or_insert_with(|| {
            builder.add_process(ProcessInfo {
                pid: Some(pid),
                ..ProcessInfo::default()
            })
        });
        Ok(*other)
    }

    /// Warns if the column names no GPU.
    fn gpu_in(
        &mut self,
        row: &CsvRow,
        column: &str,
        builder: &mut SourceBuilder,
    ) -> Option<SourceGpuId> {
        let gpu = self
            .agents
            .gpu(row.text(column).unwrap_or_default(), builder);
        if gpu.is_none() {
            builder.warn(ProfilerWarning::RowWithoutGpu);
        }
        gpu
    }
}

fn activity<'a>(
    row: &CsvRow,
    kind: EventKind,
    name: &'a str,
    detail: Detail,
) -> Result<Activity<'a>, Cause> {
    Ok(Activity {
        kind,
        name,
        detail,
        start: row.time("starttimestamp", 0)?,
        end: row.time("endtimestamp", 0)?,
        correlation: row.integer("correlationid"),
        arguments: ArgumentList::default(),
    })
}

fn kernel_detail(row: &CsvRow) -> Detail {
    let work_items = ["gridsizex", "gridsizey", "gridsizez"];
    let workgroup = ["workgroupsizex", "workgroupsizey", "workgroupsizez"];

    launch_detail(
        sizes_in(row, "gridsize", work_items),
        sizes_in(row, "workgroupsize", workgroup),
        row.unsigned("ldsblocksize groupsegmentsize"),
    )
}

/// A collection of counters has only the product of the sizes along the three axes.
fn sizes_in(row: &CsvRow, product: &str, axes: [&str; 3]) -> [Option<u32>; 3] {
    match row.unsigned(product) {
        Some(product) => [Some(product), Some(1), Some(1)],
        None => axes.map(|column| row.unsigned(column)),
    }
}
