//! What MPS daemons answer, in one form for both of their interfaces.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::model::{GpuInfo, Ns};
use crate::record::local::identity::ProcessIdentity;

/// The only namespace of the classic interface.
pub const DEFAULT_NAMESPACE: &str = "default";

/// One round of questions to every daemon that is running.
pub struct MpsPoll {
    /// When the round began.
    pub time: Ns,
    /// By pipe directory. A daemon that did not answer has no state.
    pub daemons: BTreeMap<PathBuf, Option<DaemonState>>,
}

#[derive(Debug, Default, PartialEq)]
pub struct DaemonState {
    /// The cap of servers that have yet to start.
    pub default_cap: Option<f64>,
    pub servers: Vec<PolledServer>,
    pub partitions: Vec<PolledPartition>,
}

impl DaemonState {
    pub fn server(&self, pid: u32) -> Option<&PolledServer> {
        self.servers.iter().find(|server| server.pid == pid)
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct PolledServer {
    pub pid: u32,
    pub terms_by_namespace: BTreeMap<String, ClientTerms>,
    pub is_faulty: bool,
    pub clients: Vec<PolledClient>,
}

impl PolledServer {
    pub fn cap_in(&self, namespace: &str) -> Option<f64> {
        self.terms_by_namespace.get(namespace)?.cap
    }
}

/// What a server gives each client that starts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClientTerms {
    pub cap: Option<f64>,
    pub priority: Option<String>,
    pub memory_limit: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct PolledClient {
    pub identity: Arc<ProcessIdentity>,
    pub namespace: String,
}

impl PolledClient {
    /// Looks the client up in /proc.
    pub(super) fn read(pid: u32, namespace: &str) -> Self {
        Self {
            identity: Arc::new(ProcessIdentity::read(pid)),
            namespace: namespace.to_owned(),
        }
    }
}

/// A static SM partition.
#[derive(Debug, PartialEq)]
pub struct PolledPartition {
    /// Daemons may give only the start of a GPU's UUID.
    pub gpu_uuid_start: String,
    pub id: String,
    pub name: Option<String>,
    pub sm_count: u32,
}

impl PolledPartition {
    pub fn is_on(&self, gpu: &GpuInfo) -> bool {
        gpu.uuid
            .as_ref()
            .is_some_and(|uuid| uuid.starts_with(&self.gpu_uuid_start))
    }
}

/// Turns `GPU-74D43ED3` into `74d43ed3`.
pub fn uuid_start(text: &str) -> String {
    let bare = text.trim_start_matches("GPU-").trim_start_matches("MIG-");
    bare.to_ascii_lowercase()
}
