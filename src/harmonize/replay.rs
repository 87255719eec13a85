//! Replays MPS logs into servers and their clients. control.log knows who came and server.log when someone left,
//! so the two are read as one.

use super::ids::ServerId;
use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiVec;

use super::daemons::group_logs;
use super::server_run::{Entry, Run};
use super::timeline::PlacedSources;
use super::{Obstacle, Server, WaitingClient};
use crate::model::{MpsEvent, MpsRole, Ns, SECOND, Span};

/// Both logs note a server's start, moments apart. A later start is a new server with a reused pid.
const SAME_START: Ns = 5 * SECOND;
/// A daemon with clients waiting starts another server at once, so after this long none was still waiting.
const LONGEST_RESPAWN: Ns = 10 * SECOND;

pub(super) struct Replay {
    pub servers: TiVec<ServerId, Server>,
    pub waiting_clients: Vec<WaitingClient>,
}

pub(super) fn replay(sources: &PlacedSources) -> Replay {
    let mut servers = Vec::new();
    let mut waiting_clients = Vec::new();
    for logs in group_logs(sources) {
        let mut entries = Vec::new();
        for source in logs {
            let (placed, log_end) = (&sources[&source], sources[&source].bounds().end);
            entries.extend(placed.source.mps_records.iter().map(|record| Entry {
                time: record.time + placed.alignment.offset,
                source,
                log_end,
                record,
            }));
        }
        // Within a millisecond the daemon acts first.
        entries.sort_by_key(|entry| (entry.time, entry.record.role == MpsRole::Server));
        let mut daemon = Daemon::default();
        entries.iter().for_each(|entry| daemon.apply(entry));
        waiting_clients.extend(daemon.still_waiting());
        servers.extend(daemon.runs.into_iter().map(Run::finish));
    }
    servers.sort_by_key(|server| server.lifetime.start);
    Replay {
        servers: servers.into(),
        waiting_clients,
    }
}

#[derive(Default)]
struct Daemon<'a> {
    runs: Vec<Run>,
    /// Indexes into `runs`: the latest with each pid, and those that have not ended.
    by_pid: FxHashMap<Option<u32>, usize>,
    live: Vec<usize>,
    default_cap: Option<f64>,
    waiting: Vec<&'a Entry<'a>>,
    /// By pid, when a client last came to a running server.
    served_at: FxHashMap<u32, Ns>,
    /// When a server ended, if no other has started since.
    idle_since: Option<Ns>,
}

impl<'a> Daemon<'a> {
    fn apply(&mut self, entry: &'a Entry) {
        if let MpsEvent::ClientArrived {
            pid: Some(pid),
            is_waiting: false,
            ..
        } = entry.record.event
        {
            self.served_at.insert(pid, entry.time);
        }

        let run = match (&entry.record.event, entry.record.server) {
            (MpsEvent::DaemonStarted | MpsEvent::DaemonExited, _) => {
                self.live
                    .drain(..)
                    .for_each(|run| self.runs[run].abandon(entry));
                (self.default_cap, self.waiting) = (None, Vec::new());
                return;
            }
            (MpsEvent::DefaultCap(cap), _) => return self.default_cap = Some(*cap),
            (
                MpsEvent::ClientArrived {
                    is_waiting: true, ..
                },
                _,
            ) => return self.waiting.push(entry),
            (MpsEvent::ClientArrived { user, .. }, None) => self
                .current_run(*user)
                .unwrap_or_else(|| self.start_run(None, entry)),
            (_, Some(pid)) => self.run_with(pid, entry),
            (_, None) => {
                let Some(run) = self.current_run(None) else {
                    return;
                };
                run
            }
        };
        self.runs[run].apply(entry);
        match entry.record.event {
            MpsEvent::ServerStarted => {
                self.runs[run].server.cap_percent =
                    self.runs[run].server.cap_percent.or(self.default_cap);
                if let Some(since) = self
                    .idle_since
                    .take()
                    .filter(|since| entry.time - since > LONGEST_RESPAWN)
                {
                    self.waiting.retain(|waiting| waiting.time > since);
                }
            }
            MpsEvent::ServerReady => self.admit_waiting(run, entry),
            MpsEvent::ServerExited => {
                self.live.retain(|&other| other != run);
                self.idle_since = Some(entry.time);
            }
            _ => {}
        }
    }

