//! A process's CPU side: it launches a step's kernels without waiting, synchronizes, pauses, and begins again.

use std::collections::VecDeque;

use super::history::{History, KernelRun, Step};
use super::plan::Plan;
use crate::model::{Ns, Span};

/// From when a kernel is launched and its stream is free to when its blocks can start.
const START_LATENCY: Ns = 2_000;

#[derive(Default)]
pub struct Stream {
    pub priority: i32,
    /// Indexes into the history's kernels. The first is the one that runs, or is next to.
    waiting: VecDeque<usize>,
    /// These are of that first kernel.
    pub launched_at: Ns,
    pub ready_at: Ns,
    pub unplaced: u32,
    pub running: u32,
}

impl Stream {
    pub fn kernel(&self) -> Option<usize> {
        self.waiting.front().copied()
    }

    fn turn_to_next(&mut self, now: Ns, plan: &Plan, history: &History) {
        let next = self.kernel().map(|kernel| &history.kernels[kernel]);
        self.launched_at = next.map_or(Ns::MAX, |kernel| kernel.call.end);
        self.ready_at = self.launched_at.max(now).saturating_add(START_LATENCY);
        self.unplaced = next.map_or(0, |kernel| kernel.launch(plan).shape.grid[0]);
    }
}

pub struct Host {
    pub job: usize,
    pub context: usize,
    pub streams: Vec<Stream>,
    steps_begun: u32,
    /// An index into the history's steps.
    step: usize,
    random: u64,
}

impl Host {
    pub fn start(job: usize, plan: &Plan, history: &mut History) -> Self {
        let (program, mut streams) = (&plan.jobs[job].program, Vec::<Stream>::new());
        for launch in &program.launches {
            streams.resize_with(
                streams.len().max(usize::from(launch.stream) + 1),
                Stream::default,
            );
            streams[usize::from(launch.stream)].priority = launch.priority;
        }
        let random = u64::from(plan.scenario.seed.unwrap_or(1)) << 32 | job as u64;
        let mut host = Self {
            job,
            context: plan.context_of(job),
            streams,
            steps_begun: 0,
            step: 0,
            random,
        };
        host.begin_step(program.start, plan, history);
        host
    }

    fn begin_step(&mut self, start: Ns, plan: &Plan, history: &mut History) {
        let (program, first_kernel, mut now) =
            (&plan.jobs[self.job].program, history.kernels.len(), start);
        for &index in &program.order {
            let launch = &program.launches[index];
            let begin = now + launch.delay;
            now = begin + self.jittered(program.launch, plan).ceil() as Ns;
            self.streams[usize::from(launch.stream)]
                .waiting
                .push_back(history.kernels.len());
            let (call, block_time) = (Span::new(begin, now), self.jittered(launch.time, plan));
            history.kernels.push(KernelRun {
                job: self.job,
                launch: index,
                call,
                span: Span::new(Ns::MAX, Ns::MAX),
                block_time,
            });
        }
        (self.step, self.steps_begun) = (history.steps.len(), self.steps_begun + 1);
        history.steps.push(Step {
            job: self.job,
            first_kernel,
            span: Span::new(start, now),
        });
        self.streams
            .iter_mut()
            .for_each(|stream| stream.turn_to_next(start, plan, history));
    }

    pub fn end_kernel(&mut self, stream: usize, now: Ns, plan: &Plan, history: &mut History) {
        let (program, ended) = (
            &plan.jobs[self.job].program,
            self.streams[stream].waiting.pop_front(),
        );
        ended
            .into_iter()
            .for_each(|kernel| history.kernels[kernel].span.end = now);
        self.streams[stream].turn_to_next(now, plan, history);
        if self.streams.iter().all(|stream| stream.waiting.is_empty()) {
            history.steps[self.step].span.end = now + program.sync;
            let next = now + program.sync + self.jittered(program.pause, plan) as Ns;
            if next < plan.scenario.duration.0
                && program.steps.is_none_or(|steps| self.steps_begun < steps)
            {
                self.begin_step(next, plan, history);
            }
        }
    }

    /// The generator is spelled out so that a seed means the same in every release.
    fn jittered(&mut self, time: Ns, plan: &Plan) -> f64 {
        self.random = self
            .random
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        let uniform = (self.random >> 40) as f64 / f64::from(1 << 23) - 1.0;
        time as f64 * (1.0 + plan.jitter * uniform)
    }
}
