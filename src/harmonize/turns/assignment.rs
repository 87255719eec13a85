//! Gives each group of contexts to the processes whose work ran in its turns, or to a neighbour.

use super::contexts::{ContextGroup, group_contexts, turns_in};
use super::kernels::ProcessKernels;
use super::timing::give_by_timing;
use crate::harmonize::mps::membership::Membership;
use crate::harmonize::mps::server::Servers;
use crate::harmonize::timeline::{Gpu, PlacedSources, Process};
use crate::model::{Evidence, HIDDEN_PID, MPS_PROCESS_NAME, ProcessKey};

pub fn assign_turns(sources: &PlacedSources, gpu: &mut Gpu, servers: &Servers) {
    let mut unclaimed = group_contexts(gpu, sources);

    // Each step takes the groups that it can account for, and leaves the others to the next.
    unclaimed.retain(|group| !give_by_pid(group, gpu));
    unclaimed.retain(|group| !give_to_mps_clients(group, gpu, servers, sources));
    unclaimed.retain(|group| !is_traced_elsewhere(group, sources));

    // If switches name any process for certain, the trace has the host's pids, not a container's.
    let mut processes = gpu.processes.iter();
    let do_pids_agree = processes.any(|process| process.turns.evidence == Evidence::Recorded);

    let timing = give_by_timing(&unclaimed, gpu, sources);
    for (position, group) in unclaimed.into_iter().enumerate() {
        // A pid with a name is in the trace's own list of processes, and so is not in disguise.
        let may_be_traced = timing.is_undecided && !do_pids_agree && group.name.is_none();

        if !timing.taken.contains(&position) && !may_be_traced {
            give_to_neighbour(group, gpu);
        }
    }
}

/// Returns whether a process took the turns.
fn give_by_pid(group: &ContextGroup, gpu: &mut Gpu) -> bool {
    let mut is_taken = false;
    for process in &mut gpu.processes {
        let is_known_from_inside = process.is_traced || process.membership.client().is_some();

        if process.pid == Some(group.pid) && is_known_from_inside {
            process.turns.add(&group.tracks, Evidence::Recorded);
            is_taken = true;
        }
    }
    is_taken
}

/// Returns whether a process took the turns.
fn give_to_mps_clients(
    group: &ContextGroup,
    gpu: &mut Gpu,
    servers: &Servers,
    sources: &PlacedSources,
) -> bool {
    let mut is_taken = false;
    for process in gpu.processes.iter_mut().filter(|process| process.is_traced) {
        let Some(evidence) = evidence_of_being_its_server(group, process, servers) else {
            continue;
        };

        if evidence == Evidence::Recorded || behaves_as_client(process, group, sources) {
            process.turns.add(&group.tracks, evidence);
            is_taken = true;
        }
    }
    is_taken
}

/// How well it is known that the contexts are those of the process's MPS server, if at all.
fn evidence_of_being_its_server(
    group: &ContextGroup,
    process: &Process,
    servers: &Servers,
) -> Option<Evidence> {
    let name = group.name.as_ref();
    let is_named_as_server = name.is_some_and(|name| name.contains(MPS_PROCESS_NAME));

    match &process.membership {
        Membership::Outside { .. } => None,
        Membership::Client(client) if servers[client.server].pid == Some(group.pid) => {
            Some(client.evidence)
        }
        _ if is_named_as_server => Some(Evidence::Inferred),
        _ => None,
    }
}

/// A client may have turns under its own pid while it starts. But a process whose kernels run in
/// the turns that it has already is no client of `server`.
fn behaves_as_client(process: &Process, server: &ContextGroup, sources: &PlacedSources) -> bool {
    if let Some(original) = &process.original {
        return server.belonged_to(original, sources);
    }

    let own_turns = turns_in(&process.turns.tracks, sources);
    !ProcessKernels::of(process, sources).start_or_end_in(&own_turns)
}

/// A traced program may open a context on a GPU that it gives no work to. It is no neighbour there.
fn is_traced_elsewhere(group: &ContextGroup, sources: &PlacedSources) -> bool {
    let source = &sources[&group.source].source;
    source.traced_pids().contains(&group.pid)
}

fn give_to_neighbour(group: ContextGroup, gpu: &mut Gpu) {
    let pid = match group.pid {
        HIDDEN_PID => None,
        pid => Some(pid),
    };

    // A monitor may have listed it, and all the contexts with hidden pids are shown as one process.
    let is_same =
        |process: &Process| process.pid == pid && (pid.is_some() || process.is_untraced_neighbour);
    let id = gpu.processes.position(is_same).unwrap_or_else(|| {
        let key = ProcessKey::Logged {
            source: group.source,
            pid: group.pid,
            joined: 0,
        };
        gpu.processes.push_and_get_key(Process::new(key, pid))
    });

    let neighbour = &mut gpu.processes[id];
    neighbour.is_untraced_neighbour = true;
    neighbour.turns.add(&group.tracks, Evidence::Recorded);
    neighbour.name = neighbour.name.take().or(group.name);
}
