//! Settles the membership of every process.
//!
//! Recorded evidence beats declared, and declared beats inferred. A declaration that the files
//! contradict is set aside with a warning.

use super::caps::lower_cap;
use super::inferred::membership_without_record;
use super::logged::{KnownProcesses, place_logged_server};
use super::membership::Membership;
use super::observed::place_observations;
use super::reason::MembershipReason;
use super::server::Servers;
use crate::harmonize::ids::ProcessId;
use crate::harmonize::timeline::{Gpu, Gpus, Placed, PlacedSources, Process};
use crate::harmonize::warning::HarmonizeWarning;
use crate::model::{Declarations, Evidence, MpsDeclaration};

/// `servers` holds those of the MPS logs, and gains those that were seen, declared or inferred.
pub fn assign_membership(
    sources: &mut PlacedSources,
    gpus: &mut Gpus,
    servers: &mut Servers,
    declarations: &Declarations,
) {
    let known = KnownProcesses::on(gpus);
    for (id, server) in servers.iter_mut_enumerated() {
        place_logged_server(id, server, gpus, &known, sources);
    }
    for &id in sources.keys() {
        place_observations(id, sources, gpus, servers);
    }

    for gpu in gpus {
        for id in gpu.processes.keys() {
            let process = &gpu.processes[id];
            let declared = declarations.mps.get(&process.key).copied();
            if let Some(placed) = sources.get_mut(&process.source()) {
                settle_process(id, gpu, declared, placed, servers);
            }
        }
    }

    for server in servers {
        server.client_pids.sort_unstable();
        server.client_pids.dedup();
    }
}

/// Adds the declaration and the clues in its source to what logs and recordings say of a process.
fn settle_process(
    id: ProcessId,
    gpu: &mut Gpu,
    declared: Option<MpsDeclaration>,
    placed: &mut Placed,
    servers: &mut Servers,
) {
    let clues = &placed.source.metadata.mps_clues;

    if is_open(&gpu.processes[id].membership, declared) {
        if let Membership::Client(client) = &mut gpu.processes[id].membership
            && let Some(MpsDeclaration::Client { .. }) = declared
        {
            client.evidence = Evidence::Declared;
            client.reasons.push(MembershipReason::DeclaredClient);
        } else {
            let membership = membership_without_record(id, gpu, declared, clues, servers);
            gpu.processes[id].membership = membership;
        }
    }

    let process = &mut gpu.processes[id];
    if let Membership::Client(client) = &mut process.membership {
        lower_cap(client, process.pid, declared, clues);
        if let Some(pid) = process.pid {
            servers[client.server].client_pids.push(pid);
        }
    }

    if let Some(declared) = declared
        && let Some(warning) = contradiction(process, declared)
    {
        placed.placement_warnings.warn(warning);
    }
}

/// Whether nothing is known yet, or a declaration outweighs what is.
fn is_open(membership: &Membership, declared: Option<MpsDeclaration>) -> bool {
    let evidence = match membership {
        Membership::Unknown => return true,
        Membership::Client(client) => client.evidence,
        Membership::Outside { evidence, .. } => *evidence,
    };
    declared.is_some() && evidence != Evidence::Recorded
}

/// The warning for a declaration that the files have overruled.
fn contradiction(process: &Process, declared: MpsDeclaration) -> Option<HarmonizeWarning<'static>> {
    let pid = process.pid;

    match (&process.membership, declared) {
        (Membership::Client(_), MpsDeclaration::NotClient) => {
            Some(HarmonizeWarning::StaysClient { pid })
        }
        (Membership::Outside { .. }, MpsDeclaration::Client { .. }) => {
            Some(HarmonizeWarning::StaysOutsideMps { pid })
        }
        (Membership::Client(client), MpsDeclaration::Client { cap_percent }) => {
            let percent = client.cap?.percent;
            if percent < cap_percent? {
                Some(HarmonizeWarning::KeepsServerCap { pid, percent })
            } else {
                None
            }
        }
        _ => None,
    }
}
