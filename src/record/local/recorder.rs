//! The recorder's loop, which turns what its threads find out into chunks.
//!
//! # Threads
//!
//! Any source of data can block for good: a query hangs in the driver of a lost GPU, an MPS daemon
//! does not answer, /proc stalls on a process that is stuck. So each has a thread of its own, and
//! no thread is ever joined. All send to one bounded channel. The loop alone owns the recording's
//! state, and cuts a chunk from it a few times a second, whatever the threads do.
//!
//! ```text
//! two samplers for each GPU ──┐
//! the MPS poller ─────────────┤
//! a listener for each agent ──┼──> LoopMessage ──> Recorder ──> a chunk each period ──> sink
//! the command's waiter ───────┤
//! the caller's controls ──────┘
//! ```
//!
//! # The end
//!
//! A recording ends at its deadline, which a stop moves to the present, or when the command and
//! all its traced descendants have ended. A script may end before the programs that it started
//! have reached CUDA, so the command's end only begins a series of three waits:
//!
//! ```text
//!     CommandEnded           NoCudaStartPending        AllAgentsAccepted        no agent is left
//! ─────────┼─────────────────────────┼─────────────────────────┼─────────────────────────┼──>
//!           descendants may still     connections that are      traced descendants        the
//!           start CUDA                queued are accepted       run on                    end
//! ```
//!
//! After an interrupt the first wait is skipped, and the last is short.

use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

use super::chunk_builder::ChunkBuilder;
use super::clock::RecordingClock;
use super::command::RecordedCommand;
use super::cupti::{AgentSession, SessionEnd};
use super::injection::Injection;
use super::messages::{AgentId, LoopMessage, LoopSender};
use super::processes::ProcessTable;
use super::{details, mps_poller, procfs, sampling};
use crate::model::{Ns, SECOND};
use crate::record::control::{Control, relay_controls};
use crate::record::news::{Ending, News, NewsSink};
use crate::record::plan::RecordingPlan;
use crate::record::warnings::{RecordNotice, RecordWarning};
use crate::store::Chunk;

/// A kill of the recorder loses what came since the last chunk.
const CHUNK_PERIOD: Duration = Duration::from_millis(500);
const WATCHED_CHUNK_PERIOD: Duration = Duration::from_millis(200);
/// When the loop falls behind by this many messages, samplers wait, and agents drop and count.
const MOST_WAITING_MESSAGES: usize = 64;
/// How long the GPUs and the MPS daemon get to describe themselves before the command starts.
const LONGEST_START: Duration = Duration::from_secs(2);
/// How long the descendants of an interrupted command get to end after it.
const LONGEST_WAIT_AFTER_INTERRUPT: Duration = Duration::from_secs(2);
/// Nothing tells of the end of programs that a command has left, so they are looked for this often.
const LEFT_PROGRAMS_PERIOD: Duration = Duration::from_secs(1);
/// A GPU counts as silent after both this many sampling intervals and this much time.
const SILENT_AFTER_INTERVALS: Ns = 5;
const SILENT_AFTER: Ns = 3 * SECOND;

pub fn run(plan: &RecordingPlan, controls: Receiver<Control>, sink: NewsSink) -> Result<Ending> {
    let (channel, messages) = sync_channel(MOST_WAITING_MESSAGES);
    let sender = LoopSender::new(RecordingClock::start(), channel.clone());
    let hardware = sampling::start(plan.interval, &sender)?;

    let mut recorder = Recorder::new(plan, sink, sender, hardware.gpu_count);
    recorder.await_first_answers(&messages, hardware.gpu_count);

    if plan.has_command() {
        // A key that was pressed before the command exists cannot have reached it.
        if controls.try_iter().any(Control::asks_to_end) {
            bail!("interrupted before the command started");
        }
        recorder.start_command(hardware.cuda_major)?;
    }
    relay_controls(controls, move |control| {
        channel.send(LoopMessage::Control(control)).is_ok()
    });

    recorder.send_chunk()?;
    recorder.record_until_end(&messages)?;
    recorder.finish(&messages)
}

