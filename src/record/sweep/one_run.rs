//! One run of a sweep: starts its daemon and its recorded commands, waits, and ends them all.

use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::mpsc::Receiver;
use std::time::Instant;

use anyhow::{Context, Result};

use super::daemon::{OwnDaemon, PrivateFolders};
use super::gpu_choice::GpuChoice;
use super::group::{POLL_PERIOD, ProcessGroup};
use super::request::{SweepRequest, await_interruption};
use crate::model::{Ns, RunFailure, RunKey, SweepRun};
use crate::record::control::Control;
use crate::store::SweepFolder;

const CAP_VARIABLE: &str = "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE";

/// What all runs of a sweep share.
pub struct RunSite<'a> {
    pub request: &'a SweepRequest,
    pub folder: &'a SweepFolder,
    pub gpus: &'a GpuChoice,
    pub control_program: Option<&'a Path>,
    pub controls: &'a Receiver<Control>,
}

/// A command under its recorder.
struct RunningCommand {
    command: usize,
    group: ProcessGroup,
    /// The recorder makes this file as it starts the command.
    recording: PathBuf,
    started_at: Option<Instant>,
}

/// Gives the caller's control in place of the run, if that interrupted it.
pub fn run_once(site: &RunSite, key: RunKey) -> Result<SweepRun, Control> {
    let mut run = SweepRun {
        key,
        wall_times: vec![None; site.request.plan.commands.len()],
        failure: None,
    };

    match carry_out(site, &mut run) {
        Ok(None) => {}
        Ok(Some(interruption)) => return Err(interruption),
        Err(error) => {
            let cause = format!("{error:#}");
            run.failure = Some(RunFailure::NotStarted { cause });
        }
    }
    Ok(run)
}

/// Things end in the reverse of the order in which they are made here, also after an error.
fn carry_out(site: &RunSite, run: &mut SweepRun) -> Result<Option<Control>> {
    let run_folder = site.folder.run_folder(&run.key);
    fs::create_dir(&run_folder)
        .with_context(|| format!("{} cannot be made", run_folder.display()))?;

    let folders = PrivateFolders::create()?;
    let _daemon = match site.control_program {
        Some(program) if run.key.setting.uses_mps() => {
            let log = create_log(site, &run.key, None)?;
            Some(OwnDaemon::start(program, &folders, site.gpus, log)?)
        }
        _ => None,
    };

    let mut commands = Vec::new();
    for command in site.request.plan.commands_in(&run.key.setting) {
        commands.push(start_command(site, &run.key, command, &folders)?);
    }
    let interruption = await_commands(site, &mut commands, run);

    // All are asked before any is waited for, so that none runs on alone.
    for running in &mut commands {
        running.group.ask_to_end();
    }
    for running in &mut commands {
        running.group.end();
    }
    Ok(interruption)
}

fn create_log(site: &RunSite, key: &RunKey, command: Option<usize>) -> Result<File> {
    let path = site.folder.log(key, command);
    File::create_new(&path).with_context(|| format!("{} cannot be written", path.display()))
}

fn start_command(
    site: &RunSite,
    key: &RunKey,
    command: usize,
    folders: &PrivateFolders,
) -> Result<RunningCommand> {
    let recording = site.folder.recording(key, command);
    let own_program = std::env::current_exe().context("gpulanes cannot find its own program")?;

    // `record` expands what follows a percent sign in the name.
    let output = recording.to_string_lossy().replace('%', "%%");
    let mut recorder = folders.command(&own_program);
    recorder.args(["record", "--in-sweep", &format!("--output={output}")]);
    if let Some(cupti) = &site.request.cupti {
        recorder.arg("--cupti").arg(cupti);
    }
    recorder.args(["--", "sh", "-c", &site.request.plan.commands[command]]);

    if let Some(cap) = key.setting.cap_of(command) {
        recorder.env(CAP_VARIABLE, cap.to_string());
    }
    if key.setting.uses_mps() {
        site.gpus.apply_to_client(&mut recorder);
    } else {
        site.gpus.apply_to(&mut recorder);
    }

    let log = create_log(site, key, Some(command))?;
    let group = ProcessGroup::start(&mut recorder, log)
        .with_context(|| format!("{} cannot be run", own_program.display()))?;
    Ok(RunningCommand {
        command,
        group,
        recording,
        started_at: None,
    })
}

/// Waits until all have ended, one has failed, the run's time is up, or the caller interrupts.
fn await_commands(
    site: &RunSite,
    commands: &mut [RunningCommand],
    run: &mut SweepRun,
) -> Option<Control> {
    loop {
        let interruption = await_interruption(site.controls, POLL_PERIOD);
        if interruption.is_some() {
            return interruption;
        }

        let mut has_time_left = false;
        for running in commands.iter_mut() {
            let age = running.age();
            let Some(status) = running.group.exit() else {
                has_time_left |= site.request.plan.duration.is_none_or(|limit| age < limit);
                continue;
            };

            if !status.success() {
                run.failure = Some(failure_of(running.command, status));
                return None;
            }
            run.wall_times[running.command].get_or_insert(age);

            // This lets go of the group's number as soon as the system may use it again.
            running.group.has_ended();
        }

        if !has_time_left {
            return None;
        }
    }
}

impl RunningCommand {
    /// The recorder's own start, which can take seconds, does not count.
    fn age(&mut self) -> Ns {
        if self.started_at.is_none() && self.recording.exists() {
            self.started_at = Some(Instant::now());
        }
        self.started_at
            .map_or(0, |start| start.elapsed().as_nanos() as Ns)
    }
}

/// The recorder ends as its command did.
fn failure_of(command: usize, status: ExitStatus) -> RunFailure {
    match status.signal() {
        Some(signal) => RunFailure::Killed { command, signal },
        None => RunFailure::Exited {
            command,
            status: status.code().unwrap_or(1),
        },
    }
}
