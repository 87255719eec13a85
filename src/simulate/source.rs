//! A run as an ordinary source, made through the same builder as every other.

use super::Mode;
use super::counters::add_counters;
use super::history::History;
use super::plan::Plan;
use crate::model::{
    Detail, EventKind, EventType, EventTypeId, Evidence, GpuInfo, MpsStanding, ProcessInfo,
    RangeKind, SIMULATION_FORMAT, SeenClient, SeenProcess, SeenServer, SmPartition, Source,
    SourceBuilder, Span, Stream, TrackKey, TrackKind, Witness,
};

const SERVER_PID: u32 = 1_000;

fn pid_of(job: usize) -> u32 {
    SERVER_PID + 1 + job as u32
}

pub fn source(plan: &Plan, history: &History) -> Source {
    let mut builder = SourceBuilder::default();
    let end = history
        .steps
        .iter()
        .map(|step| step.span.end)
        .max()
        .unwrap_or(1);
    let source = &mut builder.source;
    (source.format, source.scenario) = (SIMULATION_FORMAT.into(), Some(plan.scenario.to_toml()));
    (source.resolution, source.counts_from_start) = (1, true);
    source.path = plan
        .scenario
        .title
        .as_deref()
        .unwrap_or("Simulation")
        .replace('/', "\u{2215}")
        .into();
    for (number, device) in (0..).zip(&plan.devices) {
        builder.add_gpu(GpuInfo {
            index: Some(0),
            name: Some(device.mig_slices.map_or(plan.gpu.name.into(), |slices| {
                format!("{} MIG {slices}g", plan.gpu.name)
            })),
            sm_count: Some(device.sms.len() as u32),
            capability: Some(plan.gpu.capability),
            instance: device.mig_slices.map(|_| number),
            is_simulated: true,
            ..GpuInfo::default()
        });
    }
    add_server(&mut builder.source, plan, Span::new(0, end));
    for job in 0..plan.jobs.len() {
        add_process(&mut builder, plan, history, job);
        add_events(&mut builder, plan, history, job);
    }
    for &(context, turn) in history.turns.iter().filter(|(_, turn)| turn.duration() > 0) {
        let (pid, name) = match plan.jobs[context].is_client {
            true => (SERVER_PID, "MPS server"),
            false => (
                pid_of(context),
                plan.scenario.processes[context].name.as_str(),
            ),
        };
        let track = builder.track(TrackKey {
            kind: TrackKind::Turns { pid, context: 1 },
            process: None,
            gpu: Some(0.into()),
        });
        let type_id = named_type(&mut builder, EventKind::Turn, name);
        builder.add_event(track, turn, type_id, 0);
    }
    add_counters(&mut builder, plan, history, end);
    builder.finish().unwrap_or_default()
}

fn named_type(builder: &mut SourceBuilder, kind: EventKind, name: &str) -> EventTypeId {
    let name = builder.source.names.intern(name);
    builder.event_type(EventType {
        kind,
        name,
        detail: Detail::None,
    })
}

fn add_server(source: &mut Source, plan: &Plan, whole: Span) {
    if plan.scenario.mode.has_server() {
        let server = SeenServer {
            pid: SERVER_PID,
            lifetime: whole,
            gpus: [0.into()].into(),
            ..SeenServer::default()
        };
        source.observed.servers.insert(0.into(), server);
    }
    for (index, job) in plan
        .jobs
        .iter()
        .enumerate()
        .filter(|(_, job)| job.is_client && plan.scenario.mode == Mode::Partitions)
    {
        let name = Some(plan.scenario.processes[index].name.clone());
        let partition = SmPartition {
            gpu: 0.into(),
            id: index.to_string(),
            name,
            sm_count: job.sms.len() as u32,
            span: whole,
        };
        source.observed.partitions.insert(index.into(), partition);
    }
}

