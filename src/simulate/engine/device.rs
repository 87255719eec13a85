//! The event loop: whose turn it is, which blocks start, and how fast they run.

use super::history::{History, Load, Wave};
use super::host::Host;
use super::plan::Plan;
use super::sms::Sms;
use super::{Fault, Place};
use crate::model::{HOUR, Ns, Span};
use crate::text::duration;

const MOST_KERNELS: usize = 300_000;
/// In SMs, streams and waves looked at. It keeps a run to seconds and to some hundred megabytes.
const MOST_EFFORT: usize = 120_000_000;
const EFFORT_OF_EVENT: usize = 50;

/// A wave that is on the SMs, or was when its context was switched out.
struct Running {
    /// An index into the history's waves.
    wave: usize,
    host: usize,
    stream: usize,
    blocks: u32,
    /// The bytes per nanosecond that one block asks for.
    appetite: f64,
    time_left: f64,
    speed: f64,
}

struct Context {
    id: usize,
    sms: Sms,
    /// The smallest appetite first.
    waves: Vec<Running>,
}

struct Engine<'a> {
    plan: &'a Plan,
    history: &'a mut History,
    device: usize,
    hosts: Vec<Host>,
    contexts: Vec<Context>,
    /// An index into `contexts`.
    holder: usize,
    turn_start: Ns,
    quantum_end: Ns,
    now: Ns,
    effort: usize,
}

/// MIG instances share nothing, so each device runs by itself.
pub fn run(plan: &Plan) -> Result<History, Fault> {
    let (mut history, mut effort) = (History::default(), 0);
    for device in 0..plan.devices.len() {
        let jobs = (0..plan.jobs.len()).filter(|&job| plan.jobs[job].device == device);
        let hosts: Vec<_> = jobs
            .map(|job| Host::start(job, plan, &mut history))
            .collect();
        let leaders = hosts.iter().filter(|host| host.context == host.job);
        let contexts = leaders
            .map(|host| Context {
                id: host.context,
                sms: Sms::new(plan),
                waves: Vec::new(),
            })
            .collect();
        let mut engine = Engine {
            plan,
            history: &mut history,
            device,
            hosts,
            contexts,
            holder: 0,
            turn_start: 0,
            quantum_end: plan.quantum,
            now: 0,
            effort,
        };
        engine.run()?;
        effort = engine.effort;
    }
    Ok(history)
}

