//! Follows MPS servers through time.
//!
//! The driver's lists say which GPUs a server is on, and its daemon says what its settings are.
//! A server has ended when the driver no longer lists it on any GPU or, if the driver never did,
//! when its daemon no longer lists it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use typed_index_collections::TiSlice;

use super::partitions::PartitionTable;
use super::process::FirstSeen;
use crate::model::{GpuInfo, Ns, Observed, SeenServer, SeenServerId, SourceGpuId, Span};
use crate::record::local::mps::{DEFAULT_NAMESPACE, DaemonState, MpsPoll, PolledServer};
use crate::record::reasons::{NamespaceSettings, SeenServerFault};

#[derive(Default)]
pub struct ServerTable {
    /// A server that has ended stays until it is written, and its daemon no longer lists it.
    servers: BTreeMap<SeenServerId, TrackedServer>,
    partitions: PartitionTable,
    /// Servers and partitions take their ids from this one count.
    id_count: usize,
    /// The latest answer of each daemon that is still running, by pipe directory.
    latest_answers: BTreeMap<PathBuf, DaemonState>,
    has_polled: bool,
}

struct TrackedServer {
    seen: SeenServer,
    /// The GPUs whose latest lists have it.
    listed_on: BTreeSet<SourceGpuId>,
    /// The pipe directory of the daemon that lists it.
    daemon: Option<PathBuf>,
    is_faulty: bool,
}

impl ServerTable {
    pub fn has_polled(&self) -> bool {
        self.has_polled
    }

    pub fn has_daemon_or_server(&self) -> bool {
        !self.servers.is_empty() || !self.latest_answers.is_empty()
    }

    pub fn is_running(&self, pid: u32) -> bool {
        self.find_running(pid).is_some()
    }

    pub fn pids_on(&self, gpu: SourceGpuId) -> impl Iterator<Item = u32> {
        self.servers
            .values()
            .filter(move |server| server.listed_on.contains(&gpu))
            .map(|server| server.seen.pid)
    }

    /// The server's GPU, if it has been seen on exactly one.
    pub fn sole_gpu_of(&self, id: SeenServerId) -> Option<SourceGpuId> {
        let gpus = &self.servers.get(&id)?.seen.gpus;
        if gpus.len() == 1 {
            gpus.first().copied()
        } else {
            None
        }
    }

    /// The cap that a client would have got at the last finished poll.
    pub fn earlier_cap(&self, directory: &Path, server_pid: u32, namespace: &str) -> Option<f64> {
        let state = self.latest_answers.get(directory)?;
        match state.server(server_pid) {
            Some(server) => server.cap_in(namespace),
            None => state.default_cap,
        }
    }

    fn find(&self, is_wanted: impl Fn(&SeenServer) -> bool) -> Option<SeenServerId> {
        let mut servers = self.servers.iter();
        let (&id, _) = servers.find(|(_, server)| is_wanted(&server.seen))?;
        Some(id)
    }

    fn find_running(&self, pid: u32) -> Option<SeenServerId> {
        self.find(|server| server.pid == pid && !server.is_end_seen)
    }

    /// Finds or adds the running server with this pid, and notes that it was there at `time`.
    fn see(
        &mut self,
        pid: u32,
        time: Ns,
        first_seen: FirstSeen,
    ) -> (SeenServerId, &mut TrackedServer) {
        let id = self.find_running(pid).unwrap_or_else(|| self.new_id());
        let server = self
            .servers
            .entry(id)
            .or_insert_with(|| TrackedServer::new(pid, time, first_seen));

        server.seen.lifetime.end = server.seen.lifetime.end.max(time);
        (id, server)
    }

    fn new_id(&mut self) -> SeenServerId {
        let id = SeenServerId::new(self.id_count);
        self.id_count += 1;
        id
    }

    /// `pids` are all the servers that the driver lists on `gpu`.
    pub fn see_listed_by_driver(
        &mut self,
        gpu: SourceGpuId,
        pids: &[u32],
        time: Ns,
        first_seen: FirstSeen,
    ) {
        for &pid in pids {
            let (_, server) = self.see(pid, time, first_seen);
            server.listed_on.insert(gpu);
            server.seen.gpus.insert(gpu);
        }

        for server in self.servers.values_mut() {
            if pids.contains(&server.seen.pid) {
                continue;
            }

            let has_left_gpu = server.listed_on.remove(&gpu);
            if has_left_gpu && server.listed_on.is_empty() {
                server.seen.is_end_seen = true;
            }
        }
    }

