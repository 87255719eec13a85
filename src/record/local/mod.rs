//! Recording on this machine. Threads that may be slow or stuck send [`Report`]s; one loop takes them and cuts chunks.

mod agent;
mod checks;
mod command;
mod epoch;
mod identity;
mod injection;
mod ledger;
mod mps;
mod nvml;
mod report;
mod roster;
mod tegra;
mod trace;

use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use anyhow::Result;
use rustc_hash::FxHashMap;

pub use checks::examine;

use super::control::relay_controls as relay;
use super::news::NewsSink as Sink;
use super::{Control, Ending, News, Plan};
use crate::model::{Ns, SECOND, WarningKind};
use command::Running;
use epoch::Epoch;
use injection::Injection;
use ledger::Ledger;
use report::{Report, Reporter};
use roster::Roster;
use trace::Trace;

/// A kill loses what came since the last chunk.
const CHUNK_PERIOD: Duration = Duration::from_millis(500);
const WATCHED_CHUNK_PERIOD: Duration = Duration::from_millis(200);
/// When the loop falls behind by this many reports, samplers wait and agents drop and count.
const WAITING_REPORTS: usize = 64;
/// For the GPUs to describe themselves before the command starts.
const LONGEST_START: Duration = Duration::from_secs(2);
/// After an interrupted command has ended, for its descendants to follow.
const LONGEST_FAREWELL: Duration = Duration::from_secs(2);

pub(super) fn run(plan: &Plan, controls: Receiver<Control>, sink: Sink) -> Result<Ending> {
    let (epoch, (sender, reports)) = (Epoch::now(), sync_channel(WAITING_REPORTS));
    let reporter = Reporter::new(epoch, sender.clone());
    let hardware = nvml::start(plan.interval, &reporter)?;
    let mut recorder = Recorder {
        plan,
        sink,
        ledger: Ledger::new(epoch, plan),
        roster: Roster::new(mps::start(hardware.gpu_count, &reporter)),
        traces: FxHashMap::default(),
        injection: None,
        command: None,
        reporter,
        deadline: plan
            .duration
            .and_then(|duration| Instant::now().checked_add(duration)),
        has_had_agent: false,
        is_awaiting_descendants: false,
        was_interrupted: false,
        is_dismissed: false,
    };
    let began = Instant::now();
    while !(recorder.ledger.has_heard_from(hardware.gpu_count)
        && recorder.roster.has_asked_daemon())
        && let Ok(report) = reports.recv_timeout(LONGEST_START.saturating_sub(began.elapsed()))
    {
        recorder.take(report);
    }
    if !plan.command.is_empty() {
        // A key that was pressed before the command exists cannot have reached it.
        let ends = |control| {
            !matches!(
                control,
                Control::Signal {
                    asks_to_end: false,
                    ..
                }
            )
        };
        anyhow::ensure!(
            !controls.try_iter().any(ends),
            "interrupted before the command started"
        );
        recorder.prepare_tracing(hardware.cuda_major);
        recorder.tell_warnings()?;
        recorder.command = Some(Running::start(
            plan,
            recorder.injection.as_ref(),
            &recorder.reporter,
        )?);
    }
    relay(controls, move |control| {
        sender.send(Report::Control(control)).is_ok()
    });
    recorder.cut_chunk(false)?;
    recorder.run(&reports)?;
    recorder.finish(&reports)
}

struct Recorder<'a, 'b> {
    plan: &'a Plan,
    sink: Sink<'b>,
    reporter: Reporter,
    ledger: Ledger,
    roster: Roster,
    /// By the number of the agent's connection.
    traces: FxHashMap<u64, Trace>,
    injection: Option<Injection>,
    command: Option<Running>,
    deadline: Option<Instant>,
    has_had_agent: bool,
    is_awaiting_descendants: bool,
    was_interrupted: bool,
    /// Whether nobody waits for the command any more.
    is_dismissed: bool,
}

impl Recorder<'_, '_> {
    fn prepare_tracing(&mut self, cuda_major: Option<u32>) {
        if !self.plan.traces_kernels {
            return;
        }
        match Injection::prepare(self.plan, cuda_major, &self.reporter) {
            Ok(injection) => self.injection = Some(injection),
            Err(cause) => self.ledger.warn(WarningKind::NotTraced, 1, || {
                format!("There will be no kernels: {cause}")
            }),
        }
    }

    fn run(&mut self, reports: &Receiver<Report>) -> Result<()> {
        let period = if self.plan.is_watched {
            WATCHED_CHUNK_PERIOD
        } else {
            CHUNK_PERIOD
        };
        let mut next_chunk = Instant::now() + period;
        while self
            .deadline
            .is_none_or(|deadline| Instant::now() < deadline)
            && !(self.is_awaiting_descendants && self.traces.is_empty())
        {
            let wake = self
                .deadline
                .map_or(next_chunk, |deadline| deadline.min(next_chunk));
            if let Ok(report) = reports.recv_timeout(wake.saturating_duration_since(Instant::now()))
            {
                self.take(report);
            }
            if Instant::now() >= next_chunk || self.ledger.draft.is_full() {
                next_chunk = Instant::now() + period;
                self.cut_chunk(false)?;
            }
        }
        Ok(())
    }

