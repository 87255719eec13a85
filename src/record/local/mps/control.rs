//! Runs `nvidia-cuda-mps-control`. [`Query`] is all that can be sent, and none of it changes anything.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::channel;
use std::time::Duration;

use super::PIPE_VARIABLE;

const PROGRAM: &str = "nvidia-cuda-mps-control";
const TIMEOUT: Duration = Duration::from_secs(3);
const LONGEST_REPLY: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub enum Query {
    DefaultCapAndServers,
    DefaultPriority,
    Clients(u32),
    Cap(u32),
    Status(u32),
    MemoryLimits { server: u32, gpu_count: usize },
    Partitions,
    NamedServers,
    Namespaces,
    NamedClients,
    NamedPartitions,
}

impl Query {
    /// The arguments and the standard input.
    fn spelled(self) -> (&'static [&'static str], String) {
        let line = |text: String| (&[][..], text + "\n");
        match self {
            Self::DefaultCapAndServers => {
                line("get_default_active_thread_percentage\nget_server_list".into())
            }
            Self::DefaultPriority => line("get_default_client_priority".into()),
            Self::Clients(server) => line(format!("get_client_list {server}")),
            Self::Cap(server) => line(format!("get_active_thread_percentage {server}")),
            Self::Status(server) => line(format!("get_server_status {server}")),
            Self::MemoryLimits { server, gpu_count } => (
                &[],
                (0..gpu_count)
                    .map(|gpu| format!("get_device_pinned_mem_limit {server} {gpu}\n"))
                    .collect(),
            ),
            Self::Partitions => line("lspart".into()),
            Self::NamedServers => (&["server", "list", "--format=csv"], String::new()),
            Self::Namespaces => (&["namespace", "list", "--format=csv"], String::new()),
            Self::NamedClients => (&["client", "list", "--all", "--format=csv"], String::new()),
            Self::NamedPartitions => (
                &["sm-partition", "list", "--all", "--format=csv"],
                String::new(),
            ),
        }
    }
}

/// Each reads on from "The MPS daemon".
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    #[error("is not running")]
    Absent,
    #[error("cannot be asked, as {PROGRAM} does not run ({0})")]
    NoProgram(io::ErrorKind),
    #[error("gave no answer in {} s", TIMEOUT.as_secs())]
    TimedOut,
    #[error("gave an answer that is not understood ({0:?})")]
    NotUnderstood(String),
}

impl Failure {
    pub(super) fn not_understood(reply: &str) -> Self {
        Self::NotUnderstood(reply.trim().chars().take(120).collect())
    }
}

pub struct Control {
    pub pipe_directory: PathBuf,
}

impl Control {
    pub fn new(pipe_directory: &Path) -> Self {
        Self {
            pipe_directory: pipe_directory.to_owned(),
        }
    }

    /// Errors come on stdout with status 0, so the caller has to judge the text.
    pub fn ask(&self, query: Query) -> Result<String, Failure> {
        let reply = self
            .run(query)
            .map_err(|error| Failure::NoProgram(error.kind()))?
            .ok_or(Failure::TimedOut)?;
        if reply.contains("Cannot find MPS control daemon") {
            Err(Failure::Absent)
        } else {
            Ok(reply)
        }
    }

    fn run(&self, query: Query) -> io::Result<Option<String>> {
        let ((arguments, input), (output, writer)) = (query.spelled(), io::pipe()?);
        // In a group of its own, out of the way of Ctrl+C.
        let mut child = Command::new(PROGRAM)
            .args(arguments)
            .env(PIPE_VARIABLE, &self.pipe_directory)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        child
            .stdin
            .take()
            .map(|mut stdin| stdin.write_all(input.as_bytes()));
        let (sender, reply) = channel();
        std::thread::spawn(move || {
            let mut bytes = Vec::new();
            let _ = output.take(LONGEST_REPLY).read_to_end(&mut bytes);
            sender.send(String::from_utf8_lossy(&bytes).into_owned())
        });
        let reply = reply.recv_timeout(TIMEOUT).ok();
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&child),
            rustix::process::Signal::KILL,
        );
        child.wait()?;
        Ok(reply)
    }
}
