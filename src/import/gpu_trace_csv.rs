//! Reads a GPU trace as CSV, from `nsys stats --report cuda_gpu_trace` or
//! `nvprof --print-gpu-trace --csv`.
//!
//! The two tools write nearly the same table. Where they spell a column differently, the name that
//! nsys uses comes first.

use super::activity::{Activity, OwnerIds, StreamPlace};
use super::error::Cause;
use super::event_detail::{bytes_detail, triple};
use super::final_checks::warn_if_no_kernels;
use super::format::TextFormat;
use super::input::Input;
use super::parse::csv_table::{CsvEntry, CsvRow, for_each_entry, has_header};
use crate::model::{
    ArgumentBuffer, ArgumentList, CopyMemories, Detail, EventKind, GpuInfo, LaunchShape, Ns,
    SourceBuilder, SourceGpuId, SourceProcessId, WarningCause, WarningKind, copy_name,
};

pub const NSYS: TextFormat = TextFormat {
    key: "nsys-csv",
    recognise: |head| has_header(head, &NSYS_COLUMNS),
    read: read_nsys,
};

pub const NVPROF: TextFormat = TextFormat {
    key: "nvprof-csv",
    recognise: |head| has_header(head, &NVPROF_COLUMNS),
    read: |input, builder| read_table(input, builder, &NVPROF_COLUMNS),
};

const NSYS_COLUMNS: [&str; 4] = ["start", "duration", "strm", "name"];
const NVPROF_COLUMNS: [&str; 4] = ["start", "duration", "stream", "name"];

/// Each unit of time, with the power of ten that makes nanoseconds of it.
const TIME_UNITS: [(&str, i32); 10] = [
    ("ns", 0),
    ("nsec", 0),
    ("us", 3),
    ("μs", 3),
    ("µs", 3),
    ("usec", 3),
    ("ms", 6),
    ("msec", 6),
    ("s", 9),
    ("sec", 9),
];

const SIZE_UNITS: [&str; 4] = ["B", "KB", "MB", "GB"];
const NSYS_KILOBYTE: f64 = 1_000.0;
const NVPROF_KILOBYTE: f64 = 1_024.0;

/// The two spellings of each direction of a copy, and CUPTI's number for it.
const COPY_DIRECTIONS: [(&str, &str, u32); 4] = [
    ("HtoD", "Host-to-Device", 1),
    ("DtoH", "Device-to-Host", 2),
    ("DtoD", "Device-to-Device", 8),
    ("PtoP", "Peer-to-Peer", 10),
];

#[derive(strum::IntoStaticStr)]
pub(crate) enum GpuTraceCsvWarning {
    ProcessesNotToldApart,
    RowWithoutDevice,
}

impl WarningCause for GpuTraceCsvWarning {
    fn kind(&self) -> WarningKind {
        match self {
            Self::ProcessesNotToldApart => WarningKind::MixedProcesses,
            Self::RowWithoutDevice => WarningKind::NotDrawn,
        }
    }

    fn name(&self) -> &'static str {
        self.into()
    }
}

fn read_nsys(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    read_table(input, builder, &NSYS_COLUMNS)?;

    for process in &mut builder.source.processes {
        process.is_several_processes = true;
    }
    builder.warn(GpuTraceCsvWarning::ProcessesNotToldApart);
    Ok(())
}

fn read_table(
    input: &mut Input,
    builder: &mut SourceBuilder,
    needed: &[&str],
) -> Result<(), Cause> {
    builder.source.metadata.resolution = 1;
    builder.source.metadata.counts_from_start = true;
    let mut owners = OwnerIds::default();
    let mut program = ProfiledProgram::default();

    for_each_entry(input, builder, needed, |entry, builder| {
        match entry {
            CsvEntry::Row(row) if is_row_of_units(&row) => row.use_as_units(),
            CsvEntry::Row(row) => {
                let process = owners.process(builder, program.pid);
                let info = &mut builder.source.processes[process];
                info.name.clone_from(&program.name);
                add_row(&row, process, &mut owners, builder)?;
            }
            CsvEntry::Other(line) => match split_nvprof_message(line.text) {
                Some((pid, message)) => program.note(pid, message),
                None => line.skip(builder),
            },
        }
        Ok(())
    })?;

    warn_if_no_kernels(builder, "Trace a run that launches some");
    Ok(())
}

/// The process whose rows follow, as nvprof's messages between the tables name it.
#[derive(Default)]
struct ProfiledProgram {
    pid: Option<u32>,
    name: Option<String>,
}

impl ProfiledProgram {
    fn note(&mut self, pid: &str, message: &str) {
        self.pid = pid.parse().ok();
        if let Some(command) = message.trim().strip_prefix("Profiling application: ") {
            self.name = command.split(' ').next().map(str::to_owned);
        }
    }
}

/// Splits `==1234== Profiling result:` into the pid and the message.
fn split_nvprof_message(line: &str) -> Option<(&str, &str)> {
    let unquoted = line.trim_start_matches('"');
    unquoted.strip_prefix("==")?.split_once("==")
}

/// nvprof has the units in a row of their own, below the header.
fn is_row_of_units(row: &CsvRow) -> bool {
    row.text("start").and_then(time_scale).is_some()
}

