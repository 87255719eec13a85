//! The traced command, as a child process.

use std::fs::File;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, anyhow};
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid,
};

use super::injection::Injection;
use super::report::{Report, Reporter};
use crate::record::{CommandExit, CommandIo, Plan};

pub struct Running {
    child: Child,
    has_own_group: bool,
    pub exit: Option<CommandExit>,
}

impl Running {
    pub fn start(plan: &Plan, injection: Option<&Injection>, reporter: &Reporter) -> Result<Self> {
        let mut command = Command::new(&plan.command[0]);
        command.args(&plan.command[1..]).envs(
            injection
                .into_iter()
                .flat_map(|injection| injection.variables.clone()),
        );
        match &plan.command_io {
            CommandIo::Inherited => {}
            CommandIo::Stderr => {
                // Through a relay that goes on reading when the link is gone, or the command would die of SIGPIPE.
                let ((input, output), mut relay) = (std::io::pipe()?, Command::new("sh"));
                relay
                    .args(["-c", "trap '' HUP PIPE; cat >&2; exec cat >/dev/null"])
                    .stdin(input)
                    .stdout(Stdio::null());
                let mut relay = relay.process_group(0).spawn()?;
                std::thread::spawn(move || relay.wait());
                command.stdout(output.try_clone()?).stderr(output);
            }
            CommandIo::Logged(path) => {
                let log = File::create(path)
                    .with_context(|| format!("{} cannot be written", path.display()))?;
                command.stdout(log.try_clone()?).stderr(log);
            }
        }
        let has_own_group = plan.command_io != CommandIo::Inherited;
        if has_own_group {
            command.stdin(Stdio::null()).process_group(0);
        }
        let child = command.spawn().map_err(|error| {
            let program = plan.command[0].to_string_lossy();
            anyhow!(
                "{program} cannot be run: {}. Check its name, and that it is executable",
                error.kind()
            )
        })?;
        let (pid, reporter) = (Pid::from_child(&child), reporter.clone());
        std::thread::spawn(move || {
            // It stays a zombie until the loop reaps it, so that no signal can go to a reused pid.
            let _ = rustix::io::retry_on_intr(|| {
                waitid(
                    WaitId::Pid(pid),
                    WaitIdOptions::EXITED | WaitIdOptions::NOWAIT,
                )
            });
            reporter.send(Report::CommandEnded);
        });
        Ok(Self {
            child,
            has_own_group,
            exit: None,
        })
    }

    pub fn signal(&self, number: i32) {
        let send = if self.has_own_group {
            kill_process_group
        } else {
            kill_process
        };
        Signal::from_named_raw(number).map(|signal| send(Pid::from_child(&self.child), signal));
    }

    pub fn reap(&mut self) {
        let status = self.child.wait().ok();
        let signal = status
            .and_then(|status| status.signal())
            .map(CommandExit::Signal);
        self.exit = signal.or(Some(CommandExit::Code(
            status.and_then(|status| status.code()).unwrap_or(1),
        )));
    }

    /// Lets it run on, if it still does.
    pub fn leave(mut self) -> Option<CommandExit> {
        let exit = self.exit;
        std::thread::spawn(move || self.child.wait());
        exit
    }
}
