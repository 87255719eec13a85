//! Loads for a command, with progress and warnings on stderr.

use std::io::{IsTerminal, Write, stderr};
use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::{Failure, report};
use crate::analysis::Analysis;
use crate::export::Parcel;
use crate::harmonize::{declare, name_runs};
use crate::import::{Opened, Opener};
use crate::model::Options;
use crate::model::text::printable;
use crate::trace::arranged;

pub struct Loaded {
    pub analysis: Analysis,
    /// With what was saved beside the sources.
    pub parcel: Parcel,
    /// Whether every path opened.
    pub is_complete: bool,
}

pub fn load(paths: &[PathBuf], options: &Options) -> Result<Loaded, Failure> {
    let opened = open_with_progress(paths, &Opener::with_nsys(options.nsys.clone()));
    opened
        .skipped
        .iter()
        .for_each(|skipped| report("skipped", skipped));
    opened
        .failures
        .iter()
        .for_each(|failure| report("error", failure));
    if opened.sources.is_empty() {
        return Err(Failure::Reported);
    }
    let view = opened
        .arrangements
        .first()
        .and_then(|saved| saved.view)
        .filter(|_| paths.len() == 1 && paths[0].is_file());
    let (sources, mut declarations, lanes) = arranged(opened.sources, opened.arrangements);
    name_runs(paths, &sources, &mut declarations.runs);
    if let Some(complaint) = declare(options, &sources, &mut declarations)
        .into_iter()
        .next()
    {
        return Err(if opened.failures.is_empty() {
            Failure::Usage(complaint)
        } else {
            anyhow::anyhow!(complaint).into()
        });
    }
    let analysis = Analysis::new(&sources, &declarations);
    for placed in analysis.timeline.sources.values() {
        let path = placed.source.path.to_string_lossy();
        if placed.source.is_simulated() {
            report(
                "note",
                format_args!("{} is simulated, not measured", printable(&path)),
            );
        }
        placed
            .warnings()
            .for_each(|warning| report("warning", format_args!("{}: {warning}", printable(&path))));
    }
    Ok(Loaded {
        analysis,
        parcel: Parcel {
            sources,
            declarations,
            lanes,
            view,
        },
        is_complete: opened.failures.is_empty(),
    })
}

fn open_with_progress(paths: &[PathBuf], opener: &Opener) -> Opened {
    let (progress, (running, finished)) = (&opener.progress, channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut is_shown = false;
            while stderr().is_terminal()
                && finished.recv_timeout(Duration::from_millis(300))
                    == Err(RecvTimeoutError::Timeout)
            {
                is_shown =
                    write!(stderr(), "\rReading… {:3.0} %", 100.0 * progress.fraction()).is_ok();
            }
            if is_shown {
                let _ = write!(stderr(), "\r{:16}\r", "");
            }
        });
        let opened = opener.open(paths);
        drop(running);
        opened
    })
}