    fn take(&mut self, report: Report) {
        let (ledger, roster) = (&mut self.ledger, &mut self.roster);
        match report {
            Report::Gpu(slot, info) => ledger.describe(slot, info),
            Report::Samples(slot, readings) => {
                ledger.hear_from(slot);
                ledger.add_readings(slot, &readings);
            }
            Report::SlowSamples(slot, readings) => ledger.add_readings(slot, &readings),
            Report::SeriesOff(text) => ledger.turn_off(text),
            Report::Warning(kind, text) => ledger.warn(kind, 1, || text),
            Report::Processes(slot, listing) => roster.take_listing(ledger, slot, &listing),
            Report::TimeShares(slot, time, shares) => {
                roster.take_time_shares(ledger, slot, time, &shares)
            }
            Report::Mps(poll) => roster.take_poll(ledger, poll),
            Report::Connected { agent, pid } => {
                self.has_had_agent = true;
                self.traces.insert(agent, Trace::new(pid));
            }
            Report::Message {
                agent,
                tag,
                payload,
            } => {
                if let Some(trace) = self.traces.get_mut(&agent) {
                    trace.take(ledger, roster, tag, payload);
                }
            }
            Report::Disconnected(agent) => self
                .traces
                .remove(&agent)
                .into_iter()
                .for_each(|trace| trace.end(ledger, roster, true)),
            Report::CommandEnded => self.see_command_end(),
            Report::Status(text) => drop((self.sink)(News::Status(text))),
            Report::LatecomersIn => self.call_roll(),
            Report::AllConnected => self.await_descendants(),
            Report::Control(control) => self.obey(control),
        }
    }

    fn see_command_end(&mut self) {
        self.command.iter_mut().for_each(Running::reap);
        match &self.injection {
            Some(injection) if !self.was_interrupted => injection.await_latecomers(),
            _ => self.call_roll(),
        }
    }

    /// An agent's connection may not have been noticed yet.
    fn call_roll(&mut self) {
        if !self.injection.as_ref().is_some_and(Injection::call_roll) {
            self.await_descendants();
        }
    }

    fn await_descendants(&mut self) {
        self.is_awaiting_descendants = true;
        if self.was_interrupted {
            self.end_within(LONGEST_FAREWELL);
        } else if let Some(pid) = self
            .traces
            .values()
            .map(Trace::pid)
            .find(|&pid| identity::is_running(pid))
        {
            let status = format!(
                "The command has ended, but its descendant {pid} runs on. Recording until that ends, or you stop it"
            );
            let _ = (self.sink)(News::Status(status));
        }
    }

    fn obey(&mut self, control: Control) {
        let running = self
            .command
            .as_ref()
            .filter(|command| command.exit.is_none());
        match (control, running) {
            (
                Control::Signal {
                    number,
                    has_reached_command,
                    asks_to_end,
                },
                Some(command),
            ) => {
                self.was_interrupted |= asks_to_end;
                if !has_reached_command {
                    command.signal(number);
                }
            }
            (
                Control::Signal {
                    asks_to_end: false, ..
                },
                None,
            ) => {}
            // The signal may have ended the command a moment ago, and its last kernels are still on their way.
            (Control::Signal { .. }, None) if !self.traces.is_empty() => {
                self.end_within(LONGEST_FAREWELL)
            }
            _ => {
                self.is_dismissed |= control == Control::Stop;
                self.end_within(Duration::ZERO);
            }
        }
    }

    fn end_within(&mut self, time: Duration) {
        self.deadline = self
            .deadline
            .into_iter()
            .chain([Instant::now() + time])
            .min();
    }

    fn cut_chunk(&mut self, is_last: bool) -> Result<()> {
        let (ledger, roster) = (&mut self.ledger, &mut self.roster);
        self.traces
            .values_mut()
            .for_each(|trace| trace.tidy(ledger, roster));
        ledger.notice_silent_gpus((5 * self.plan.interval.as_nanos() as Ns).max(3 * SECOND));
        roster.write_into(ledger);
        self.tell_warnings()?;
        let chunk = self.ledger.cut(is_last);
        (self.sink)(News::Chunk(Box::new(chunk)))
    }

    fn tell_warnings(&mut self) -> Result<()> {
        if self.injection.is_some() && self.roster.has_mps() && self.ledger.has_gpu_before_hopper()
        {
            self.ledger.warn_once(WarningKind::CooperativeLaunch, || {
                "Under MPS on a GPU before Hopper, CUPTI can hang a program that makes cooperative launches. If it hangs, record with --no-kernels".into()
            });
        }
        self.ledger
            .untold_warnings
            .drain(..)
            .map(News::Warning)
            .try_for_each(&mut self.sink)
    }

    fn finish(mut self, reports: &Receiver<Report>) -> Result<Ending> {
        reports
            .try_iter()
            .take(WAITING_REPORTS)
            .for_each(|report| self.take(report));
        self.reporter.stop();
        self.traces
            .drain()
            .for_each(|(_, trace)| trace.end(&mut self.ledger, &mut self.roster, false));
        let has_command_ended = self
            .command
            .as_ref()
            .is_some_and(|command| command.exit.is_some());
        if self.injection.take().is_some() && !self.has_had_agent && has_command_ended {
            self.ledger.warn(WarningKind::NoKernels, 1, || {
                "The command started no CUDA program that the agent reached. For a container or another node, run `gpulanes record` inside it".into()
            });
        }
        self.cut_chunk(true)?;
        let is_running = |recorder: &Self| {
            !recorder.is_dismissed
                && recorder
                    .command
                    .as_ref()
                    .is_some_and(|command| command.exit.is_none())
        };
        if is_running(&self) {
            (self.sink)(News::Status(
                "The recording has ended. The command runs on".into(),
            ))?;
            while is_running(&self)
                && let Ok(report) = reports.recv()
            {
                if matches!(report, Report::Control(_) | Report::CommandEnded) {
                    self.take(report);
                }
            }
        }
        Ok(Ending {
            exit: self.command.and_then(Running::leave),
            failure: None,
        })
    }
}
