//! The CPU side of a process: it launches a step's kernels, synchronizes, pauses, and begins again.
//!
//! A launch never waits for the GPU, so the times of all of a step's launches are worked out as
//! the step begins.
//!
//! ```text
//! CPU   [launch][launch]  waits           [sync]  pause  [launch]
//! GPU             [kernel    ][kernel    ]
//!       └──────────────── one step ────────────┘
//! ```

use typed_index_collections::TiVec;

use super::jitter::Jitter;
use super::stream::StreamQueue;
use crate::model::{Ns, Span};
use crate::simulate::failure::Failure;
use crate::simulate::history::{History, JobStep, LaunchedKernel};
use crate::simulate::ids::{JobId, StepId, StreamId};
use crate::simulate::plan::{SimulationPlan, StepProgram};

/// The span of a kernel until its first block starts.
const NOT_STARTED: Span = Span {
    start: Ns::MAX,
    end: Ns::MAX,
};

pub struct HostThread {
    pub job: JobId,
    /// See [`SimulationPlan::context_of`].
    pub context: JobId,
    pub streams: TiVec<StreamId, StreamQueue>,
    /// When its next step begins, until that has been checked for obstacles. There is no such
    /// check in a plan without hazards.
    pub unchecked_step: Option<Ns>,
    /// Whether its first step has passed that check.
    pub has_connected: bool,
    pub memory_gib: f64,
    steps_begun: u32,
    current_step: StepId,
    jitter: Jitter,
}

impl HostThread {
    /// Also begins the job's first step.
    pub fn start(job: JobId, plan: &SimulationPlan, history: &mut History) -> Self {
        let program = &plan.jobs[job].program;
        let mut host = Self {
            job,
            context: plan.context_of(job),
            streams: streams_of(program),
            unchecked_step: None,
            has_connected: false,
            memory_gib: 0.0,
            steps_begun: 0,
            current_step: StepId::FIRST,
            jitter: Jitter::new(job, plan),
        };

        host.begin_step(program.start, plan, history);
        host
    }

    pub fn has_launched_work(&self, now: Ns) -> bool {
        self.streams.iter().any(|stream| stream.launched_at <= now)
    }

    /// Whether it has connected to the GPU, and has neither ended nor failed.
    pub fn is_running(&self) -> bool {
        self.has_connected && self.streams.iter().any(|stream| !stream.kernels.is_empty())
    }

    /// The memory that it needs in all for its current step.
    pub fn memory_for_step(&self, plan: &SimulationPlan) -> f64 {
        let memory = &plan.jobs[self.job].memory;
        memory.first_gib + f64::from(self.steps_begun - 1) * memory.growth_gib
    }

    /// Lets the unchecked step go ahead.
    pub fn admit_step(&mut self, plan: &SimulationPlan, history: &mut History) {
        self.unchecked_step = None;
        self.has_connected = true;
        self.memory_gib = self.memory_for_step(plan);
        history.steps[self.current_step].memory_gib = self.memory_gib;
    }

    /// Ends the process, with its step and all its kernels. Its waves are the caller's to end.
    pub fn fail(&mut self, failure: Failure, plan: &SimulationPlan, history: &mut History) {
        let cut = |span: Span| Span::new(span.start.min(failure.time), failure.time);

        for stream in &mut self.streams {
            for kernel in stream.kernels.drain(..) {
                history.kernels[kernel].span = cut(history.kernels[kernel].span);
            }
            stream.take_up_first(failure.time, plan, history);
        }

        let step = &mut history.steps[self.current_step];
        step.span = cut(step.span);
        step.is_cut_short = true;

        self.unchecked_step = None;
        history.failures.insert(self.job, failure);
    }

    fn begin_step(&mut self, start: Ns, plan: &SimulationPlan, history: &mut History) {
        let program = &plan.jobs[self.job].program;
        let first_kernel = history.kernels.next_key();

        let mut now = start;
        for &launch_id in &program.order {
            let launch = &program.launches[launch_id];
            let call_start = now + launch.delay;
            now = call_start + self.jitter.vary(program.launch_time).ceil() as Ns;

            let kernel = history.kernels.push_and_get_key(LaunchedKernel {
                job: self.job,
                launch: launch_id,
                call: Span::new(call_start, now),
                span: NOT_STARTED,
                block_time: self.jitter.vary(launch.block_time),
            });
            self.streams[launch.stream].kernels.push_back(kernel);
        }

        self.steps_begun += 1;
        self.current_step = history.steps.push_and_get_key(JobStep {
            job: self.job,
            first_kernel,
            span: Span::new(start, now),
            is_cut_short: false,
            memory_gib: 0.0,
        });
        self.unchecked_step = plan.has_hazards().then_some(start);

        for stream in &mut self.streams {
            stream.take_up_first(start, plan, history);
        }
    }

    /// Notes that blocks of a stream's first kernel have ended, which may end the whole step.
    pub fn end_blocks(
        &mut self,
        stream: StreamId,
        blocks: u32,
        now: Ns,
        plan: &SimulationPlan,
        history: &mut History,
    ) {
        let stream = &mut self.streams[stream];
        stream.running_blocks -= blocks;
        if stream.running_blocks > 0 || stream.unplaced_blocks > 0 {
            return;
        }

        if let Some(kernel) = stream.kernels.pop_front() {
            history.kernels[kernel].span.end = now;
        }
        stream.take_up_first(now, plan, history);

        if self.streams.iter().all(|stream| stream.kernels.is_empty()) {
            self.end_step(now, plan, history);
        }
    }

    /// Also begins the next step, if there is to be one.
    fn end_step(&mut self, now: Ns, plan: &SimulationPlan, history: &mut History) {
        let program = &plan.jobs[self.job].program;
        let end = now + program.sync_time;
        history.steps[self.current_step].span.end = end;

        let next_start = end + self.jitter.vary(program.pause) as Ns;
        let has_steps_left = program
            .most_steps
            .is_none_or(|most| self.steps_begun < most);
        if has_steps_left && next_start < plan.scenario.duration.0 {
            self.begin_step(next_start, plan, history);
        }
    }
}

/// An empty queue for each stream up to the highest that the program uses.
fn streams_of(program: &StepProgram) -> TiVec<StreamId, StreamQueue> {
    let mut streams: TiVec<StreamId, StreamQueue> = TiVec::new();
    for launch in &program.launches {
        while streams.next_key() <= launch.stream {
            streams.push(StreamQueue::default());
        }
        streams[launch.stream].priority = launch.priority;
    }
    streams
}
