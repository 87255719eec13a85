//! Follows one MPS server and its clients through the log lines about it.
//!
//! Some drivers log a client's exit without its pid, and which client left is then never guessed.
//! Each is sure to be connected until the first exit that could be its own, and all are gone once
//! there have been as many exits as clients.
//!
//! ```text
//! log        7 arrives   9 arrives        someone leaves   someone leaves
//! client 7   |----------------------------|. . . . . . . . |
//! client 9               |----------------|. . . . . . . . |
//!                                      sure.end        latest_end
//! ```

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::server::{Connection, Exit, LoggedClient, Server, Timed};
use crate::model::{
    Evidence, GpuRef, MpsEvent, MpsRecord, MpsRole, Ns, ProcessKey, SECOND, SourceGpuId, SourceId,
    Span,
};

/// A server states its cap within this time of the arrival of its first clients.
const LONGEST_START_UP: Ns = SECOND;

/// A record of an MPS log, with its times on the timeline's clock.
#[derive(Clone, Copy)]
pub struct ReplayedLine<'a> {
    pub time: Ns,
    pub source: SourceId,
    /// The end of the log that it is in.
    pub log_end: Ns,
    pub record: &'a MpsRecord,
}

/// One server process while the logs are read.
pub struct ServerReplay {
    pub server: Server,
    /// The user whose clients it serves.
    pub user: Option<u64>,
    pub has_ended: bool,
    /// Whether server.log has given its cap yet.
    has_stated_cap: bool,
    /// Until when the logs would have shown its end.
    watched_until: Ns,
    /// Until when a server.log would have shown its clients' exits.
    server_log_end: Option<Ns>,
    /// By pid, the positions in `server.logged_clients` of those that may still be connected.
    present_clients: BTreeMap<u32, usize>,
    /// Of all that have ever been.
    client_pids: FxHashSet<u32>,
    /// The times of the exits that name no pid, and are not yet matched with clients.
    unnamed_exits: Vec<Ns>,
}

impl ServerReplay {
    /// `first_line` is the first about the server, and has yet to be applied.
    pub fn new(pid: Option<u32>, first_line: ReplayedLine) -> Self {
        let time = first_line.time;

        Self {
            server: Server::new(pid, Evidence::Recorded, Span::new(time, time)),
            user: None,
            has_ended: false,
            has_stated_cap: false,
            watched_until: time,
            server_log_end: None,
            present_clients: BTreeMap::new(),
            client_pids: FxHashSet::default(),
            unnamed_exits: Vec::new(),
        }
    }

    pub fn apply(&mut self, line: ReplayedLine) {
        self.extend_to(line);

        match &line.record.event {
            MpsEvent::ServerStarted => self.server.is_start_logged = true,
            MpsEvent::ServerSpawnedFor { user } => self.user = Some(*user),
            MpsEvent::ServerCap(percent) => self.see_cap(*percent, line),
            MpsEvent::ServesGpu(gpu) => self.see_gpu(*gpu, line.source),
            MpsEvent::ServerExited => {
                self.has_ended = true;
                self.server.is_end_logged = true;
            }
            MpsEvent::ClientArrived { pid: None, .. } => self.server.has_unnamed_clients = true,
            MpsEvent::ClientArrived { pid: Some(pid), .. } => {
                self.see_client(*pid, line);
            }
            MpsEvent::ClientLeft(Some(pid)) => self.see_named_exit(*pid, line),
            MpsEvent::ClientLeft(None) => self.see_unnamed_exit(line.time),
            MpsEvent::ContextOpened => {
                let contexts = &mut self.server.contexts;
                let earlier_count = contexts.last().map_or(0, |last| last.value);
                contexts.push(Timed::new(line.time, earlier_count.saturating_add(1)));
            }
            MpsEvent::ContextCount(count) => {
                self.server.contexts.push(Timed::new(line.time, *count));
            }
            MpsEvent::Fault(text) => self.server.faults.push(Timed::new(line.time, text.clone())),
            MpsEvent::DaemonStarted
            | MpsEvent::DaemonExited
            | MpsEvent::DefaultCap(_)
            | MpsEvent::ServerSeen
            | MpsEvent::ServerReady => {}
        }
    }

    /// Ends the server at `line`, where its daemon exits or another starts without a word about it.
    /// After a new start, the server is known only as far as it was seen.
    pub fn abandon(&mut self, line: ReplayedLine) {
        if !self.has_ended && line.record.event == MpsEvent::DaemonExited {
            self.server.lifetime.end = line.time;
        }
        self.has_ended = true;
    }

    /// A server that has not ended lasts as long as its logs.
    pub fn finish(mut self) -> Server {
        if !self.has_ended {
            self.server.lifetime.end = self.watched_until;
        }

        self.disconnect_all(self.server.lifetime.end, Exit::NotLogged);
        self.server
    }

    /// Any line about the server shows that it was still there, and that this log watches it.
    fn extend_to(&mut self, line: ReplayedLine) {
        self.server.lifetime.end = self.server.lifetime.end.max(line.time);
        self.watched_until = self.watched_until.max(line.log_end);

        if !self.server.logs.contains(&line.source) {
            self.server.logs.push(line.source);
        }
        if line.record.role == MpsRole::Server {
            self.server_log_end = Some(line.log_end);
        }
    }

    fn see_gpu(&mut self, gpu: SourceGpuId, source: SourceId) {
        let gpu = GpuRef { source, gpu };
        if !self.server.logged_gpus.contains(&gpu) {
            self.server.logged_gpus.push(gpu);
        }
    }

