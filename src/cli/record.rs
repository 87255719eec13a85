//! `gpulanes record` and `gpulanes doctor`.

use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc::channel;

use anyhow::Context;

use super::arguments::Recording;
use super::{Failure, print, report, signals};
use crate::model::Ns;
use crate::model::text::{bytes, counted, duration, printable};
use crate::record::{self, CommandExit, Health, News};
use crate::store::Chunk;

#[derive(Default)]
struct Tally {
    length: Ns,
    kernels: usize,
    samples: usize,
}

impl Tally {
    fn add(&mut self, chunk: &Chunk) {
        self.kernels += chunk.kernel_count();
        self.samples += chunk.sample_count();
        self.length = chunk.span.end;
    }
}

pub fn record(mut arguments: Recording) -> Result<ExitCode, Failure> {
    let (output, replaces) = (arguments.output.take(), arguments.force);
    let plan = arguments.into_plan();
    let Some(path) = output else {
        record::serve(plan).context("the link is down")?;
        return Ok(ExitCode::SUCCESS);
    };
    if let Some(cupti) = plan
        .cupti
        .as_ref()
        .filter(|cupti| plan.remote.is_none() && !cupti.is_file())
    {
        let name = printable(&cupti.to_string_lossy()).into_owned();
        return Err(Failure::Usage(format!(
            "--cupti names {name}, which is no file. Give the path of libcupti.so"
        )));
    }
    let (controls, received) = channel();
    signals::forward(controls.clone(), plan.remote.is_none())
        .context("signals cannot be handled")?;
    let (name, mut tally) = (
        printable(&path.to_string_lossy()).into_owned(),
        None::<Tally>,
    );
    let ending = record::record(&plan, (&path, replaces), received, |news| match news {
        News::Warning(text) => report("gpulanes: warning", printable(&text)),
        News::Status(text) => report("gpulanes", printable(&text)),
        News::Chunk(chunk) => {
            if tally.is_none() && plan.command.is_empty() {
                report(
                    "gpulanes",
                    format_args!("Recording to {name}. Ctrl+C stops it"),
                );
            }
            tally.get_or_insert_default().add(&chunk);
        }
    })?;
    match (&ending.failure, tally.unwrap_or_default()) {
        (Some(failure), _) => report("error", printable(failure)),
        (
            None,
            Tally {
                length,
                kernels,
                samples,
            },
        ) => {
            let (kernels, samples) = (counted(kernels, "kernel"), counted(samples, "sample"));
            let size = bytes(path.metadata().map_or(0, |metadata| metadata.len()));
            report(
                "gpulanes",
                format_args!(
                    "Wrote {name}: {}, {kernels}, {samples}, {size}",
                    duration(length)
                ),
            );
        }
    }
    Ok(match ending.exit {
        Some(CommandExit::Code(code)) => ExitCode::from(code as u8),
        Some(CommandExit::Signal(number)) => signals::die_of(number),
        None if ending.failure.is_some() => ExitCode::FAILURE,
        None => ExitCode::SUCCESS,
    })
}

/// Fails if recording cannot start.
pub fn doctor(cupti: Option<&Path>) -> Result<(), Failure> {
    let (checks, mut text) = (record::examine(cupti), String::new());
    for check in &checks {
        text += &format!(
            "{:8} {:12} {}\n",
            check.health.label(),
            check.subject,
            printable(&check.finding)
        );
        if !check.remedy.is_empty() {
            text += &format!("{:21} {}\n", "", printable(&check.remedy));
        }
    }
    print(text.as_bytes())?;
    if checks.iter().any(|check| check.health == Health::Broken) {
        Err(Failure::Reported)
    } else {
        Ok(())
    }
}
