//! Opens a command's inputs, with progress and warnings on stderr.

use std::io::{IsTerminal, Write, stderr};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::anyhow;

use super::failure::CommandFailure;
use super::output::report;
use super::reading::InputArguments;
use crate::analysis::Analysis;
use crate::harmonize::Timeline;
use crate::import::{Opened, Opener, Progress};
use crate::model::{LaneSettings, SavedView, Span};
use crate::text::{duration, printable};
use crate::workspace::{Options, Workspace};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(300);

/// A command's inputs, open and analysed.
pub struct Loaded {
    pub workspace: Workspace,
    pub analysis: Arc<Analysis>,
    pub options: Options,
    /// The notes and lane settings that were saved with the sources.
    pub lanes: LaneSettings,
    pub saved_view: Option<SavedView>,
    is_every_path_open: bool,
}

impl Loaded {
    /// What `--from` and `--to` chose, or all time.
    pub fn range(&self) -> Span {
        self.options.range_or(Span::ALL)
    }

    /// A command gives its result for the files that opened, and then fails here if any did not.
    pub fn finish(&self) -> Result<(), CommandFailure> {
        if self.is_every_path_open {
            Ok(())
        } else {
            Err(CommandFailure::Reported)
        }
    }
}

pub fn load(inputs: InputArguments) -> Result<Loaded, CommandFailure> {
    let options = inputs.reading.into_options()?;
    load_with(&inputs.paths, options)
}

pub fn load_with(paths: &[PathBuf], options: Options) -> Result<Loaded, CommandFailure> {
    let opened = open(paths, &options);
    take_in(opened, paths, options)
}

/// The first half of loading, which reports nothing yet.
pub fn open(paths: &[PathBuf], options: &Options) -> Opened {
    let opener = Opener::with_nsys(options.nsys.clone()).with_columns(&options.columns);
    open_with_progress(paths, &opener)
}

/// The second half of loading.
pub fn take_in(
    opened: Opened,
    paths: &[PathBuf],
    options: Options,
) -> Result<Loaded, CommandFailure> {
    for skipped in &opened.skipped {
        report("skipped", skipped);
    }
    for failure in &opened.failures {
        report("error", failure);
    }
    if opened.sources.is_empty() {
        return Err(CommandFailure::Reported);
    }

    let is_every_path_open = opened.failures.is_empty();
    let mut workspace = Workspace::default();
    let mut lanes = LaneSettings::default();
    let added = workspace.add(opened, paths, &options, &mut lanes);

    if let Some(error) = added.option_errors.first() {
        // The option may name a file that failed to open, and then the command line is not wrong.
        if !is_every_path_open {
            return Err(anyhow!("{error}").into());
        }
        return Err(CommandFailure::Usage(error.to_string()));
    }

    let analysis = Arc::new(workspace.analyse());
    report_warnings(&analysis.timeline);
    report_empty_range(&analysis.timeline, &options);

    Ok(Loaded {
        workspace,
        analysis,
        options,
        lanes,
        saved_view: added.saved_view,
        is_every_path_open,
    })
}

fn report_warnings(timeline: &Timeline) {
    for placed in timeline.sources.values() {
        let path = placed.source.path.to_string_lossy();
        let path = printable(&path);

        if placed.source.is_simulated() {
            report("note", format!("{path} is simulated, not measured"));
        }
        for warning in placed.warnings() {
            report("warning", format!("{path}: {warning}"));
        }
    }

    for ncu_report in timeline.ncu_reports.values() {
        let path = ncu_report.source.path.to_string_lossy();
        for warning in ncu_report.source.warnings.all() {
            report("warning", format!("{}: {warning}", printable(&path)));
        }
    }
}

fn report_empty_range(timeline: &Timeline, options: &Options) {
    if options.range_or(Span::ALL).meets(timeline.bounds) {
        return;
    }

    let start = duration(timeline.bounds.start);
    let end = duration(timeline.bounds.end);
    let message = format!("the range holds nothing: the data runs from {start} to {end}");
    report("warning", message);
}

fn open_with_progress(paths: &[PathBuf], opener: &Opener) -> Opened {
    if !stderr().is_terminal() {
        return opener.open(paths);
    }

    // Nothing is ever sent. Dropping the sender is what ends the display.
    let (running, finished) = channel();
    std::thread::scope(|scope| {
        scope.spawn(move || show_progress(&opener.progress, &finished));

        let opened = opener.open(paths);
        drop(running);
        opened
    })
}

fn show_progress(progress: &Progress, finished: &Receiver<()>) {
    let mut is_shown = false;
    while finished.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        let percent = 100.0 * progress.fraction();
        is_shown = write!(stderr(), "\rReading… {percent:3.0} %").is_ok();
    }

    if is_shown {
        // Blanks the line. If that fails, the terminal is gone.
        let _ = write!(stderr(), "\r{:16}\r", "");
    }
}
