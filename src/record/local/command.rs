//! The command that a recording runs, as a child process.

use std::fs::File;
use std::io::{self, PipeWriter};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};

use anyhow::{Context, Result, anyhow};
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid,
};

use super::injection::Injection;
use super::messages::{LoopMessage, LoopSender};
use super::procfs;
use crate::record::news::CommandExit;
use crate::record::plan::{CommandIo, RecordingPlan};

/// Copies its input to stderr, and goes on reading it when stderr is gone.
const STDERR_RELAY: &str = "trap '' HUP PIPE; cat >&2; exec cat >/dev/null";
/// Stands for an exit whose status cannot be read.
const UNKNOWN_EXIT: CommandExit = CommandExit::Code(1);

pub struct RecordedCommand {
    child: Child,
    has_own_group: bool,
    exit: Option<CommandExit>,
}

impl RecordedCommand {
    /// Starts the plan's command. Its end brings a [`LoopMessage::CommandEnded`].
    pub fn start(
        plan: &RecordingPlan,
        injection: Option<&Injection>,
        sender: &LoopSender,
    ) -> Result<Self> {
        let program = &plan.command[0];
        let mut command = Command::new(program);
        command.args(&plan.command[1..]);
        if let Some(injection) = injection {
            injection.apply_to(&mut command);
        }
        redirect_output(&mut command, &plan.command_io)?;

        let has_own_group = plan.command_io != CommandIo::Inherited;
        if has_own_group {
            command.stdin(Stdio::null()).process_group(0);
        }

        let child = command.spawn().map_err(|error| {
            anyhow!(
                "{} cannot be run: {}. Check its name, and that it is executable",
                program.to_string_lossy(),
                error.kind()
            )
        })?;

        let pid = Pid::from_child(&child);
        let sender = sender.clone();
        std::thread::spawn(move || {
            await_exit(pid);
            sender.send(LoopMessage::CommandEnded);
        });
        Ok(Self {
            child,
            has_own_group,
            exit: None,
        })
    }

    /// True until the command has been reaped.
    pub fn is_running(&self) -> bool {
        self.exit.is_none()
    }

    /// Whether its own process group has outlasted it, as after `a & b &`.
    pub fn has_left_programs(&self) -> bool {
        self.has_own_group && !self.is_running() && procfs::is_group_running(self.child.id())
    }

    pub fn signal(&self, number: i32) {
        let Some(signal) = Signal::from_named_raw(number) else {
            return;
        };

        let pid = Pid::from_child(&self.child);
        let sent = if self.has_own_group {
            kill_process_group(pid, signal)
        } else {
            kill_process(pid, signal)
        };
        if let Err(error) = sent {
            log::debug!("signal {number} did not reach the command: {error}");
        }
    }

    /// Collects the exit status of a command that has ended.
    pub fn reap(&mut self) {
        self.exit = Some(self.child.wait().map_or(UNKNOWN_EXIT, exit_of));
    }

    /// Gives the command's exit, or else lets the command run on and be reaped in the background.
    pub fn leave(self) -> Option<CommandExit> {
        let mut child = self.child;
        std::thread::spawn(move || child.wait());
        self.exit
    }
}

fn redirect_output(command: &mut Command, destination: &CommandIo) -> Result<()> {
    match destination {
        CommandIo::Inherited => {}
        CommandIo::Stderr => {
            let relay = start_stderr_relay()?;
            command.stdout(relay.try_clone()?).stderr(relay);
        }
        CommandIo::Logged(path) => {
            let log = File::create(path)
                .with_context(|| format!("{} cannot be written", path.display()))?;
            command.stdout(log.try_clone()?).stderr(log);
        }
    }
    Ok(())
}

/// Stderr is the ssh link. A command that wrote to it directly would die of SIGPIPE with the link.
fn start_stderr_relay() -> io::Result<PipeWriter> {
    let (reader, writer) = io::pipe()?;
    let mut relay = Command::new("sh")
        .args(["-c", STDERR_RELAY])
        .stdin(reader)
        .stdout(Stdio::null())
        .process_group(0)
        .spawn()?;

    std::thread::spawn(move || relay.wait());
    Ok(writer)
}

/// Leaves the child a zombie until the loop reaps it, so that no signal can go to a reused pid.
fn await_exit(pid: Pid) {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    if let Err(error) = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(pid), options)) {
        log::debug!("waiting for the command failed: {error}");
    }
}

fn exit_of(status: ExitStatus) -> CommandExit {
    match status.signal() {
        Some(signal) => CommandExit::Signal(signal),
        None => status.code().map_or(UNKNOWN_EXIT, CommandExit::Code),
    }
}