struct Recorder<'a, 'b> {
    plan: &'a RecordingPlan,
    sink: NewsSink<'b>,
    sender: LoopSender,
    builder: ChunkBuilder,
    processes: ProcessTable,
    /// The agents that are connected.
    agents: FxHashMap<AgentId, AgentSession>,
    /// Absent where kernels are not traced.
    injection: Option<Injection>,
    command: Option<RecordedCommand>,
    deadline: Option<Instant>,
    has_had_agent: bool,
    /// Whether the command has ended and no further agent is expected.
    ends_with_last_agent: bool,
    was_interrupted: bool,
    /// The caller's last order to stop, which says whether to wait for the command.
    stop: Option<Control>,
}

impl<'a, 'b> Recorder<'a, 'b> {
    fn new(
        plan: &'a RecordingPlan,
        sink: NewsSink<'b>,
        sender: LoopSender,
        gpu_count: usize,
    ) -> Self {
        let builder = ChunkBuilder::new(sender.clock, plan);
        let processes = ProcessTable::new(mps_poller::start(plan, gpu_count, &sender));
        let deadline = plan
            .duration
            .and_then(|duration| Instant::now().checked_add(duration));

        Self {
            plan,
            sink,
            sender,
            builder,
            processes,
            agents: FxHashMap::default(),
            injection: None,
            command: None,
            deadline,
            has_had_agent: false,
            ends_with_last_agent: false,
            was_interrupted: false,
            stop: None,
        }
    }

    /// Learns what is there before the command starts, to tell that apart from what it brings.
    fn await_first_answers(&mut self, messages: &Receiver<LoopMessage>, gpu_count: usize) {
        let began = Instant::now();

        while self.builder.gpus.cards_heard_from() < gpu_count || !self.processes.has_polled_mps() {
            let time_left = LONGEST_START.saturating_sub(began.elapsed());
            let Ok(message) = messages.recv_timeout(time_left) else {
                return;
            };
            self.receive(message);
        }
    }

    fn start_command(&mut self, cuda_major: Option<u32>) -> Result<()> {
        if self.plan.traces_kernels {
            let newest_cupti = self.builder.gpus.newest_cupti(cuda_major);
            match Injection::prepare(self.plan, newest_cupti, &self.sender) {
                Ok(injection) => self.injection = Some(injection),
                Err(error) => self.builder.warn(RecordWarning::InjectionFailed(error)),
            }
        }
        self.send_warnings()?;

        let command = RecordedCommand::start(self.plan, self.injection.as_ref(), &self.sender)?;
        self.command = Some(command);
        Ok(())
    }

    fn record_until_end(&mut self, messages: &Receiver<LoopMessage>) -> Result<()> {
        let period = if self.plan.is_watched {
            WATCHED_CHUNK_PERIOD
        } else {
            CHUNK_PERIOD
        };
        let mut chunk_due = Instant::now() + period;

        while !self.has_reached_end() {
            let wake_at = self.deadline_or_sooner(chunk_due);
            let time_left = wake_at.saturating_duration_since(Instant::now());
            if let Ok(message) = messages.recv_timeout(time_left) {
                self.receive(message);
            }

            if Instant::now() >= chunk_due || self.builder.draft.is_full() {
                chunk_due = Instant::now() + period;
                self.send_chunk()?;
            }
        }
        Ok(())
    }

    fn has_reached_end(&self) -> bool {
        let is_past_deadline = self.deadline.is_some_and(|at| Instant::now() >= at);
        is_past_deadline || (self.ends_with_last_agent && self.agents.is_empty())
    }

