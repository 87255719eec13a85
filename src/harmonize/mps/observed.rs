//! Adds the MPS partitions, servers and clients that a recording or a monitor saw.
//!
//! A log or another recording of the same host may have shown them already. They are then
//! completed, and not added a second time.

use std::collections::BTreeMap;

use super::membership::{Client, Membership};
use super::observed_client::observed_client;
use super::reason::MembershipReason;
use super::server::{Connection, Exit, Server, ServerChange, Servers, Timed};
use crate::harmonize::ids::{GpuId, ProcessId, ServerId};
use crate::harmonize::timeline::{Gpu, Gpus, Placed, PlacedSources, Process, gpu_with_member};
use crate::model::{
    Evidence, Ns, ProcessKey, SeenClient, SeenMembership, SeenProcess, SeenServer, SeenServerId,
    SmPartition, SourceGpuId, SourceId, Span,
};

pub fn place_observations(
    id: SourceId,
    sources: &PlacedSources,
    gpus: &mut Gpus,
    servers: &mut Servers,
) {
    let placed = &sources[&id];
    let mut observer = MpsObserver {
        id,
        placed,
        server_ids: BTreeMap::new(),
    };

    for partition in placed.source.metadata.observed.partitions.values() {
        observer.place_partition(partition, gpus);
    }

    for (&seen_id, seen) in &placed.source.metadata.observed.servers {
        let server = observer.place_server(seen, gpus, servers);
        observer.server_ids.insert(seen_id, server);

        if placed.source.coverage.is_live && !seen.is_end_seen {
            servers[server].present_client_pids.get_or_insert_default();
        }
    }

    for gpu in gpus {
        for process in gpu.processes.keys() {
            observer.update_membership(process, gpu, servers);
        }
    }
}

/// The source whose observations are being added.
struct MpsObserver<'a> {
    id: SourceId,
    placed: &'a Placed,
    /// The timeline's server for each that the source saw.
    server_ids: BTreeMap<SeenServerId, ServerId>,
}

impl<'a> MpsObserver<'a> {
    fn place_partition(&self, partition: &SmPartition, gpus: &mut Gpus) {
        let Some(gpu) = gpu_with_member(gpus, self.id, partition.gpu) else {
            return;
        };
        let span = self.placed.on_timeline(partition.span);

        let known = &mut gpus[gpu].partitions;
        let is_same = |other: &&mut SmPartition| other.id == partition.id && other.span.meets(span);
        match known.iter_mut().find(is_same) {
            Some(same) => same.span = same.span.hull(span),
            None => known.push(SmPartition {
                span,
                ..partition.clone()
            }),
        }
    }

    fn place_server(&self, seen: &SeenServer, gpus: &mut Gpus, servers: &mut Servers) -> ServerId {
        let lifetime = self.placed.on_timeline(seen.lifetime);
        let known = self.find_known_server(seen.pid, lifetime, gpus, servers);
        let id = known.unwrap_or_else(|| {
            servers.push_and_get_key(Server::new(Some(seen.pid), Evidence::Recorded, lifetime))
        });

        // A monitor whose place is a guess would only stretch the lifetime of a known server.
        let has_nothing_to_add =
            known.is_some() && self.placed.is_unplaced_monitor() && seen.caps.is_empty();
        if !has_nothing_to_add {
            complete_server(&mut servers[id], seen, self.placed.alignment.offset);
        }

        for gpu in self.gpus_served_by(seen, gpus) {
            list_server(&mut gpus[gpu], id);
        }
        id
    }

    /// A server with that pid at that time, on one of the GPUs that the source describes.
    fn find_known_server(
        &self,
        pid: u32,
        lifetime: Span,
        gpus: &Gpus,
        servers: &Servers,
    ) -> Option<ServerId> {
        let own_gpus = gpus.iter().filter(|gpu| gpu.id_in(self.id).is_some());
        let mut on_host = own_gpus.flat_map(|gpu| gpu.servers.iter().copied());

        on_host.find(|&id| {
            servers[id].pid == Some(pid) && self.placed.could_meet(lifetime, servers[id].lifetime)
        })
    }

    /// A server that was seen on no GPU is on the source's only one, if it has just one.
    fn gpus_served_by(&self, seen: &SeenServer, gpus: &Gpus) -> Vec<GpuId> {
        let on_timeline = |&gpu: &SourceGpuId| gpu_with_member(gpus, self.id, gpu);
        let mut served: Vec<GpuId> = seen.gpus.iter().filter_map(on_timeline).collect();

        if served.is_empty()
            && self.placed.source.metadata.gpus.len() == 1
            && let Some(only) = on_timeline(&SourceGpuId::FIRST)
        {
            served.push(only);
        }
        served
    }

    fn update_membership(&self, id: ProcessId, gpu: &mut Gpu, servers: &mut Servers) {
        let process = &gpu.processes[id];
        let Some(seen) = self.sighting_of(process, gpu) else {
            return;
        };

        gpu.processes[id].membership = match (&seen.mps, &process.membership) {
            (Some(SeenMembership::Client(client)), known) if should_replace(known, client) => {
                let pid = process.pid;
                let presence = process.presence();
                let client = self.client(seen, client, presence, gpu, servers);

                if self.placed.source.coverage.is_live && !seen.has_ended {
                    let present = &mut servers[client.server].present_client_pids;
                    present.get_or_insert_default().extend(pid);
                }
                Membership::Client(client)
            }
            (Some(SeenMembership::Outside { evidence, reason }), Membership::Unknown) => {
                Membership::Outside {
                    evidence: *evidence,
                    reason: MembershipReason::Stored(reason.clone()),
                }
            }
            _ => return,
        };
    }

