//! The GPU trace as CSV, from `nsys stats --report cuda_gpu_trace` or `nvprof --print-gpu-trace --csv`.

use super::csv_trace::{Entry, Row, for_each_entry, has_header};
use super::work::{Activity, Work, bytes_detail, triple, warn_if_no_kernels};
use super::{Cause, Format, Input};
use crate::model::{
    Detail, EventKind, GpuInfo, LaunchShape, Ns, SourceBuilder, SourceProcessId, WarningKind,
    copy_name,
};

const NSYS_COLUMNS: [&str; 4] = ["start", "duration", "strm", "name"];
const NVPROF_COLUMNS: [&str; 4] = ["start", "duration", "stream", "name"];

pub const NSYS: Format = Format {
    key: "nsys-csv",
    recognise: |head| has_header(head, &NSYS_COLUMNS),
    read: read_nsys,
};
pub const NVPROF: Format = Format {
    key: "nvprof-csv",
    recognise: |head| has_header(head, &NVPROF_COLUMNS),
    read: read_nvprof,
};

fn read_nsys(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    read(input, builder, &NSYS_COLUMNS)?;
    builder
        .source
        .processes
        .iter_mut()
        .for_each(|process| process.is_mixed = true);
    builder.warn_in_words(WarningKind::MixedProcesses, || {
        "This CSV does not tell processes apart, so it cannot show sharing. Ask for the report itself, or its `nsys export --type sqlite`".into()
    });
    Ok(())
}

fn read_nvprof(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    read(input, builder, &NVPROF_COLUMNS)
}

fn read(input: &mut Input, builder: &mut SourceBuilder, needed: &[&str]) -> Result<(), Cause> {
    (builder.source.resolution, builder.source.counts_from_start) = (1, true);
    let (mut work, mut pid, mut program) = (Work::default(), None, None);
    for_each_entry(input, builder, needed, |entry, builder| {
        match entry {
            // nvprof has the units in a row of their own.
            Entry::Row(row) if row.text("start").and_then(time_scale).is_some() => {
                row.columns.units = row.cells.iter().map(|unit| unit.to_string()).collect();
            }
            Entry::Row(row) => {
                let process = work.process(builder, pid);
                builder.source.processes[process].name.clone_from(&program);
                add_row(&row, process, &mut work, builder)?;
            }
            Entry::Other(line)
                if let Some((number, said)) = line
                    .text
                    .trim_start_matches('"')
                    .strip_prefix("==")
                    .and_then(|rest| rest.split_once("==")) =>
            {
                let command = said.trim().strip_prefix("Profiling application: ");
                program = command
                    .and_then(|command| Some(command.split(' ').next()?.to_owned()))
                    .or(program.take());
                pid = number.parse().ok();
            }
            Entry::Other(line) => line.skip(builder),
        }
        Ok(())
    })?;
    warn_if_no_kernels(builder, "Trace a run that launches some");
    Ok(())
}

/// The power of ten that makes nanoseconds of a unit.
fn time_scale(unit: &str) -> Option<i32> {
    let units = [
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
    units
        .iter()
        .find(|known| known.0.eq_ignore_ascii_case(unit))
        .map(|known| known.1)
}

fn time_in(row: &Row, column: &str) -> Result<Option<Ns>, Cause> {
    let unknown = || {
        Cause::Other(format!(
            "gives its {column} in {:?}, which is no unit of time. Keep the units as the tool wrote them",
            row.unit(column)
        ))
    };
    Ok(row.scaled(column, time_scale(row.unit(column)).ok_or_else(unknown)?))
}

/// nsys counts in powers of 1,000, and nvprof in powers of 1,024.
fn size_in(row: &Row, column: &str, base: f64) -> Option<i64> {
    let power = ["B", "KB", "MB", "GB"]
        .iter()
        .position(|unit| *unit == row.unit(column))?;
    Some((row.scaled(column, 6)? as f64 * base.powi(power as i32) / 1e6).round() as i64)
}

fn add_row(
    row: &Row,
    process: SourceProcessId,
    work: &mut Work,
    builder: &mut SourceBuilder,
) -> Result<(), Cause> {
    let Some(device) = row.text("device") else {
        builder.warn_in_words(WarningKind::NotDrawn, || {
            "Rows with no device, such as API calls, are not drawn".into()
        });
        return Ok(());
    };
    let (gpu_name, ordinal) = device
        .trim_end_matches(')')
        .rsplit_once(" (")
        .unwrap_or((device, "0"));
    let index = ordinal.parse().unwrap_or(0_u32);
    let gpu = work.gpu(builder, index.into(), || GpuInfo {
        index: Some(index),
        name: Some(gpu_name.into()),
        ..GpuInfo::default()
    });
    let written = row.text("name").unwrap_or("(unnamed)");
    // nvprof ends a kernel's name with its correlation id.
    let numbered = written
        .strip_suffix(']')
        .and_then(|rest| rest.rsplit_once(" ["))
        .and_then(|(name, id)| Some((name, id.parse().ok()?)));
    let (name, correlation) = numbered
        .map_or((written, row.int("corrid correlationid")), |(name, id)| {
            (name, Some(id))
        });
    let bytes =
        || bytes_detail(size_in(row, "bytes", 1_000.0).or_else(|| size_in(row, "size", 1_024.0)));
    let sizes = |names: [&str; 3]| triple(names.map(|name| row.small(name)));
    let (kind, name, detail) = match sizes(["grdx gridx", "grdy gridy", "grdz gridz"]).zip(sizes([
        "blkx blockx",
        "blky blocky",
        "blkz blockz",
    ])) {
        _ if name.starts_with("[CUDA memset") => (EventKind::Memset, "Memset", bytes()),
        _ if name.starts_with("[CUDA ") || name.starts_with("[Unified ") => {
            (EventKind::Copy, direction_in(name), bytes())
        }
        Some((grid, block)) => {
            // nsys rounds shared memory to a kilobyte, which is too coarse to use.
            let shared =
                size_in(row, "staticsmem", 1_024.0).zip(size_in(row, "dynamicsmem", 1_024.0));
            let shared_bytes =
                shared.and_then(|(fixed, dynamic)| fixed.checked_add(dynamic)?.try_into().ok());
            (
                EventKind::Kernel,
                name,
                Detail::Launch(LaunchShape {
                    grid,
                    block,
                    registers: row.small("regtrd registersperthread"),
                    shared_bytes,
                }),
            )
        }
        None => (EventKind::Kernel, name, Detail::None),
    };
    let times = time_in(row, "start")?
        .zip(time_in(row, "duration")?)
        .and_then(|(start, length)| Some((start, start.checked_add(length)?)));
    Activity {
        kind,
        name,
        detail,
        times,
        correlation,
    }
    .add_on_gpu(
        builder,
        (process, gpu),
        row.int("ctx context"),
        row.int("strm stream"),
    );
    Ok(())
}

/// With CUPTI's numbers for the directions.
fn direction_in(name: &str) -> &str {
    let spellings = [
        ("HtoD", "Host-to-Device", 1),
        ("DtoH", "Device-to-Host", 2),
        ("DtoD", "Device-to-Device", 8),
        ("PtoP", "Peer-to-Peer", 10),
    ];
    let found = spellings.iter().find(|(short, long, _)| {
        name.starts_with("[CUDA memcpy") && (name.contains(short) || name.contains(long))
    });
    found.map_or(name, |&(.., direction)| copy_name(direction))
}