    fn receive(&mut self, message: LoopMessage) {
        let builder = &mut self.builder;
        let processes = &mut self.processes;

        match message {
            LoopMessage::DeviceDescribed(device, info) => {
                builder.gpus.describe_sampled(device, &info);
            }
            LoopMessage::Samples(device, samples) => {
                builder.gpus.hear_from(device, builder.clock.now());
                builder.add_device_samples(device, &samples);
            }
            LoopMessage::SlowSamples(device, samples) => {
                builder.add_device_samples(device, &samples);
            }
            LoopMessage::SeriesOff(series) => builder.note_series_off(series),
            LoopMessage::Processes(device, list) => {
                processes.receive_driver_list(builder, device, &list);
            }
            LoopMessage::TimeShares(device, shares) => {
                processes.receive_time_shares(builder, device, &shares);
            }
            LoopMessage::MpsPolled(poll) => processes.receive_poll(&builder.gpus, poll),
            LoopMessage::ProcessDetails(details) => self.pass_on(News::ProcessDetails(details)),

            LoopMessage::AgentConnected { agent, pid } => {
                self.has_had_agent = true;
                self.agents.insert(agent, AgentSession::new(pid));
            }
            LoopMessage::FromAgent(agent, message) => {
                if let Some(session) = self.agents.get_mut(&agent) {
                    session.receive(builder, processes, message);
                }
            }
            LoopMessage::AgentDisconnected(agent) => {
                if let Some(session) = self.agents.remove(&agent) {
                    session.end(builder, processes, SessionEnd::ProcessGone);
                }
            }

            LoopMessage::CommandEnded => self.await_cuda_starts(),
            LoopMessage::NoCudaStartPending => self.await_queued_agents(),
            LoopMessage::AllAgentsAccepted => self.await_last_agent(),

            LoopMessage::Warning(warning) => builder.warn(warning),
            LoopMessage::Notice(notice) => self.send_status(&notice),
            LoopMessage::Control(control) => self.obey(control),
        }
    }

    /// Begins the first wait after the command's end.
    fn await_cuda_starts(&mut self) {
        if let Some(command) = &mut self.command {
            command.reap();
        }

        match &self.injection {
            Some(injection) if !self.was_interrupted => injection.await_cuda_starts(),
            _ => self.await_queued_agents(),
        }
    }

    /// Begins the second wait: an agent's connection may not have been noticed yet.
    fn await_queued_agents(&mut self) {
        let is_marked = self
            .injection
            .as_ref()
            .is_some_and(Injection::mark_end_of_queue);
        if !is_marked {
            self.await_last_agent();
        }
    }

    /// Begins the third wait, which the loop ends.
    fn await_last_agent(&mut self) {
        self.ends_with_last_agent = true;
        if self.was_interrupted {
            self.end_within(LONGEST_WAIT_AFTER_INTERRUPT);
            return;
        }

        let mut pids = self.agents.values().map(AgentSession::pid);
        if let Some(pid) = pids.find(|&pid| procfs::is_running(pid)) {
            self.send_status(&RecordNotice::DescendantRunsOn { pid });
        }
    }

    fn obey(&mut self, control: Control) {
        let Control::Signal {
            number,
            has_reached_command,
            asks_to_end,
        } = control
        else {
            self.stop = Some(control);
            self.end_within(Duration::ZERO);
            return;
        };

        if let Some(command) = &self.command
            && command.is_running()
        {
            self.was_interrupted |= asks_to_end;
            if !has_reached_command {
                command.signal(number);
            }
            return;
        }

        if let Some(command) = &self.command
            && command.has_left_programs()
        {
            command.signal(number);
        }

        if asks_to_end && self.agents.is_empty() {
            self.end_within(Duration::ZERO);
        } else if asks_to_end {
            // The signal may have ended the command a moment ago, with its last kernels still on
            // their way.
            self.end_within(LONGEST_WAIT_AFTER_INTERRUPT);
        }
    }

    fn end_within(&mut self, time: Duration) {
        self.deadline = Some(self.deadline_or_sooner(Instant::now() + time));
    }

