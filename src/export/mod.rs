//! Files and text out.

mod anonymize;
mod chrome;
mod compare;
mod cut;
mod extract;
mod instant;
mod kernels;
mod neighbours;
mod paces;
mod parquet;
mod png;
mod records;
mod send;
mod summary;
mod svg;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use comfy_table::{CellAlignment, Table, presets};

pub use compare::{compare_csv, compare_text, compared_cells, run_facts};
pub use extract::Parcel;
pub use instant::{instant_csv, instant_text};
pub use kernels::{kernels_csv, kernels_text};
pub use neighbours::{neighbour_cells, neighbours_csv, neighbours_text};
pub use paces::paces_text;
pub use png::pixels;
pub use send::{FileKind, refuse_input, unwritable};
pub use summary::summary_text;
pub use svg::svg;

use crate::model::LaunchShape;
use crate::model::text::printable;
use crate::scene::Figure;

pub fn write_figure(path: &Path, figure: &Figure, scale: f32) -> anyhow::Result<()> {
    let svg = svg(figure);
    let bytes = if FileKind::of(path) == Some(FileKind::Png) {
        pixels(&svg, scale)?.encode_png()?
    } else {
        svg.into_bytes()
    };
    write_atomically_with(path, |out| out.write_all(&bytes))
        .map_err(|error| unwritable(path, &error))
}

/// Either all that is written appears at `path`, or what was there stays.
pub fn write_atomically_with(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    // Opened the ordinary way, so that it gets ordinary permissions and not a temporary file's.
    let file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    let mut out = BufWriter::new(file.as_file());
    write(&mut out).and_then(|()| out.flush())?;
    drop(out);
    file.as_file().sync_all()?;
    file.persist(path)
        .map(drop)
        .map_err(|failure| failure.error)
}

/// CSV with tabs in place of commas, which a spreadsheet takes from the clipboard as cells.
pub fn tab_separated(csv: &[u8]) -> String {
    let records = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(csv)
        .into_records()
        .flatten();
    records
        .map(|record| record.iter().collect::<Vec<_>>().join("\t") + "\n")
        .collect()
}

/// For rows that the window lays out itself.
pub fn rows_tab_separated(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| {
        cells
            .iter()
            .map(|cell| {
                if cell.parse::<f64>().is_ok() {
                    cell.clone()
                } else {
                    text_cell(cell)
                }
            })
            .collect::<Vec<_>>()
            .join("\t")
            + "\n"
    };
    header.join("\t") + "\n" + &rows.into_iter().map(line).collect::<String>()
}

/// Indented columns without rules. Those in `numeric` are aligned right.
fn table(
    header: &[&str],
    numeric: std::ops::Range<usize>,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(header.to_vec());
    table.add_rows(rows.into_iter().map(|row| {
        row.iter()
            .map(|cell| printable(cell).into_owned())
            .collect::<Vec<_>>()
    }));
    for column in table
        .column_iter_mut()
        .take(numeric.end)
        .skip(numeric.start)
    {
        column.set_cell_alignment(CellAlignment::Right);
    }
    table
        .lines()
        .map(|line| format!(" {}\n", line.trim_end()))
        .collect()
}

fn csv_table(header: &str, rows: impl IntoIterator<Item = Vec<String>>) -> csv::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(header.split(','))?;
    rows.into_iter()
        .try_for_each(|row| writer.write_record(row))?;
    Ok(writer
        .into_inner()
        .map_err(csv::IntoInnerError::into_error)?)
}

/// A spreadsheet would run a cell that starts like a formula.
fn text_cell(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) {
        "'"
    } else {
        ""
    };
    format!("{guard}{}", printable(text))
}

fn number_cell(number: Option<impl ToString>) -> String {
    number.map_or(String::new(), |number| number.to_string())
}

/// The CSV columns `grid` and `block`.
fn shape_cells(shape: Option<LaunchShape>) -> [String; 2] {
    [
        shape.map(|shape| shape.grid),
        shape.map(|shape| shape.block),
    ]
    .map(|size| number_cell(size.map(|[x, y, z]| format!("{x}x{y}x{z}"))))
}

/// `1.31×`, or why there is none.
fn ratio_text(ratio: Option<f64>) -> String {
    ratio.map_or("too few".into(), |ratio| format!("{ratio:.2}×"))
}
