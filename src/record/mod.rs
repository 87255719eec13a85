//! Recording, from this machine or through ssh. The window and the command line both call [`record`].
//!
//! A recorder's product is a stream of chunks, which go to the file, to the live view or down the ssh link.

mod doctor;
mod link;
#[cfg(target_os = "linux")]
mod local;
mod output_name;
mod remote;
mod serve;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use anyhow::Result;

pub use doctor::{Check, Health, examine};
pub use output_name::expand_output_name;
pub use remote::Remote;
pub use serve::serve;

use crate::model::{HOUR, MILLISECOND, Ns, parse_duration};
use crate::store::{Chunk, WriteError, Writer};

pub const DEFAULT_INTERVAL: Duration = Duration::from_millis(100);

/// SIGTERM's number on the Linux host that runs the command.
pub const TERMINATE: i32 = 15;

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub interval: Duration,
    pub duration: Option<Duration>,
    /// Empty for samples alone.
    pub command: Vec<OsString>,
    pub command_io: CommandIo,
    pub traces_kernels: bool,
    pub traces_calls: bool,
    pub traces_nvtx: bool,
    pub cupti: Option<PathBuf>,
    pub remote: Option<Remote>,
    /// Whether someone looks on, which makes chunks come more often.
    pub is_watched: bool,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            interval: DEFAULT_INTERVAL,
            duration: None,
            command: Vec::new(),
            command_io: CommandIo::Inherited,
            traces_kernels: true,
            traces_calls: true,
            traces_nvtx: true,
            cupti: None,
            remote: None,
            is_watched: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum CommandIo {
    /// It shares the recorder's terminal.
    Inherited,
    /// It gets a process group of its own and no input, and its output goes to this file.
    Logged(PathBuf),
    /// The same, with output to stderr.
    Stderr,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    /// Ends the recording, and leaves a command running.
    Stop,
    /// A running command gets it, unless it `has_reached_command` already. With none, one that `asks_to_end` stops.
    Signal {
        number: i32,
        has_reached_command: bool,
        asks_to_end: bool,
    },
}

pub enum News {
    Chunk(Box<Chunk>),
    Warning(String),
    Status(String),
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum CommandExit {
    Code(i32),
    Signal(i32),
}

#[derive(Debug, Default)]
pub struct Ending {
    /// Absent without a command, or while it runs on.
    pub exit: Option<CommandExit>,
    /// Why the recording is cut short. What came before is in the file.
    pub failure: Option<String>,
}

pub fn parse_interval(text: &str) -> Result<Duration, String> {
    let interval =
        Some(parse_duration(text)?).filter(|interval| (10 * MILLISECOND..=HOUR).contains(interval));
    interval
        .map(|interval| Duration::from_nanos(interval as u64))
        .ok_or_else(|| "it must be from 10ms to 1h".into())
}

/// Takes a recorder's news. An error stops the recorder.
type Sink<'a> = &'a mut dyn FnMut(News) -> Result<()>;

/// Records to a file until the plan is done, or `controls` says so or closes. On an error nothing was recorded.
pub fn record(
    plan: &Plan,
    (path, replaces): (&Path, bool),
    controls: Receiver<Control>,
    mut watch: impl FnMut(News),
) -> Result<Ending> {
    Writer::check(path, replaces)?;
    let (mut writer, mut first_failure) = (None::<Writer>, None::<String>);
    let mut write = |chunk: &Chunk| -> Result<(), WriteError> {
        // Only now, so that --force costs nothing when recording or the command cannot start.
        let mut open = writer
            .take()
            .map_or_else(|| Writer::create(path, replaces), Ok)?;
        let appended = open.append(chunk);
        writer = Some(open);
        appended.and(
            writer
                .take_if(|_| chunk.is_last)
                .map_or(Ok(()), Writer::close),
        )
    };
    let outcome = produce(plan, controls, &mut |news| {
        let is_last = matches!(&news, News::Chunk(chunk) if chunk.is_last);
        let failure = if let News::Chunk(chunk) = &news {
            write(chunk).err()
        } else {
            None
        };
        watch(news);
        let Some(failure) = failure.filter(|_| first_failure.is_none()) else {
            return Ok(());
        };
        let failure = first_failure.insert(failure.to_string());
        // With a command to wait for, it may as well go on trying.
        anyhow::ensure!(!plan.command.is_empty(), "{failure}");
        if !is_last {
            watch(News::Warning(format!(
                "{failure}. The recording goes on when there is room again"
            )));
        }
        Ok(())
    });
    match outcome {
        Ok(ending) => Ok(Ending {
            failure: ending.failure.or(first_failure),
            ..ending
        }),
        Err(_) if first_failure.is_some() => Ok(Ending {
            exit: None,
            failure: first_failure,
        }),
        Err(error) => Err(error),
    }
}

fn produce(plan: &Plan, controls: Receiver<Control>, sink: Sink) -> Result<Ending> {
    match &plan.remote {
        Some(remote) => remote::run(plan, remote, controls, sink),
        #[cfg(target_os = "linux")]
        None => local::run(plan, controls, sink),
        #[cfg(not(target_os = "linux"))]
        None => anyhow::bail!(
            "recording needs Linux. `gpulanes --remote HOST` shows a Linux server's GPU from here"
        ),
    }
}

/// Passes on `controls`, and a `Stop` when it closes, until `deliver` fails.
fn relay(controls: Receiver<Control>, mut deliver: impl FnMut(Control) -> bool + Send + 'static) {
    std::thread::spawn(move || controls.iter().chain([Control::Stop]).all(&mut deliver));
}

fn wall_clock() -> Ns {
    jiff::Timestamp::now().as_nanosecond() as Ns
}

fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}
