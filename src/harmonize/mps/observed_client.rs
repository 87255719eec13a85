//! Turns what a recording or a monitor saw of one MPS client into its limits and their reasons.

use super::membership::{Cap, Client, ClientPartition};
use super::reason::{CapReason, MembershipReason};
use super::server::{Connection, Server, Servers};
use crate::harmonize::ids::ServerId;
use crate::harmonize::timeline::Gpu;
use crate::model::{Evidence, SeenClient, Witness};

const NORMAL_PRIORITY: &str = "0";

pub fn observed_client(
    seen: &SeenClient,
    connection: Connection,
    server: ServerId,
    servers: &Servers,
    gpu: &Gpu,
) -> Client {
    let mut client = Client {
        server,
        evidence: Evidence::Recorded,
        cap: None,
        partition: None,
        connection,
        reasons: vec![MembershipReason::NamedBy(seen.witnesses.clone())],
    };

    match &seen.partition {
        Some(partition_id) => put_in_partition(&mut client, partition_id, gpu),
        None => set_cap(&mut client, seen, &servers[server]),
    }

    if let Some(priority) = &seen.priority
        && priority != NORMAL_PRIORITY
    {
        let reason = MembershipReason::Priority(priority.clone());
        client.reasons.push(reason);
    }
    if let Some(limit) = &seen.memory_limit {
        let reason = MembershipReason::MemoryLimit(limit.clone());
        client.reasons.push(reason);
    }
    client
}

fn put_in_partition(client: &mut Client, partition_id: &str, gpu: &Gpu) {
    let position = gpu
        .partitions
        .iter()
        .position(|known| known.id == partition_id);

    client.partition = Some(ClientPartition {
        sm_count: position.map(|position| gpu.partitions[position].sm_count),
        position,
    });
    client.add_cap_reason(CapReason::InStaticPartition);
}

/// A client's cap is the lower of its own, and of its server's when it started.
fn set_cap(client: &mut Client, seen: &SeenClient, server: &Server) {
    // Where the daemon named the client, the cap was asked for too, and no other reading stands in.
    let server_cap = if seen.witnesses.contains(&Witness::Daemon) {
        seen.server_cap
    } else {
        seen.server_cap.or(server.cap_percent)
    };

    client.add_cap_reason(match server_cap {
        Some(percent) if seen.is_server_cap_sure => CapReason::ServerCapAtStart { percent },
        Some(percent) => CapReason::ServerCapReadLater { percent },
        None => CapReason::ServerCapUnread,
    });
    if let Some(percent) = seen.own_cap {
        client.add_cap_reason(CapReason::EnvironmentCap { percent });
    } else if !seen.is_environment_read {
        client.add_cap_reason(CapReason::EnvironmentUnread);
    }

    let were_both_read =
        seen.server_cap.is_some() && seen.is_server_cap_sure && seen.is_environment_read;
    let evidence = if were_both_read {
        Evidence::Recorded
    } else {
        Evidence::Inferred
    };

    let caps = [server_cap, seen.own_cap];
    let lowest = caps.into_iter().flatten().reduce(f64::min);
    client.cap = lowest.map(|percent| Cap::new(percent, evidence));
}
