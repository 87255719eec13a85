//! Follows the processes and MPS servers that a monitor lists, round after round.
//!
//! Pids are reused. A pid is taken for the process that last had it only if it was not away for
//! long and its name is the same.

use std::collections::BTreeMap;

use typed_index_collections::TiVec;

use super::round_times::{LONGEST_ABSENCE, ListingRound, RoundTimes};
use crate::import::monitors::sighting::{ListedRole, Sighting};
use crate::model::{
    Evidence, Ns, ProcessInfo, SeenClient, SeenMembership, SeenOutsideReason, SeenProcess,
    SeenServer, SeenServerId, Source, SourceBuilder, SourceGpuId, SourceProcessId, Span, Witness,
};

type ListedServers = BTreeMap<SeenServerId, SeenServer>;

pub struct ProcessTracker<'a> {
    pub rounds: &'a RoundTimes,
    latest_by_pid: BTreeMap<u32, LastSeen>,
    /// The most telling role in which each process was listed.
    roles: TiVec<SourceProcessId, ListedRole>,
}

#[derive(Clone, Copy)]
struct LastSeen {
    process: SourceProcessId,
    round: usize,
}

impl<'a> ProcessTracker<'a> {
    pub fn new(rounds: &'a RoundTimes) -> Self {
        Self {
            rounds,
            latest_by_pid: BTreeMap::new(),
            roles: TiVec::new(),
        }
    }

    /// Notes a sighting in the source. Gives the process that it is of, or nothing for a server.
    pub fn see(
        &mut self,
        sighting: &Sighting,
        gpu: SourceGpuId,
        time: Ns,
        source: &mut Source,
    ) -> Option<SourceProcessId> {
        let round = self.rounds.round_at(time);
        let servers = &mut source.metadata.observed.servers;

        if let ListedRole::Server { cap } = sighting.role {
            let server = see_server(servers, sighting.pid, gpu, round.span);
            if let Some(cap) = cap {
                server.caps.push((time, cap));
            }
            return None;
        }

        if let ListedRole::Client { server: Some(pid) } = sighting.role {
            see_server(servers, pid, gpu, round.span);
        }
        Some(self.see_process(sighting, gpu, round, source))
    }

    fn see_process(
        &mut self,
        sighting: &Sighting,
        gpu: SourceGpuId,
        round: ListingRound,
        source: &mut Source,
    ) -> SourceProcessId {
        let process = match self.recognise(sighting, round, source) {
            Some(known) => known,
            None => self.add_process(sighting, source),
        };
        self.roles[process] = more_telling(self.roles[process], sighting.role);
        let last_seen = LastSeen {
            process,
            round: round.number,
        };
        self.latest_by_pid.insert(sighting.pid, last_seen);

        let info = &mut source.processes[process];
        if info.name.is_none() {
            info.name.clone_from(&sighting.name);
        }

        let seen = info.seen.get_or_insert(SeenProcess {
            lifetime: round.span,
            ..SeenProcess::default()
        });
        seen.lifetime = seen.lifetime.hull(round.span);
        seen.has_ended = !round.is_last;
        seen.gpus.insert(gpu);
        process
    }

    fn recognise(
        &self,
        sighting: &Sighting,
        round: ListingRound,
        source: &Source,
    ) -> Option<SourceProcessId> {
        let last_seen = self.latest_by_pid.get(&sighting.pid)?;
        let is_recent = round.number.abs_diff(last_seen.round) <= LONGEST_ABSENCE;

        let has_same_name = match (&source.processes[last_seen.process].name, &sighting.name) {
            (Some(known), Some(name)) if sighting.name_may_be_cut => known.starts_with(name),
            (Some(known), Some(name)) => known == name,
            _ => true,
        };
        (is_recent && has_same_name).then_some(last_seen.process)
    }

    fn add_process(&mut self, sighting: &Sighting, source: &mut Source) -> SourceProcessId {
        self.roles.push(sighting.role);
        source.processes.push_and_get_key(ProcessInfo {
            pid: Some(sighting.pid),
            ..ProcessInfo::default()
        })
    }

    /// Says which processes are MPS clients, and widens the source to the last lifetime.
    pub fn finish(self, builder: &mut SourceBuilder) {
        // Only a tool that marks its MPS clients says anything by leaving a process unmarked.
        let marks_clients = self.roles.contains(&ListedRole::Client { server: None });
        let source = &mut builder.source;
        let servers = &source.metadata.observed.servers;
        let mut last_end = servers.values().map(|server| server.lifetime.end).max();

        for (process, &role) in self.roles.iter_enumerated() {
            let Some(seen) = &mut source.processes[process].seen else {
                continue;
            };
            seen.mps = seen_membership(role, server_beside(seen, servers), marks_clients);
            seen.is_graphics_only = role == ListedRole::Graphics;
            last_end = last_end.max(Some(seen.lifetime.end));
        }

        if let Some(end) = last_end {
            builder.note_time(end);
        }
    }
}

/// A log has no other name for a server than its pid.
fn server_id(pid: u32) -> SeenServerId {
    SeenServerId::new(pid as usize)
}

fn see_server(
    servers: &mut ListedServers,
    pid: u32,
    gpu: SourceGpuId,
    span: Span,
) -> &mut SeenServer {
    let server = servers.entry(server_id(pid)).or_insert(SeenServer {
        pid,
        lifetime: span,
        ..SeenServer::default()
    });
    server.lifetime = server.lifetime.hull(span);
    server.gpus.insert(gpu);
    server
}

/// A process that was once a client stays one, and one that once computed is not graphics only.
fn more_telling(known: ListedRole, listed: ListedRole) -> ListedRole {
    match (known, listed) {
        (ListedRole::Client { .. }, _) => known,
        (_, ListedRole::Client { .. } | ListedRole::Compute) => listed,
        _ => known,
    }
}

/// A server that was on one of the process's GPUs at the same time.
fn server_beside(process: &SeenProcess, servers: &ListedServers) -> Option<SeenServerId> {
    let (id, _) = servers.iter().find(|(_, server)| {
        server.lifetime.meets(process.lifetime) && !server.gpus.is_disjoint(&process.gpus)
    })?;
    Some(*id)
}

fn seen_membership(
    role: ListedRole,
    server_beside: Option<SeenServerId>,
    marks_clients: bool,
) -> Option<SeenMembership> {
    let client = |witness, server| {
        SeenMembership::Client(SeenClient {
            witnesses: [witness].into(),
            server,
            ..SeenClient::default()
        })
    };

    match role {
        ListedRole::Client { server: None } => Some(client(Witness::Driver, server_beside)),
        ListedRole::Client { server } => Some(client(Witness::Daemon, server.map(server_id))),
        ListedRole::Compute if marks_clients && server_beside.is_some() => {
            Some(SeenMembership::Outside {
                evidence: Evidence::Recorded,
                reason: SeenOutsideReason::ListedAsPlainCompute.to_string(),
            })
        }
        _ => None,
    }
}