fn add_row(
    row: &CsvRow,
    process: SourceProcessId,
    owners: &mut OwnerIds,
    builder: &mut SourceBuilder,
) -> Result<(), Cause> {
    let Some(device) = row.text("device") else {
        builder.warn(GpuTraceCsvWarning::RowWithoutDevice);
        return Ok(());
    };

    let place = StreamPlace {
        process,
        gpu: gpu_of(device, owners, builder),
        context: row.integer("ctx context"),
        stream: row.integer("strm stream"),
    };

    let mut activity = activity_of(row)?;
    let arguments = arguments_of(row, activity.kind);
    activity.arguments = arguments.list();
    activity.add_to_stream(builder, place);
    Ok(())
}

/// Only a copy has two ends, whatever a memset's row has in these columns.
fn arguments_of(row: &CsvRow, kind: EventKind) -> ArgumentBuffer {
    if kind != EventKind::Copy {
        return ArgumentBuffer::default();
    }

    let source = row.text("srcmemkd srcmemtype");
    let destination = row.text("dstmemkd dstmemtype");
    CopyMemories::from_names(source, destination).to_arguments()
}

/// A device is written as `Tesla V100 (0)`.
fn gpu_of(device: &str, owners: &mut OwnerIds, builder: &mut SourceBuilder) -> SourceGpuId {
    let unclosed = device.trim_end_matches(')');
    let (name, index) = unclosed.rsplit_once(" (").unwrap_or((device, "0"));
    let index: u32 = index.parse().unwrap_or(0);

    owners.gpu(builder, index.into(), || GpuInfo {
        index: Some(index),
        name: Some(name.into()),
        ..GpuInfo::default()
    })
}

fn activity_of<'a>(row: &'a CsvRow) -> Result<Activity<'a>, Cause> {
    let written = row.text("name").unwrap_or("(unnamed)");
    let (name, correlation) = match split_off_correlation(written) {
        Some((name, correlation)) => (name, Some(correlation)),
        None => (written, row.integer("corrid correlationid")),
    };

    let kind = kind_of(name);
    let name = match kind {
        EventKind::Memset => "Memset",
        EventKind::Copy => name_of_copy(name),
        _ => name,
    };
    let detail = match kind {
        EventKind::Kernel => launch_shape(row).map_or(Detail::None, Detail::Launch),
        _ => bytes_detail(bytes_moved(row)),
    };

    let start = time_in(row, "start")?;
    let duration = time_in(row, "duration")?;
    let end = start.and_then(|start| start.checked_add(duration?));
    Ok(Activity {
        kind,
        name,
        detail,
        start,
        end,
        correlation,
        arguments: ArgumentList::default(),
    })
}

/// nvprof ends a kernel's name with its correlation id, as in `add(float*) [112]`.
fn split_off_correlation(written: &str) -> Option<(&str, i64)> {
    let (name, id) = written.strip_suffix(']')?.rsplit_once(" [")?;
    Some((name, id.parse().ok()?))
}

fn kind_of(name: &str) -> EventKind {
    if name.starts_with("[CUDA memset") {
        EventKind::Memset
    } else if name.starts_with("[CUDA ") || name.starts_with("[Unified ") {
        EventKind::Copy
    } else {
        EventKind::Kernel
    }
}

/// The name that all formats give to a copy in that direction, or else the name as written.
fn name_of_copy(written: &str) -> &str {
    if !written.starts_with("[CUDA memcpy") {
        return written;
    }

    for (short, long, direction) in COPY_DIRECTIONS {
        if written.contains(short) || written.contains(long) {
            return copy_name(direction);
        }
    }
    written
}

fn launch_shape(row: &CsvRow) -> Option<LaunchShape> {
    let sizes = |columns: [&str; 3]| triple(columns.map(|column| row.unsigned(column)));

    Some(LaunchShape {
        grid: sizes(["grdx gridx", "grdy gridy", "grdz gridz"])?,
        block: sizes(["blkx blockx", "blky blocky", "blkz blockz"])?,
        registers: row.unsigned("regtrd registersperthread"),
        shared_bytes: shared_bytes(row),
    })
}

/// Reads only nvprof's columns. nsys rounds shared memory to a kilobyte, which is too coarse.
fn shared_bytes(row: &CsvRow) -> Option<u32> {
    let fixed = size_in(row, "staticsmem", NVPROF_KILOBYTE)?;
    let dynamic = size_in(row, "dynamicsmem", NVPROF_KILOBYTE)?;
    fixed.checked_add(dynamic)?.try_into().ok()
}

fn bytes_moved(row: &CsvRow) -> Option<i64> {
    size_in(row, "bytes", NSYS_KILOBYTE).or_else(|| size_in(row, "size", NVPROF_KILOBYTE))
}

fn size_in(row: &CsvRow, column: &str, kilobyte: f64) -> Option<i64> {
    let unit = row.unit(column);
    let power = SIZE_UNITS.iter().position(|known| *known == unit)?;
    let millionths = row.scaled(column, 6)?;

    let bytes = millionths as f64 * kilobyte.powi(power as i32) / 1e6;
    Some(bytes.round() as i64)
}

fn time_in(row: &CsvRow, column: &'static str) -> Result<Option<Ns>, Cause> {
    let unit = row.unit(column);
    let Some(scale) = time_scale(unit) else {
        return Err(Cause::UnknownTimeUnit {
            column,
            unit: unit.to_owned(),
        });
    };
    Ok(row.scaled(column, scale))
}

fn time_scale(unit: &str) -> Option<i32> {
    let (_, scale) = TIME_UNITS
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(unit))?;
    Some(*scale)
}
