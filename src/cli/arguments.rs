//! The command line's grammar, which is a promise: add, never change.
//!
//! The comments on commands and fields are the texts of `--help` and of the man pages.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};

use super::picture_arguments::PictureArguments;
use super::reading::{InputArguments, ReadingArguments, parse_length};
use super::sweep_arguments::SweepArguments;
use crate::export::FileKind;
use crate::model::{Ns, parse_duration};
use crate::query::{EXAMPLES, schema_text};
use crate::record::{DEFAULT_INTERVAL, RecordingPlan, Remote, expand_output_name, parse_interval};

/// See how processes share a GPU: kernel lanes, utilization and MPS on one timeline.
///
/// With no command, opens the window.
#[derive(Parser)]
#[command(name = "gpulanes", version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Traces and logs to show, or folders of them. `-` is standard input
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Watch the GPUs of this machine, or of --remote. No file is kept unless you ask for one
    #[arg(long)]
    pub live: bool,
    #[command(flatten)]
    pub remote: RemoteArguments,
    #[command(flatten)]
    pub reading: ReadingArguments,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print who ran on each GPU, and how they shared it
    Summary(SummaryArguments),
    /// Print statistics per kernel
    Kernels(KernelsArguments),

    /// Print the GPU time that each range, operator or Python frame launched
    Ranges(RangesArguments),

    /// Print where the time of each step went
    Steps(TableArguments),

    /// Print which ranks of a job waited in its collectives, and for which
    Ranks(TableArguments),

    /// Print statistics per API call
    Calls(TableArguments),

    /// Print statistics per kind of copy
    Copies(TableArguments),

    /// Run read-only SQL over the events and samples
    #[command(after_help = query_help())]
    Query(QueryArguments),
    /// Set separate runs side by side. Each path is one run, and times count from where they are lined up
    ///
    /// Given the folder of a sweep, prints its result.
    Compare(CompareArguments),
    /// Draw the timeline as PDF, SVG or PNG, with no display or GPU
    Render(RenderArguments),
    /// Write all the sources, or a range of them, as one file to send or to analyse elsewhere
    ///
    /// A web page opens in any browser, and can also hold a lesson or a scenario. It needs the viewer that is built in, or the one in $GPULANES_VIEWER.
    Export(ExportArguments),
    /// Record the GPUs to a file, with the kernels of a command if one is given
    Record(RecordArguments),
    /// Run commands alone, time-sliced and under MPS at several caps, and say which way is best
    Sweep(SweepArguments),
    /// Run a scenario on the teaching model of a GPU, and save the simulated trace
    Simulate(SimulateArguments),
    /// Say what this machine can record, and how to mend the rest
    Doctor {
        /// The libcupti to check [default: the one that would be found]
        #[arg(long, value_name = "LIB")]
        cupti: Option<PathBuf>,
    },
    /// Install the desktop entry, file association, man pages and shell completions
    Setup(SetupArguments),
    /// Print the completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct SummaryArguments {
    #[command(flatten)]
    pub inputs: InputArguments,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Print like findings one by one, as JSON always has them
    #[arg(long)]
    pub all_findings: bool,
}

#[derive(Args)]
pub struct KernelsArguments {
    #[command(flatten)]
    pub inputs: InputArguments,
    /// Print CSV, with full names and nanoseconds
    #[arg(long)]
    pub csv: bool,
    /// Print each kernel's duration alone and beside each other process
    #[arg(long)]
    pub neighbours: bool,
    /// What --neighbours counts as a neighbour
    #[arg(long, value_enum, default_value_t = NeighbourName::Process, requires = "neighbours")]
    pub beside: NeighbourName,

    /// Print the kernels in flight at this time, with their launch, wait and run times
    #[arg(long, value_name = "TIME", value_parser = parse_duration, allow_hyphen_values = true, conflicts_with = "neighbours")]
    pub at: Option<Ns>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum NeighbourName {
    /// Another process
    Process,
    /// Another stream of the same process
    Stream,
    /// A kernel on such a stream
    Kernel,
}

#[derive(Args)]
pub struct TableArguments {
    /// Print CSV, with nanoseconds
    #[arg(long)]
    pub csv: bool,

    #[command(flatten)]
    pub inputs: InputArguments,
}

#[derive(Args)]
pub struct RangesArguments {
    /// Keep apart the names that differ only in a number
    #[arg(long)]
    pub exact_names: bool,

    /// Print a row for each combination of input shapes
    #[arg(long)]
    pub shapes: bool,

    /// Print the ranges within each other, down to the kernels
    #[arg(long, conflicts_with_all = ["csv", "shapes"])]
    pub tree: bool,

    #[command(flatten)]
    pub table: TableArguments,
}

#[derive(Args)]
pub struct QueryArguments {
    /// One SELECT statement, in the SQL of SQLite
    #[arg(value_name = "SQL")]
    pub sql: String,

    /// Print CSV
    #[arg(long)]
    pub csv: bool,

    /// Print JSON, with an object for each row
    #[arg(long, conflicts_with = "csv")]
    pub json: bool,

