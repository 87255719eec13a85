//! Runs `nsys export`, follows its progress, and finds in its output why it failed.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use crate::files::end_of_log;
use crate::import::progress::FileProgress;

/// Exporting a report takes about this many times as long as copying it.
const EXPORT_WEIGHT: u64 = 20;
const POLL_INTERVAL: Duration = Duration::from_millis(40);
const LOG_TAIL_BYTES: u64 = 2_048;
const MOST_QUOTED_CHARACTERS: usize = 240;

#[derive(Debug, thiserror::Error)]
pub enum NsysFailure {
    #[error("{0}")]
    NotStarted(io::ErrorKind),
    #[error("{0}")]
    NotAwaited(io::Error),
    /// With the line of its output that most likely says why.
    #[error("{0}")]
    Complained(String),
    #[error("{0}")]
    EndedSilently(ExitStatus),
}

/// Gives the path of the export, which is written beside `report`.
pub fn run_export(
    nsys: &Path,
    report: &Path,
    progress: &FileProgress,
) -> Result<PathBuf, NsysFailure> {
    let export = report.with_file_name("export.sqlite");
    let log = report.with_file_name("nsys.log");

    let child = spawn(nsys, report, &export, &log)
        .map_err(|error| NsysFailure::NotStarted(error.kind()))?;
    let status = wait_for(child, &log, progress).map_err(NsysFailure::NotAwaited)?;

    let has_export = export.metadata().is_ok_and(|file| file.len() > 0);
    if status.success() && has_export {
        return Ok(export);
    }

    // The path of the scratch copy would mean nothing to the user.
    let output = log_tail(&log).replace(&*report.to_string_lossy(), "the report");
    match complaint_in(&output) {
        Some(line) => Err(NsysFailure::Complained(line)),
        None => Err(NsysFailure::EndedSilently(status)),
    }
}

fn spawn(nsys: &Path, report: &Path, export: &Path, log: &Path) -> io::Result<Child> {
    let log = File::create(log)?;

    Command::new(nsys)
        .args(["export", "--type", "sqlite"])
        .args(["--force-overwrite", "true"])
        .arg("--output")
        .arg(export)
        .arg(report)
        .stdin(Stdio::null())
        .stderr(log.try_clone()?)
        .stdout(log)
        .spawn()
}

/// Passes on the progress in the log, and ends the child if loading is cancelled.
fn wait_for(mut child: Child, log: &Path, progress: &FileProgress) -> io::Result<ExitStatus> {
    let export_progress = progress.overall().add_file(EXPORT_WEIGHT * progress.size());

    loop {
        if progress.is_cancelled()
            && let Err(error) = child.kill()
        {
            log::debug!("Could not end nsys: {error}");
        }
        if let Some(status) = child.try_wait()? {
            export_progress.reach_fraction(1.0);
            return Ok(status);
        }

        std::thread::sleep(POLL_INTERVAL);
        if let Some(percent) = last_percentage(&log_tail(log)) {
            export_progress.reach_fraction(percent / 100.0);
        }
    }
}

/// nsys draws its progress as `[=====42%     ]`.
fn last_percentage(output: &str) -> Option<f64> {
    let (before_sign, _) = output.rsplit_once('%')?;
    let digits = before_sign.rsplit(|c: char| !c.is_ascii_digit()).next()?;
    digits.parse().ok()
}

/// The first line about a version or an error, or else the last line.
fn complaint_in(output: &str) -> Option<String> {
    let is_progress_bar = |line: &str| line.ends_with(']');
    let lines: Vec<&str> = output
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !is_progress_bar(line))
        .collect();

    // "rror" finds both "Error" and "error".
    let is_telling = |line: &&&str| line.contains("version") || line.contains("rror");
    let line = lines.iter().find(is_telling).or(lines.last())?;

    let line = line.trim_end_matches('.');
    Some(line.chars().take(MOST_QUOTED_CHARACTERS).collect())
}

/// The end of the log, or nothing if it cannot be read.
fn log_tail(log: &Path) -> String {
    match end_of_log(log, LOG_TAIL_BYTES) {
        Ok(text) => text,
        Err(error) => {
            log::debug!("Could not read the output of nsys: {error}");
            String::new()
        }
    }
}
