//! The loop over one device's events: whose turn it is, which blocks start, and when they end.
//!
//! Only the context that holds the device runs. The waves of the others stand still, and go on in
//! their context's next turn.

use typed_index_collections::{TiSlice, TiVec};

use super::context::{GpuContext, RunningWave};
use super::failures::{bystanders_of_fault, obstacle_to_step};
use super::host::HostThread;
use crate::model::{HOUR, Ns, Span, define_id};
use crate::simulate::failure::{Failure, FailureCause};
use crate::simulate::fault::{Fault, KeyPath};
use crate::simulate::history::{ContextTurn, DeviceLoad, History, Wave};
use crate::simulate::ids::{DeviceId, HostId, KernelId, SmId, StreamId};
use crate::simulate::plan::SimulationPlan;
use crate::text::duration;

const MOST_KERNELS: usize = 300_000;
/// Effort counts the SMs, streams and waves that were looked at. This limit keeps a simulation to
/// seconds, and to some hundred megabytes.
const MOST_EFFORT: usize = 120_000_000;
const EFFORT_OF_EVENT: usize = 50;

define_id! {
    /// One of a device's contexts, in the order in which they take turns.
    GpuContextId(usize)
}

/// A kernel with blocks that could start. The order of the fields is the order in which kernels
/// get SMs: by their stream's priority, and then by how long they have been ready.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ReadyKernel {
    priority: i32,
    ready_at: Ns,
    host: HostId,
    stream: StreamId,
    kernel: KernelId,
}

pub struct DeviceEngine<'a> {
    plan: &'a SimulationPlan,
    device: DeviceId,
    history: &'a mut History,
    /// The effort spent on this device and those before it.
    effort: &'a mut usize,
    hosts: TiVec<HostId, HostThread>,
    contexts: TiVec<GpuContextId, GpuContext>,
    holder: GpuContextId,
    turn_start: Ns,
    quantum_end: Ns,
    now: Ns,
}

impl<'a> DeviceEngine<'a> {
    pub fn new(
        plan: &'a SimulationPlan,
        device: DeviceId,
        history: &'a mut History,
        effort: &'a mut usize,
    ) -> Self {
        let mut hosts = TiVec::new();
        let mut contexts = TiVec::new();
        for (id, job) in plan.jobs.iter_enumerated() {
            if job.device != device {
                continue;
            }

            hosts.push(HostThread::start(id, plan, history));
            if plan.context_of(id) == id {
                contexts.push(GpuContext::new(id, plan));
            }
        }

        Self {
            plan,
            device,
            history,
            effort,
            hosts,
            contexts,
            holder: GpuContextId::FIRST,
            turn_start: 0,
            quantum_end: plan.quantum,
            now: 0,
        }
    }

    pub fn run(mut self) -> Result<(), Fault> {
        let bandwidth = self.plan.devices[self.device].bandwidth;

        loop {
            let failure_count = self.history.failures.len();
            self.pass_the_gpu_on();
            self.check_due_steps();
            self.start_blocks();
            self.raise_fault();

            // The holder may have failed, and must then pass the GPU on.
            if self.history.failures.len() > failure_count {
                continue;
            }

            let context = &mut self.contexts[self.holder];
            let share_of_bandwidth = context.set_speeds(bandwidth, self.history);
            *self.effort += EFFORT_OF_EVENT + context.waves.len();

            let Some(next) = self.next_event() else { break };
            self.check_limits(next)?;
            self.record_load(next, share_of_bandwidth);
            self.advance_to(next);
        }

        self.record_turn();
        Ok(())
    }

    fn takes_turns(&self) -> bool {
        self.contexts.len() > 1
    }

    fn has_work(&self, context: GpuContextId) -> bool {
        let first_job = self.contexts[context].first_job;
        let mut hosts = self.hosts.iter();
        hosts.any(|host| host.context == first_job && host.has_launched_work(self.now))
    }

