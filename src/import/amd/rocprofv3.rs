//! Reads the CSV files of rocprofv3.
//!
//! The files of one process differ only in one part of their names, as in `42_kernel_trace.csv` and
//! `42_agent_info.csv`. They open as one source: the kernel trace reads the others, its
//! *companions*. An *agent* is a CPU or a GPU.

use std::path::{Path, PathBuf};

use super::conventions::{KernelResources, launch_detail, name_of_copy};
use crate::import::activity::{Activity, OwnerIds, StreamPlace};
use crate::import::error::Cause;
use crate::import::final_checks::warn_if_no_kernels;
use crate::import::format::TextFormat;
use crate::import::input::Input;
use crate::import::parse::csv_table::{CsvEntry, CsvRow, for_each_entry, has_header};
use crate::import::profiler_warning::ProfilerWarning;
use crate::model::{
    ArgumentList, Detail, EventKind, GpuInfo, SourceBuilder, SourceGpuId, WarningCause,
};

const KERNEL_FILE: &str = "kernel_trace.csv";
const AGENT_FILE: &str = "agent_info.csv";
const OTHER_EVENT_FILES: [&str; 5] = [
    "memory_copy_trace.csv",
    "hip_api_trace.csv",
    "hsa_api_trace.csv",
    "rccl_api_trace.csv",
    "marker_api_trace.csv",
];

/// One kind of file: the columns by which its header is known, and what each row adds.
struct TableKind {
    columns: &'static [&'static str],
    add_row: fn(&CsvRow, &mut OwnerIds, &mut SourceBuilder),
}

const EVENTS: TableKind = TableKind {
    columns: &["correlationid", "starttimestamp", "endtimestamp"],
    add_row: add_event,
};
const AGENTS: TableKind = TableKind {
    columns: &["nodeid", "agenttype"],
    add_row: add_agent,
};

pub const FORMAT: TextFormat = TextFormat {
    key: "rocprofv3-csv",
    recognise: |head| has_header(head, EVENTS.columns) || has_header(head, AGENTS.columns),
    read,
};

/// If the name is that of a companion, the name of the kernel trace that would read it.
pub fn main_file_of(name: &Path) -> Option<PathBuf> {
    for companion in OTHER_EVENT_FILES.into_iter().chain([AGENT_FILE]) {
        if let Some(file_name) = file_name_replacing(name, companion, KERNEL_FILE) {
            return Some(name.with_file_name(file_name));
        }
    }
    None
}

/// The file's name with another part in place of `part`, if it has that.
fn file_name_replacing(name: &Path, part: &str, other_part: &str) -> Option<String> {
    let (before, after) = name.file_name()?.to_str()?.rsplit_once(part)?;
    Some(format!("{before}{other_part}{after}"))
}

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    if !has_header(input.head(), EVENTS.columns) {
        return Err(Cause::Unsupported {
            what: "rocprofv3's list of agents",
            remedy: "Open the kernel_trace.csv that belongs beside it",
        });
    }
    builder.source.metadata.resolution = 1;

    // The agents come first, so that events find their GPUs described.
    let mut owners = OwnerIds::default();
    read_companion(input, AGENT_FILE, &AGENTS, &mut owners, builder);
    read_table(input, &EVENTS, &mut owners, builder)?;
    for companion in OTHER_EVENT_FILES {
        read_companion(input, companion, &EVENTS, &mut owners, builder);
    }

    let remedy = "Open the kernel_trace.csv of `rocprofv3 --kernel-trace`";
    warn_if_no_kernels(builder, remedy);
    Ok(())
}

/// A companion may be missing, and one that cannot be read gives only a warning.
fn read_companion(
    kernel_trace: &Input,
    name: &str,
    kind: &TableKind,
    owners: &mut OwnerIds,
    builder: &mut SourceBuilder,
) {
    let Some(file_name) = file_name_replacing(kernel_trace.name(), KERNEL_FILE, name) else {
        return;
    };
    let Some(companion) = kernel_trace.sibling(file_name.as_ref()) else {
        return;
    };

    let outcome = companion.and_then(|mut input| read_table(&mut input, kind, owners, builder));
    if let Err(cause) = &outcome {
        // By its words, so that each companion has a warning of its own.
        let warning = ProfilerWarning::UnreadableCompanion { name, cause };
        let warnings = &mut builder.source.warnings;
        warnings.add_by_wording(warning.kind(), 1, warning.to_string());
    }
}