    #[command(flatten)]
    pub inputs: InputArguments,
}

fn query_help() -> String {
    let mut text = format!(
        "Tables:\n  {}\n\nExamples:",
        schema_text().replace('\n', "\n  ")
    );
    for example in EXAMPLES {
        text += &format!(
            "\n  {}\n    {}",
            example.title,
            example.sql.replace('\n', "\n    ")
        );
    }
    text
}

#[derive(Args)]
pub struct CompareArguments {
    #[command(flatten)]
    pub inputs: InputArguments,
    /// Line the runs up at the first range with this name [default: at their first kernels]
    #[arg(long, value_name = "RANGE")]
    pub align_at: Option<String>,
    /// Print CSV, with full names and nanoseconds
    #[arg(long)]
    pub csv: bool,
    /// Print only the overall times: the span, and those of steps and requests
    #[arg(long)]
    pub overall: bool,

    /// Exit with status 3 if an overall time is more than this many percent above the first run's
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    pub fail_if_slower: Option<f64>,

    /// Also draw the stacked timelines, to a file ending in .pdf, .svg or .png
    #[arg(short, long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(parse_picture_path))]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub picture: PictureArguments,
}

#[derive(Args)]
pub struct RenderArguments {
    /// The file to write, ending in .pdf, .svg or .png
    #[arg(short, long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(parse_picture_path))]
    pub output: PathBuf,
    #[command(flatten)]
    pub inputs: InputArguments,
    #[command(flatten)]
    pub picture: PictureArguments,
}

#[derive(Args)]
pub struct ExportArguments {
    /// The file to write, ending in .gpulanes, .html (a web page with the viewer inside), .json (Chrome trace), .csv or .parquet
    #[arg(short, long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(parse_export_path))]
    pub output: PathBuf,
    /// Leave out host names, user names, paths and command lines
    #[arg(long)]
    pub anonymize: bool,
    /// Replace the file if it exists
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub inputs: InputArguments,
}

#[derive(Args)]
pub struct SimulateArguments {
    /// A TOML file, such as those in sample-traces
    #[arg(value_name = "SCENARIO")]
    pub scenario: PathBuf,
    /// The .gpulanes file to write. It replaces only what this command wrote
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Replace the file whatever it holds
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct SetupArguments {
    /// The data folder, such as /usr/local/share [default: ~/.local/share]
    #[arg(long, value_name = "FOLDER")]
    pub into: Option<PathBuf>,
    /// Remove them instead
    #[arg(long)]
    pub remove: bool,
}

#[derive(Args)]
pub struct RemoteArguments {
    /// Record this host's GPUs live, through your own ssh
    #[arg(long, value_name = "HOST")]
    remote: Option<String>,
    /// Where gpulanes is on that host, if not on its PATH or in ~/.cargo/bin
    #[arg(long, value_name = "PATH", requires = "remote")]
    remote_program: Option<String>,
}

impl RemoteArguments {
    pub fn into_remote(self) -> Option<Remote> {
        Some(Remote {
            host: self.remote?,
            program: self.remote_program,
        })
    }
}

#[derive(Args)]
pub struct RecordArguments {
    /// The file to write. %h becomes the host, %p the pid and %q{VAR} a variable
    #[arg(short, long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(expand_output_name), required_unless_present = "stream")]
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
    /// Show no status line on the terminal's last row
    #[arg(long)]
    pub no_status: bool,
    /// For a recorder that a sweep starts: it is signalled with its command, and asks no other daemon
    #[arg(long, hide = true)]
    pub in_sweep: bool,
    #[command(flatten)]
    remote: RemoteArguments,
    /// The far end of --remote
    #[arg(long, hide = true, conflicts_with_all = ["output", "remote"])]
    stream: bool,
    /// The command to run and trace, with all its descendants
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl RecordArguments {
    pub fn into_plan(self) -> RecordingPlan {
        RecordingPlan {
            interval: self.interval.unwrap_or(DEFAULT_INTERVAL),
            duration: self.duration,
            command: self.command,
            traces_kernels: !self.no_kernels,
            traces_calls: !self.no_calls,
            traces_nvtx: !self.no_nvtx,
            cupti: self.cupti,
            remote: self.remote.into_remote(),
            asks_other_daemons: !self.in_sweep,
            ..RecordingPlan::default()
        }
    }
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    match text.trim_end_matches(['%', ' ']).parse::<f64>() {
        Ok(percent) if percent.is_finite() && percent >= 0.0 => Ok(percent),
        _ => Err("write it as a number of percent, such as 5"),
    }
}

fn parse_picture_path(path: PathBuf) -> Result<PathBuf, String> {
    match FileKind::of(&path) {
        Some(kind) if kind.is_picture() => Ok(path),
        _ => Err("the name must end in .pdf, .svg or .png".into()),
    }
}

fn parse_export_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    match FileKind::of(&path) {
        Some(kind) if !kind.is_picture() => Ok(path),
        _ => Err(
            "the name must end in .gpulanes, .html, .json, .csv or .parquet; `render` makes pictures",
        ),
    }
}
