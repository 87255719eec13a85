//! Runs `nvidia-cuda-mps-control`.
//!
//! [`DaemonQuery`] is all that can be sent to a daemon, and none of it changes anything.

use std::io::{self, PipeReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::channel;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

pub const PIPE_VARIABLE: &str = "CUDA_MPS_PIPE_DIRECTORY";
const PROGRAM: &str = "nvidia-cuda-mps-control";
/// Where some container services mount the driver's programs, without adding them to `PATH`.
const MOUNTED_PROGRAMS: &str = "/usr/local/nvidia/bin";
const TIMEOUT: Duration = Duration::from_secs(3);
const LONGEST_REPLY: u64 = 1 << 20;
/// How many characters of a strange reply an error quotes.
const LONGEST_QUOTE: usize = 120;

#[derive(Clone, Copy)]
pub enum DaemonQuery {
    // The classic interface, in which a server is known by its pid.
    DefaultCapAndServers,
    DefaultPriority,
    Clients { server: u32 },
    Cap { server: u32 },
    Status { server: u32 },
    MemoryLimits { server: u32, gpu_count: usize },
    Partitions,

    // The interface with named servers.
    NamedServers,
    Namespaces,
    NamedClients,
    NamedPartitions,
}

impl DaemonQuery {
    /// The interface with named servers takes its queries as arguments.
    fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::NamedServers => &["server", "list", "--format=csv"],
            Self::Namespaces => &["namespace", "list", "--format=csv"],
            Self::NamedClients => &["client", "list", "--all", "--format=csv"],
            Self::NamedPartitions => &["sm-partition", "list", "--all", "--format=csv"],
            _ => &[],
        }
    }

    /// The classic interface takes its queries as lines of input.
    fn input(self) -> String {
        match self {
            Self::DefaultCapAndServers => {
                "get_default_active_thread_percentage\nget_server_list\n".into()
            }
            Self::DefaultPriority => "get_default_client_priority\n".into(),
            Self::Clients { server } => format!("get_client_list {server}\n"),
            Self::Cap { server } => format!("get_active_thread_percentage {server}\n"),
            Self::Status { server } => format!("get_server_status {server}\n"),
            Self::MemoryLimits { server, gpu_count } => (0..gpu_count)
                .map(|gpu| format!("get_device_pinned_mem_limit {server} {gpu}\n"))
                .collect(),
            Self::Partitions => "lspart\n".into(),
            _ => String::new(),
        }
    }
}

/// Each message reads on from "The MPS daemon".
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum DaemonError {
    #[error("is not running")]
    Absent,
    #[error("cannot be asked, as {PROGRAM} does not run ({0})")]
    NoProgram(io::ErrorKind),
    #[error("gave no answer in {} s", TIMEOUT.as_secs())]
    TimedOut,
    #[error("gave an answer that is not understood ({0:?})")]
    NotUnderstood(String),
}

impl DaemonError {
    pub(super) fn not_understood(reply: &str) -> Self {
        Self::NotUnderstood(reply.trim().chars().take(LONGEST_QUOTE).collect())
    }
}

pub fn find_control_program() -> Option<PathBuf> {
    let on_path = which::which(PROGRAM);
    let found = on_path.or_else(|_| which::which(Path::new(MOUNTED_PROGRAMS).join(PROGRAM)));
    found.ok()
}

/// The control program, pointed at one daemon.
pub struct ControlProgram {
    pub pipe_directory: PathBuf,
}

impl ControlProgram {
    pub fn new(pipe_directory: &Path) -> Self {
        Self {
            pipe_directory: pipe_directory.to_owned(),
        }
    }

    /// The program prints errors on stdout and exits with 0, so the caller has to judge the reply.
    pub fn ask(&self, query: DaemonQuery) -> Result<String, DaemonError> {
        let _turn = super::turn::await_turn(&self.pipe_directory);
        match self.run(query) {
            Err(error) => Err(DaemonError::NoProgram(error.kind())),
            Ok(None) => Err(DaemonError::TimedOut),
            Ok(Some(reply)) if reply.contains("Cannot find MPS control daemon") => {
                Err(DaemonError::Absent)
            }
            Ok(Some(reply)) => Ok(reply),
        }
    }

    /// Gives stdout and stderr together, or nothing if they do not close in time.
    fn run(&self, query: DaemonQuery) -> io::Result<Option<String>> {
        let program = find_control_program().ok_or(io::ErrorKind::NotFound)?;
        let (output, output_writer) = io::pipe()?;

        // A process group of its own keeps the program out of the way of Ctrl+C.
        let mut child = Command::new(program)
            .args(query.arguments())
            .env(PIPE_VARIABLE, &self.pipe_directory)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(output_writer.try_clone()?)
            .stderr(output_writer)
            .spawn()?;

        // A program that ends without reading its input says why in its reply.
        if let Some(mut stdin) = child.stdin.take()
            && let Err(error) = stdin.write_all(query.input().as_bytes())
        {
            log::debug!("{PROGRAM} did not take its input: {error}");
        }

        let reply = read_in_time(output);

        // This can fail only where the program has ended by itself.
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
        child.wait()?;
        Ok(reply)
    }
}

fn read_in_time(output: PipeReader) -> Option<String> {
    let (sender, reply) = channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        if let Err(error) = output.take(LONGEST_REPLY).read_to_end(&mut bytes) {
            log::debug!("the reply of {PROGRAM} is cut short: {error}");
        }
        sender.send(String::from_utf8_lossy(&bytes).into_owned())
    });
    reply.recv_timeout(TIMEOUT).ok()
}
