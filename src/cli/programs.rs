//! `gpulanes ranges`, `steps`, `ranks`, `calls` and `copies`, which look inside a program.

use anyhow::Result;

use super::arguments::{RangesArguments, TableArguments};
use super::failure::CommandFailure;
use super::load::{Loaded, load};
use super::output::{print, report};
use crate::analysis::{
    Grouping, Job, OperationKind, RangeProfile, operation_rows, range_breakdown, range_profile,
    step_tables,
};
use crate::export;
use crate::text::printable;
use crate::wording::commands::command_on;

pub fn ranges(arguments: RangesArguments) -> Result<(), CommandFailure> {
    let loaded = load(arguments.table.inputs)?;
    let analysis = &loaded.analysis;
    let grouping = if arguments.exact_names {
        Grouping::ExactNames
    } else {
        Grouping::SimilarNames
    };

    let profile = range_profile(analysis, loaded.range(), grouping);
    if profile.rows.is_empty() {
        let remedy = analysis.timeline.advice_on_ranges();
        report("warning", format!("there are no ranges here. {remedy}"));
    } else if let Some(note) = profile.unlinked_note() {
        report("note", note);
    }

    let table = if arguments.shapes {
        shapes_table(&loaded, &profile, grouping, arguments.table.csv)?
    } else if arguments.tree {
        export::tree_text(analysis, &profile, grouping).into_bytes()
    } else if arguments.table.csv {
        export::ranges_csv(analysis, &profile.rows)?
    } else {
        export::ranges_text(analysis, &profile).into_bytes()
    };

    print(&table)?;
    loaded.finish()
}

fn shapes_table(
    loaded: &Loaded,
    profile: &RangeProfile,
    grouping: Grouping,
    is_csv: bool,
) -> Result<Vec<u8>> {
    let analysis = &loaded.analysis;

    let mut breakdowns = Vec::new();
    for tree in &profile.trees {
        let all = range_breakdown(analysis, tree.program, loaded.range(), grouping, |_| true);
        breakdowns.push((tree.program, all));
    }

    let mut all = breakdowns.iter().flat_map(|(_, of_program)| of_program);
    if !all.any(|breakdown| breakdown.has_shapes()) {
        report(
            "warning",
            "no range has input shapes. Profile with `record_shapes=True`",
        );
    }

    if is_csv {
        Ok(export::shapes_csv(analysis, profile, &breakdowns)?)
    } else {
        Ok(export::shapes_text(analysis, profile, &breakdowns).into_bytes())
    }
}

pub fn steps(arguments: TableArguments) -> Result<(), CommandFailure> {
    let list_ranges = command_on("ranges", &arguments.inputs.paths);
    let loaded = load(arguments.inputs)?;
    let analysis = &loaded.analysis;

    let tables = step_tables(analysis, loaded.range());
    if tables.is_empty() {
        let remedy = match loaded.options.step_name {
            Some(_) => {
                format!(
                    "Give --step a name that {list_ranges} lists, of ranges that do not overlap"
                )
            }
            None => "Put a range around each step, or name one with --step".into(),
        };
        report("warning", format!("no steps were found here. {remedy}"));
    }

    if arguments.csv {
        print(&export::steps_csv(analysis, &tables)?)?;
    } else {
        print(export::steps_text(analysis, &tables).as_bytes())?;
    }
    loaded.finish()
}

pub fn ranks(arguments: TableArguments) -> Result<(), CommandFailure> {
    let loaded = load(arguments.inputs)?;
    let analysis = &loaded.analysis;
    let range = analysis.timeline.within_extract(loaded.range());

    if analysis.jobs().is_empty() {
        report("warning", Job::NONE_FOUND);
    }

    if arguments.csv {
        // The text has these above its table.
        for job in analysis.jobs() {
            for caveat in export::rank_caveats(analysis, job) {
                report("note", printable(&caveat));
            }
        }
        print(&export::ranks_csv(analysis, range)?)?;
    } else {
        print(export::ranks_text(analysis, range).as_bytes())?;
    }
    loaded.finish()
}

pub fn operations(arguments: TableArguments, kind: OperationKind) -> Result<(), CommandFailure> {
    let loaded = load(arguments.inputs)?;
    let analysis = &loaded.analysis;

    let rows = operation_rows(analysis, loaded.range(), kind);
    if rows.is_empty() {
        match kind {
            OperationKind::Calls => report("warning", "there are no API calls here"),
            OperationKind::Copies => report("warning", "there are no copies here"),
        }
    }

    if arguments.csv {
        print(&export::operations_csv(analysis, &rows, kind)?)?;
    } else {
        print(export::operations_text(analysis, &rows, kind).as_bytes())?;
    }
    loaded.finish()
}
