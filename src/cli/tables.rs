//! `gpulanes kernels` and `gpulanes compare`, which print a table as text or CSV.

use anyhow::{Result, ensure};

use super::arguments::{CompareArguments, KernelsArguments};
use super::failure::CommandFailure;
use super::load::{Loaded, load, load_with};
use super::output::{print, report};
use super::render::write_picture;
use crate::analysis::{self, in_flight_at, kernel_rows, statistics};
use crate::export;
use crate::model::{Comparison, Ns};
use crate::text::printable;

#[derive(Clone, Copy, PartialEq)]
enum TableFormat {
    Text,
    Csv,
}

impl TableFormat {
    fn from_csv_flag(is_csv: bool) -> Self {
        if is_csv { Self::Csv } else { Self::Text }
    }
}

pub fn kernels(arguments: KernelsArguments) -> Result<(), CommandFailure> {
    let loaded = load(arguments.inputs)?;
    let format = TableFormat::from_csv_flag(arguments.csv);

    let table = if let Some(time) = arguments.at {
        instant_table(&loaded, time, format)?
    } else if arguments.neighbours {
        neighbours_table(&loaded, format)?
    } else {
        kernels_table(&loaded, format)?
    };

    print(&table)?;
    loaded.finish()
}

pub fn compare(arguments: CompareArguments) -> Result<(), CommandFailure> {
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

    let format = TableFormat::from_csv_flag(arguments.csv);
    print(&comparison_table(&loaded, format)?)?;

    if let Some(path) = &arguments.output {
        write_picture(&loaded, &arguments.picture, path)?;
    }
    loaded.finish()
}

fn kernels_table(loaded: &Loaded, format: TableFormat) -> Result<Vec<u8>> {
    let timeline = &loaded.analysis.timeline;
    let rows = kernel_rows(timeline, loaded.range());

    if rows.is_empty() && loaded.options.has_range() {
        report("warning", "no kernel ran in that range");
    } else if rows.is_empty() {
        report("warning", "these files hold no kernels");
    }

    // The text has this note under its table, where CSV has no place for it.
    if format == TableFormat::Csv && rows.iter().any(|row| row.is_clipped) {
        report(
            "note",
            "the range cuts some runs. total_ns counts only the parts inside; \
             the other columns are of whole runs",
        );
    }

    match format {
        TableFormat::Text => Ok(export::kernels_text(timeline, &rows).into_bytes()),
        TableFormat::Csv => Ok(export::kernels_csv(timeline, &rows)?),
    }
}

fn neighbours_table(loaded: &Loaded, format: TableFormat) -> Result<Vec<u8>> {
    let timeline = &loaded.analysis.timeline;
    let statistics = statistics(&loaded.analysis, loaded.range());

    let mut processes = statistics.iter().flat_map(|gpu| &gpu.processes);
    if processes.all(|process| process.neighbours.is_empty()) {
        report("warning", "no kernel ran beside another process's");
    }

    match format {
        TableFormat::Text => Ok(export::neighbours_text(timeline, &statistics).into_bytes()),
        TableFormat::Csv => Ok(export::neighbours_csv(timeline, &statistics)?),
    }
}

fn instant_table(loaded: &Loaded, time: Ns, format: TableFormat) -> Result<Vec<u8>> {
    let timeline = &loaded.analysis.timeline;
    let kernels = in_flight_at(&loaded.analysis, time);

    if kernels.is_empty() {
        report("warning", "no kernel was in flight then");
    }

    match format {
        TableFormat::Text => Ok(export::instant_text(timeline, &kernels).into_bytes()),
        TableFormat::Csv => Ok(export::instant_csv(timeline, &kernels)?),
    }
}

fn comparison_table(loaded: &Loaded, format: TableFormat) -> Result<Vec<u8>> {
    let timeline = &loaded.analysis.timeline;
    ensure!(
        timeline.runs.len() > 1,
        "there is only one run to compare. Give two or more different files or folders"
    );

    let statistics = statistics(&loaded.analysis, loaded.range());
    let rows = analysis::compare(&loaded.analysis, loaded.range());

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

    match format {
        TableFormat::Text => Ok(export::compare_text(timeline, &statistics, &rows).into_bytes()),
        TableFormat::Csv => Ok(export::compare_csv(timeline, &statistics, &rows)?),
    }
}
