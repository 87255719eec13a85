//! Follows one server through its log lines, without guessing which client an unnamed exit belongs to.

use super::server::LoggedClient;
use super::{Connection, Exit, Server};
use crate::model::{
    Evidence, GpuRef, MpsEvent, MpsRecord, MpsRole, Ns, ProcessKey, SECOND, SourceId, Span,
};

/// A record on the timeline's clock.
pub struct Entry<'a> {
    pub time: Ns,
    pub source: SourceId,
    /// The end of its log.
    pub log_end: Ns,
    pub record: &'a MpsRecord,
}

/// One server process while the logs are read.
pub struct Run {
    pub server: Server,
    pub user: Option<u64>,
    pub is_over: bool,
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
    pub fn new(pid: Option<u32>, entry: &Entry) -> Self {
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

    pub fn apply(&mut self, entry: &Entry) {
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
                let gpu = GpuRef {
                    source: entry.source,
                    gpu: *gpu,
                };
                if !self.server.gpus.contains(&gpu) {
                    self.server.gpus.push(gpu);
                }
            }
            MpsEvent::ServerExited => (self.is_over, self.server.is_end_logged) = (true, true),
            MpsEvent::ClientArrived { pid: None, .. } => self.server.has_unnamed_clients = true,
            MpsEvent::ClientArrived { pid: Some(pid), .. } => drop(self.see_client(*pid, entry)),
            MpsEvent::ClientLeft(Some(pid)) => self.see_named_exit(*pid, entry),
            MpsEvent::ClientLeft(None) => self.see_unnamed_exit(time),
            MpsEvent::ContextOpened => self.server.contexts.push((
                time,
                self.server
                    .contexts
                    .last()
                    .map_or(0, |last| last.1)
                    .saturating_add(1),
            )),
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
                .filter(|client| entry.time - client.connection.sure.start < SECOND)
                .for_each(|client| client.cap_percent = Some(cap));
        } else if server.cap_percent != Some(cap) {
            server.first_cap_percent = server.first_cap_percent.or(server.cap_percent);
        }
        server.cap_percent = Some(cap);
    }

    /// A client is announced several times. Returns its place among those present.
    fn see_client(&mut self, pid: u32, entry: &Entry) -> usize {
        let clients = &mut self.server.logged_clients;
        let place = self
            .present
            .iter()
            .position(|&client| clients[client].pid == pid)
            .unwrap_or_else(|| {
                let stay = Connection {
                    sure: Span::new(entry.time, entry.time),
                    latest_end: entry.time,
                    exit: Exit::NotLogged,
                };
                let key = ProcessKey::Logged {
                    source: entry.source,
                    pid,
                    joined: entry.record.time,
                };
                clients.push(LoggedClient {
                    key,
                    pid,
                    cap_percent: self.server.cap_percent,
                    connection: stay,
                });
                self.present.push(clients.len() - 1);
                self.present.len() - 1
            });
        clients[self.present[place]].connection.sure.end = entry.time;
        place
    }

    fn see_named_exit(&mut self, pid: u32, entry: &Entry) {
        let clients = &self.server.logged_clients;
        let is_present = self
            .present
            .iter()
            .any(|&client| clients[client].pid == pid);
        // Some drivers log one exit twice.
        if is_present || clients.iter().all(|client| client.pid != pid) {
            let place = self.see_client(pid, entry);
            let stay = &mut self.server.logged_clients[self.present.remove(place)].connection;
            (stay.latest_end, stay.exit) = (entry.time, Exit::Logged);
        }
    }

    /// Only when as many have left as there were does the log say that each of them is gone.
    fn see_unnamed_exit(&mut self, time: Ns) {
        self.exits.push(time);
        let knows_everyone = self.server.is_start_logged && !self.server.has_unnamed_clients;
        if knows_everyone && self.exits.len() >= self.present.len() {
            self.close_present(
                time,
                if self.exits.len() == 1 {
                    Exit::Logged
                } else {
                    Exit::Unattributed
                },
            );
        }
    }

    fn close_present(&mut self, latest_end: Ns, exit: Exit) {
        for client in self.present.drain(..) {
            let stay = &mut self.server.logged_clients[client].connection;
            let first_exit = self
                .exits
                .iter()
                .copied()
                .find(|&exit| exit >= stay.sure.end);
            let unseen_until = self.server_log_end.map(|end| end.min(latest_end));
            stay.sure.end = first_exit
                .or(unseen_until)
                .unwrap_or(stay.sure.end)
                .max(stay.sure.end);
            stay.latest_end = latest_end.max(stay.sure.end);
            stay.exit = if first_exit.is_some() && exit == Exit::NotLogged {
                Exit::Unattributed
            } else {
                exit
            };
        }
        self.exits.clear();
    }

    /// Its daemon ended or started anew without a word about it, so it is known only as far as it was seen.
    pub fn abandon(&mut self, entry: &Entry) {
        if !self.is_over && entry.record.event == MpsEvent::DaemonExited {
            self.server.lifetime.end = entry.time;
        }
        self.is_over = true;
    }

    pub fn finish(mut self) -> Server {
        if !self.is_over {
            self.server.lifetime.end = self.watched_until;
        }
        self.close_present(self.server.lifetime.end, Exit::NotLogged);
        self.server
    }
}