    fn start_run(&mut self, pid: Option<u32>, entry: &Entry) -> usize {
        let run = self.runs.len();
        self.runs.push(Run::new(pid, entry));
        self.by_pid.insert(pid, run);
        // Of servers whose ends were never logged, only the latest can still be taking clients.
        self.live.drain(..self.live.len().saturating_sub(64));
        self.live.push(run);
        run
    }

    /// The server that a line without a server's pid is about.
    fn current_run(&self, user: Option<u64>) -> Option<usize> {
        let of_user = self
            .live
            .iter()
            .rfind(|&&run| user.is_some() && self.runs[run].user == user);
        of_user.or(self.live.last()).copied()
    }

    fn run_with(&mut self, pid: u32, entry: &Entry) -> usize {
        let is_start = entry.record.event == MpsEvent::ServerStarted;
        let is_same = |run: &&usize| {
            !is_start || entry.time - self.runs[**run].server.lifetime.start < SAME_START
        };
        if let Some(&run) = self.by_pid.get(&Some(pid)).filter(is_same) {
            return run;
        }
        // The tail of a log shows a server at work before any line names it.
        let Some(run) = self
            .by_pid
            .remove(&None)
            .filter(|&run| !is_start && !self.runs[run].is_over)
        else {
            return self.start_run(Some(pid), entry);
        };
        self.runs[run].server.pid = Some(pid);
        self.by_pid.insert(Some(pid), run);
        run
    }

    /// After the last line.
    fn still_waiting(&self) -> Vec<WaitingClient> {
        let mut clients = Vec::new();
        let mut listed_pids = FxHashSet::default();
        for entry in &self.waiting {
            let MpsEvent::ClientArrived { pid, user, .. } = entry.record.event else {
                continue;
            };

            let was_served = pid
                .and_then(|pid| self.served_at.get(&pid))
                .is_some_and(|&time| time >= entry.time);
            if was_served || self.has_turned_away(entry, user) {
                continue;
            }
            let is_repeat = pid.is_some_and(|pid| !listed_pids.insert(pid));
            if is_repeat {
                continue;
            }

            let wait = Span::new(entry.time, entry.log_end);
            clients.push(WaitingClient {
                pid,
                wait,
                obstacle: self.obstacle_to(user),
            });
        }
        clients
    }

    /// A server ended after the client came, and none followed although it was the client's own or there was time.
    fn has_turned_away(&self, arrival: &Entry, user: Option<u64>) -> bool {
        let Some(since) = self.idle_since.filter(|&since| arrival.time <= since) else {
            return false;
        };
        let was_its_own = self.runs.last().is_some_and(|run| run.user == user);
        was_its_own || arrival.log_end - since > LONGEST_RESPAWN
    }

    fn obstacle_to(&self, user: Option<u64>) -> Obstacle {
        let Some(run) = self.live.last().map(|&run| &self.runs[run]) else {
            return Obstacle::NotLogged;
        };
        match (user, run.user) {
            (Some(user), Some(owner)) if user != owner => Obstacle::OtherUsersServer {
                pid: run.server.pid,
            },
            _ => Obstacle::NotLogged,
        }
    }

    /// A client of another user goes on waiting.
    fn admit_waiting(&mut self, run: usize, ready: &Entry) {
        let owner = self.runs[run].user;
        let is_admitted = |waiting: &mut &Entry| matches!(waiting.record.event, MpsEvent::ClientArrived { user, .. } if owner.is_none() || user == owner);
        for waiting in self.waiting.extract_if(.., is_admitted) {
            self.runs[run].apply(&Entry {
                time: ready.time,
                ..*waiting
            });
        }
    }
}