    /// Contexts go round robin. A turn ends with its quantum, or once nothing is launched.
    fn pass_the_gpu_on(&mut self) {
        if !self.takes_turns() || (self.now < self.quantum_end && self.has_work(self.holder)) {
            return;
        }

        let quantum = self.plan.quantum;
        *self.effort += self.contexts.len() * self.contexts.len();
        if let Some(next) = self.next_context_with_work() {
            self.record_turn();
            self.now += self.plan.switch_cost;
            self.holder = next;
            self.turn_start = self.now;
            self.quantum_end = self.now + quantum;
        } else if self.now >= self.quantum_end {
            // Nobody else wants the GPU, so the holder's quanta follow one another.
            let quanta_over = (self.now - self.quantum_end) / quantum + 1;
            self.quantum_end += quanta_over * quantum;
        }
    }

    fn next_context_with_work(&self) -> Option<GpuContextId> {
        let count = self.contexts.len();
        (1..count)
            .map(|ahead| GpuContextId::new((self.holder.index() + ahead) % count))
            .find(|&other| self.has_work(other))
    }

    fn record_turn(&mut self) {
        if self.takes_turns() {
            self.history.turns.push(ContextTurn {
                context: self.contexts[self.holder].first_job,
                span: Span::new(self.turn_start, self.now),
            });
        }
    }

    /// Admits the steps that have begun by now, or fails their processes, the earliest first.
    fn check_due_steps(&mut self) {
        let mut due = Vec::new();
        for (id, host) in self.hosts.iter_enumerated() {
            if let Some(start) = host.unchecked_step
                && start <= self.now
            {
                due.push((start, id));
            }
        }
        due.sort_unstable();

        for (time, id) in due {
            match obstacle_to_step(id, &self.hosts, self.plan) {
                Some(cause) => {
                    self.hosts[id].fail(Failure { time, cause }, self.plan, self.history);
                }
                None => self.hosts[id].admit_step(self.plan, self.history),
            }
        }
    }

    /// Stops a process whose blocks run at or after the time of its fault, and those it takes along.
    fn raise_fault(&mut self) {
        let is_due = |host: &HostId| self.fault_time(*host).is_some_and(|time| time <= self.now);
        let waves = self.contexts[self.holder].waves.iter();
        let Some(culprit) = waves.map(|wave| wave.host).find(is_due) else {
            return;
        };

        for bystander in bystanders_of_fault(culprit, &self.hosts, self.plan) {
            self.stop(bystander, FailureCause::OthersFault);
        }
        self.stop(culprit, FailureCause::OwnFault);
    }

    fn fault_time(&self, host: HostId) -> Option<Ns> {
        self.plan.jobs[self.hosts[host].job].program.fault_at
    }

    /// The host is one of the holder's.
    fn stop(&mut self, host: HostId, cause: FailureCause) {
        let time = self.now;
        let context = &mut self.contexts[self.holder];

        context.end_waves(|wave| wave.host == host, time, self.plan, self.history);
        self.hosts[host].fail(Failure { time, cause }, self.plan, self.history);
    }

    /// Gives SMs to the holder's ready kernels, one after the other.
    fn start_blocks(&mut self) {
        let device_sms = self.plan.devices[self.device].sms;
        let mut claimed = self.plan.per_sm(false);

        for ready in self.ready_kernels() {
            self.start_wave(&ready, &claimed);
            *self.effort += claimed.len();

            let host = &self.hosts[ready.host];
            if host.streams[ready.stream].unplaced_blocks == 0 {
                continue;
            }

            let sms = &self.contexts[self.holder].sms;
            sms.claim(host.job, &mut claimed);
            if device_sms.iter().all(|sm| claimed[sm]) {
                break;
            }
        }
    }

    fn ready_kernels(&mut self) -> Vec<ReadyKernel> {
        let holder = self.contexts[self.holder].first_job;

        let mut ready = Vec::new();
        for (host_id, host) in self.hosts.iter_enumerated() {
            *self.effort += host.streams.len();
            if host.context != holder {
                continue;
            }

            for (stream_id, stream) in host.streams.iter_enumerated() {
                if let Some(kernel) = stream.ready_kernel(self.now) {
                    ready.push(ReadyKernel {
                        priority: stream.priority,
                        ready_at: stream.ready_at,
                        host: host_id,
                        stream: stream_id,
                        kernel,
                    });
                }
            }
        }

        ready.sort_unstable();
        ready
    }

