//! Replays MPS logs into servers and their clients. control.log knows who came and server.log when someone left,
//! so the two are read as one.

use std::collections::BTreeMap;

use super::timeline::PlacedSources;
use crate::model::{Evidence, GpuRef, MpsEvent, MpsRecord, MpsRole, Ns, ProcessKey, SECOND, SourceId, Span};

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
            gpus: Vec::new(),
            logs: Vec::new(),
            logged_clients: Vec::new(),
        }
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
    pub stay: Stay,
}

/// When a process was a client.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stay {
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

struct Entry<'a> {
    time: Ns,
    source: SourceId,
    /// The end of its log.
    log_end: Ns,
    record: &'a MpsRecord,
}

pub(super) fn servers(sources: &PlacedSources) -> Vec<Server> {
    // A folder with both logs is one daemon. Lone logs from different folders may be each other's missing half.
    let has_role = |folder, role| {
        sources.values().any(|placed| {
            placed.source.path.parent() == folder && placed.source.mps_records.iter().any(|record| record.role == role)
        })
    };
    let mut daemons = BTreeMap::<_, Vec<Entry>>::new();
    for (&source, placed) in sources.iter().filter(|(_, placed)| !placed.source.mps_records.is_empty()) {
        let folder = placed.source.path.parent();
        let is_whole = has_role(folder, MpsRole::Control) && has_role(folder, MpsRole::Server);
        let entry = |record| Entry { time: 0, source, log_end: placed.bounds().end, record };
        let entries = placed
            .source
            .mps_records
            .iter()
            .map(|record| Entry { time: record.time + placed.alignment.offset, ..entry(record) });
        daemons.entry(folder.filter(|_| is_whole)).or_default().extend(entries);
    }
    let mut servers = Vec::new();
    for mut entries in daemons.into_values() {
        // Within a millisecond the daemon acts first.
        entries.sort_by_key(|entry| (entry.time, entry.record.role == MpsRole::Server));
        let mut replay = Replay::default();
        entries.iter().for_each(|entry| replay.apply(entry));
        servers.extend(replay.runs.into_iter().map(Run::finish));
    }
    servers.sort_by_key(|server| server.lifetime.start);
    servers
}

#[derive(Default)]
struct Replay<'a> {
    runs: Vec<Run>,
    /// By control log.
    daemons: BTreeMap<SourceId, Daemon<'a>>,
}

#[derive(Default)]
struct Daemon<'a> {
    default_cap: Option<f64>,
    /// Indexes into the runs.
    runs: Vec<usize>,
    waiting: Vec<&'a Entry<'a>>,
}

impl<'a> Replay<'a> {
    fn apply(&mut self, entry: &'a Entry) {
        let is_control = entry.record.role == MpsRole::Control;
        match (&entry.record.event, entry.record.server) {
            (MpsEvent::DaemonStarted | MpsEvent::DaemonExited, _) => {
                for run in self.daemons.remove(&entry.source).unwrap_or_default().runs {
                    self.runs[run].abandon(entry);
                }
            }
            (MpsEvent::DefaultCap(cap), _) => self.daemon(entry).default_cap = Some(*cap),
            (MpsEvent::ClientArrived { is_waiting: true, .. }, _) => self.daemon(entry).waiting.push(entry),
            (MpsEvent::ClientArrived { user, .. }, None) => {
                let run = self.current_run(entry, *user).unwrap_or_else(|| self.start_run(None, entry));
                self.runs[run].apply(entry);
            }
            (_, None) => self.current_run(entry, None).into_iter().for_each(|run| self.runs[run].apply(entry)),
            (event, Some(pid)) => {
                let run = self.run_with(pid, entry);
                if is_control && !self.daemon(entry).runs.contains(&run) {
                    self.daemon(entry).runs.push(run);
                }
                if is_control && *event == MpsEvent::ServerStarted {
                    self.runs[run].server.cap_percent =
                        self.runs[run].server.cap_percent.or(self.daemon(entry).default_cap);
                }
                self.runs[run].apply(entry);
                if *event == MpsEvent::ServerReady {
                    self.admit_waiting(run, entry);
                }
            }
        }
    }