impl Engine<'_> {
    fn run(&mut self) -> Result<(), Fault> {
        loop {
            self.pass_the_gpu_on();
            self.start_blocks();
            let bandwidth = self.share_bandwidth();
            let Some(next) = self.next_event() else { break };
            if self.history.kernels.len() > MOST_KERNELS || self.effort > MOST_EFFORT || next > HOUR
            {
                let cause = format!(
                    "the scenario is too large: it passed the simulator's limits {} in. Shorten `duration`, or use fewer kernels and blocks",
                    duration(self.now)
                );
                return Err(Place::default().fault("duration", cause));
            }
            self.advance(next, bandwidth);
        }
        self.end_turn();
        Ok(())
    }

    fn has_work(&self, context: usize) -> bool {
        let hosts = self
            .hosts
            .iter()
            .filter(|host| host.context == self.contexts[context].id);
        hosts
            .flat_map(|host| &host.streams)
            .any(|stream| stream.launched_at <= self.now)
    }

    /// Round robin, when the quantum ends or as soon as the holder has nothing launched.
    fn pass_the_gpu_on(&mut self) {
        let (count, quantum) = (self.contexts.len(), self.plan.quantum);
        if count == 1 || (self.now < self.quantum_end && self.has_work(self.holder)) {
            return;
        }
        self.effort += count * count;
        if let Some(next) = (1..count)
            .map(|ahead| (self.holder + ahead) % count)
            .find(|&other| self.has_work(other))
        {
            self.end_turn();
            self.now += self.plan.switch_cost;
            (self.holder, self.turn_start, self.quantum_end) = (next, self.now, self.now + quantum);
        } else if self.now >= self.quantum_end {
            self.quantum_end += ((self.now - self.quantum_end) / quantum + 1) * quantum;
        }
    }

    fn end_turn(&mut self) {
        let turn = (
            self.contexts[self.holder].id,
            Span::new(self.turn_start, self.now),
        );
        self.history
            .turns
            .extend((self.contexts.len() > 1).then_some(turn));
    }

    /// Kernels go by their stream's priority, and then by how long they have been ready.
    fn start_blocks(&mut self) {
        let (plan, context, mut ready) = (self.plan, &mut self.contexts[self.holder], Vec::new());
        for (host, own) in self.hosts.iter().enumerate() {
            self.effort += own.streams.len();
            let streams = own.streams.iter().enumerate();
            let due = streams.filter(|(_, queue)| {
                own.context == context.id && queue.unplaced > 0 && queue.ready_at <= self.now
            });
            ready.extend(due.filter_map(|(stream, queue)| {
                Some((
                    queue.priority,
                    queue.ready_at,
                    host,
                    stream,
                    queue.kernel()?,
                ))
            }));
        }
        ready.sort_unstable();
        let mut claimed = vec![false; plan.sm_count as usize];
        for (.., host, stream, kernel) in ready {
            let (run, queue) = (
                &mut self.history.kernels[kernel],
                &mut self.hosts[host].streams[stream],
            );
            let (launch, job) = (run.launch(plan), (run.job, &plan.jobs[run.job]));
            let places = context
                .sms
                .place(job, launch.block, queue.unplaced, &claimed);
            let blocks: u32 = places.iter().map(|&(_, count)| u32::from(count)).sum();
            (queue.unplaced, queue.running) = (queue.unplaced - blocks, queue.running + blocks);
            self.effort += claimed.len();
            if blocks > 0 {
                run.span.start = run.span.start.min(self.now);
                let (wave, appetite) = (
                    self.history.waves.len(),
                    f64::from(launch.bytes) / run.block_time,
                );
                let position = context
                    .waves
                    .partition_point(|other| other.appetite <= appetite);
                context.waves.insert(
                    position,
                    Running {
                        wave,
                        host,
                        stream,
                        blocks,
                        appetite,
                        time_left: run.block_time,
                        speed: 1.0,
                    },
                );
                self.history.waves.push(Wave {
                    kernel,
                    span: Span::new(self.now, self.now),
                    places,
                });
            }
            if queue.unplaced > 0 {
                context.sms.claim(job, &mut claimed);
                if !claimed[plan.devices[self.device].sms.clone()].contains(&false) {
                    break;
                }
            }
        }
    }

    /// A block gets what it asks for, or else an equal part of what more modest ones leave. Returns the share used.
    fn share_bandwidth(&mut self) -> f64 {
        let (waves, whole) = (
            &mut self.contexts[self.holder].waves,
            self.plan.devices[self.device].bandwidth,
        );
        let (mut left, mut blocks) = (whole, waves.iter().map(|wave| wave.blocks).sum::<u32>());
        self.effort += EFFORT_OF_EVENT + waves.len();
        for wave in waves {
            let granted = wave.appetite.min(left / f64::from(blocks));
            wave.speed = if wave.appetite > 0.0 {
                granted / wave.appetite
            } else {
                1.0
            };
            (left, blocks) = (
                left - granted * f64::from(wave.blocks),
                blocks - wave.blocks,
            );
        }
        1.0 - left / whole
    }

    fn next_event(&self) -> Option<Ns> {
        let waves = &self.contexts[self.holder].waves;
        let ends = waves
            .iter()
            .map(|wave| self.now.saturating_add(wave.ends_in()));
        let streams = self
            .hosts
            .iter()
            .flat_map(|host| &host.streams)
            .filter(|stream| stream.kernel().is_some());
        let arrivals = streams
            .flat_map(|stream| [stream.launched_at, stream.ready_at])
            .filter(|&time| time > self.now);
        ends.chain(arrivals)
            .chain((self.contexts.len() > 1 && !waves.is_empty()).then_some(self.quantum_end))
            .min()
    }

    fn advance(&mut self, to: Ns, bandwidth: f64) {
        let (plan, context, span) = (
            self.plan,
            &mut self.contexts[self.holder],
            Span::new(self.now, to),
        );
        if !context.waves.is_empty() {
            let sms = context.sms.busy_count as f32 / plan.devices[self.device].sms.len() as f32;
            self.history.loads.push(Load {
                device: self.device,
                span,
                sms,
                bandwidth: bandwidth as f32,
            });
        }
        self.now = to;
        context.waves.retain_mut(|running| {
            if running.ends_in() > span.duration() {
                running.time_left -= span.duration() as f64 * running.speed;
                return true;
            }
            let (wave, host) = (
                &mut self.history.waves[running.wave],
                &mut self.hosts[running.host],
            );
            wave.span.end = to;
            context.sms.release(
                host.job,
                self.history.kernels[wave.kernel].launch(plan).block,
                &wave.places,
            );
            let stream = &mut host.streams[running.stream];
            stream.running -= running.blocks;
            if stream.running + stream.unplaced == 0 {
                host.end_kernel(running.stream, to, plan, self.history);
            }
            false
        });
    }
}

impl Running {
    fn ends_in(&self) -> Ns {
        ((self.time_left / self.speed).ceil() as Ns).max(1)
    }
}
