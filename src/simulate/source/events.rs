//! The events that a profiler would have recorded: kernels, calls, NVTX ranges and turns.

use typed_index_collections::TiVec;

use super::identities::{SERVER_PID, gpu_of, pid_of, process_of};
use crate::model::{
    Detail, EventKind, EventType, EventTypeId, NO_CORRELATION, RangeKind, SourceBuilder,
    SourceGpuId, Span, TrackId, TrackKey, TrackKind,
};
use crate::simulate::failure::{Failure, FailureCause};
use crate::simulate::history::{FAILING_TIME, History, JobStep};
use crate::simulate::ids::{JobId, LaunchId};
use crate::simulate::plan::{KernelLaunch, SimulationPlan};

pub fn add_steps(
    builder: &mut SourceBuilder,
    plan: &SimulationPlan,
    history: &History,
    job: JobId,
) {
    let mut tracks = JobTracks::new(builder, plan, job);
    for (number, step) in (1..).zip(history.steps_of(job)) {
        tracks.add_step(builder, plan, history, step, number);
    }

    if let Some(&failure) = history.failures.get(&job) {
        tracks.add_failing_call(builder, failure);
    }
}

pub fn add_turns(builder: &mut SourceBuilder, plan: &SimulationPlan, history: &History) {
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
    fn new(builder: &mut SourceBuilder, plan: &SimulationPlan, job: JobId) -> Self {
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
        plan: &SimulationPlan,
        history: &History,
        step: &JobStep,
        number: u32,
    ) {
        let program = &plan.jobs[step.job].program;
        let kernels = history.kernels_of(step, plan);

        // Of a step that was cut short, only what had happened by then is added.
        for kernel in kernels.iter().filter(|it| it.call.end <= step.span.end) {
            let correlation = self.next_correlation();
            let KernelTrack { track, type_id } = self.kernels[kernel.launch];
            if kernel.span.duration() > 0 {
                builder.add_event(track, kernel.span, type_id, correlation);
            }
            builder.add_event(self.calls, kernel.call, self.launch_call, correlation);
        }

        let last_launch = kernels[kernels.len() - 1].call;
        if last_launch.end < step.span.end {
            let waiting = Span::new(last_launch.end, step.span.end);
            let correlation = self.next_correlation();
            builder.add_event(self.calls, waiting, self.sync_call, correlation);
        }

        let step_name = format!("{} {number}", program.step_name);
        self.add_range(builder, &step_name, step.span);
        for phase in &program.phases {
            let first_call = kernels[phase.positions.start].call;
            let last_call = kernels[phase.positions.end - 1].call;
            if first_call.start < step.span.end {
                let launching = first_call.hull(last_call).clipped(step.span);
                self.add_range(builder, &phase.name, launching);
            }
        }
    }

    /// The last call of a process that failed.
    fn add_failing_call(&mut self, builder: &mut SourceBuilder, failure: Failure) {
        let name = match failure.cause {
            FailureCause::OwnFault | FailureCause::OthersFault => "cudaGetLastError",
            FailureCause::OutOfMemory | FailureCause::OverMemoryLimit => "cudaMalloc",
            FailureCause::Refused => "cudaSetDevice",
        };

        let type_id = named_type(builder, EventKind::Call, name);
        let span = Span::new(failure.time, failure.time + FAILING_TIME);
        let correlation = self.next_correlation();
        builder.add_event(self.calls, span, type_id, correlation);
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
    fn new(
        builder: &mut SourceBuilder,
        plan: &SimulationPlan,
        job: JobId,
        launch: &KernelLaunch,
    ) -> Self {
        let track = builder.track(TrackKey {
            kind: TrackKind::Work(launch.traced_stream()),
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
