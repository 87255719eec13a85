//! The paths and flags that say how to read them, which every command that opens traces shares.
//!
//! Like the rest of the grammar they are a promise, and their comments are the texts of `--help`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::failure::CommandFailure;
use crate::import::{ColumnAssignment, FileColumns, parse_start};
use crate::model::{Ns, Start, Zone, parse_cap, parse_duration};
use crate::workspace::{FileOffset, ForLogs, Options, ProcessCap, StreamName, read_categories};

/// With fewer, a picture could never show single events.
const FEWEST_RECORDS: f64 = 100.0;

#[derive(Args)]
pub struct InputArguments {
    /// Traces and logs, or folders of them
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: ReadingArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadingArguments {
    /// Start of the range, after the start of the earliest source, such as 1.5s
    #[arg(long, value_name = "TIME", value_parser = parse_duration, allow_hyphen_values = true)]
    from: Option<Ns>,
    /// End of the range
    #[arg(long, value_name = "TIME", value_parser = parse_duration, allow_hyphen_values = true)]
    to: Option<Ns>,
    /// Treat the files' GPUs as one, unless their UUIDs differ
    #[arg(long)]
    same_gpu: bool,
    /// Move a file or folder later on the timeline, or earlier if negative
    #[arg(long, value_name = "FILE=DURATION", value_parser = parse_offset)]
    offset: Vec<FileOffset>,
    /// The zone of logs that give none: UTC, local, +02:00 or Europe/Berlin
    #[arg(long, value_name = "ZONE", value_parser = Zone::parse, allow_hyphen_values = true)]
    timezone: Option<Zone>,
    /// Declare a process an MPS client with this cap
    #[arg(long, value_name = "PID=PERCENT", value_parser = parse_mps_cap)]
    mps_cap: Vec<ProcessCap>,
    /// The time between the rows of logs without times, or of the named one [default: 1s]
    #[arg(long, value_name = "[FILE=]TIME", value_parser = parse_log_interval)]
    interval: Vec<ForLogs<Ns>>,
    /// When they began, such as 2026-03-20T14:00:00Z
    #[arg(long, value_name = "[FILE=]DATE", value_parser = parse_log_start)]
    start: Vec<ForLogs<Start>>,
    /// What a CSV log's columns hold: all in order, such as time,gpu_util,skip, or some, such as load:gpu_util,3:power_mw
    #[arg(long, value_name = "[FILE=]TITLES", value_parser = parse_columns)]
    columns: Vec<FileColumns>,
    /// Move ranks' files so that their collectives end together, where hosts' clocks differ
    #[arg(long)]
    align_ranks: bool,

    /// The ranges that are the steps [default: ranges that repeat and launch most of the work]
    #[arg(long, value_name = "RANGE")]
    step: Option<String>,

    /// Name a stream, in every process or in one, such as 7=compute
    #[arg(long, value_name = "[PID:]STREAM=NAME", value_parser = parse_stream_name)]
    stream_name: Vec<StreamName>,

    /// Your own rules for kernels' categories [default: gpulanes/categories.toml in the config folder]
    #[arg(long, value_name = "FILE")]
    categories: Option<PathBuf>,

    /// The nsys to export a report that cannot be read directly [default: $GPULANES_NSYS, or any that is found]
    #[arg(long, value_name = "PATH")]
    nsys: Option<PathBuf>,

    /// How many events and samples of a .gpulanes file may be in memory at once, such as 100M [default: 24M, or 250M for a table]
    #[arg(long, value_name = "COUNT", value_parser = parse_record_count)]
    most_records: Option<u64>,
}

impl ReadingArguments {
    /// Whether any is given that changes what a file shows. It names every field, so that a new one
    /// does not compile until that is decided.
    pub fn changes_what_is_shown(&self) -> bool {
        let Self {
            from,
            to,
            same_gpu,
            offset,
            timezone,
            mps_cap,
            interval,
            start,
            columns,
            align_ranks,
            step,
            stream_name,
            categories,
            nsys: _,
            most_records: _,
        } = self;

        let are_given = [
            from.is_some(),
            to.is_some(),
            *same_gpu,
            !offset.is_empty(),
            timezone.is_some(),
            !mps_cap.is_empty(),
            !interval.is_empty(),
            !start.is_empty(),
            !columns.is_empty(),
            *align_ranks,
            step.is_some(),
            !stream_name.is_empty(),
            categories.is_some(),
        ];
        are_given.contains(&true)
    }

