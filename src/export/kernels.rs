//! Statistics per kernel, for a terminal or a spreadsheet.

use crate::analysis::KernelRow;
use crate::harmonize::Timeline;
use crate::model::template_arguments;
use crate::model::text::{count, duration, percent, printable};

pub fn kernels_text(timeline: &Timeline, rows: &[KernelRow]) -> String {
    let sum = rows.iter().map(|row| row.total).fold(0, i64::saturating_add);
    let cells = rows.iter().map(|row| {
        let gpu = &timeline.gpus[row.gpu];
        let mut cells = vec![duration(row.total), percent(row.total, sum), count(row.count)];
        cells.extend([row.mean, row.min, row.median, row.p99, row.max].map(duration));
        let names = &timeline.source(row.source).names;
        let arguments = template_arguments(names.full(row.name));
        let shown = &arguments[..arguments.floor_char_boundary(50)];
        let name = format!("{} {shown}{}", names.short(row.name), if shown.len() < arguments.len() { "…" } else { "" });
        cells.extend([gpu.title.clone(), gpu.processes[row.process].title.clone(), name]);
        cells
    });
    super::table(
        &["Total", "Share", "Count", "Mean", "Min", "Median", "p99", "Max", "GPU", "Process", "Kernel"],
        0..8,
        cells,
    )
}

pub fn kernels_csv(timeline: &Timeline, rows: &[KernelRow]) -> csv::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record([
        "gpu",
        "pid",
        "process",
        "name",
        "short_name",
        "count",
        "total_ns",
        "mean_ns",
        "min_ns",
        "median_ns",
        "p99_ns",
        "max_ns",
    ])?;
    for row in rows {
        let (gpu, names) = (&timeline.gpus[row.gpu], &timeline.source(row.source).names);
        let process = &gpu.processes[row.process];
        let pid = process.pid.map_or(String::new(), |pid| pid.to_string());
        let texts =
            [&gpu.title, &pid, process.name.as_deref().unwrap_or(""), names.full(row.name), names.short(row.name)];
        let numbers = [row.count as i64, row.total, row.mean, row.min, row.median, row.p99, row.max];
        writer.write_record(texts.map(as_text_cell).into_iter().chain(numbers.map(|number| number.to_string())))?;
    }
    Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

/// A spreadsheet would run a cell that starts like a formula.
fn as_text_cell(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{}", printable(text))
}
