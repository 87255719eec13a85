//! Files and text out.

mod kernels;
mod png;
mod summary;
mod svg;

use std::io::{self, Write};
use std::path::Path;

use comfy_table::{CellAlignment, Table, presets};

pub use kernels::{kernels_csv, kernels_text};
pub use png::png;
pub use summary::summary_text;
pub use svg::svg;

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