    /// A command changes the cap of later clients only. But the server's own first line gives its
    /// cap from the start, which also holds for the clients that have just arrived.
    fn see_cap(&mut self, percent: f64, line: ReplayedLine) {
        let server = &mut self.server;
        let is_in_server_log = line.record.role == MpsRole::Server;
        let is_cap_from_start =
            is_in_server_log && !self.has_stated_cap && server.first_cap_percent.is_none();
        self.has_stated_cap |= is_in_server_log;

        if is_cap_from_start {
            for client in &mut server.logged_clients {
                if line.time - client.connection.sure.start < LONGEST_START_UP {
                    client.cap_percent = Some(percent);
                }
            }
        } else if server.cap_percent != Some(percent) {
            server.first_cap_percent = server.first_cap_percent.or(server.cap_percent);
        }
        server.cap_percent = Some(percent);
    }

    /// Notes that a client is there, which several lines announce. Returns its position in
    /// `server.logged_clients`.
    fn see_client(&mut self, pid: u32, line: ReplayedLine) -> usize {
        let present = self.present_clients.get(&pid).copied();
        let position = present.unwrap_or_else(|| self.add_client(pid, line));

        self.server.logged_clients[position].connection.sure.end = line.time;
        position
    }

    fn add_client(&mut self, pid: u32, line: ReplayedLine) -> usize {
        let position = self.server.logged_clients.len();

        self.server.logged_clients.push(LoggedClient {
            key: ProcessKey::Logged {
                source: line.source,
                pid,
                joined: line.record.time,
            },
            pid,
            cap_percent: self.server.cap_percent,
            connection: Connection::during(Span::new(line.time, line.time), Exit::NotLogged),
        });
        self.present_clients.insert(pid, position);
        self.client_pids.insert(pid);
        position
    }

    /// A client that is first seen as it leaves is added.
    fn see_named_exit(&mut self, pid: u32, line: ReplayedLine) {
        // Some drivers log one exit twice.
        let has_left_already =
            self.client_pids.contains(&pid) && !self.present_clients.contains_key(&pid);
        if has_left_already {
            return;
        }

        let position = self.see_client(pid, line);
        self.present_clients.remove(&pid);

        let connection = &mut self.server.logged_clients[position].connection;
        connection.latest_end = line.time;
        connection.exit = Exit::Logged;
    }

    /// Only when as many have left as there were does the log say that each of them is gone.
    fn see_unnamed_exit(&mut self, time: Ns) {
        self.unnamed_exits.push(time);

        let knows_everyone = self.server.is_start_logged && !self.server.has_unnamed_clients;
        if !knows_everyone || self.unnamed_exits.len() < self.present_clients.len() {
            return;
        }

        let exit = if self.unnamed_exits.len() == 1 {
            Exit::Logged
        } else {
            Exit::Unattributed
        };
        self.disconnect_all(time, exit);
    }

    /// Ends the connection of every client that is present, at `latest_end` or before.
    fn disconnect_all(&mut self, latest_end: Ns, exit: Exit) {
        // No client can have left unseen while a server.log was being written.
        let exits_watched_until = self.server_log_end.map(|end| end.min(latest_end));

        for position in std::mem::take(&mut self.present_clients).into_values() {
            let connection = &mut self.server.logged_clients[position].connection;
            let last_seen = connection.sure.end;
            let earlier_count = self.unnamed_exits.partition_point(|&time| time < last_seen);
            let first_possible_exit = self.unnamed_exits.get(earlier_count).copied();

            if let Some(time) = first_possible_exit.or(exits_watched_until) {
                connection.sure.end = time.max(last_seen);
            }
            connection.latest_end = latest_end.max(connection.sure.end);
            connection.exit = match exit {
                Exit::NotLogged if first_possible_exit.is_some() => Exit::Unattributed,
                exit => exit,
            };
        }
        self.unnamed_exits.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOG_END: Ns = 100;

    fn arrival(pid: u32) -> MpsEvent {
        MpsEvent::ClientArrived {
            pid: Some(pid),
            user: None,
            is_waiting: false,
        }
    }

    /// The connections of the clients of a server that starts at 0 and then logs `events`.
    fn connections_after(events: &[(Ns, MpsEvent)]) -> Vec<Connection> {
        let record = |time, event| MpsRecord {
            time,
            role: MpsRole::Server,
            server: Some(40),
            event,
        };

        let start = record(0, MpsEvent::ServerStarted);
        let mut replay = ServerReplay::new(start.server, line_of(&start));
        replay.apply(line_of(&start));
        for (time, event) in events {
            replay.apply(line_of(&record(*time, event.clone())));
        }

        let clients = replay.finish().logged_clients;
        clients.iter().map(|client| client.connection).collect()
    }

    fn line_of(record: &MpsRecord) -> ReplayedLine<'_> {
        ReplayedLine {
            time: record.time,
            source: SourceId(0),
            log_end: LOG_END,
            record,
        }
    }

    #[test]
    fn unnamed_exits_bound_each_client_from_both_sides() {
        let connections = connections_after(&[
            (10, arrival(7)),
            (20, arrival(9)),
            (50, MpsEvent::ClientLeft(None)),
            (70, MpsEvent::ClientLeft(None)),
        ]);

        let joined_at = |start| Connection {
            sure: Span::new(start, 50),
            latest_end: 70,
            exit: Exit::Unattributed,
        };
        assert_eq!(connections, [joined_at(10), joined_at(20)]);
    }

    #[test]
    fn an_exit_that_is_logged_twice_adds_no_client() {
        let connections = connections_after(&[
            (10, arrival(7)),
            (50, MpsEvent::ClientLeft(Some(7))),
            (51, MpsEvent::ClientLeft(Some(7))),
        ]);

        let expected = Connection::during(Span::new(10, 50), Exit::Logged);
        assert_eq!(connections, [expected]);
    }
}
