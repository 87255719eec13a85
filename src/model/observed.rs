//! What a recorder sees as it happens, and no trace or log holds. Times are on the source's clock.

use super::{PartitionId, SeenServerId, SourceGpuId};
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Evidence, Ns, Span};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Observed {
    /// The traced command, quoted as for a shell.
    pub command: Option<String>,
    /// Each series that could not be sampled, with the reason.
    pub series_off: BTreeSet<String>,
    pub remote_clock: Option<RemoteClock>,
    pub servers: BTreeMap<SeenServerId, SeenServer>,
    pub partitions: BTreeMap<PartitionId, SmPartition>,
}

impl Observed {
    /// Takes in a later state, which leaves out the servers and partitions that had ended by then.
    pub fn update(&mut self, mut later: Self) {
        self.servers.append(&mut later.servers);
        self.partitions.append(&mut later.partitions);
        (self.command, self.series_off, self.remote_clock) =
            (later.command, later.series_off, later.remote_clock);
    }
}

/// How the recorded host's wall clock stood against that of the host that watched it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoteClock {
    pub watcher: String,
    pub ahead: Ns,
    /// Half of the shortest round trip.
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
    /// The stretch from which kernels may be missing, since CUPTI had not released them.
    pub incomplete: Option<Span>,
    pub mps: Option<MpsStanding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MpsStanding {
    Client(SeenClient),
    Outside { evidence: Evidence, reason: String },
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
    /// The first value read after it appeared.
    pub server_cap: Option<f64>,
    /// Whether that is also the value from when it started.
    pub is_server_cap_sure: bool,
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
    /// Each of these has an entry for every change.
    pub caps: Vec<(Ns, f64)>,
    pub settings: Vec<(Ns, String)>,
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
