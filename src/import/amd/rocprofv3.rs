//! The CSV files of rocprofv3. Those of one process share the start of their names, and open as one source.

use std::path::{Path, PathBuf};

use super::copy_name;
use crate::import::csv_trace::{Entry, Row, for_each_entry, has_header};
use crate::import::work::{Activity, Work, amd_shape, warn_if_no_kernels};
use crate::import::{Cause, Format, Input};
use crate::model::{Detail, EventKind, GpuInfo, SourceBuilder, WarningKind};

const KERNEL_FILE: &str = "kernel_trace.csv";
const AGENT_FILE: &str = "agent_info.csv";
const EVENT_FILES: [&str; 5] = [
    "memory_copy_trace.csv",
    "hip_api_trace.csv",
    "hsa_api_trace.csv",
    "rccl_api_trace.csv",
    "marker_api_trace.csv",
];
const EVENT_COLUMNS: [&str; 3] = ["correlationid", "starttimestamp", "endtimestamp"];
const AGENT_COLUMNS: [&str; 2] = ["nodeid", "agenttype"];

pub const FORMAT: Format = Format {
    key: "rocprofv3-csv",
    recognise: |head| has_header(head, &EVENT_COLUMNS) || has_header(head, &AGENT_COLUMNS),
    read,
};

fn sibling(path: &Path, own: &str, other: &str) -> Option<PathBuf> {
    let (start, end) = path.file_name()?.to_str()?.rsplit_once(own)?;
    Some(path.with_file_name(format!("{start}{other}{end}")))
}

/// The kernel trace that reads this file along with its own.
pub fn main_file_of(path: &Path) -> Option<PathBuf> {
    EVENT_FILES
        .iter()
        .chain(&[AGENT_FILE])
        .find_map(|own| sibling(path, own, KERNEL_FILE))
}

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    if !has_header(input.head(), &EVENT_COLUMNS) {
        return Err(Cause::Unsupported {
            what: "rocprofv3's list of agents",
            remedy: "Open the kernel_trace.csv that belongs beside it",
        });
    }
    builder.source.resolution = 1;
    let (mut work, path, share) = (
        Work::default(),
        builder.source.path.clone(),
        input.share.clone(),
    );
    let read_companion = |name: &str, work: &mut Work, builder: &mut SourceBuilder| {
        let Some(file) = sibling(&path, KERNEL_FILE, name).filter(|file| file.is_file()) else {
            return;
        };
        let read = if name == AGENT_FILE {
            read_agents
        } else {
            read_events
        };
        if let Err(cause) =
            Input::open(&file, share.clone()).and_then(|mut input| read(&mut input, work, builder))
        {
            let message = format!("The {name} beside it {cause}");
            builder.source.warnings.add_by_wording(
                WarningKind::Malformed,
                1,
                message.trim_end_matches('.').into(),
            );
        }
    };
    read_companion(AGENT_FILE, &mut work, builder);
    read_events(input, &mut work, builder)?;
    EVENT_FILES
        .iter()
        .for_each(|name| read_companion(name, &mut work, builder));
    warn_if_no_kernels(
        builder,
        "Open the kernel_trace.csv of `rocprofv3 --kernel-trace`",
    );
    Ok(())
}

fn read_agents(
    input: &mut Input,
    work: &mut Work,
    builder: &mut SourceBuilder,
) -> Result<(), Cause> {
    for_each_entry(input, builder, &AGENT_COLUMNS, |entry, builder| {
        match entry {
            Entry::Other(line) => line.skip(builder),
            Entry::Row(row) if row.text("agenttype") == Some("GPU") => {
                let (index, name) = (
                    Some(builder.source.gpus.len() as u32),
                    row.text("productname").map(str::to_owned),
                );
                let gpu = GpuInfo {
                    index,
                    name,
                    sm_count: row.small("cucount").filter(|&units| units > 0),
                    ..GpuInfo::default()
                };
                work.gpu(
                    builder,
                    row.int("logicalnodeid nodeid").unwrap_or(0),
                    || gpu,
                );
            }
            Entry::Row(_) => {}
        }
        Ok(())
    })
}

fn read_events(
    input: &mut Input,
    work: &mut Work,
    builder: &mut SourceBuilder,
) -> Result<(), Cause> {
    for_each_entry(input, builder, &EVENT_COLUMNS, |entry, builder| {
        match entry {
            Entry::Other(line) => line.skip(builder),
            Entry::Row(row) => add_row(&row, work, builder),
        }
        Ok(())
    })
}

fn add_row(row: &Row, work: &mut Work, builder: &mut SourceBuilder) {
    let process = work.process(builder, None);
    let (times, correlation) = (
        row.int("starttimestamp").zip(row.int("endtimestamp")),
        row.int("correlationid"),
    );
    let activity = |kind, name, detail| Activity {
        kind,
        name,
        detail,
        times,
        correlation,
    };
    let agent = |column| {
        row.text(column)
            .and_then(|agent| agent.rsplit(' ').next()?.parse().ok())
            .unwrap_or(0)
    };
    if let Some(name) = row.text("kernelname") {
        let sizes = |stem: &str| ["x", "y", "z"].map(|axis| row.small(&format!("{stem}{axis}")));
        let detail = amd_shape(
            sizes("gridsize"),
            sizes("workgroupsize"),
            row.small("ldsblocksize groupsegmentsize"),
        );
        let gpu = work.numbered_gpu(builder, agent("agentid"));
        activity(EventKind::Kernel, name, detail).add_on_gpu(
            builder,
            (process, gpu),
            None,
            row.int("streamid queueid"),
        );
    } else if let Some(direction) = row
        .text("direction")
        .filter(|direction| direction.contains("DEVICE"))
    {
        let gpu = work.numbered_gpu(
            builder,
            agent(if direction.ends_with("TO_HOST") {
                "sourceagentid"
            } else {
                "destinationagentid"
            }),
        );
        activity(EventKind::Copy, &copy_name(direction), Detail::None).add_on_gpu(
            builder,
            (process, gpu),
            None,
            row.int("streamid"),
        );
    } else if let Some(name) = row.text("function") {
        builder.source.processes[process].pid = row.small("processid");
        let is_marker = row
            .text("domain")
            .is_some_and(|domain| domain.starts_with("MARKER"));
        activity(
            if is_marker {
                EventKind::Range
            } else {
                EventKind::Call
            },
            name,
            Detail::None,
        )
        .add_on_cpu(builder, process, row.int("threadid"));
    } else {
        builder.warn_in_words(WarningKind::NotDrawn, || {
            "Rows that are no kernels, GPU copies, calls or markers are not drawn".into()
        });
    }
}