fn add_process(builder: &mut SourceBuilder, plan: &Plan, history: &History, index: usize) {
    let (job, mode) = (&plan.jobs[index], plan.scenario.mode);
    let client = SeenClient {
        witnesses: [Witness::Daemon].into(),
        server: Some(0.into()),
        server_cap: Some(100.0),
        is_server_cap_sure: true,
        is_environment_read: true,
        own_cap: job.cap,
        partition: (mode == Mode::Partitions).then(|| index.to_string()),
        ..SeenClient::default()
    };
    let outside = MpsStanding::Outside {
        evidence: Evidence::Recorded,
        reason: "The daemon does not list it among its clients.".into(),
    };
    let seen = SeenProcess {
        lifetime: Span::hull_of(
            history
                .steps
                .iter()
                .filter(|step| step.job == index)
                .map(|step| step.span),
        )
        .unwrap_or_default(),
        has_ended: true,
        gpus: [job.device.into()].into(),
        is_traced: true,
        mps: mode.has_server().then_some(if job.is_client {
            MpsStanding::Client(client)
        } else {
            outside
        }),
        ..SeenProcess::default()
    };
    let name = Some(plan.scenario.processes[index].name.clone());
    builder.add_process(ProcessInfo {
        pid: Some(pid_of(index)),
        name,
        seen: Some(seen),
        ..ProcessInfo::default()
    });
}

fn add_events(builder: &mut SourceBuilder, plan: &Plan, history: &History, job: usize) {
    let (program, thread) = (&plan.jobs[job].program, i64::from(pid_of(job)));
    let mut lanes = Vec::new();
    for launch in &program.launches {
        // CUPTI numbers the default stream 7, and the program's own from 13.
        let id = if launch.stream == 0 {
            7
        } else {
            12 + i64::from(launch.stream)
        };
        let kind = TrackKind::Work(Stream {
            id,
            context: 1,
            green_context: None,
        });
        let track = builder.track(TrackKey {
            kind,
            process: Some(job.into()),
            gpu: Some(plan.jobs[job].device.into()),
        });
        builder.describe_track(track, Some(launch.priority), None);
        let name = builder.source.names.intern_kernel(&launch.name);
        lanes.push((
            track,
            builder.event_type(EventType {
                kind: EventKind::Kernel,
                name,
                detail: Detail::Launch(launch.shape),
            }),
        ));
    }
    let [ranges, calls] = [
        TrackKind::Ranges {
            kind: RangeKind::Nvtx,
            thread,
        },
        TrackKind::Calls { thread },
    ]
    .map(|kind| {
        builder.track(TrackKey {
            kind,
            process: Some(job.into()),
            gpu: None,
        })
    });
    let [launch, sync] = ["cudaLaunchKernel", "cudaDeviceSynchronize"]
        .map(|name| named_type(builder, EventKind::Call, name));
    let mut correlation = 0;
    for (number, step) in (1..).zip(history.steps.iter().filter(|step| step.job == job)) {
        let kernels = &history.kernels[step.first_kernel..][..program.order.len()];
        for kernel in kernels {
            correlation += 1;
            builder.add_event(
                lanes[kernel.launch].0,
                kernel.span,
                lanes[kernel.launch].1,
                correlation,
            );
            builder.add_event(calls, kernel.call, launch, correlation);
        }
        correlation += 1;
        builder.add_event(
            calls,
            Span::new(kernels[kernels.len() - 1].call.end, step.span.end),
            sync,
            correlation,
        );
        let phases = program.phases.iter().map(|(name, part)| {
            (
                name.clone(),
                kernels[part.start].call.hull(kernels[part.end - 1].call),
            )
        });
        for (name, span) in [(format!("{} {number}", program.step_name), step.span)]
            .into_iter()
            .chain(phases)
        {
            let type_id = named_type(builder, EventKind::Range, &name);
            builder.add_event(ranges, span, type_id, 0);
        }
    }
}
