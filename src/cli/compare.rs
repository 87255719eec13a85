//! `gpulanes compare`.

use anyhow::{Result, anyhow};

use super::arguments::CompareArguments;
use super::failure::CommandFailure;
use super::load::{Loaded, load_with};
use super::output::{print, report};
use super::render::write_picture;
use super::sweep::print_result;
use crate::analysis::{self, Change, ComparedRow, Outcome, outcomes, statistics, unrelated_runs};
use crate::export;
use crate::harmonize::Timeline;
use crate::model::Comparison;
use crate::store::SweepFolder;
use crate::text::printable;
use crate::workspace::SweepOrigin;

pub fn compare(arguments: CompareArguments) -> Result<(), CommandFailure> {
    if let [path] = arguments.inputs.paths.as_slice()
        && let Some(folder) = SweepFolder::at(path)
    {
        return compare_sweep(folder, arguments);
    }

    let paths = arguments.inputs.paths;
    if paths.len() < 2 {
        let complaint = "compare needs two or more runs, each a file or a folder";
        return Err(CommandFailure::Usage(complaint.into()));
    }

    let mut options = arguments.inputs.reading.into_options()?;
    options.comparison = Some(Comparison {
        marker: arguments.align_at,
    });
    let loaded = load_with(&paths, options)?;

    let timeline = &loaded.analysis.timeline;
    if timeline.runs.len() < 2 {
        let remedy = "Give two or more different files or folders";
        return Err(anyhow!("there is only one run to compare. {remedy}").into());
    }

    let rows = analysis::compare(&loaded.analysis, loaded.range());
    let outcomes = outcomes(&loaded.analysis, loaded.range(), &rows);
    warn_of_empty_runs(timeline, &rows);
    for run in unrelated_runs(&rows) {
        report("warning", printable(&timeline.unrelated_run_note(run)));
    }

    let table = match (arguments.overall, arguments.csv) {
        (true, true) => export::outcomes_csv(timeline, &outcomes)?,
        (true, false) => export::outcomes_text(timeline, &outcomes).into_bytes(),
        (false, is_csv) => full_table(&loaded, &outcomes, &rows, is_csv)?,
    };
    print(&table)?;

    if let Some(path) = &arguments.output {
        write_picture(&loaded, &arguments.picture, path)?;
    }
    loaded.finish()?;

    match arguments.fail_if_slower {
        Some(percent) => check_threshold(timeline, &outcomes, percent),
        None => Ok(()),
    }
}

fn compare_sweep(folder: SweepFolder, arguments: CompareArguments) -> Result<(), CommandFailure> {
    let options = arguments.inputs.reading.into_options()?;
    if options.has_range()
        || arguments.align_at.is_some()
        || arguments.fail_if_slower.is_some()
        || arguments.output.is_some()
    {
        let complaint = "a sweep takes none of --from, --to, --align-at, --fail-if-slower and -o. \
            For those, give the folders of two or more of its runs";
        return Err(CommandFailure::Usage(complaint.into()));
    }

    let result = SweepOrigin::Folder(folder).measure(options.step_name.as_deref())?;
    print_result(&result, arguments.csv)
}

fn full_table(
    loaded: &Loaded,
    outcomes: &[Outcome],
    rows: &[ComparedRow],
    is_csv: bool,
) -> Result<Vec<u8>> {
    let timeline = &loaded.analysis.timeline;
    let statistics = statistics(&loaded.analysis, loaded.range());
    if is_csv {
        return Ok(export::compare_csv(timeline, &statistics, rows)?);
    }

    let overall = export::outcomes_text(timeline, outcomes);
    let details = export::compare_text(timeline, &statistics, rows);
    Ok(format!("{overall}\n{details}").into_bytes())
}

fn warn_of_empty_runs(timeline: &Timeline, rows: &[ComparedRow]) {
    for (run, name) in timeline.runs.iter_enumerated() {
        if !rows.iter().any(|row| row.run == run) {
            let message = format!(
                "the run {} has no kernels to compare. \
                 Put a run's logs in one folder with its traces",
                printable(name)
            );
            report("warning", message);
        }
    }
}

/// A run of which nothing can be judged fails too, so that a script cannot pass by accident.
fn check_threshold(
    timeline: &Timeline,
    outcomes: &[Outcome],
    percent: f64,
) -> Result<(), CommandFailure> {
    for (run, name) in timeline.runs.iter_enumerated().skip(1) {
        let mut own = outcomes.iter().filter(|outcome| outcome.run == run);
        if !own.any(|outcome| outcome.change.judgement().is_some()) {
            let remedy = "Give runs with the same work, or with steps";
            return Err(anyhow!("no overall time of {name} can be compared. {remedy}").into());
        }
    }

    let mut outcome_of_check = Ok(());
    for outcome in outcomes {
        if matches!(outcome.change, Change::Ratio(ratio) if 100.0 * (ratio - 1.0) > percent) {
            report("slower", printable(&outcome.text(timeline)));
            outcome_of_check = Err(CommandFailure::Slower);
        }
    }
    outcome_of_check
}
