//! What a recorder would have noted about a simulation's GPUs, processes and MPS server.

use super::identities::{SERVER_PID, gpu_of, pid_of};
use crate::model::{
    Evidence, GpuInfo, PartitionId, ProcessInfo, SIMULATION_FORMAT, SeenClient, SeenMembership,
    SeenOutsideReason, SeenProcess, SeenServer, SeenServerId, SmPartition, Source, SourceGpuId,
    Span, Witness,
};
use crate::simulate::history::History;
use crate::simulate::ids::{DeviceId, JobId};
use crate::simulate::plan::{Device, SimulationPlan};
use crate::simulate::scenario::Mode;

/// Looks like a slash, but does not split a path.
const DIVISION_SLASH: &str = "\u{2215}";

/// The id by which MPS would list a job's static partition.
fn partition_label(job: JobId) -> String {
    job.index().to_string()
}

pub fn describe_source(source: &mut Source, plan: &SimulationPlan) {
    source.metadata.format = SIMULATION_FORMAT.into();
    source.metadata.scenario = Some(plan.scenario.to_toml());
    source.metadata.resolution = 1;
    source.metadata.counts_from_start = true;

    // A source goes by the last part of its path.
    let title = plan.scenario.title.as_deref().unwrap_or("Simulation");
    source.path = title.replace('/', DIVISION_SLASH).into();
}

pub fn gpu_info(plan: &SimulationPlan, id: DeviceId, device: &Device) -> GpuInfo {
    let mut info = GpuInfo {
        index: Some(0),
        name: Some(plan.gpu.name.into()),
        sm_count: Some(device.sms.count as u32),
        capability: Some(plan.gpu.capability),
        is_simulated: true,
        ..GpuInfo::default()
    };

    if let Some(size) = device.mig_size {
        info.name = Some(format!("{} MIG {}g", plan.gpu.name, size.compute));
        info.instance = Some(id.index() as u32);
    }
    info
}

pub fn add_server_and_partitions(source: &mut Source, plan: &SimulationPlan, whole: Span) {
    if plan.scenario.mode.has_server() {
        let server = SeenServer {
            pid: SERVER_PID,
            lifetime: whole,
            gpus: [SourceGpuId::FIRST].into(),
            ..SeenServer::default()
        };
        source
            .metadata
            .observed
            .servers
            .insert(SeenServerId::FIRST, server);
    }

    for (id, job) in plan.jobs.iter_enumerated() {
        if plan.scenario.mode == Mode::Partitions && job.is_client {
            let partition = SmPartition {
                gpu: SourceGpuId::FIRST,
                id: partition_label(id),
                name: Some(job.name.clone()),
                sm_count: job.sms.count as u32,
                span: whole,
            };
            let key = PartitionId::new(id.index());
            source.metadata.observed.partitions.insert(key, partition);
        }
    }
}

pub fn process_info(plan: &SimulationPlan, history: &History, id: JobId) -> ProcessInfo {
    let job = &plan.jobs[id];
    let steps = history.steps_of(id).map(|step| step.span);
    let seen = SeenProcess {
        lifetime: Span::hull_of(steps).unwrap_or_default(),
        has_ended: true,
        gpus: [gpu_of(job.device)].into(),
        is_traced: true,
        mps: seen_membership(plan, id),
        ..SeenProcess::default()
    };

    ProcessInfo {
        pid: Some(pid_of(id)),
        name: Some(job.name.clone()),
        seen: Some(seen),
        ..ProcessInfo::default()
    }
}

/// What a recorder would have learned from the MPS daemon about a job.
fn seen_membership(plan: &SimulationPlan, id: JobId) -> Option<SeenMembership> {
    let job = &plan.jobs[id];
    let mode = plan.scenario.mode;
    if !mode.has_server() {
        return None;
    }
    if !job.is_client {
        return Some(SeenMembership::Outside {
            evidence: Evidence::Recorded,
            reason: SeenOutsideReason::NotAmongDaemonsClients.to_string(),
        });
    }

    let mut client = SeenClient {
        witnesses: [Witness::Daemon].into(),
        server: Some(SeenServerId::FIRST),
        server_cap: Some(100.0),
        is_server_cap_sure: true,
        is_environment_read: true,
        own_cap: job.cap,
        ..SeenClient::default()
    };
    if mode == Mode::Partitions {
        client.partition = Some(partition_label(id));
    }
    Some(SeenMembership::Client(client))
}