    pub fn into_options(self) -> Result<Options, CommandFailure> {
        if let (Some(from), Some(to)) = (self.from, self.to)
            && from >= to
        {
            let complaint = "--from must be earlier than --to";
            return Err(CommandFailure::Usage(complaint.into()));
        }

        let categories = read_categories(self.categories.as_deref()).map_err(anyhow::Error::new)?;

        Ok(Options {
            from: self.from,
            to: self.to,
            same_gpu: self.same_gpu,
            offsets: self.offset,
            zone: self.timezone,
            mps_caps: self.mps_cap,
            comparison: None,
            intervals: self.interval,
            starts: self.start,
            columns: self.columns,
            nsys: self.nsys,
            aligns_ranks: self.align_ranks,
            step_name: self.step,
            stream_names: self.stream_name,
            categories: Some(categories),
            most_records: self.most_records,
        })
    }
}

/// Reads a duration that must be above zero.
pub fn parse_length(text: &str) -> Result<Duration, String> {
    let nanoseconds = parse_duration(text)?;
    if nanoseconds <= 0 {
        return Err("it must be above zero".into());
    }

    Ok(Duration::from_nanos(nanoseconds.unsigned_abs()))
}

fn parse_record_count(text: &str) -> Result<u64, String> {
    let digits = text.trim().replace([',', '_'], "").to_uppercase();
    let (number, factor) = match digits.split_at_checked(digits.len().saturating_sub(1)) {
        Some((number, "K")) => (number, 1e3),
        Some((number, "M")) => (number, 1e6),
        Some((number, "G")) => (number, 1e9),
        _ => (digits.as_str(), 1.0),
    };

    match number.trim().parse::<f64>() {
        Ok(number) if number * factor >= FEWEST_RECORDS => Ok((number * factor) as u64),
        _ => Err(format!(
            "write a count of at least {FEWEST_RECORDS}, such as 500k or 100M"
        )),
    }
}

fn parse_offset(text: &str) -> Result<FileOffset, String> {
    match text.rsplit_once('=') {
        Some((file, shift)) if !file.is_empty() => Ok(FileOffset {
            file: file.into(),
            shift: parse_duration(shift)?,
        }),
        _ => Err("write it as FILE=DURATION, such as rank1.json=-20ms".into()),
    }
}

fn parse_mps_cap(text: &str) -> Result<ProcessCap, String> {
    let usage = "write it as PID=PERCENT, such as 4120=70";
    let (pid, percent) = text.split_once('=').ok_or(usage)?;

    Ok(ProcessCap {
        pid: pid.parse().map_err(|_| usage)?,
        percent: parse_cap(percent)?,
    })
}

fn parse_stream_name(text: &str) -> Result<StreamName, &'static str> {
    let usage = "write it as STREAM=NAME or PID:STREAM=NAME, such as 7=compute";
    let (stream, name) = text
        .split_once('=')
        .filter(|(_, name)| !name.is_empty())
        .ok_or(usage)?;

    let (pid, stream) = match stream.split_once(':') {
        Some((pid, stream)) => (Some(pid.parse().map_err(|_| usage)?), stream),
        None => (None, stream),
    };
    Ok(StreamName {
        pid,
        stream: stream.parse().map_err(|_| usage)?,
        name: name.to_owned(),
    })
}

fn parse_log_interval(text: &str) -> Result<ForLogs<Ns>, String> {
    let ForLogs { file, value } = split_file_from_value(text);
    let interval = parse_length(value)?;

    Ok(ForLogs {
        file,
        value: interval.as_nanos() as Ns,
    })
}

fn parse_log_start(text: &str) -> Result<ForLogs<Start>, String> {
    let ForLogs { file, value } = split_file_from_value(text);

    Ok(ForLogs {
        file,
        value: parse_start(value)?,
    })
}

fn parse_columns(text: &str) -> Result<FileColumns, String> {
    let ForLogs { file, value } = split_file_from_value(text);

    Ok(FileColumns {
        file,
        assignment: ColumnAssignment::parse(value)?,
    })
}

/// Reads `[FILE=]VALUE`. A file's name may have an equals sign, and a value may not.
fn split_file_from_value(text: &str) -> ForLogs<&str> {
    match text.rsplit_once('=') {
        Some((file, value)) => ForLogs {
            file: Some(file.into()),
            value,
        },
        None => ForLogs {
            file: None,
            value: text,
        },
    }
}
