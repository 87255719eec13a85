//! The kernels of Nsight Compute's reports by themselves, for when no trace has any.

use super::table::{csv_table, name_with_arguments, number_cell, size_cell, text_cell, text_table};
use crate::analysis::{Analysis, Bound, KernelBounds, ProfiledRef};
use crate::harmonize::Timeline;
use crate::model::{Extent, KernelMetrics, MetricRange};
use crate::text::count;

const TEXT_TITLES: [&str; 3] = ["Kernel", "Launch", "Bound by"];
const NUMBER_TITLES: [&str; 6] = ["Launches", "Compute", "Memory", "DRAM", "L2", "Under ncu"];

const CSV_HEADER: [&str; 8] = [
    "source",
    "gpu",
    "name",
    "short_name",
    "grid",
    "block",
    "launch_count",
    "profiled_duration_ns",
];

/// The table of a trace's kernels has these columns too.
pub(super) const BOUND_CSV_HEADER: [&str; 5] = [
    "bound",
    "compute_percent",
    "memory_percent",
    "dram_percent",
    "l2_percent",
];

/// The columns for a terminal or the window. Where several reports are open, one names the report.
#[derive(Clone, Copy)]
pub struct ProfiledColumns<'a>(pub &'a Timeline);

impl ProfiledColumns<'_> {
    pub fn names_reports(self) -> bool {
        self.0.ncu_reports.len() > 1
    }

    /// So many columns hold text, and those after them numbers.
    pub fn text_count(self) -> usize {
        TEXT_TITLES.len() + usize::from(self.names_reports())
    }

    pub fn titles(self) -> Vec<&'static str> {
        let mut titles = TEXT_TITLES.to_vec();
        if self.names_reports() {
            titles.push("Report");
        }
        titles.extend(NUMBER_TITLES);
        titles
    }

    pub fn cells(self, profiled: ProfiledRef) -> Vec<String> {
        let kernel = profiled.kernel(self.0);
        let metrics = &kernel.metrics;

        let mut cells = vec![
            name_with_arguments(&kernel.short_name(), &kernel.launch.name),
            kernel.launch.shape_text(),
            Bound::of(metrics).map_or("", Bound::label).to_owned(),
        ];
        if self.names_reports() {
            cells.push(self.report_name(profiled));
        }

        cells.push(count(kernel.launch_count));
        for range in [metrics.compute, metrics.memory, metrics.dram, metrics.l2] {
            cells.push(range.map(MetricRange::percent_text).unwrap_or_default());
        }
        let duration = metrics.duration_ns.map(MetricRange::duration_text);
        cells.push(duration.unwrap_or_default());
        cells
    }

    /// The file's name, or its path where another report has that name too.
    fn report_name(self, profiled: ProfiledRef) -> String {
        let reports = &self.0.ncu_reports;
        let path = &reports[&profiled.report].source.path;

        let paths = reports.values().map(|report| &report.source.path);
        let namesakes = paths.filter(|other| other.file_name() == path.file_name());
        if namesakes.count() > 1 {
            return path.to_string_lossy().into_owned();
        }
        reports[&profiled.report].source.file_name()
    }
}

/// With the first `most_rows` kernels.
pub fn profiled_text(analysis: &Analysis, most_rows: usize) -> String {
    let all = &analysis.kernel_matches.profiled;
    let columns = ProfiledColumns(&analysis.timeline);

    let mut rows = Vec::new();
    for &profiled in all.iter().take(most_rows) {
        rows.push(columns.cells(profiled));
    }

    let titles = columns.titles();
    let mut text = text_table(&titles, columns.text_count()..titles.len(), rows);
    if all.len() > most_rows {
        let rest = count(all.len() - most_rows);
        let list_kernels = analysis.timeline.command_on_ncu_reports("kernels");
        text += &format!("  and {rest} more, which {list_kernels} lists\n");
    }
    format!("{text}\n{}\n", KernelBounds::WITHOUT_TRACE)
}

pub fn profiled_csv(analysis: &Analysis) -> csv::Result<Vec<u8>> {
    let timeline = &analysis.timeline;

    let mut rows = Vec::new();
    for profiled in &analysis.kernel_matches.profiled {
        let kernel = profiled.kernel(timeline);
        let launch = &kernel.launch;
        let duration = kernel.metrics.duration_ns;

        let mut cells = vec![
            text_cell(&timeline.ncu_reports[&profiled.report].source.file_name()),
            text_cell(launch.gpu.name.as_deref().unwrap_or_default()),
            text_cell(&launch.name),
            text_cell(&kernel.short_name()),
            extent_cell(launch.grid),
            extent_cell(launch.block),
            kernel.launch_count.to_string(),
            number_cell(duration.map(|range| range.typical.round())),
        ];
        cells.extend(bound_cells(&kernel.metrics));
        rows.push(cells);
    }

    csv_table(&[&CSV_HEADER[..], &BOUND_CSV_HEADER].concat(), rows)
}

/// The cells under [`BOUND_CSV_HEADER`].
pub(super) fn bound_cells(metrics: &KernelMetrics) -> Vec<String> {
    let mut cells = vec![Bound::of(metrics).map_or("", Bound::key).to_owned()];
    for range in [metrics.compute, metrics.memory, metrics.dram, metrics.l2] {
        cells.push(number_cell(range.map(|range| range.typical)));
    }
    cells
}

fn extent_cell(extent: Option<Extent>) -> String {
    match extent {
        Some(Extent::Lengths(lengths)) => size_cell(lengths),
        Some(Extent::Total(total)) => total.to_string(),
        None => String::new(),
    }
}
