//! The rules by which a process fails: as a step begins, or by a fault on the GPU.

use typed_index_collections::TiSlice;

use super::host::HostThread;
use crate::simulate::failure::FailureCause;
use crate::simulate::ids::HostId;
use crate::simulate::plan::SimulationPlan;
use crate::simulate::scenario::{ComputeMode, Mode};

/// Sums of decimal fractions of a GiB are off by far less than this.
const ROUNDING_GIB: f64 = 1e-9;

/// Why a host cannot begin its next step, if it cannot. `hosts` are those of its device.
pub fn obstacle_to_step(
    id: HostId,
    hosts: &TiSlice<HostId, HostThread>,
    plan: &SimulationPlan,
) -> Option<FailureCause> {
    let host = &hosts[id];
    let job = &plan.jobs[host.job];

    let is_exclusive = plan.scenario.compute_mode == Some(ComputeMode::ExclusiveProcess);
    if is_exclusive && !host.has_connected && has_another_context(host, hosts, plan) {
        return Some(FailureCause::Refused);
    }

    let wanted = host.memory_for_step(plan) - ROUNDING_GIB;
    if job.memory.limit_gib.is_some_and(|limit| wanted > limit) {
        return Some(FailureCause::OverMemoryLimit);
    }

    let others = hosts.iter().filter(|other| other.job != host.job);
    let running = others.filter(|other| other.is_running());
    let taken: f64 = running.map(|other| other.memory_gib).sum();
    if taken + wanted > plan.devices[job.device].memory_gib {
        return Some(FailureCause::OutOfMemory);
    }
    None
}

fn has_another_context(
    host: &HostThread,
    hosts: &TiSlice<HostId, HostThread>,
    plan: &SimulationPlan,
) -> bool {
    let mut strangers = hosts.iter().filter(|other| other.context != host.context);

    // The MPS server starts with its first client, and keeps its context when that has gone.
    strangers.any(|other| {
        let has_started_server = other.has_connected && plan.jobs[other.job].is_client;
        has_started_server || other.is_running()
    })
}

/// The hosts that a fault of `culprit` stops besides that one.
pub fn bystanders_of_fault(
    culprit: HostId,
    hosts: &TiSlice<HostId, HostThread>,
    plan: &SimulationPlan,
) -> Vec<HostId> {
    // From driver 610, a memory fault stays within its static partition.
    if plan.scenario.mode == Mode::Partitions {
        return Vec::new();
    }

    let mut bystanders = Vec::new();
    for (id, host) in hosts.iter_enumerated() {
        if id != culprit && host.context == hosts[culprit].context && host.is_running() {
            bystanders.push(id);
        }
    }
    bystanders
}
