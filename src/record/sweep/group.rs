//! A child process and its descendants, which never outlive the sweep.
//!
//! They have a process group of their own, so Ctrl+C reaches only the sweep, which then ends things
//! in the right order. A sweep that is killed can end nothing. So each group has a guard: a shell
//! that waits for a pipe from the sweep to close, and then ends the group in its place.

use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

/// How often the sweep looks whether something has ended.
pub const POLL_PERIOD: Duration = Duration::from_millis(5);

/// How long a group gets to end by itself, before it is killed.
const GRACE: Duration = Duration::from_secs(5);

const GUARD_SCRIPT: &str = r#"read -r _; kill -TERM "-$1" && sleep "$2" && kill -KILL "-$1""#;

pub struct ProcessGroup {
    leader: Child,
    /// Absent only if it could not be started.
    guard: Option<Child>,
    /// Whether none of its processes is left, so that its number may be another group's by now.
    is_gone: bool,
}

impl ProcessGroup {
    /// Starts a command with no input, and all its output in `log`.
    pub fn start(command: &mut Command, log: File) -> io::Result<Self> {
        command.stdin(Stdio::null()).process_group(0);
        command.stdout(log.try_clone()?).stderr(log);

        let mut group = Self {
            leader: command.spawn()?,
            guard: None,
            is_gone: false,
        };
        group.guard = Some(start_guard(group.leader.id())?);
        Ok(group)
    }

    /// How the first process ended, once it has.
    pub fn exit(&mut self) -> Option<ExitStatus> {
        self.leader.try_wait().ok().flatten()
    }

    /// Notes when the last process has ended, after which the group gets no more signals.
    pub fn has_ended(&mut self) -> bool {
        if !self.is_gone && self.exit().is_some() {
            self.is_gone = test_kill_process_group(Pid::from_child(&self.leader)).is_err();
        }
        if self.is_gone {
            self.dismiss_guard();
        }
        self.is_gone
    }

    /// Says whether the group ended within its time of grace.
    pub fn await_end(&mut self) -> bool {
        let began = Instant::now();
        while !self.has_ended() && began.elapsed() < GRACE {
            std::thread::sleep(POLL_PERIOD);
        }
        self.is_gone
    }

    pub fn ask_to_end(&mut self) {
        self.signal(Signal::TERM);
    }

    /// Gives the group its time of grace, and kills what is left then.
    pub fn end(&mut self) {
        if !self.await_end() {
            self.kill();
        }
    }

    fn kill(&mut self) {
        self.signal(Signal::KILL);

        // A process that is stuck in the driver outlasts even this, and must not hold up the sweep.
        self.await_end();
        self.is_gone = true;
        self.dismiss_guard();
    }

    fn signal(&mut self, signal: Signal) {
        if !self.has_ended()
            && let Err(error) = kill_process_group(Pid::from_child(&self.leader), signal)
        {
            log::debug!("{signal:?} did not reach a process group of the sweep: {error}");
        }
    }

    fn dismiss_guard(&mut self) {
        if let Some(mut guard) = self.guard.take()
            && let Err(error) = guard.kill().and_then(|()| guard.wait())
        {
            log::debug!("the guard of a process group was not ended: {error}");
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.ask_to_end();
        self.end();
    }
}

fn start_guard(group: u32) -> io::Result<Child> {
    Command::new("sh")
        .args(["-c", GUARD_SCRIPT, "sh"])
        .args([group.to_string(), GRACE.as_secs().to_string()])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
}
