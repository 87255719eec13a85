//! The MPS servers, clients and partitions that recordings saw.

use super::ids::ServerId;
use super::membership::{Cap, Client};
use super::timeline::PlacedSources;
use super::{Connection, Exit, Gpu, Membership, Process, Server};
use crate::model::{
    Evidence, GpuRef, MpsStanding, Ns, ProcessKey, SeenClient, SeenProcess, SeenServer,
    SmPartition, SourceId, Span, Witness,
};
use crate::text::quantity;
use typed_index_collections::TiVec;

pub(super) fn place_observed(
    sources: &PlacedSources,
    gpus: &mut [Gpu],
    servers: &mut TiVec<ServerId, Server>,
) {
    for (&id, placed) in sources {
        let (observed, offset) = (&placed.source.observed, placed.alignment.offset);
        let position = |gpus: &[Gpu], gpu| {
            gpus.iter()
                .position(|known| known.members.contains(&GpuRef { source: id, gpu }))
        };
        for partition in observed.partitions.values() {
            let Some(known) = position(gpus, partition.gpu).map(|gpu| &mut gpus[gpu].partitions)
            else {
                continue;
            };
            let span = partition.span.shifted(offset);
            match known
                .iter_mut()
                .find(|other| other.id == partition.id && other.span.meets(span))
            {
                Some(same) => same.span = same.span.hull(span),
                None => known.push(SmPartition {
                    span,
                    ..partition.clone()
                }),
            }
        }
        let mut indexes = std::collections::BTreeMap::new();
        for (&key, seen) in &observed.servers {
            let mut served: Vec<_> = seen
                .gpus
                .iter()
                .filter_map(|&gpu| position(gpus, gpu))
                .collect();
            let is_on_host = |gpu: &Gpu| gpu.members.iter().any(|member| member.source == id);
            let is_same = |&index: &ServerId| {
                servers[index].pid == Some(seen.pid)
                    && placed.could_meet(seen.lifetime.shifted(offset), servers[index].lifetime)
            };
            let known = gpus
                .iter()
                .filter(|gpu| is_on_host(gpu))
                .flat_map(|gpu| gpu.servers.iter().copied())
                .find(is_same);
            let is_elsewhen = placed.is_monitor() && placed.alignment.is_guess();
            let index = known
                .filter(|_| is_elsewhen && seen.caps.is_empty())
                .unwrap_or_else(|| add_server(servers, known, seen, offset));
            if served.is_empty() && placed.source.gpus.len() == 1 {
                served.extend(position(gpus, crate::model::SourceGpuId::FIRST));
            }
            served
                .into_iter()
                .for_each(|gpu| serve(&mut gpus[gpu], index));
            indexes.insert(key, index);
        }
        for gpu in gpus.iter_mut() {
            for process in gpu.processes.keys() {
                let Some(seen) = sighting(sources, id, gpu, &gpu.processes[process]) else {
                    continue;
                };
                gpu.processes[process].membership =
                    match (&seen.mps, &gpu.processes[process].membership) {
                        (Some(MpsStanding::Client(client)), known) if is_better(client, known) => {
                            // A monitor's word covers the process that it was joined to.
                            let own = gpu.processes[process]
                                .presence()
                                .filter(|_| placed.is_monitor());
                            let (stay, named) = (
                                own.unwrap_or(seen.lifetime.shifted(offset)),
                                client.server.and_then(|key| indexes.get(&key).copied()),
                            );
                            let server = named.unwrap_or_else(|| server_during(stay, gpu, servers));
                            serve(gpu, server);
                            servers[server].lifetime = servers[server]
                                .lifetime
                                .hull(own.unwrap_or(servers[server].lifetime));
                            Membership::Client(to_client(
                                client,
                                (server, &servers[server]),
                                gpu,
                                stay,
                                seen.has_ended,
                            ))
                        }
                        (Some(MpsStanding::Outside { evidence, reason }), Membership::Unknown) => {
                            Membership::Outside {
                                evidence: *evidence,
                                reason: reason.clone(),
                            }
                        }
                        _ => continue,
                    };
            }
        }
    }
}

/// What a recording saw of a process, which may be from another source of the same GPU.
fn sighting<'a>(
    sources: &'a PlacedSources,
    recording: SourceId,
    gpu: &Gpu,
    process: &Process,
) -> Option<&'a SeenProcess> {
    let placed = &sources[&recording];
    match process.key {
        ProcessKey::Traced { source, process } if source == recording => {
            placed.source.processes[process].seen.as_ref()
        }
        _ => {
            let own_gpu = gpu
                .members
                .iter()
                .find(|member| member.source == recording)?
                .gpu;
            let presence = process.presence()?.shifted(-placed.alignment.offset);
            let same_pid = placed
                .source
                .processes
                .iter()
                .filter(|other| other.pid == process.pid);
            let mut sightings = same_pid.filter_map(|other| other.seen.as_ref());
            // A process's own recording has read its environment from inside.
            let has_own_word = process.lifetime.is_some() && process.membership.client().is_some();
            sightings.find(|seen| {
                !has_own_word
                    && seen.gpus.contains(&own_gpu)
                    && placed.could_meet(seen.lifetime, presence)
            })
        }
    }
}

/// A log may know the cap of a client that the daemon was never asked about.
fn is_better(client: &SeenClient, known: &Membership) -> bool {
    client.server_cap.or(client.own_cap).is_some()
        || client.partition.is_some()
        || known.client().is_none()
}

fn serve(gpu: &mut Gpu, server: ServerId) {
    if !gpu.servers.contains(&server) {
        gpu.servers.push(server);
    }
}

