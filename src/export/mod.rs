//! Files and text out.

mod compare;
mod instant;
mod kernels;
mod neighbours;
mod paces;
mod png;
mod summary;
mod svg;

use std::io::{self, Write};
use std::path::Path;

use comfy_table::{CellAlignment, Table, presets};

pub use compare::{compare_csv, compare_text, compared_cells, run_facts};
pub use instant::{instant_csv, instant_text};
pub use kernels::{kernels_csv, kernels_text};
pub use neighbours::{neighbour_cells, neighbours_csv, neighbours_text, placed_costs};
pub use paces::paces_text;
pub use png::png;
pub use summary::summary_text;
pub use svg::svg;

use crate::model::LaunchShape;
use crate::model::text::printable;

/// Either all of `bytes` appears at `path`, or what was there stays.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Opened the ordinary way, so that it gets ordinary permissions and not a temporary file's.
    let mut file = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Indented columns without rules. Those in `numeric` are aligned right.
fn table(header: &[&str], numeric: std::ops::Range<usize>, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header.to_vec());
    table.add_rows(rows.into_iter().map(|row| row.iter().map(|cell| printable(cell).into_owned()).collect::<Vec<_>>()));
    for column in table.column_iter_mut().take(numeric.end).skip(numeric.start) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    table.lines().map(|line| format!(" {}\n", line.trim_end())).collect()
}

fn csv_table(header: &str, rows: impl IntoIterator<Item = Vec<String>>) -> csv::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(header.split(','))?;
    rows.into_iter().try_for_each(|row| writer.write_record(row))?;
    Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

/// A spreadsheet would run a cell that starts like a formula.
fn text_cell(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{}", printable(text))
}

fn number_cell(number: Option<impl ToString>) -> String {
    number.map_or(String::new(), |number| number.to_string())
}

/// The CSV columns `grid` and `block`.
fn shape_cells(shape: Option<LaunchShape>) -> [String; 2] {
    [shape.map(|shape| shape.grid), shape.map(|shape| shape.block)]
        .map(|size| number_cell(size.map(|[x, y, z]| format!("{x}x{y}x{z}"))))
}

/// `1.31×`, or why there is none.
fn ratio_text(ratio: Option<f64>) -> String {
    ratio.map_or("too few".into(), |ratio| format!("{ratio:.2}×"))
}
