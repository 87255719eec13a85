//! `gpulanes record`.
//!
//! The recorded command shares the terminal, so each message here starts with `gpulanes`.

use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc::channel;

use anyhow::Context;

use super::arguments::RecordArguments;
use super::failure::CommandFailure;
use super::output::report;
use super::signals;
use crate::model::Ns;
use crate::record::{self, CommandExit, News, RecordingPlan};
use crate::store::IfExists;
use crate::text::{bytes, counted, duration, printable};

pub fn record(mut arguments: RecordArguments) -> Result<ExitCode, CommandFailure> {
    let output = arguments.output.take();
    let if_exists = if arguments.force {
        IfExists::Replace
    } else {
        IfExists::Fail
    };
    let plan = arguments.into_plan();

    // Only `--stream`, the far end of `--remote`, has no output file.
    let Some(path) = output else {
        record::serve(plan).context("the link is down")?;
        return Ok(ExitCode::SUCCESS);
    };
    check_cupti_path(&plan)?;

    let (controls, received_controls) = channel();
    let shares_terminal = plan.remote.is_none();
    signals::forward(controls.clone(), shares_terminal).context("signals cannot be handled")?;

    let mut progress = RecordingProgress::new(&path, &plan);
    let ending = record::record(&plan, &path, if_exists, received_controls, |news| {
        progress.hear(news);
    })?;

    match &ending.failure {
        Some(failure) => report("error", printable(failure)),
        None => progress.report_totals(&path),
    }

    Ok(match ending.exit {
        Some(CommandExit::Code(code)) => ExitCode::from(code as u8),
        Some(CommandExit::Signal(number)) => signals::die_of(number),
        None if ending.failure.is_some() => ExitCode::FAILURE,
        None => ExitCode::SUCCESS,
    })
}

/// With `--remote` the path is on the other host, which checks it.
fn check_cupti_path(plan: &RecordingPlan) -> Result<(), CommandFailure> {
    if let Some(cupti) = &plan.cupti
        && plan.remote.is_none()
        && !cupti.is_file()
    {
        let name = printable(&cupti.to_string_lossy()).into_owned();
        let complaint =
            format!("--cupti names {name}, which is no file. Give the path of libcupti.so");
        return Err(CommandFailure::Usage(complaint));
    }
    Ok(())
}

/// Passes on what the recorder says, and counts what it writes.
#[derive(Default)]
struct RecordingProgress {
    file_name: String,
    /// A recording with no command has no end of its own, so its first chunk brings a hint.
    is_hint_due: bool,
    length: Ns,
    kernel_count: usize,
    sample_count: usize,
}

impl RecordingProgress {
    fn new(path: &Path, plan: &RecordingPlan) -> Self {
        Self {
            file_name: printable(&path.to_string_lossy()).into_owned(),
            is_hint_due: plan.command.is_empty(),
            ..Self::default()
        }
    }

    fn hear(&mut self, news: News) {
        match news {
            News::Warning(text) => report("gpulanes: warning", printable(&text)),
            News::Status(text) => report("gpulanes", printable(&text)),
            News::ProcessDetails(_) | News::FileClosed { .. } => {}
            News::Chunk(chunk) => {
                if self.is_hint_due {
                    let hint = format!("Recording to {}. Ctrl+C stops it", self.file_name);
                    report("gpulanes", hint);
                    self.is_hint_due = false;
                }

                self.kernel_count += chunk.kernel_count();
                self.sample_count += chunk.sample_count();
                self.length = chunk.span.end;
            }
        }
    }

    fn report_totals(&self, path: &Path) {
        let name = &self.file_name;
        let length = duration(self.length);
        let kernels = counted(self.kernel_count, "kernel");
        let samples = counted(self.sample_count, "sample");
        let size = bytes(path.metadata().map_or(0, |metadata| metadata.len()));

        let totals = format!("Wrote {name}: {length}, {kernels}, {samples}, {size}");
        report("gpulanes", totals);
    }
}