    fn daemon(&mut self, entry: &Entry) -> &mut Daemon<'a> {
        self.daemons.entry(entry.source).or_default()
    }

    fn start_run(&mut self, pid: Option<u32>, entry: &Entry) -> usize {
        self.runs.push(Run::new(pid, entry));
        let run = self.runs.len() - 1;
        if entry.record.role == MpsRole::Control {
            self.daemon(entry).runs.push(run);
        }
        run
    }

    /// The server that a control line without a server's pid is about.
    fn current_run(&mut self, entry: &Entry, user: Option<u64>) -> Option<usize> {
        let own = self.daemon(entry).runs.iter().rev().take(64).copied().collect::<Vec<_>>();
        let is_live = |&run: &usize| !self.runs[run].is_over;
        let of_user = own.iter().copied().filter(is_live).find(|&run| user.is_some() && self.runs[run].user == user);
        // The tail of a control log names no server, but a server log may.
        let from_server_log =
            || (0..self.runs.len()).rev().take(64).filter(is_live).find(|&run| self.runs[run].server_log_end.is_some());
        of_user.or_else(|| own.iter().copied().find(is_live)).or_else(from_server_log)
    }

    fn run_with(&mut self, pid: u32, entry: &Entry) -> usize {
        let is_start = entry.record.event == MpsEvent::ServerStarted;
        // Both logs note a start and an end, moments apart. A start long after is a new server with a reused pid.
        let is_same = |run: &Run| !is_start || entry.time - run.server.lifetime.start < 5 * SECOND;
        let named =
            self.runs.iter().rposition(|run| run.server.pid == Some(pid)).filter(|&run| is_same(&self.runs[run]));
        let unnamed =
            || self.runs.iter().rposition(|run| run.server.pid.is_none() && !run.is_over).filter(|_| !is_start);
        let run = named.or_else(unnamed).unwrap_or_else(|| self.start_run(Some(pid), entry));
        self.runs[run].server.pid = Some(pid);
        run
    }

    /// A client of another user goes on waiting.
    fn admit_waiting(&mut self, run: usize, ready: &Entry) {
        let owner = self.runs[run].user;
        let is_admitted = |waiting: &mut &Entry| matches!(waiting.record.event, MpsEvent::ClientArrived { user, .. } if owner.is_none() || user == owner);
        for waiting in self.daemon(ready).waiting.extract_if(.., is_admitted).collect::<Vec<_>>() {
            self.runs[run].apply(&Entry { time: ready.time, ..*waiting });
        }
    }
}

/// One server process while the logs are read.
struct Run {
    server: Server,
    user: Option<u64>,
    is_over: bool,
    has_stated_cap: bool,
    /// Until when the logs would have shown its end.
    watched_until: Ns,
    /// Until when a log would have shown its clients' exits.
    server_log_end: Option<Ns>,
    /// Indexes into the server's clients that may still be there.
    present: Vec<usize>,
    /// Exits that name no pid and are not yet matched with clients.
    exits: Vec<Ns>,
}

impl Run {
    fn new(pid: Option<u32>, entry: &Entry) -> Self {
        let server = Server::new(pid, Evidence::Recorded, Span::new(entry.time, entry.time));
        Self {
            server,
            user: None,
            is_over: false,
            has_stated_cap: false,
            watched_until: entry.time,
            server_log_end: None,
            present: Vec::new(),
            exits: Vec::new(),
        }
    }

    fn apply(&mut self, entry: &Entry) {
        let time = entry.time;
        self.server.lifetime.end = self.server.lifetime.end.max(time);
        self.watched_until = self.watched_until.max(entry.log_end);
        if !self.server.logs.contains(&entry.source) {
            self.server.logs.push(entry.source);
        }
        if entry.record.role == MpsRole::Server {
            self.server_log_end = Some(entry.log_end);
        }
        match &entry.record.event {
            MpsEvent::ServerStarted => self.server.is_start_logged = true,
            MpsEvent::ServerSpawnedFor { user } => self.user = Some(*user),
            MpsEvent::ServerCap(cap) => self.set_cap(*cap, entry),
            MpsEvent::ServesGpu(gpu) => {
                let gpu = GpuRef { source: entry.source, gpu: *gpu };
                if !self.server.gpus.contains(&gpu) {
                    self.server.gpus.push(gpu);
                }
            }
            MpsEvent::ServerExited => (self.is_over, self.server.is_end_logged) = (true, true),
            MpsEvent::ClientArrived { pid: None, .. } => self.server.has_unnamed_clients = true,
            MpsEvent::ClientArrived { pid: Some(pid), .. } => drop(self.see_client(*pid, entry)),
            MpsEvent::ClientLeft(Some(pid)) => self.see_named_exit(*pid, entry),
            MpsEvent::ClientLeft(None) => self.see_unnamed_exit(time),
            MpsEvent::ContextOpened => self
                .server
                .contexts
                .push((time, self.server.contexts.last().map_or(0, |last| last.1).saturating_add(1))),
            MpsEvent::ContextCount(count) => self.server.contexts.push((time, *count)),
            MpsEvent::Fault(text) => self.server.faults.push((time, text.clone())),
            MpsEvent::DaemonStarted
            | MpsEvent::DaemonExited
            | MpsEvent::DefaultCap(_)
            | MpsEvent::ServerSeen
            | MpsEvent::ServerReady => {}
        }
    }

