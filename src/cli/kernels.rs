//! `gpulanes kernels`, which prints a table as text or CSV.

use anyhow::Result;

use super::arguments::{KernelsArguments, NeighbourName};
use super::failure::CommandFailure;
use super::load::{Loaded, load};
use super::output::{print, report};
use crate::analysis::{
    EventScope, KernelBounds, OwnNeighbourKind, in_flight_at, kernel_rows, own_neighbour_costs,
    statistics,
};
use crate::export;
use crate::model::Ns;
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
        match arguments.beside {
            NeighbourName::Process => neighbours_table(&loaded, format)?,
            NeighbourName::Stream => {
                own_neighbours_table(&loaded, OwnNeighbourKind::Stream, format)?
            }
            NeighbourName::Kernel => {
                own_neighbours_table(&loaded, OwnNeighbourKind::Kernel, format)?
            }
        }
    } else if loaded.analysis.has_only_profiled_kernels() {
        profiled_table(&loaded, format)?
    } else {
        kernels_table(&loaded, format)?
    };

    print(&table)?;
    loaded.finish()
}

fn kernels_table(loaded: &Loaded, format: TableFormat) -> Result<Vec<u8>> {
    let timeline = &loaded.analysis.timeline;
    let scope = EventScope::within(loaded.range());
    let rows = kernel_rows(timeline, &scope);
    let bounds = KernelBounds::new(&loaded.analysis, &scope);
    let bounds = bounds.as_ref();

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

    if format == TableFormat::Csv
        && let Some(bounds) = bounds
    {
        report("note", printable(&bounds.sentences(timeline).join(" ")));
    }

    match format {
        TableFormat::Text => Ok(export::kernels_text(&loaded.analysis, &rows, bounds).into_bytes()),
        TableFormat::Csv => Ok(export::kernels_csv(&loaded.analysis, &rows, bounds)?),
    }
}

fn profiled_table(loaded: &Loaded, format: TableFormat) -> Result<Vec<u8>> {
    match format {
        TableFormat::Text => Ok(export::profiled_text(&loaded.analysis, usize::MAX).into_bytes()),
        TableFormat::Csv => Ok(export::profiled_csv(&loaded.analysis)?),
    }
}

fn neighbours_table(loaded: &Loaded, format: TableFormat) -> Result<Vec<u8>> {
    let timeline = &loaded.analysis.timeline;
    let statistics = statistics(&loaded.analysis, loaded.range());

    let mut processes = statistics.iter().flat_map(|gpu| &gpu.processes);
    if processes.all(|process| process.neighbours.is_empty()) {
        report(
            "warning",
            "no kernel ran beside another process's. `--beside stream` looks within a process",
        );
    }

    for left_out in statistics
        .iter()
        .filter_map(|gpu| gpu.sharing.pairs_left_out)
    {
        report("note", left_out);
    }

    match format {
        TableFormat::Text => Ok(export::neighbours_text(timeline, &statistics).into_bytes()),
        TableFormat::Csv => Ok(export::neighbours_csv(timeline, &statistics)?),
    }
}

fn own_neighbours_table(
    loaded: &Loaded,
    kind: OwnNeighbourKind,
    format: TableFormat,
) -> Result<Vec<u8>> {
    let analysis = &loaded.analysis;
    let costs = own_neighbour_costs(analysis, loaded.range(), kind);
    if costs.is_empty() {
        report("warning", "no kernel ran beside another stream's");
    }

    match format {
        TableFormat::Text => Ok(export::own_neighbours_text(analysis, &costs).into_bytes()),
        TableFormat::Csv => Ok(export::own_neighbours_csv(analysis, &costs)?),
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
