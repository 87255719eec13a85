//! What a recorder would have noted about a simulation's GPUs, processes and MPS server.

use super::identities::{SERVER_PID, gpu_of, pid_of};
use crate::model::{
    Evidence, GpuInfo, PartitionId, ProcessInfo, SIMULATION_FORMAT, SeenClient, SeenMembership,
    SeenOutsideReason, SeenProcess, SeenServer, SeenServerId, SmPartition, Source, SourceGpuId,
    Span, Witness,
};
use crate::simulate::failure::FailureCause;
use crate::simulate::history::History;
use crate::simulate::ids::{DeviceId, JobId};
use crate::simulate::plan::{Device, SimulationPlan};
use crate::simulate::scenario::Mode;

/// Looks like a slash, but does not split a path.
const DIVISION_SLASH: &str = "\u{2215}";

const ILLEGAL_ADDRESS: &str = "A client's kernel used an illegal address";

/// The id by which MPS would list a job's static partition.
fn partition_label(job: JobId) -> String {
    job.index().to_string()
}

pub fn describe_source(source: &mut Source, plan: &SimulationPlan) {
    source.metadata.format = SIMULATION_FORMAT.into();
    source.metadata.scenario = Some(plan.scenario.to_saved());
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

pub fn add_server_and_partitions(source: &mut Source, plan: &SimulationPlan, history: &History) {
    if plan.scenario.mode.has_server() {
        let servers = &mut source.metadata.observed.servers;
        servers.insert(SeenServerId::FIRST, seen_server(plan, history));
    }

    let whole = Span::new(0, history.end());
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

/// The daemon starts the server when the first client connects.
fn seen_server(plan: &SimulationPlan, history: &History) -> SeenServer {
    let clients = plan.jobs.iter().filter(|job| job.is_client);
    let start = clients.map(|job| job.program.start).min().unwrap_or(0);

    let mut faults = Vec::new();
    for (&job, failure) in &history.failures {
        // A static partition keeps a fault from the server.
        let reaches_server = plan.jobs[job].is_client && plan.scenario.mode != Mode::Partitions;
        if failure.cause == FailureCause::OwnFault && reaches_server {
            faults.push((failure.time, ILLEGAL_ADDRESS.to_owned()));
        }
    }
    faults.sort();

    SeenServer {
        pid: SERVER_PID,
        lifetime: Span::new(start, history.end()),
        is_start_seen: start > 0,
        gpus: [SourceGpuId::FIRST].into(),
        faults,
        ..SeenServer::default()
    }
}

pub fn process_info(plan: &SimulationPlan, history: &History, id: JobId) -> ProcessInfo {
    let job = &plan.jobs[id];
    let seen = SeenProcess {
        lifetime: time_on_gpu(history, id),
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

/// A process that was refused never got there.
fn time_on_gpu(history: &History, id: JobId) -> Span {
    match history.failures.get(&id) {
        Some(failure) if failure.cause == FailureCause::Refused => {
            Span::new(failure.time, failure.time)
        }
        _ => history.lifetime_of(id),
    }
}

/// The value of `CUDA_MPS_PINNED_DEVICE_MEM_LIMIT`, which takes whole numbers.
fn memory_limit_setting(gib: f64) -> String {
    if gib.fract() == 0.0 {
        format!("0={gib}G")
    } else {
        format!("0={:.0}M", gib * 1_024.0)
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
        memory_limit: job.memory.limit_gib.map(memory_limit_setting),
        ..SeenClient::default()
    };
    if mode == Mode::Partitions {
        client.partition = Some(partition_label(id));
    }
    Some(SeenMembership::Client(client))
}