    /// What the source saw of a process, which may be from another source of the same GPU.
    fn sighting_of(&self, process: &Process, gpu: &Gpu) -> Option<&'a SeenProcess> {
        let own_processes = &self.placed.source.processes;
        if let ProcessKey::Traced { source, process } = process.key
            && source == self.id
        {
            return own_processes[process].seen.as_ref();
        }

        // A process's own recording knows better, having read its environment from inside.
        if process.lifetime.is_some() && process.membership.client().is_some() {
            return None;
        }

        let own_gpu = gpu.id_in(self.id)?;
        let presence = process.presence()?.shifted(-self.placed.alignment.offset);
        let same_pid = own_processes.iter().filter(|own| own.pid == process.pid);
        let mut sightings = same_pid.filter_map(|own| own.seen.as_ref());

        sightings.find(|seen| {
            seen.gpus.contains(&own_gpu) && self.placed.could_meet(seen.lifetime, presence)
        })
    }

    /// Makes a process that is known to be there during `presence` a client of the right server.
    fn client(
        &self,
        seen: &SeenProcess,
        client: &SeenClient,
        presence: Option<Span>,
        gpu: &mut Gpu,
        servers: &mut Servers,
    ) -> Client {
        // A monitor's word covers all the time of the process that it was joined to.
        let vouched_for = if self.placed.is_monitor() {
            presence
        } else {
            None
        };
        let connected = vouched_for.unwrap_or(self.placed.on_timeline(seen.lifetime));

        let server = match client.server.and_then(|id| self.server_ids.get(&id)) {
            Some(&named) => named,
            None => server_during(connected, gpu, servers),
        };
        list_server(gpu, server);
        if let Some(span) = vouched_for {
            servers[server].lifetime = servers[server].lifetime.hull(span);
        }

        let exit = if seen.has_ended {
            Exit::Logged
        } else {
            Exit::NotLogged
        };
        let connection = Connection::during(connected, exit);
        observed_client(client, connection, server, servers, gpu)
    }
}

/// A log may know the cap of a client that the daemon was never asked about. So what is known of a
/// client gives way only to a sighting with a cap or a partition.
fn should_replace(known: &Membership, seen: &SeenClient) -> bool {
    let has_limit = seen.server_cap.is_some() || seen.own_cap.is_some() || seen.partition.is_some();
    has_limit || known.client().is_none()
}

fn list_server(gpu: &mut Gpu, server: ServerId) {
    if !gpu.servers.contains(&server) {
        gpu.servers.push(server);
    }
}

/// Adds what a source saw of a server, where nothing else has said it yet.
fn complete_server(server: &mut Server, seen: &SeenServer, offset: Ns) {
    server.is_start_logged |= seen.is_start_seen;
    server.is_end_logged |= seen.is_end_seen;
    server.lifetime = server.lifetime.hull(seen.lifetime.shifted(offset));

    let first_cap = seen.caps.first().map(|&(_, percent)| percent);
    let last_cap = seen.caps.last().map(|&(_, percent)| percent);
    server.cap_percent = server.cap_percent.or(last_cap);
    if first_cap != server.cap_percent {
        server.first_cap_percent = server.first_cap_percent.or(first_cap);
    }

    if server.changes.is_empty() {
        server.changes = changes_of(seen, offset);
    }
    if server.faults.is_empty() {
        for (time, fault) in &seen.faults {
            let time = time.saturating_add(offset);
            server.faults.push(Timed::new(time, fault.clone()));
        }
    }
}

/// The changes of its cap and of its other settings, in the order of time.
fn changes_of(seen: &SeenServer, offset: Ns) -> Vec<Timed<ServerChange>> {
    let mut changes = Vec::new();
    for &(time, percent) in &seen.caps {
        let change = ServerChange::Cap { percent };
        changes.push(Timed::new(time.saturating_add(offset), change));
    }
    for (time, setting) in &seen.settings {
        let change = ServerChange::Stored(setting.clone());
        changes.push(Timed::new(time.saturating_add(offset), change));
    }

    changes.sort_by_key(|change| change.time);
    changes
}

/// The server of a client that no daemon named. A GPU runs one server at a time, so it is the one
/// that ran for most of the connection, or else one that no file names.
fn server_during(connected: Span, gpu: &Gpu, servers: &mut Servers) -> ServerId {
    let on_gpu = gpu.servers.iter().copied();
    let running = on_gpu
        .filter(|&id| servers[id].lifetime.meets(connected))
        .max_by_key(|&id| servers[id].lifetime.clipped(connected).duration());

    let Some(id) = running else {
        return servers.push_and_get_key(Server::new(None, Evidence::Recorded, connected));
    };

    // A server without a pid is known only through its clients.
    let server = &mut servers[id];
    if server.pid.is_none() {
        server.lifetime = server.lifetime.hull(connected);
    }
    id
}