fn read_table(
    input: &mut Input,
    kind: &TableKind,
    owners: &mut OwnerIds,
    builder: &mut SourceBuilder,
) -> Result<(), Cause> {
    for_each_entry(input, builder, kind.columns, |entry, builder| {
        match entry {
            CsvEntry::Row(row) => (kind.add_row)(&row, owners, builder),
            CsvEntry::Other(line) => line.skip(builder),
        }
        Ok(())
    })
}

fn add_agent(row: &CsvRow, owners: &mut OwnerIds, builder: &mut SourceBuilder) {
    if row.text("agenttype") != Some("GPU") {
        return;
    }

    let gpu = GpuInfo {
        index: Some(builder.source.metadata.gpus.len() as u32),
        name: row.text("productname").map(str::to_owned),
        sm_count: row.unsigned("cucount").filter(|&units| units > 0),
        ..GpuInfo::default()
    };
    let number = row.integer("logicalnodeid nodeid").unwrap_or(0);
    owners.gpu(builder, number, || gpu);
}

/// The columns that a row has tell what kind of event it is.
fn add_event(row: &CsvRow, owners: &mut OwnerIds, builder: &mut SourceBuilder) {
    let process = owners.process(builder, None);

    if let Some(name) = row.text("kernelname") {
        let place = StreamPlace {
            process,
            gpu: gpu_in(row, "agentid", owners, builder),
            context: None,
            stream: row.integer("streamid queueid"),
        };
        let arguments = KernelResources::in_row(row).to_arguments();
        let mut kernel = activity(row, EventKind::Kernel, name, kernel_detail(row));
        kernel.arguments = arguments.list();
        kernel.add_to_stream(builder, place);
    } else if let Some(direction) = row.text("direction")
        && direction.contains("DEVICE")
    {
        let place = StreamPlace {
            process,
            gpu: gpu_in(row, gpu_column_of_copy(direction), owners, builder),
            context: None,
            stream: row.integer("streamid"),
        };
        let name = name_of_copy(direction);
        activity(row, EventKind::Copy, &name, Detail::None).add_to_stream(builder, place);
    } else if let Some(name) = row.text("function") {
        // Only calls and markers tell the pid.
        builder.source.processes[process].pid = row.unsigned("processid");

        let kind = match row.text("domain") {
            Some(domain) if domain.starts_with("MARKER") => EventKind::Range,
            _ => EventKind::Call,
        };
        let thread = row.integer("threadid");
        activity(row, kind, name, Detail::None).add_to_thread(builder, process, thread);
    } else {
        builder.warn(ProfilerWarning::RowOfOtherKind);
    }
}

fn activity<'a>(row: &CsvRow, kind: EventKind, name: &'a str, detail: Detail) -> Activity<'a> {
    Activity {
        kind,
        name,
        detail,
        start: row.integer("starttimestamp"),
        end: row.integer("endtimestamp"),
        correlation: row.integer("correlationid"),
        arguments: ArgumentList::default(),
    }
}

fn kernel_detail(row: &CsvRow) -> Detail {
    let work_items = ["gridsizex", "gridsizey", "gridsizez"];
    let workgroup = ["workgroupsizex", "workgroupsizey", "workgroupsizez"];

    launch_detail(
        work_items.map(|column| row.unsigned(column)),
        workgroup.map(|column| row.unsigned(column)),
        row.unsigned("ldsblocksize groupsegmentsize"),
    )
}

fn gpu_column_of_copy(direction: &str) -> &'static str {
    if direction.ends_with("TO_HOST") {
        "sourceagentid"
    } else {
        "destinationagentid"
    }
}

/// The GPU in that column, which is written as `2` or as `Agent 2`.
fn gpu_in(
    row: &CsvRow,
    column: &str,
    owners: &mut OwnerIds,
    builder: &mut SourceBuilder,
) -> SourceGpuId {
    let agent = row.text(column).unwrap_or_default();
    let last_word = agent.rsplit(' ').next().unwrap_or_default();
    owners.numbered_gpu(builder, last_word.parse().unwrap_or(0))
}