    fn deadline_or_sooner(&self, moment: Instant) -> Instant {
        self.deadline.map_or(moment, |at| at.min(moment))
    }

    fn send_chunk(&mut self) -> Result<()> {
        let chunk = self.cut_chunk()?;
        (self.sink)(News::Chunk(chunk))
    }

    fn cut_chunk(&mut self) -> Result<Box<Chunk>> {
        for session in self.agents.values_mut() {
            session.prepare_chunk(&mut self.builder, &mut self.processes);
        }

        let interval = self.plan.interval.as_nanos() as Ns;
        let patience = (SILENT_AFTER_INTERVALS * interval).max(SILENT_AFTER);
        self.builder.warn_of_silent_gpus(patience);
        self.processes.write_into(&mut self.builder);
        self.send_warnings()?;
        self.ask_for_details();

        Ok(Box::new(self.builder.cut()))
    }

    /// No file keeps users and command lines, so they are read only for a window or an ssh link.
    fn ask_for_details(&mut self) {
        for identity in self.processes.take_newcomers() {
            if self.plan.is_watched {
                details::read_in_background(identity, &self.sender);
            }
        }
    }

    fn send_warnings(&mut self) -> Result<()> {
        let traces_under_mps = self.injection.is_some() && self.processes.has_mps();
        if traces_under_mps && self.builder.gpus.has_one_before_hopper() {
            self.builder
                .warn_once(RecordWarning::CooperativeLaunchMayHang);
        }

        for warning in self.builder.take_untold_warnings() {
            (self.sink)(News::Warning(warning))?;
        }
        Ok(())
    }

    fn send_status(&mut self, notice: &RecordNotice) {
        self.pass_on(News::Status(notice.to_string()));
    }

    /// A sink that fails here also fails at the next chunk, which stops the recorder.
    fn pass_on(&mut self, news: News) {
        if let Err(error) = (self.sink)(news) {
            log::debug!("news was not passed on: {error}");
        }
    }

    fn finish(mut self, messages: &Receiver<LoopMessage>) -> Result<Ending> {
        // The threads still send, so only as many are taken as can have been waiting.
        for message in messages.try_iter().take(MOST_WAITING_MESSAGES) {
            self.receive(message);
        }
        self.sender.stop();

        for (_, session) in self.agents.drain() {
            session.end(
                &mut self.builder,
                &mut self.processes,
                SessionEnd::RecordingEnded,
            );
        }

        let was_tracing = self.injection.take().is_some();
        if was_tracing && !self.is_command_running() && !self.has_had_agent {
            self.builder.warn(RecordWarning::NoAgentConnected);
        }

        let mut last = self.cut_chunk()?;
        last.is_last = true;
        (self.sink)(News::Chunk(last))?;

        self.await_command(messages)?;
        Ok(Ending {
            exit: self.command.and_then(RecordedCommand::leave),
            failure: None,
        })
    }

    /// Waits for a command that outlasts the recording, and still passes signals on to it.
    fn await_command(&mut self, messages: &Receiver<LoopMessage>) -> Result<()> {
        if self.is_command_awaited() {
            (self.sink)(News::Status(RecordNotice::CommandRunsOn.to_string()))?;
        }

        while self.is_command_awaited() {
            if let Ok(message @ (LoopMessage::Control(_) | LoopMessage::CommandEnded)) =
                messages.recv_timeout(LEFT_PROGRAMS_PERIOD)
            {
                self.receive(message);
            }
        }
        Ok(())
    }

    fn is_command_awaited(&self) -> bool {
        let Some(command) = &self.command else {
            return false;
        };

        match self.stop {
            None => command.is_running(),
            Some(Control::StopAndAwaitCommand) => {
                command.is_running() || command.has_left_programs()
            }
            Some(_) => false,
        }
    }

    fn is_command_running(&self) -> bool {
        self.command
            .as_ref()
            .is_some_and(RecordedCommand::is_running)
    }
}
