//! A simulation as an ordinary source, made through the same builder as every other.
//!
//! The source's GPUs are in the order of the plan's devices, and its processes in that of the jobs.

use typed_index_collections::TiVec;

use super::counters::add_counters;
use super::history::{History, JobStep};
use super::ids::{DeviceId, JobId, LaunchId, StreamId};
use super::plan::{Device, KernelLaunch, Plan};
use super::scenario::Mode;
use crate::model::{
    Detail, EventKind, EventType, EventTypeId, Evidence, GpuInfo, MpsStanding, PartitionId,
    ProcessInfo, RangeKind, SIMULATION_FORMAT, SeenClient, SeenProcess, SeenServer, SeenServerId,
    SmPartition, Source, SourceBuilder, SourceGpuId, SourceProcessId, Span, Stream, TrackId,
    TrackKey, TrackKind, Witness,
};

const SERVER_PID: u32 = 1_000;
const NO_CORRELATION: u32 = 0;
/// Looks like a slash, but does not split a path.
const DIVISION_SLASH: &str = "\u{2215}";

pub fn build_source(plan: &Plan, history: &History) -> Source {
    let mut builder = SourceBuilder::default();
    describe_source(&mut builder.source, plan);

    for (id, device) in plan.devices.iter_enumerated() {
        builder.add_gpu(gpu_info(plan, id, device));
    }
    add_server_and_partitions(&mut builder.source, plan, Span::new(0, history.end()));

    for job in plan.jobs.keys() {
        builder.add_process(process_info(plan, history, job));

        let mut tracks = JobTracks::new(&mut builder, plan, job);
        for (number, step) in (1..).zip(history.steps_of(job)) {
            tracks.add_step(&mut builder, plan, history, step, number);
        }
    }

    add_turns(&mut builder, plan, history);
    for device in plan.devices.keys() {
        add_counters(&mut builder, plan, history, device, gpu_of(device));
    }

    // Every job launches at least one kernel, so the builder always has a source to give.
    builder.finish().unwrap_or_default()
}

fn gpu_of(device: DeviceId) -> SourceGpuId {
    SourceGpuId::new(device.index())
}

fn process_of(job: JobId) -> SourceProcessId {
    SourceProcessId::new(job.index())
}

fn pid_of(job: JobId) -> u32 {
    SERVER_PID + 1 + job.index() as u32
}

/// The id by which MPS would list a job's static partition.
fn partition_label(job: JobId) -> String {
    job.index().to_string()
}

fn describe_source(source: &mut Source, plan: &Plan) {
    source.format = SIMULATION_FORMAT.into();
    source.scenario = Some(plan.scenario.to_toml());
    source.resolution = 1;
    source.counts_from_start = true;

    // A source goes by the last part of its path.
    let title = plan.scenario.title.as_deref().unwrap_or("Simulation");
    source.path = title.replace('/', DIVISION_SLASH).into();
}

fn gpu_info(plan: &Plan, id: DeviceId, device: &Device) -> GpuInfo {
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

fn add_server_and_partitions(source: &mut Source, plan: &Plan, whole: Span) {
    if plan.scenario.mode.has_server() {
        let server = SeenServer {
            pid: SERVER_PID,
            lifetime: whole,
            gpus: [SourceGpuId::FIRST].into(),
            ..SeenServer::default()
        };
        source.observed.servers.insert(SeenServerId::FIRST, server);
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
            source.observed.partitions.insert(key, partition);
        }
    }
}