/// A log or another recording of the host may have shown it already.
fn add_server(
    servers: &mut TiVec<ServerId, Server>,
    known: Option<ServerId>,
    seen: &SeenServer,
    offset: Ns,
) -> ServerId {
    let lifetime = seen.lifetime.shifted(offset);
    let index = known.unwrap_or_else(|| {
        servers.push(Server::new(Some(seen.pid), Evidence::Recorded, lifetime));
        ServerId::new(servers.len() - 1)
    });
    let server = &mut servers[index];
    server.is_start_logged |= seen.is_start_seen;
    server.is_end_logged |= seen.is_end_seen;
    server.lifetime = server.lifetime.hull(lifetime);
    server.cap_percent = server.cap_percent.or(seen.caps.last().map(|cap| cap.1));
    let first_cap = seen
        .caps
        .first()
        .map(|cap| cap.1)
        .filter(|&first| Some(first) != server.cap_percent);
    server.first_cap_percent = server.first_cap_percent.or(first_cap);
    let moved = |(time, text): &(Ns, String)| (time.saturating_add(offset), text.clone());
    if server.changes.is_empty() {
        let caps = seen.caps.iter().map(|&(time, cap)| {
            (
                time.saturating_add(offset),
                format!("cap {}", quantity(cap, "%")),
            )
        });
        server.changes = caps.chain(seen.settings.iter().map(moved)).collect();
        server.changes.sort_by_key(|change| change.0);
    }
    if server.faults.is_empty() {
        server.faults = seen.faults.iter().map(moved).collect();
    }
    index
}

/// For a client that no daemon named: a GPU runs one server at a time.
fn server_during(stay: Span, gpu: &Gpu, servers: &mut TiVec<ServerId, Server>) -> ServerId {
    let overlap = |&server: &ServerId| servers[server].lifetime.clipped(stay).duration();
    let running = gpu
        .servers
        .iter()
        .copied()
        .filter(|&server| servers[server].lifetime.meets(stay))
        .max_by_key(overlap);
    let index = running.unwrap_or_else(|| {
        servers.push(Server::new(None, Evidence::Recorded, stay));
        ServerId::new(servers.len() - 1)
    });
    if servers[index].pid.is_none() {
        servers[index].lifetime = servers[index].lifetime.hull(stay);
    }
    index
}

fn to_client(
    seen: &SeenClient,
    (index, server): (ServerId, &Server),
    gpu: &Gpu,
    stay: Span,
    has_ended: bool,
) -> Client {
    let name = |witness: &Witness| match witness {
        Witness::Daemon => "the MPS daemon",
        Witness::Driver => "the driver",
        Witness::Cupti => "CUPTI",
    };
    let witnesses = seen
        .witnesses
        .iter()
        .map(name)
        .collect::<Vec<_>>()
        .join(" and ");
    let mut reasons = vec![format!(
        "Named as a client by {}.",
        witnesses.replacen(" and ", ", ", seen.witnesses.len().saturating_sub(2))
    )];
    let partition_sms = gpu
        .partitions
        .iter()
        .find(|known| Some(&known.id) == seen.partition.as_ref())
        .map(|known| known.sm_count);
    let partition = seen.partition.as_ref().map(|_| {
        partition_sms.map_or("in a static partition".into(), |sms| {
            format!("exclusive partition of {sms} SMs")
        })
    });
    let cap = match &partition {
        Some(_) => {
            reasons
                .push("It names a static SM partition, where percentages have no effect.".into());
            None
        }
        None => cap_of(seen, server, &mut reasons),
    };
    reasons.extend(
        seen.priority
            .as_ref()
            .filter(|priority| *priority != "0")
            .map(|priority| format!("Its priority is {priority}; 0 is normal and 1 below.")),
    );
    reasons.extend(
        seen.memory_limit
            .as_ref()
            .map(|limit| format!("Its memory limit is {limit}.")),
    );
    let stay = Connection {
        sure: stay,
        latest_end: stay.end,
        exit: if has_ended {
            Exit::Logged
        } else {
            Exit::NotLogged
        },
    };
    Client {
        server: index,
        evidence: Evidence::Recorded,
        cap,
        partition,
        partition_sms,
        connection: stay,
        reasons,
    }
}

/// The lower of its server's cap when it started and its own. It is a fact only if both were read.
fn cap_of(seen: &SeenClient, server: &Server, reasons: &mut Vec<String>) -> Option<Cap> {
    let server_cap = seen.server_cap.or(server
        .cap_percent
        .filter(|_| !seen.witnesses.contains(&Witness::Daemon)));
    reasons.push(match server_cap.map(|cap| quantity(cap, "%")) {
        Some(cap) if seen.is_server_cap_sure => {
            format!("Its server's cap was {cap} when it started.")
        }
        Some(cap) => format!(
            "Its server's cap was {cap} when read, but may have been another when it started."
        ),
        None => "Its server's cap could not be read.".into(),
    });
    reasons.extend(match seen.own_cap {
        Some(own) => Some(format!(
            "Its environment sets a cap of {}.",
            quantity(own, "%")
        )),
        None => (!seen.is_environment_read)
            .then(|| "It may have lowered its own cap, which only tracing it would show.".into()),
    });
    let percent = server_cap
        .into_iter()
        .chain(seen.own_cap)
        .reduce(f64::min)?;
    let is_fact = seen.is_server_cap_sure && seen.server_cap.is_some() && seen.is_environment_read;
    Some(Cap {
        percent,
        evidence: if is_fact {
            Evidence::Recorded
        } else {
            Evidence::Inferred
        },
    })
}
