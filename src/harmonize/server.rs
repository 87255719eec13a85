//! An MPS server and the stays of its clients.

use crate::model::{Evidence, GpuRef, Ns, ProcessKey, SourceId, Span};

#[derive(Clone, Debug)]
pub struct Server {
    /// Absent for a server that is inferred or declared.
    pub pid: Option<u32>,
    pub evidence: Evidence,
    /// What it last gave to new clients.
    pub cap_percent: Option<f64>,
    /// What it gave them at first, if a command changed that.
    pub first_cap_percent: Option<f64>,
    /// As far as the sources show it.
    pub lifetime: Span,
    pub is_start_logged: bool,
    pub is_end_logged: bool,
    /// Every pid that is or is taken to be a client, ascending.
    pub client_pids: Vec<u32>,
    pub has_unnamed_clients: bool,
    /// The number of client contexts from each time on.
    pub contexts: Vec<(Ns, u32)>,
    pub faults: Vec<(Ns, String)>,
    /// Its cap and other settings, each time that a recording saw them change.
    pub changes: Vec<(Ns, String)>,
    pub(super) gpus: Vec<GpuRef>,
    pub(super) logs: Vec<SourceId>,
    pub(super) logged_clients: Vec<LoggedClient>,
}

impl Server {
    pub(super) fn new(pid: Option<u32>, evidence: Evidence, lifetime: Span) -> Self {
        Self {
            pid,
            evidence,
            lifetime,
            cap_percent: None,
            first_cap_percent: None,
            is_start_logged: false,
            is_end_logged: false,
            client_pids: Vec::new(),
            has_unnamed_clients: false,
            contexts: Vec::new(),
            faults: Vec::new(),
            changes: Vec::new(),
            gpus: Vec::new(),
            logs: Vec::new(),
            logged_clients: Vec::new(),
        }
    }

    pub(super) fn names_every_client(&self) -> bool {
        self.is_start_logged && !self.has_unnamed_clients && !self.logged_clients.is_empty()
    }

    pub fn title(&self) -> String {
        match (self.pid, self.evidence) {
            (Some(pid), _) => format!("MPS server {pid}"),
            (None, Evidence::Inferred) => "likely MPS server".into(),
            (None, Evidence::Declared) => "declared MPS server".into(),
            (None, _) => "MPS server".into(),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct LoggedClient {
    pub key: ProcessKey,
    pub pid: u32,
    pub cap_percent: Option<f64>,
    pub connection: Connection,
}

/// When a process was a client.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Connection {
    pub sure: Span,
    /// It left between the end of `sure` and this.
    pub latest_end: Ns,
    pub exit: Exit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Logged,
    /// The log has exits that name no pid, and this client's is one of them.
    Unattributed,
    NotLogged,
}

/// A process that is still on the daemon's pending list where the log ends.
#[derive(Clone, Copy, Debug)]
pub struct WaitingClient {
    pub pid: Option<u32>,
    /// From its arrival to the log's last line.
    pub wait: Span,
    pub obstacle: Obstacle,
}

/// What keeps a client waiting.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    OtherUsersServer { pid: Option<u32> },
    NotLogged,
}
