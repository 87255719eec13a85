//! What a recorder or a monitor sees as it happens, and no trace holds: the processes on each GPU,
//! the MPS servers, and their clients. Times are on the source's clock.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::ids::{PartitionId, SeenServerId, SourceGpuId};
use super::mps::Evidence;
use super::time::{Ns, Span};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Observed {
    /// The traced command, quoted as for a shell.
    pub command: Option<String>,
    /// Each series that could not be sampled, with the reason.
    pub series_off: BTreeSet<String>,
    /// Present in a recording that was made through ssh.
    pub remote_clock: Option<RemoteClock>,
    pub servers: BTreeMap<SeenServerId, SeenServer>,
    pub partitions: BTreeMap<PartitionId, SmPartition>,
}

impl Observed {
    /// Takes in a later state, which leaves out the servers and partitions that had ended by then.
    pub fn update(&mut self, later: Self) {
        let Self {
            command,
            series_off,
            remote_clock,
            servers,
            partitions,
        } = later;

        self.command = command;
        self.series_off = series_off;
        self.remote_clock = remote_clock;
        self.servers.extend(servers);
        self.partitions.extend(partitions);
    }

    /// Drops the servers and partitions that had ended before `time`.
    pub(super) fn forget_before(&mut self, time: Ns) {
        self.servers.retain(|_, server| server.lifetime.end >= time);
        self.partitions
            .retain(|_, partition| partition.span.end >= time);
    }
}

/// How the recorded host's wall clock stood against that of the host that watched it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoteClock {
    /// The name of the watching host.
    pub watcher: String,
    /// How far the recorded host was ahead.
    pub ahead: Ns,
    /// How far `ahead` may be off, which is half of the shortest round trip.
    pub error: Ns,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SeenProcess {
    /// From when it was first seen on a GPU to when it last was.
    pub lifetime: Span,
    pub has_ended: bool,
    pub gpus: BTreeSet<SourceGpuId>,
    pub is_traced: bool,
    /// Whether the driver has only ever listed it among the graphics processes.
    pub is_graphics_only: bool,
    /// The time from which kernels may be missing, since CUPTI had not released them.
    pub incomplete: Option<Span>,
    pub mps: Option<SeenMembership>,
}

/// Whether a process was a client of MPS.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SeenMembership {
    Client(SeenClient),
    Outside { evidence: Evidence, reason: String },
}

/// Why a source takes a process to be no MPS client. A file stores the words for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeenOutsideReason {
    NotAmongDriversClients,
    NotAmongDaemonsClients,
    ListedAsPlainCompute,
    PlainContextAndNoDaemon,
}

/// Who named a process as an MPS client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Witness {
    Daemon,
    Driver,
    Cupti,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SeenClient {
    pub witnesses: BTreeSet<Witness>,
    pub server: Option<SeenServerId>,
    /// The server's cap, as first read after the client appeared.
    pub server_cap: Option<f64>,
    /// Whether `server_cap` is surely the cap from when the client started.
    pub is_server_cap_sure: bool,
    /// Whether the client's own settings could be read from its environment.
    pub is_environment_read: bool,
    pub own_cap: Option<f64>,
    pub priority: Option<String>,
    pub memory_limit: Option<String>,
    /// The id of its static SM partition.
    pub partition: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SeenServer {
    pub pid: u32,
    pub lifetime: Span,
    pub is_start_seen: bool,
    pub is_end_seen: bool,
    pub gpus: BTreeSet<SourceGpuId>,
    /// Each change of its cap.
    pub caps: Vec<(Ns, f64)>,
    /// Each change of its other settings.
    pub settings: Vec<(Ns, String)>,
    /// Each fault that it reported.
    pub faults: Vec<(Ns, String)>,
}

/// SMs that only the clients which name this partition may use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SmPartition {
    pub gpu: SourceGpuId,
    pub id: String,
    pub name: Option<String>,
    pub sm_count: u32,
    pub span: Span,
}
