//! Puts a server from the MPS logs on its GPUs, and finds its clients among the processes.
//!
//! A logged client is a process of another source if the pids are equal, and the process worked
//! while the client may have been connected. A client that no source has becomes a process itself.

use rustc_hash::FxHashMap;

use super::membership::{Cap, Client, Membership};
use super::reason::{CapReason, MembershipReason};
use super::server::{Connection, Exit, LoggedClient, Server};
use crate::harmonize::ids::{GpuId, ProcessId, ServerId};
use crate::harmonize::timeline::{Gpu, Gpus, PlacedSources, Process, unknown_gpu};
use crate::model::{DAY, Evidence, Ns, SECOND, Span};

/// How far the times of a log and of a trace may disagree.
const CLOCK_SLACK: Ns = SECOND;
/// Both logs are silent while clients work, so a client that never left may be there this long
/// after the last line.
const LONGEST_SILENCE: Ns = 7 * DAY;
/// Untraced clients that join within one step of this length are shown in the order of their pids.
const JOINING_STEP: Ns = 5 * SECOND;

/// A process of another source that is a logged client.
#[derive(Clone, Copy)]
struct MatchedProcess {
    gpu: GpuId,
    process: ProcessId,
    work: Span,
}

/// The processes that any source saw on a GPU, by their pids.
pub struct KnownProcesses(FxHashMap<u32, Vec<MatchedProcess>>);

impl KnownProcesses {
    pub fn on(gpus: &Gpus) -> Self {
        let mut by_pid = FxHashMap::<_, Vec<_>>::default();
        for (gpu, described) in gpus.iter_enumerated() {
            for (process, candidate) in described.processes.iter_enumerated() {
                if let (Some(pid), Some(work)) = (candidate.pid, candidate.presence()) {
                    let matched = MatchedProcess { gpu, process, work };
                    by_pid.entry(pid).or_default().push(matched);
                }
            }
        }
        Self(by_pid)
    }
}

pub fn place_logged_server(
    id: ServerId,
    server: &mut Server,
    gpus: &mut Gpus,
    known: &KnownProcesses,
    sources: &PlacedSources,
) {
    let mut served: Vec<GpuId> = gpus.keys().collect();
    served.retain(|&gpu| is_named_in_logs(&gpus[gpu], server));
    let possible_gpus = gpus_it_could_serve(&served, gpus);

    let mut untraced = Vec::new();
    let mut worked_until = server.lifetime.end;
    for logged in &server.logged_clients {
        let matches = matching_processes(logged, server, &possible_gpus, known);
        if matches.is_empty() {
            untraced.push(logged);
        }

        for matched in matches {
            let process = &mut gpus[matched.gpu].processes[matched.process];
            let mut client = client_from_logs(id, server, logged);
            let trace_bounds = sources[&process.source()].bounds();
            fit_to_trace(&mut client, matched.work, trace_bounds);

            let known = process.membership.client();
            if known.is_none_or(|known| known.evidence <= client.evidence) {
                process.membership = Membership::Client(client);
            }
            worked_until = worked_until.max(matched.work.end);
            served.push(matched.gpu);
        }
    }

    show_on_gpus(id, server, served, untraced, gpus);
    if !server.is_end_logged {
        server.lifetime.end = worked_until;
    }
}

fn is_named_in_logs(gpu: &Gpu, server: &Server) -> bool {
    let mut named = server.logged_gpus.iter();
    named.any(|member| gpu.members.contains(member))
}

/// Every real GPU, except those whose UUIDs show that they are none of the `named` ones.
fn gpus_it_could_serve(named: &[GpuId], gpus: &Gpus) -> Vec<GpuId> {
    let named_uuids: Vec<&String> = named
        .iter()
        .filter_map(|&gpu| gpus[gpu].info.uuid.as_ref())
        .collect();

    let mut possible = Vec::new();
    for (id, gpu) in gpus.iter_enumerated() {
        let is_ruled_out = match &gpu.info.uuid {
            Some(uuid) => !named_uuids.is_empty() && !named_uuids.contains(&uuid),
            None => false,
        };
        if !is_ruled_out && !gpu.info.is_simulated {
            possible.push(id);
        }
    }
    possible
}

fn matching_processes(
    logged: &LoggedClient,
    server: &Server,
    possible_gpus: &[GpuId],
    known: &KnownProcesses,
) -> Vec<MatchedProcess> {
    let mut maybe_connected = widest_span(logged.connection);
    if logged.connection.exit == Exit::NotLogged && !server.is_end_logged {
        maybe_connected.end = maybe_connected.end.saturating_add(LONGEST_SILENCE);
    }

    let mut matches = known.0.get(&logged.pid).cloned().unwrap_or_default();
    matches.retain(|it| possible_gpus.contains(&it.gpu) && it.work.meets(maybe_connected));
    matches
}

/// All the time in which the logs themselves allow a client to have been connected.
fn widest_span(connection: Connection) -> Span {
    Span::new(connection.sure.start, connection.latest_end).padded(CLOCK_SLACK)
}

fn client_from_logs(id: ServerId, server: &Server, logged: &LoggedClient) -> Client {
    let mut client = Client {
        server: id,
        evidence: Evidence::Recorded,
        cap: None,
        partition: None,
        connection: logged.connection,
        reasons: vec![MembershipReason::LoggedAsClient(server.name())],
    };

    if let Some(percent) = logged.cap_percent {
        let cap = Cap::new(percent, Evidence::Recorded);
        client.limit_to(cap, CapReason::ServerCapOnJoining { percent });
    }

    match logged.connection.exit {
        Exit::Logged => {}
        Exit::Unattributed => client.reasons.push(MembershipReason::ExitUnattributed),
        Exit::NotLogged => client.reasons.push(MembershipReason::ExitNotLogged),
    }
    client
}

/// Weighs what the logs say of a client against the trace that has its work.
fn fit_to_trace(client: &mut Client, work: Span, trace_bounds: Span) {
    if !trace_bounds.meets(widest_span(client.connection)) {
        client.evidence = Evidence::Inferred;
        if let Some(cap) = &mut client.cap {
            cap.evidence = Evidence::Inferred;
        }
        client.reasons.push(MembershipReason::LogsEndBeforeTrace);
    }

    // Whenever it left, that was not before its last work.
    let connection = &mut client.connection;
    if connection.exit != Exit::Logged {
        connection.sure.end = connection.sure.end.max(work.end);
        connection.latest_end = connection.latest_end.max(work.end);
    }
}

/// Lists the server on the GPUs that it serves. Its untraced clients go to its GPU if it has just
/// one, and otherwise to the group for things on no known GPU, where the server is then listed too.
fn show_on_gpus(
    id: ServerId,
    server: &Server,
    mut served: Vec<GpuId>,
    mut untraced: Vec<&LoggedClient>,
    gpus: &mut Gpus,
) {
    served.sort_unstable();
    served.dedup();

    let home = match served[..] {
        [only] => only,
        _ => unknown_gpu(gpus),
    };
    if served.is_empty() || (served.len() > 1 && !untraced.is_empty()) {
        served.push(home);
    }
    for gpu in served {
        gpus[gpu].servers.push(id);
    }

    untraced.sort_by_key(|logged| (logged.connection.sure.start / JOINING_STEP, logged.pid));
    for logged in untraced {
        let mut process = Process::new(logged.key, Some(logged.pid));
        process.membership = Membership::Client(client_from_logs(id, server, logged));
        gpus[home].processes.push(process);
    }
}