    pub fn see_listed_by_daemon(
        &mut self,
        directory: &Path,
        polled: &PolledServer,
        time: Ns,
    ) -> SeenServerId {
        // The daemon's answer may be from before the driver showed the server's end.
        if let Some(ended) = self.find(|server| server.pid == polled.pid && server.is_end_seen) {
            return ended;
        }

        let (id, server) = self.see(polled.pid, time, FirstSeen::in_answer(!self.has_polled));
        server.daemon = Some(directory.to_owned());
        server.note_changes(polled, time);
        id
    }

    /// Keeps the poll's answers, and ends the servers and partitions that they lack.
    pub fn finish_poll(&mut self, gpus: &TiSlice<SourceGpuId, GpuInfo>, poll: MpsPoll) {
        self.has_polled = true;

        // A daemon that is running but did not answer keeps its earlier answer.
        self.latest_answers
            .retain(|directory, _| poll.daemons.contains_key(directory));
        for (directory, state) in poll.daemons {
            if let Some(state) = state {
                self.latest_answers.insert(directory, state);
            }
        }

        for server in self.servers.values_mut() {
            server.check_still_listed(&self.latest_answers);
        }

        let states = self.latest_answers.values();
        let partitions = states.flat_map(|state| &state.partitions).collect();
        self.partitions
            .update(partitions, gpus, poll.time, &mut self.id_count);
    }

    /// Writes every server and partition, with those that still run drawn up to `now`.
    pub fn write_into(&mut self, observed: &mut Observed, now: Ns) {
        observed.servers.clear();
        for (&id, server) in &mut self.servers {
            if !server.seen.is_end_seen {
                server.seen.lifetime.end = now;
            }
            observed.servers.insert(id, server.seen.clone());
        }

        // An ended server that its daemon still lists would come back as another if forgotten.
        self.servers
            .retain(|_, server| !server.seen.is_end_seen || server.daemon.is_some());

        self.partitions.write_into(observed, now);
    }
}

impl TrackedServer {
    fn new(pid: u32, time: Ns, first_seen: FirstSeen) -> Self {
        let seen = SeenServer {
            pid,
            lifetime: Span::new(time, time),
            is_start_seen: first_seen == FirstSeen::WhileRecording,
            ..SeenServer::default()
        };
        Self {
            seen,
            listed_on: BTreeSet::new(),
            daemon: None,
            is_faulty: false,
        }
    }

    fn note_changes(&mut self, polled: &PolledServer, time: Ns) {
        if let Some(cap) = polled.cap_in(DEFAULT_NAMESPACE) {
            push_if_changed(&mut self.seen.caps, time, cap);
        }

        let settings = settings_of(polled);
        if !settings.is_empty() {
            let texts: Vec<String> = settings.iter().map(ToString::to_string).collect();
            push_if_changed(&mut self.seen.settings, time, texts.join("; "));
        }

        if polled.is_faulty && !self.is_faulty {
            let fault = SeenServerFault::StatusFromDaemon;
            self.seen.faults.push((time, fault.to_string()));
        }
        self.is_faulty = polled.is_faulty;
    }

    fn check_still_listed(&mut self, answers: &BTreeMap<PathBuf, DaemonState>) {
        let Some(directory) = &self.daemon else {
            return;
        };
        let answer = answers.get(directory);
        if answer.is_some_and(|state| state.server(self.seen.pid).is_some()) {
            return;
        }

        self.daemon = None;
        if self.listed_on.is_empty() {
            self.seen.is_end_seen = true;
        }
    }
}

fn push_if_changed<T: PartialEq>(history: &mut Vec<(Ns, T)>, time: Ns, value: T) {
    if history.last().is_none_or(|(_, last)| *last != value) {
        history.push((time, value));
    }
}

/// The settings of each namespace that has any.
fn settings_of(server: &PolledServer) -> Vec<NamespaceSettings<'_>> {
    let mut all = Vec::new();
    for (namespace, terms) in &server.terms_by_namespace {
        let mut settings = NamespaceSettings {
            namespace: None,
            cap: None,
            priority: terms.priority.as_deref(),
            memory_limit: terms.memory_limit.as_deref(),
        };

        // The default namespace's cap is the server's own, which has a history to itself.
        if namespace != DEFAULT_NAMESPACE {
            settings.namespace = Some(namespace);
            settings.cap = terms.cap;
        }

        if !settings.is_empty() {
            all.push(settings);
        }
    }
    all
}
