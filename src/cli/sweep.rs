//! `gpulanes sweep`, and what `gpulanes compare` prints for a sweep's folder.

use std::process::ExitCode;
use std::sync::mpsc::channel;

use anyhow::Context;

use super::failure::CommandFailure;
use super::output::{print, report};
use super::signals::{self, SharedSignals};
use super::sweep_arguments::SweepArguments;
use crate::analysis::SweepResult;
use crate::export::{sweep_csv, sweep_text};
use crate::model::Sweep;
use crate::record::{self, Control, SweepEnding};
use crate::store::SweepFolder;
use crate::text::printable;
use crate::workspace::SweepOrigin;

pub fn sweep(arguments: &SweepArguments) -> Result<ExitCode, CommandFailure> {
    let request = arguments.request().map_err(CommandFailure::Usage)?;

    // The commands have process groups of their own, so the keyboard's signals do not reach them.
    let (controls, received_controls) = channel();
    signals::forward(controls.clone(), SharedSignals::None).context("signals cannot be handled")?;

    // Only `--stream`, the far end of `--remote`, has no folder.
    let Some(path) = &arguments.output else {
        record::serve_sweep(&request, controls, &received_controls).context("the link is down")?;
        return Ok(ExitCode::SUCCESS);
    };

    let mut own_folder = None;
    let ending = record::sweep(&request, path, received_controls, &mut |folder, sweep| {
        report_progress(folder, sweep);
        own_folder = Some(folder.clone());
        Ok(())
    });

    // Even a sweep that broke off has the runs that ended before.
    let mut has_failures = false;
    if let Some(folder) = own_folder {
        let result = SweepOrigin::Folder(folder).measure(None)?;
        print_result(&result, false)?;
        has_failures = result.has_failures();
    }

    Ok(match ending? {
        SweepEnding::Interrupted(Control::Signal { number, .. }) => signals::die_of(number),
        SweepEnding::Complete if !has_failures => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    })
}

pub fn print_result(result: &SweepResult, is_csv: bool) -> Result<(), CommandFailure> {
    if is_csv {
        print(&sweep_csv(result)?)?;
    } else {
        print(sweep_text(result).as_bytes())?;
    }
    Ok(())
}

fn report_progress(folder: &SweepFolder, sweep: &Sweep) {
    if sweep.runs.is_empty() && !sweep.has_mps {
        report("warning", Sweep::NO_MPS_NOTE);
    }

    if let Some(run) = sweep.runs.last()
        && let Some(failure) = &run.failure
    {
        let mut message = failure.text(&sweep.plan);
        let log = folder.log(&run.key, failure.command());
        if log.exists() {
            message += &format!(". See {}", log.display());
        }
        report("failed", printable(&message));
    }

    if let Some(progress) = sweep.progress_text() {
        report("gpulanes", progress);
    }
}
