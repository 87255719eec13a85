//! The command line's grammar, which is a promise: add, never change.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};

use crate::export::FileKind;
use crate::import::parse_start;
use crate::model::{Ns, Options, Start, Zone, parse_cap, parse_duration};
use crate::record::{DEFAULT_INTERVAL, Plan, Remote, expand_output_name, parse_interval};

/// See how processes share a GPU: kernel lanes, utilization and MPS on one timeline.
///
/// With no command, opens the window.
#[derive(Parser)]
#[command(name = "gpulanes", version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Traces and logs to show, or folders of them
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub server: Server,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print who ran on each GPU, and how they shared it
    Summary {
        #[command(flatten)]
        inputs: Inputs,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print statistics per kernel
    Kernels {
        #[command(flatten)]
        inputs: Inputs,
        /// Print CSV, with full names and nanoseconds
        #[arg(long)]
        csv: bool,
        /// Print each kernel's duration alone and beside each other process
        #[arg(long)]
        neighbours: bool,
        /// Print the kernels in flight at this time, with their launch, wait and run times
        #[arg(long, value_name = "TIME", value_parser = parse_duration, allow_hyphen_values = true, conflicts_with = "neighbours")]
        at: Option<Ns>,
    },
    /// Set separate runs side by side. Each path is one run, and times count from where they are lined up
    Compare {
        #[command(flatten)]
        inputs: Inputs,
        /// Line the runs up at the first range with this name [default: at their first kernels]
        #[arg(long, value_name = "RANGE")]
        align_at: Option<String>,
        /// Print CSV, with full names and nanoseconds
        #[arg(long)]
        csv: bool,
        /// Also draw the stacked timelines, to a file ending in .svg or .png
        #[arg(short, long, value_name = "FILE", value_parser = parse_output)]
        output: Option<PathBuf>,
        #[command(flatten)]
        picture: Picture,
    },
    /// Draw the timeline as SVG or PNG, with no display or GPU
    Render {
        /// The file to write, ending in .svg or .png
        #[arg(short, long, value_name = "FILE", value_parser = parse_output)]
        output: PathBuf,
        #[command(flatten)]
        inputs: Inputs,
        #[command(flatten)]
        picture: Picture,
    },
    /// Write all the sources, or a range of them, as one file to send or to analyse elsewhere
    Export {
        /// The file to write, ending in .gpulanes, .json (Chrome trace), .csv or .parquet
        #[arg(short, long, value_name = "FILE", value_parser = parse_export)]
        output: PathBuf,
        /// Leave out host names, user names, paths and command lines
        #[arg(long)]
        anonymize: bool,
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        inputs: Inputs,
    },
    /// Record the GPUs to a file, with the kernels of a command if one is given
    Record(Recording),
    /// Run a scenario on the teaching model of a GPU, and save the simulated trace
    Simulate {
        /// A TOML file, such as those in sample-traces
        #[arg(value_name = "SCENARIO")]
        scenario: PathBuf,
        /// The .gpulanes file to write. It replaces only what this command wrote
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// Replace the file whatever it holds
        #[arg(long)]
        force: bool,
    },
    /// Say what this machine can record, and how to mend the rest
    Doctor {
        /// The libcupti to check [default: the one that would be found]
        #[arg(long, value_name = "LIB")]
        cupti: Option<PathBuf>,
    },
    /// Install the desktop entry, file association, man pages and shell completions
    Setup {
        /// The data folder, such as /usr/local/share [default: ~/.local/share]
        #[arg(long, value_name = "FOLDER")]
        into: Option<PathBuf>,
        /// Remove them instead
        #[arg(long)]
        remove: bool,
    },
    /// Print the completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Server {
    /// Record this host's GPUs live, through your own ssh
    #[arg(long, value_name = "HOST")]
    remote: Option<String>,
    /// Where gpulanes is on that host, if not on its PATH or in ~/.cargo/bin
    #[arg(long, value_name = "PATH", requires = "remote")]
    remote_program: Option<String>,
}

impl Server {
    pub fn into_remote(self) -> Option<Remote> {
        Some(Remote {
            host: self.remote?,
            program: self.remote_program,
        })
    }
}

