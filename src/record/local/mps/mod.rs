//! Asks MPS daemons what they serve. Every query adds lines to a daemon's log, so they are few.

mod control;
mod legacy;
mod named;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

pub use control::Failure;

use super::identity::Identity;
use super::report::{Report, Reporter};
use crate::model::{Ns, WarningKind};
use control::Control;

const PERIOD: Duration = Duration::from_secs(5);
/// Between polls that newcomers ask for.
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const PIPE_VARIABLE: &str = "CUDA_MPS_PIPE_DIRECTORY";
const PID_FILE: &str = "nvidia-cuda-mps-control.pid";
const MOST_DAEMONS: usize = 32;

/// What new clients get.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terms {
    pub cap: Option<f64>,
    pub priority: Option<String>,
    pub memory_limit: Option<String>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Server {
    pub pid: u32,
    /// By namespace. The classic interface has only `default`.
    pub terms: BTreeMap<String, Terms>,
    pub is_faulty: bool,
    /// With their namespaces.
    pub clients: Vec<(Arc<Identity>, String)>,
}

pub const DEFAULT_NAMESPACE: &str = "default";

#[derive(Debug, PartialEq)]
pub struct Partition {
    /// The start of its GPU's UUID, with no prefix.
    pub gpu: String,
    pub id: String,
    pub name: Option<String>,
    pub sm_count: u32,
}

#[derive(Debug, Default, PartialEq)]
pub struct DaemonState {
    /// The cap of servers yet to start.
    pub default_cap: Option<f64>,
    pub servers: Vec<Server>,
    pub partitions: Vec<Partition>,
}

/// Every daemon that is there, by pipe directory. One that did not answer has no state.
pub struct Poll {
    /// When it began.
    pub time: Ns,
    pub daemons: BTreeMap<PathBuf, Option<DaemonState>>,
}

/// Asks for a poll soon, with the pipe directory that a process names, if it does.
pub type Nudge = Sender<Option<PathBuf>>;

pub struct Daemon {
    control: Control,
    legacy: legacy::Memory,
    /// Whether it speaks the interface with named servers.
    pub has_named_servers: bool,
}

impl Daemon {
    pub fn new(pipe_directory: &Path) -> Self {
        Self {
            control: Control::new(pipe_directory),
            legacy: legacy::Memory::default(),
            has_named_servers: false,
        }
    }

    pub fn state(&mut self, gpu_count: usize) -> Result<DaemonState, Failure> {
        if !self.control.pipe_directory.join("control").exists()
            && !self.control.pipe_directory.join(PID_FILE).exists()
        {
            return Err(Failure::Absent);
        }
        let ask = |daemon: &mut Self| {
            if daemon.has_named_servers {
                named::state(&daemon.control)
            } else {
                daemon.legacy.state(&daemon.control, gpu_count)
            }
        };
        match ask(self) {
            // A daemon can be restarted with the other interface.
            Err(Failure::NotUnderstood(_)) => {
                self.has_named_servers ^= true;
                ask(self)
            }
            state => state,
        }
    }
}

/// Where a client of this environment would look.
pub fn usual_directories() -> Vec<PathBuf> {
    match std::env::var_os(PIPE_VARIABLE).filter(|path| !path.is_empty()) {
        Some(path) => vec![daemon_directory(Path::new(&path))],
        None => ["/tmp/nvidia-mps", "/run/nvidia-mps"]
            .map(PathBuf::from)
            .into(),
    }
}

/// A client names a server and a namespace by folders below the daemon's.
fn daemon_directory(named: &Path) -> PathBuf {
    let directory = named
        .ancestors()
        .take(3)
        .find(|folder| folder.join(PID_FILE).exists())
        .unwrap_or(named);
    directory
        .canonicalize()
        .or_else(|_| std::path::absolute(directory))
        .unwrap_or_else(|_| directory.to_owned())
}

pub fn start(gpu_count: usize, reporter: &Reporter) -> Nudge {
    let (reporter, (nudge, nudges)) = (reporter.clone(), channel::<Option<PathBuf>>());
    std::thread::spawn(move || {
        let with_daemon = |directory: PathBuf| (directory.clone(), Daemon::new(&directory));
        let mut daemons: BTreeMap<_, _> =
            usual_directories().into_iter().map(with_daemon).collect();
        while reporter.send(Report::Mps(poll(&mut daemons, gpu_count, &reporter))) {
            std::thread::sleep(SHORTEST_PAUSE);
            let first = match nudges.recv_timeout(PERIOD) {
                Err(RecvTimeoutError::Disconnected) => return,
                first => first.ok(),
            };
            for named in first
                .into_iter()
                .chain(nudges.try_iter())
                .flatten()
                .filter(|named| named.is_absolute())
            {
                let directory = daemon_directory(&named);
                if daemons.len() < MOST_DAEMONS {
                    daemons
                        .entry(directory)
                        .or_insert_with_key(|directory| Daemon::new(directory));
                }
            }
        }
    });
    nudge
}

fn poll(daemons: &mut BTreeMap<PathBuf, Daemon>, gpu_count: usize, reporter: &Reporter) -> Poll {
    let mut poll = Poll {
        time: reporter.epoch.elapsed(),
        daemons: BTreeMap::new(),
    };
    for (directory, daemon) in daemons {
        match daemon.state(gpu_count) {
            Err(Failure::Absent) => {}
            Ok(state) => drop(poll.daemons.insert(directory.clone(), Some(state))),
            Err(failure) => {
                let text = format!(
                    "The MPS daemon in {} {failure}, so servers' caps are not known",
                    directory.display()
                );
                reporter.send(Report::Warning(WarningKind::MpsUnreachable, text));
                poll.daemons.insert(directory.clone(), None);
            }
        }
    }
    poll
}

/// `GPU-74d43ed3` as `74d43ed3`.
fn uuid_start(text: &str) -> String {
    text.trim_start_matches("GPU-")
        .trim_start_matches("MIG-")
        .to_ascii_lowercase()
}
