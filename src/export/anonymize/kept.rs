//! The list of what an anonymous export keeps of a source.
//!
//! Every type that holds text is built anew here, field by field and never with `..`. So a field
//! that is added to one of them cannot leak: this file does not compile until it says whether the
//! field is kept, scrubbed or dropped.

use std::path::PathBuf;

use super::arguments::with_anonymous_arguments;
use super::numbering::Numbering;
use super::profiled_kernels::anonymous_profiled_kernels;
use super::scrubber::Scrubber;
use crate::model::{
    CounterInfo, GpuInfo, MpsEvent, MpsRecord, Ns, Observed, ProcessInfo, RemoteClock, SeenClient,
    SeenMembership, SeenProcess, SeenServer, SmPartition, Source, SourceMetadata, WorkerInfo,
};

pub(super) fn anonymous_source(
    mut source: Source,
    path: PathBuf,
    scrubber: &mut Scrubber,
    user_ids: &mut Numbering<u64>,
) -> Source {
    for process in &mut source.processes {
        *process = anonymous_process(process.clone(), scrubber);
    }
    for counter in &mut source.counters {
        counter.info = anonymous_counter(counter.info.clone(), scrubber);
    }
    for record in &mut source.mps_records {
        *record = anonymous_mps_record(record.clone(), scrubber, user_ids);
    }

    let tracks = source.tracks.into_iter();
    let tracks = tracks
        .map(|track| with_anonymous_arguments(track, scrubber))
        .collect();

    Source {
        path,
        saved_in: None,
        exported_notes: Vec::new(),
        metadata: anonymous_metadata(source.metadata, scrubber),
        names: source.names.rewritten(|name| scrubber.event_name(name)),
        warnings: source.warnings.anonymized(),

        // These were made anonymous above.
        processes: source.processes,
        counters: source.counters,
        tracks,
        mps_records: source.mps_records,

        // Only a picture is made anonymous from a part, and it reads no other.
        part: source.part,

        // These hold only numbers.
        bounds: source.bounds,
        coverage: source.coverage,
        event_types: source.event_types,
    }
}

fn anonymous_metadata(metadata: SourceMetadata, scrubber: &Scrubber) -> SourceMetadata {
    let mut holder_names = metadata.holder_names;
    for name in holder_names.values_mut() {
        *name = scrubber.program(name).unwrap_or_default();
    }

    SourceMetadata {
        scenario: None,
        columns: Vec::new(),
        host: metadata.host.map(|host| scrubber.host(&host)),
        holder_names,
        gpus: metadata
            .gpus
            .into_iter()
            .map(|gpu| anonymous_gpu(gpu, scrubber))
            .collect(),
        observed: anonymous_observed(metadata.observed, scrubber),
        profiled_kernels: anonymous_profiled_kernels(metadata.profiled_kernels, scrubber),

        // These hold only numbers, or words of gpulanes itself.
        format: metadata.format,
        clock: metadata.clock,
        resolution: metadata.resolution,
        counts_from_start: metadata.counts_from_start,
        utc_offset: metadata.utc_offset,
        mps_clues: metadata.mps_clues,
        assumed_interval: metadata.assumed_interval,
    }
}

/// The UUID and the bus address are kept, since they say which sources shared a GPU.
fn anonymous_gpu(gpu: GpuInfo, scrubber: &Scrubber) -> GpuInfo {
    GpuInfo {
        host: gpu.host.map(|host| scrubber.host(&host)),
        index: gpu.index,
        name: gpu.name,
        uuid: gpu.uuid,
        uuid_start: gpu.uuid_start,
        bus: gpu.bus,
        sm_count: gpu.sm_count,
        capability: gpu.capability,
        instance: gpu.instance,
        memory_bytes: gpu.memory_bytes,
        power_limit_milliwatts: gpu.power_limit_milliwatts,
        is_simulated: gpu.is_simulated,
    }
}

fn anonymous_process(process: ProcessInfo, scrubber: &Scrubber) -> ProcessInfo {
    let mut thread_names = process.thread_names;
    for name in thread_names.values_mut() {
        *name = scrubber.text(name);
    }

    ProcessInfo {
        name: process.name.and_then(|name| scrubber.program(&name)),
        thread_names,
        seen: process.seen.map(anonymous_sighting),
        worker: process
            .worker
            .map(|worker| anonymous_worker(worker, scrubber)),
        task: process.task,
        pid: process.pid,
        rank: process.rank,
        world_size: process.world_size,
        is_several_processes: process.is_several_processes,
    }
}

