//! Opens a command's inputs, with progress and warnings on stderr.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::anyhow;

use super::failure::CommandFailure;
use super::output::report;
use super::progress::with_progress;
use super::reading::InputArguments;
use crate::analysis::Analysis;
use crate::harmonize::Timeline;
use crate::import::{Opened, Opener};
use crate::model::{LaneSettings, SavedView, Span};
use crate::store::PartLimits;
use crate::text::{duration, printable};
use crate::wording::large_files::{SHORTER_RANGE, SHORTER_RUNS, too_many_records};
use crate::workspace::{LargeSources, Options, Reading, Workspace};

/// A command's inputs, open and analysed.
pub struct Loaded {
    pub workspace: Workspace,
    pub analysis: Arc<Analysis>,
    pub options: Options,
    /// The notes and lane settings that were saved with the sources.
    pub lanes: LaneSettings,
    pub saved_view: Option<SavedView>,
    is_every_path_open: bool,
    /// The notes and warnings that were printed on opening.
    reported: BTreeSet<String>,
}

impl Loaded {
    /// What `--from` and `--to` chose, or all time.
    pub fn range(&self) -> Span {
        self.options.range_or(Span::ALL)
    }

    /// Absent where every source is whole.
    pub fn large_sources(&self) -> Option<LargeSources> {
        LargeSources::of(&self.analysis.timeline)
    }

    /// Puts other parts of the large sources in memory.
    pub fn read(&mut self, large: &LargeSources, reading: Reading) {
        self.workspace = self.workspace.with_parts(large, reading);
        self.analysis = Arc::new(self.workspace.analyse());
    }

    /// A command gives its result for the files that opened, and then fails here if any did not.
    pub fn finish(&self) -> Result<(), CommandFailure> {
        // Damage to a large file shows only as its parts are read.
        if let Some(large) = self.large_sources() {
            let workspace = self.workspace.with_parts(&large, large.warnings_alone());
            report_warnings(&workspace.analyse().timeline, &self.reported);
        } else {
            report_warnings(&self.analysis.timeline, &self.reported);
        }

        if self.is_every_path_open {
            Ok(())
        } else {
            Err(CommandFailure::Reported)
        }
    }
}

/// For a command that needs all the records of its range at once.
pub fn load(inputs: InputArguments) -> Result<Loaded, CommandFailure> {
    let options = inputs.reading.into_options()?;
    load_with(&inputs.paths, options)
}

pub fn load_with(paths: &[PathBuf], options: Options) -> Result<Loaded, CommandFailure> {
    let opened = open(paths, &options, options.limits_for_one_reading());
    let mut loaded = take_in(opened, paths, options)?;
    let Some(large) = loaded.large_sources() else {
        return Ok(loaded);
    };

    // Where the runs of a comparison lie on the timeline can depend on any of their events.
    let (range, remedy) = match loaded.options.comparison {
        Some(_) => (Span::ALL, SHORTER_RUNS),
        None => (loaded.range(), SHORTER_RANGE),
    };
    let record_count = large.record_count(range);
    if record_count > large.most_records {
        let refusal = too_many_records(record_count, large.most_records, remedy);
        return Err(anyhow!(refusal).into());
    }

    loaded.read(&large, large.detail_around(range));
    Ok(loaded)
}

/// The first half of loading, which reports nothing yet. Of a file that is over the limits, it
/// gives only an overview.
pub fn open(paths: &[PathBuf], options: &Options, limits: PartLimits) -> Opened {
    let mut opener = Opener::with_nsys(options.nsys.clone()).with_columns(&options.columns);
    opener.part_limits = Some(limits);
    with_progress(&opener.progress, || opener.open(paths))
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
    let reported = report_warnings(&analysis.timeline, &BTreeSet::new());
    report_empty_range(&analysis.timeline, &options);

    Ok(Loaded {
        workspace,
        analysis,
        options,
        lanes,
        saved_view: added.saved_view,
        is_every_path_open,
        reported,
    })
}

/// Leaves out those that were reported before, and returns the others.
fn report_warnings(timeline: &Timeline, earlier: &BTreeSet<String>) -> BTreeSet<String> {
    let mut reported = BTreeSet::new();
    let mut report_new = |level, text: String| {
        if !earlier.contains(&text) {
            report(level, &text);
            reported.insert(text);
        }
    };

    for placed in timeline.sources.values() {
        let path = placed.source.path.to_string_lossy();
        let path = printable(&path);

        if placed.source.is_simulated() {
            report_new("note", format!("{path} is simulated, not measured"));
        }
        for warning in placed.warnings() {
            report_new("warning", format!("{path}: {warning}"));
        }
    }

    for ncu_report in timeline.ncu_reports.values() {
        let path = ncu_report.source.path.to_string_lossy();
        for warning in ncu_report.source.warnings.all() {
            report_new("warning", format!("{}: {warning}", printable(&path)));
        }
    }
    reported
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