    /// A command changes the cap of later clients only. The server's own first line is its cap from the start.
    fn set_cap(&mut self, cap: f64, entry: &Entry) {
        let server = &mut self.server;
        if entry.record.role == MpsRole::Server
            && !std::mem::replace(&mut self.has_stated_cap, true)
            && server.first_cap_percent.is_none()
        {
            server
                .logged_clients
                .iter_mut()
                .filter(|client| entry.time - client.stay.sure.start < SECOND)
                .for_each(|client| client.cap_percent = Some(cap));
        } else if server.cap_percent != Some(cap) {
            server.first_cap_percent = server.first_cap_percent.or(server.cap_percent);
        }
        server.cap_percent = Some(cap);
    }

    /// A client is announced several times. Returns its place among those present.
    fn see_client(&mut self, pid: u32, entry: &Entry) -> usize {
        let clients = &mut self.server.logged_clients;
        let place = self.present.iter().position(|&client| clients[client].pid == pid).unwrap_or_else(|| {
            let stay = Stay { sure: Span::new(entry.time, entry.time), latest_end: entry.time, exit: Exit::NotLogged };
            let key = ProcessKey::Logged { source: entry.source, pid, joined: entry.record.time };
            clients.push(LoggedClient { key, pid, cap_percent: self.server.cap_percent, stay });
            self.present.push(clients.len() - 1);
            self.present.len() - 1
        });
        clients[self.present[place]].stay.sure.end = entry.time;
        place
    }

    fn see_named_exit(&mut self, pid: u32, entry: &Entry) {
        let clients = &self.server.logged_clients;
        let is_present = self.present.iter().any(|&client| clients[client].pid == pid);
        // Some drivers log one exit twice.
        if is_present || clients.iter().all(|client| client.pid != pid) {
            let place = self.see_client(pid, entry);
            let stay = &mut self.server.logged_clients[self.present.remove(place)].stay;
            (stay.latest_end, stay.exit) = (entry.time, Exit::Logged);
        }
    }

    /// Only when as many have left as there were does the log say that each of them is gone.
    fn see_unnamed_exit(&mut self, time: Ns) {
        self.exits.push(time);
        let knows_everyone = self.server.is_start_logged && !self.server.has_unnamed_clients;
        if knows_everyone && self.exits.len() >= self.present.len() {
            self.close_present(time, if self.exits.len() == 1 { Exit::Logged } else { Exit::Unattributed });
        }
    }

    fn close_present(&mut self, latest_end: Ns, exit: Exit) {
        for client in self.present.drain(..) {
            let stay = &mut self.server.logged_clients[client].stay;
            let first_exit = self.exits.iter().copied().find(|&exit| exit >= stay.sure.end);
            let unseen_until = self.server_log_end.map(|end| end.min(latest_end));
            stay.sure.end = first_exit.or(unseen_until).unwrap_or(stay.sure.end).max(stay.sure.end);
            stay.latest_end = latest_end.max(stay.sure.end);
            stay.exit = if first_exit.is_some() && exit == Exit::NotLogged { Exit::Unattributed } else { exit };
        }
        self.exits.clear();
    }

    /// Its daemon ended or started anew without a word about it, so it is known only as far as it was seen.
    fn abandon(&mut self, entry: &Entry) {
        if !self.is_over && entry.record.event == MpsEvent::DaemonExited {
            self.server.lifetime.end = entry.time;
        }
        self.is_over = true;
    }

    fn finish(mut self) -> Server {
        if !self.is_over {
            self.server.lifetime.end = self.watched_until;
        }
        self.close_present(self.server.lifetime.end, Exit::NotLogged);
        self.server
    }
}