#[derive(Args)]
pub struct Recording {
    /// The file to write. %h becomes the host, %p the pid and %q{VAR} a variable
    #[arg(short, long, value_name = "FILE", value_parser = expand_output_name, required_unless_present = "stream")]
    pub output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    pub force: bool,
    /// Stop recording after this long, such as 30s. A command runs on
    #[arg(long, value_name = "TIME", value_parser = parse_length)]
    duration: Option<Duration>,
    /// The time between samples [default: 100ms]
    #[arg(long, value_name = "TIME", value_parser = parse_interval)]
    interval: Option<Duration>,
    /// The libcupti to trace with [default: the program's own, a pip wheel's or the toolkit's]
    #[arg(long, value_name = "LIB")]
    cupti: Option<PathBuf>,
    /// Leave out the API calls that launch work
    #[arg(long)]
    no_calls: bool,
    /// Leave out NVTX ranges
    #[arg(long)]
    no_nvtx: bool,
    /// Load nothing into the command, and record samples alone
    #[arg(long)]
    no_kernels: bool,
    #[command(flatten)]
    server: Server,
    /// The far end of --remote
    #[arg(long, hide = true, conflicts_with_all = ["output", "remote"])]
    stream: bool,
    /// The command to run and trace, with all its descendants
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Recording {
    pub fn into_plan(self) -> Plan {
        Plan {
            interval: self.interval.unwrap_or(DEFAULT_INTERVAL),
            duration: self.duration,
            command: self.command,
            traces_kernels: !self.no_kernels,
            traces_calls: !self.no_calls,
            traces_nvtx: !self.no_nvtx,
            cupti: self.cupti,
            remote: self.server.into_remote(),
            ..Plan::default()
        }
    }
}

#[derive(Args)]
pub struct Inputs {
    /// Traces and logs, or folders of them
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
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
    offset: Vec<(PathBuf, Ns)>,
    /// The zone of logs that give none: UTC, local, +02:00 or Europe/Berlin
    #[arg(long, value_name = "ZONE", value_parser = Zone::parse, allow_hyphen_values = true)]
    timezone: Option<Zone>,
    /// Declare a process an MPS client with this cap
    #[arg(long, value_name = "PID=PERCENT", value_parser = parse_mps_cap)]
    mps_cap: Vec<(u32, f64)>,
    /// The time between the rows of logs without times, or of the named one [default: 1s]
    #[arg(long, value_name = "[FILE=]TIME", value_parser = |text: &str| for_file(text, parse_step))]
    interval: Vec<(Option<PathBuf>, Ns)>,
    /// When they began, such as 2026-03-20T14:00:00Z
    #[arg(long, value_name = "[FILE=]DATE", value_parser = |text: &str| for_file(text, parse_start))]
    start: Vec<(Option<PathBuf>, Start)>,
    /// The nsys to export a report that cannot be read directly [default: $GPULANES_NSYS, or any that is found]
    #[arg(long, value_name = "PATH")]
    nsys: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Picture")]
pub struct Picture {
    /// In points
    #[arg(long, default_value_t = 1400, value_parser = value_parser!(u16).range(400..=16_000))]
    pub width: u16,
    /// In points [default: as tall as the lanes]
    #[arg(long, value_parser = value_parser!(u16).range(100..))]
    pub height: Option<u16>,
    /// Pixels per point
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u8).range(1..=8))]
    pub scale: u8,
    /// The colours
    #[arg(long, value_enum, default_value_t = ThemeName::Light)]
    pub theme: ThemeName,
    /// Label the ruler with the time of day
    #[arg(long)]
    pub wall_clock: bool,
    /// Open every process, counter group and stack of ranges
    #[arg(long, conflicts_with = "collapse")]
    pub expand: bool,
    /// Draw each process as one lane
    #[arg(long)]
    pub collapse: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ThemeName {
    Light,
    Dark,
}

impl Reading {
    pub fn into_options(self) -> Result<Options, String> {
        if self.from.zip(self.to).is_some_and(|(from, to)| from >= to) {
            return Err("--from must be earlier than --to".into());
        }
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
            nsys: self.nsys,
        })
    }
}

fn parse_length(text: &str) -> Result<Duration, String> {
    let length = u64::try_from(parse_duration(text)?)
        .ok()
        .filter(|&length| length > 0);
    length
        .map(Duration::from_nanos)
        .ok_or_else(|| "it must be above zero".into())
}

fn parse_step(text: &str) -> Result<Ns, String> {
    parse_length(text).map(|length| length.as_nanos() as Ns)
}

fn for_file<T>(
    text: &str,
    parse: fn(&str) -> Result<T, String>,
) -> Result<(Option<PathBuf>, T), String> {
    let (file, value) = text
        .rsplit_once('=')
        .map_or((None, text), |(file, value)| (Some(file.into()), value));
    Ok((file, parse(value)?))
}

fn parse_offset(text: &str) -> Result<(PathBuf, Ns), String> {
    let (file, shift) = text
        .rsplit_once('=')
        .filter(|(file, _)| !file.is_empty())
        .ok_or("write it as FILE=DURATION, such as rank1.json=-20ms")?;
    Ok((file.into(), parse_duration(shift)?))
}

fn parse_mps_cap(text: &str) -> Result<(u32, f64), String> {
    let usage = "write it as PID=PERCENT, such as 4120=70";
    let (pid, cap) = text.split_once('=').ok_or(usage)?;
    Ok((pid.parse().map_err(|_| usage)?, parse_cap(cap)?))
}

fn parse_output(text: &str) -> Result<PathBuf, String> {
    let is_picture = FileKind::of(text.as_ref()).is_some_and(FileKind::is_picture);
    if is_picture {
        Ok(text.into())
    } else {
        Err("the name must end in .svg or .png".into())
    }
}

fn parse_export(text: &str) -> Result<PathBuf, String> {
    let kind = FileKind::of(text.as_ref()).filter(|kind| !kind.is_picture());
    kind.map(|_| text.into()).ok_or_else(|| {
        "the name must end in .gpulanes, .json, .csv or .parquet; `render` makes pictures".into()
    })
}