    /// Starts as many of a kernel's blocks as there is room for, outside the `claimed` SMs.
    fn start_wave(&mut self, ready: &ReadyKernel, claimed: &TiSlice<SmId, bool>) {
        let context = &mut self.contexts[self.holder];
        let stream = &mut self.hosts[ready.host].streams[ready.stream];
        let kernel = &mut self.history.kernels[ready.kernel];
        let launch = kernel.launch(self.plan);

        let places = context
            .sms
            .place(kernel.job, launch.block, stream.unplaced_blocks, claimed);
        let blocks: u32 = places.iter().map(|place| u32::from(place.count)).sum();
        if blocks == 0 {
            return;
        }

        stream.unplaced_blocks -= blocks;
        stream.running_blocks += blocks;
        kernel.span.start = kernel.span.start.min(self.now);

        let wave = self.history.waves.push_and_get_key(Wave {
            kernel: ready.kernel,
            span: Span::new(self.now, self.now),
            places,
        });
        let running = RunningWave {
            wave,
            host: ready.host,
            stream: ready.stream,
            blocks,
            compute: launch.compute,
            appetite: f64::from(launch.bytes) / kernel.block_time,
            time_left: kernel.block_time,
            speed: 1.0,
        };
        context.add_wave(running, self.history);
    }

    /// Nothing once all work is done.
    fn next_event(&self) -> Option<Ns> {
        let waves = &self.contexts[self.holder].waves;
        let wave_ends = waves
            .iter()
            .map(|wave| self.now.saturating_add(wave.ends_in()));

        let streams = self.hosts.iter().flat_map(|host| &host.streams);
        let arrivals = streams.filter_map(|stream| stream.next_arrival(self.now));

        let steps = self.hosts.iter().filter_map(|host| host.unchecked_step);
        let faults = waves.iter().filter_map(|wave| self.fault_time(wave.host));

        let next = wave_ends.chain(arrivals).chain(steps).chain(faults).min()?;
        let can_be_preempted = self.takes_turns() && !waves.is_empty();
        Some(if can_be_preempted {
            next.min(self.quantum_end)
        } else {
            next
        })
    }

    fn check_limits(&self, next_event: Ns) -> Result<(), Fault> {
        let is_within_limits = self.history.kernels.len() <= MOST_KERNELS
            && *self.effort <= MOST_EFFORT
            && next_event <= HOUR;
        if is_within_limits {
            return Ok(());
        }

        let reached = duration(self.now);
        let cause = format!(
            "the scenario is too large: it passed the simulator's limits {reached} in. Shorten \
             `duration`, or use fewer kernels and blocks"
        );
        Err(KeyPath::default().fault("duration", cause))
    }

    fn record_load(&mut self, until: Ns, share_of_bandwidth: f64) {
        let context = &self.contexts[self.holder];
        if context.waves.is_empty() {
            return;
        }

        let device_sms = self.plan.devices[self.device].sms.count;
        self.history.loads.push(DeviceLoad {
            device: self.device,
            span: Span::new(self.now, until),
            share_of_sms: context.sms.busy_count() as f32 / device_sms as f32,
            share_of_bandwidth: share_of_bandwidth as f32,
        });
    }

    /// Lets the holder's waves run until `time`, and takes those that end then off their SMs.
    fn advance_to(&mut self, time: Ns) {
        let elapsed = Span::new(self.now, time).duration();
        self.now = time;

        let context = &mut self.contexts[self.holder];
        let has_ended = |wave: &mut RunningWave| wave.ends_in() <= elapsed;
        for ended in context.end_waves(has_ended, time, self.plan, self.history) {
            let host = &mut self.hosts[ended.host];
            host.end_blocks(ended.stream, ended.blocks, time, self.plan, self.history);
        }

        for running in &mut context.waves {
            running.time_left -= elapsed as f64 * running.speed;
        }
    }
}
