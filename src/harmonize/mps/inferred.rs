//! The membership of a process that no file records: what the user declares, or what clues suggest.

use super::caps::reduced_sms;
use super::membership::{Cap, Client, Membership};
use super::reason::{CapReason, MembershipReason};
use super::server::{Connection, Exit, Server, Servers};
use crate::harmonize::ids::{ProcessId, ServerId};
use crate::harmonize::timeline::Gpu;
use crate::model::{Evidence, MpsClues, MpsDeclaration, Span};

/// A client found so joins the recorded server that ran at the time, or else one that is assumed.
pub fn membership_without_record(
    id: ProcessId,
    gpu: &mut Gpu,
    declared: Option<MpsDeclaration>,
    clues: &MpsClues,
    servers: &mut Servers,
) -> Membership {
    let process = &gpu.processes[id];
    let Some(work) = process.presence() else {
        return Membership::Unknown;
    };
    let running = recorded_server_during(work, gpu, servers);

    let (evidence, reason) = match declared {
        Some(MpsDeclaration::Client { .. }) => {
            (Evidence::Declared, MembershipReason::DeclaredClient)
        }
        Some(MpsDeclaration::NotClient) => {
            return Membership::Outside {
                evidence: Evidence::Declared,
                reason: MembershipReason::DeclaredNotClient,
            };
        }
        None if process.is_graphics_only => return Membership::Unknown,
        None => {
            if let Some(server) = running
                && would_logs_name_it(server, gpu, servers)
            {
                return Membership::Outside {
                    evidence: Evidence::Inferred,
                    reason: MembershipReason::OmittedFromLogs(servers[server].name()),
                };
            }

            let running = running.map(|server| &servers[server]);
            let Some(clue) = clue_to_membership(process.pid, running, clues) else {
                return Membership::Unknown;
            };
            (Evidence::Inferred, clue)
        }
    };

    let server = running.unwrap_or_else(|| assume_server(work, evidence, gpu, servers));
    Membership::Client(unrecorded_client(server, servers, work, evidence, reason))
}

fn recorded_server_during(work: Span, gpu: &Gpu, servers: &Servers) -> Option<ServerId> {
    gpu.servers.iter().copied().find(|&id| {
        let server = &servers[id];
        server.evidence == Evidence::Recorded && server.lifetime.meets(work)
    })
}

/// Logs speak for a process that they omit only if they are whole, and their pids are those of the
/// trace. They show the latter by naming another traced process.
fn would_logs_name_it(server: ServerId, gpu: &Gpu, servers: &Servers) -> bool {
    let mut traced_clients = gpu
        .processes
        .iter()
        .filter(|process| process.gpu_bounds.is_some())
        .filter_map(|process| process.membership.client());

    servers[server].names_every_client()
        && traced_clients
            .any(|client| client.server == server && client.evidence == Evidence::Recorded)
}

/// The strongest clue that the process was a client.
fn clue_to_membership(
    pid: Option<u32>,
    running: Option<&Server>,
    clues: &MpsClues,
) -> Option<MembershipReason> {
    if let Some(server) = running
        && !server.names_every_client()
    {
        return Some(MembershipReason::BesideServerWithUnknownClients(
            server.name(),
        ));
    }

    if clues.shows_server() {
        let count = clues.mps_processes;
        return Some(MembershipReason::MpsProcessesOnHost { count });
    }

    let sms = reduced_sms(pid, clues)?;
    Some(MembershipReason::SeesFewerSms {
        seen: sms.seen,
        total: sms.total,
    })
}

/// A GPU has at most one server that no file records. It grows to cover all its clients' work.
fn assume_server(work: Span, evidence: Evidence, gpu: &mut Gpu, servers: &mut Servers) -> ServerId {
    for &id in &gpu.servers {
        let server = &mut servers[id];
        if server.evidence != Evidence::Recorded {
            server.lifetime = server.lifetime.hull(work);
            server.evidence = server.evidence.max(evidence);
            return id;
        }
    }

    let id = servers.push_and_get_key(Server::new(None, evidence, work));
    gpu.servers.push(id);
    id
}

fn unrecorded_client(
    server: ServerId,
    servers: &Servers,
    work: Span,
    evidence: Evidence,
    reason: MembershipReason,
) -> Client {
    let mut client = Client {
        server,
        evidence,
        cap: None,
        partition: None,
        connection: Connection::during(work, Exit::NotLogged),
        reasons: vec![reason],
    };

    if let Some(percent) = servers[server].cap_percent {
        client.cap = Some(Cap::new(percent, Evidence::Inferred));
        client.add_cap_reason(CapReason::LastServerCap { percent });
    }
    client
}