fn anonymous_worker(worker: WorkerInfo, scrubber: &Scrubber) -> WorkerInfo {
    WorkerInfo {
        host: worker.host.map(|host| scrubber.host(&host)),
        id: worker.id,
        connected: worker.connected,
        departure: worker.departure,
    }
}

fn anonymous_sighting(seen: SeenProcess) -> SeenProcess {
    SeenProcess {
        mps: seen.mps.map(anonymous_standing),
        lifetime: seen.lifetime,
        has_ended: seen.has_ended,
        gpus: seen.gpus,
        is_traced: seen.is_traced,
        is_graphics_only: seen.is_graphics_only,
        incomplete: seen.incomplete,
    }
}

/// All of it is kept. Its texts are MPS settings, or words of gpulanes itself.
fn anonymous_standing(standing: SeenMembership) -> SeenMembership {
    match standing {
        SeenMembership::Outside { evidence, reason } => {
            SeenMembership::Outside { evidence, reason }
        }
        SeenMembership::Client(client) => SeenMembership::Client(SeenClient {
            witnesses: client.witnesses,
            server: client.server,
            server_cap: client.server_cap,
            is_server_cap_sure: client.is_server_cap_sure,
            is_environment_read: client.is_environment_read,
            own_cap: client.own_cap,
            priority: client.priority,
            memory_limit: client.memory_limit,
            partition: client.partition,
        }),
    }
}

fn anonymous_counter(info: CounterInfo, scrubber: &Scrubber) -> CounterInfo {
    CounterInfo {
        name: scrubber.text(&info.name),
        gpu: info.gpu,
        process: info.process,
        kind: info.kind,
        unit: info.unit,
    }
}

fn anonymous_observed(observed: Observed, scrubber: &Scrubber) -> Observed {
    let series_off = observed.series_off.iter().map(|line| scrubber.text(line));
    let remote_clock = observed.remote_clock.map(|clock| RemoteClock {
        watcher: scrubber.host(&clock.watcher),
        ahead: clock.ahead,
        error: clock.error,
    });

    let servers = observed.servers.into_iter();
    let servers = servers.map(|(id, server)| (id, anonymous_server(server, scrubber)));
    let partitions = observed.partitions.into_iter();
    let partitions = partitions.map(|(id, part)| (id, anonymous_partition(part, scrubber)));

    Observed {
        command: None,
        series_off: series_off.collect(),
        remote_clock,
        servers: servers.collect(),
        partitions: partitions.collect(),
    }
}

fn anonymous_server(server: SeenServer, scrubber: &Scrubber) -> SeenServer {
    let scrub = |(time, text): (Ns, String)| (time, scrubber.text(&text));

    SeenServer {
        settings: server.settings.into_iter().map(scrub).collect(),
        faults: server.faults.into_iter().map(scrub).collect(),
        pid: server.pid,
        lifetime: server.lifetime,
        is_start_seen: server.is_start_seen,
        is_end_seen: server.is_end_seen,
        gpus: server.gpus,
        caps: server.caps,
    }
}

fn anonymous_partition(partition: SmPartition, scrubber: &Scrubber) -> SmPartition {
    SmPartition {
        name: partition.name.map(|name| scrubber.text(&name)),
        gpu: partition.gpu,
        id: partition.id,
        sm_count: partition.sm_count,
        span: partition.span,
    }
}

fn anonymous_mps_record(
    record: MpsRecord,
    scrubber: &Scrubber,
    user_ids: &mut Numbering<u64>,
) -> MpsRecord {
    let mut renumber = |user_id| user_ids.number_of(user_id) as u64;

    let event = match record.event {
        MpsEvent::ClientArrived {
            pid,
            user,
            is_waiting,
        } => MpsEvent::ClientArrived {
            pid,
            user: user.map(renumber),
            is_waiting,
        },
        MpsEvent::ServerSpawnedFor { user } => MpsEvent::ServerSpawnedFor {
            user: renumber(user),
        },
        MpsEvent::Fault(text) => MpsEvent::Fault(scrubber.text(&text)),

        MpsEvent::DaemonStarted
        | MpsEvent::DaemonExited
        | MpsEvent::DefaultCap(_)
        | MpsEvent::ServerStarted
        | MpsEvent::ServerSeen
        | MpsEvent::ServerCap(_)
        | MpsEvent::ServesGpu(_)
        | MpsEvent::ServerExited
        | MpsEvent::ServerReady
        | MpsEvent::ClientLeft(_)
        | MpsEvent::ContextOpened
        | MpsEvent::ContextCount(_) => record.event,
    };

    MpsRecord {
        event,
        time: record.time,
        role: record.role,
        server: record.server,
    }
}
