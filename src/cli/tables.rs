//! The commands that print one table, as text or CSV.

use super::{print, report};
use crate::analysis::{Analysis, compare, in_flight_at, kernel_rows, statistics};
use crate::export;
use crate::model::{Ns, Options, Span};

pub fn kernels(analysis: &Analysis, options: &Options, csv: bool) -> anyhow::Result<()> {
    let (timeline, rows) = (
        &analysis.timeline,
        kernel_rows(&analysis.timeline, options.window(Span::ALL)),
    );
    if rows.is_empty() {
        report(
            "warning",
            if options.has_window() {
                "no kernel ran in that range"
            } else {
                "these files hold no kernels"
            },
        );
    }
    if csv && rows.iter().any(|row| row.is_clipped) {
        report(
            "note",
            "the range cuts some runs. total_ns counts only the parts inside; the other columns are of whole runs",
        );
    }
    print(&if csv {
        export::kernels_csv(timeline, &rows)?
    } else {
        export::kernels_text(timeline, &rows).into_bytes()
    })
}

pub fn neighbours(analysis: &Analysis, options: &Options, csv: bool) -> anyhow::Result<()> {
    let (timeline, totals) = (
        &analysis.timeline,
        statistics(analysis, options.window(Span::ALL)),
    );
    if totals
        .iter()
        .flat_map(|gpu| &gpu.processes)
        .all(|process| process.neighbours.is_empty())
    {
        report("warning", "no kernel ran beside another process's");
    }
    print(&if csv {
        export::neighbours_csv(timeline, &totals)?
    } else {
        export::neighbours_text(timeline, &totals).into_bytes()
    })
}

pub fn instant(analysis: &Analysis, time: Ns, csv: bool) -> anyhow::Result<()> {
    let (timeline, kernels) = (&analysis.timeline, in_flight_at(analysis, time));
    if kernels.is_empty() {
        report("warning", "no kernel was in flight then");
    }
    print(&if csv {
        export::instant_csv(timeline, &kernels)?
    } else {
        export::instant_text(timeline, &kernels).into_bytes()
    })
}

pub fn comparison(analysis: &Analysis, options: &Options, csv: bool) -> anyhow::Result<()> {
    let (timeline, window) = (&analysis.timeline, options.window(Span::ALL));
    let (totals, rows) = (statistics(analysis, window), compare(analysis, window));
    anyhow::ensure!(
        timeline.runs.len() > 1,
        "there is only one run to compare. Give two or more different files or folders"
    );
    for (_, name) in timeline
        .runs
        .iter()
        .enumerate()
        .filter(|(run, _)| rows.iter().all(|row| row.run != *run))
    {
        let name = crate::model::text::printable(name);
        report(
            "warning",
            format_args!(
                "the run {name} has no kernels to compare. Put a run's logs in one folder with its traces"
            ),
        );
    }
    print(&if csv {
        export::compare_csv(timeline, &totals, &rows)?
    } else {
        export::compare_text(timeline, &totals, &rows).into_bytes()
    })
}