fn process_info(plan: &Plan, history: &History, id: JobId) -> ProcessInfo {
    let job = &plan.jobs[id];
    let steps = history.steps_of(id).map(|step| step.span);
    let seen = SeenProcess {
        lifetime: Span::hull_of(steps).unwrap_or_default(),
        has_ended: true,
        gpus: [gpu_of(job.device)].into(),
        is_traced: true,
        mps: mps_standing(plan, id),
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
fn mps_standing(plan: &Plan, id: JobId) -> Option<MpsStanding> {
    let job = &plan.jobs[id];
    let mode = plan.scenario.mode;
    if !mode.has_server() {
        return None;
    }
    if !job.is_client {
        return Some(MpsStanding::Outside {
            evidence: Evidence::Recorded,
            reason: "The daemon does not list it among its clients.".into(),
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
    Some(MpsStanding::Client(client))
}

fn add_turns(builder: &mut SourceBuilder, plan: &Plan, history: &History) {
    for turn in history.turns.iter().filter(|turn| turn.span.duration() > 0) {
        // The turns of MPS clients belong to their server.
        let job = &plan.jobs[turn.context];
        let pid = if job.is_client {
            SERVER_PID
        } else {
            pid_of(turn.context)
        };
        let name = if job.is_client {
            "MPS server"
        } else {
            &job.name
        };

        let track = builder.track(TrackKey {
            kind: TrackKind::Turns { pid, context: 1 },
            process: None,
            gpu: Some(SourceGpuId::FIRST),
        });
        let type_id = named_type(builder, EventKind::Turn, name);
        builder.add_event(track, turn.span, type_id, NO_CORRELATION);
    }
}

fn named_type(builder: &mut SourceBuilder, kind: EventKind, name: &str) -> EventTypeId {
    let name = builder.source.names.intern(name);
    builder.event_type(EventType {
        kind,
        name,
        detail: Detail::None,
    })
}

/// The tracks and event types that one job's steps are added with.
struct JobTracks {
    kernels: TiVec<LaunchId, KernelTrack>,
    ranges: TrackId,
    calls: TrackId,
    launch_call: EventTypeId,
    sync_call: EventTypeId,
    last_correlation: u32,
}

impl JobTracks {
    fn new(builder: &mut SourceBuilder, plan: &Plan, job: JobId) -> Self {
        let mut kernels = TiVec::new();
        for launch in &plan.jobs[job].program.launches {
            kernels.push(KernelTrack::new(builder, plan, job, launch));
        }

        let thread = i64::from(pid_of(job));
        let on_cpu = |kind| TrackKey {
            kind,
            process: Some(process_of(job)),
            gpu: None,
        };
        let nvtx = TrackKind::Ranges {
            kind: RangeKind::Nvtx,
            thread,
        };
        Self {
            kernels,
            ranges: builder.track(on_cpu(nvtx)),
            calls: builder.track(on_cpu(TrackKind::Calls { thread })),
            launch_call: named_type(builder, EventKind::Call, "cudaLaunchKernel"),
            sync_call: named_type(builder, EventKind::Call, "cudaDeviceSynchronize"),
            last_correlation: NO_CORRELATION,
        }
    }

    fn next_correlation(&mut self) -> u32 {
        self.last_correlation += 1;
        self.last_correlation
    }

    fn add_step(
        &mut self,
        builder: &mut SourceBuilder,
        plan: &Plan,
        history: &History,
        step: &JobStep,
        number: u32,
    ) {
        let program = &plan.jobs[step.job].program;
        let kernels = history.kernels_of(step, plan);

        for kernel in kernels {
            let correlation = self.next_correlation();
            let KernelTrack { track, type_id } = self.kernels[kernel.launch];
            builder.add_event(track, kernel.span, type_id, correlation);
            builder.add_event(self.calls, kernel.call, self.launch_call, correlation);
        }

        let last_launch = kernels[kernels.len() - 1].call;
        let waiting = Span::new(last_launch.end, step.span.end);
        let correlation = self.next_correlation();
        builder.add_event(self.calls, waiting, self.sync_call, correlation);

        let step_name = format!("{} {number}", program.step_name);
        self.add_range(builder, &step_name, step.span);
        for phase in &program.phases {
            let first_call = kernels[phase.positions.start].call;
            let last_call = kernels[phase.positions.end - 1].call;
            self.add_range(builder, &phase.name, first_call.hull(last_call));
        }
    }

    fn add_range(&self, builder: &mut SourceBuilder, name: &str, span: Span) {
        let type_id = named_type(builder, EventKind::Range, name);
        builder.add_event(self.ranges, span, type_id, NO_CORRELATION);
    }
}

/// The track and the event type of all the kernels of one launch.
#[derive(Clone, Copy)]
struct KernelTrack {
    track: TrackId,
    type_id: EventTypeId,
}

impl KernelTrack {
    fn new(builder: &mut SourceBuilder, plan: &Plan, job: JobId, launch: &KernelLaunch) -> Self {
        let stream = Stream {
            id: cupti_stream_id(launch.stream),
            context: 1,
            green_context: None,
        };
        let track = builder.track(TrackKey {
            kind: TrackKind::Work(stream),
            process: Some(process_of(job)),
            gpu: Some(gpu_of(plan.jobs[job].device)),
        });
        builder.describe_track(track, Some(launch.priority), None);

        let name = builder.source.names.intern_kernel(&launch.name);
        let type_id = builder.event_type(EventType {
            kind: EventKind::Kernel,
            name,
            detail: Detail::Launch(launch.shape),
        });
        Self { track, type_id }
    }
}

/// CUPTI numbers the default stream 7, and a program's own streams from 13.
fn cupti_stream_id(stream: StreamId) -> i64 {
    match stream.index() {
        0 => 7,
        own => 12 + own as i64,
    }
}
