//! Everything that leaves the program: files to send, pictures, and tables as text or CSV.

mod anonymize;
mod chrome;
mod chrome_layout;
mod compare;
mod cut;
mod extract;
mod file_kind;
mod gpu_text;
mod instant;
mod kernels;
mod neighbours;
mod output_file;
mod paces;
mod parquet;
mod png;
mod records;
mod summary_text;
mod svg;
mod table;
mod write;

pub use compare::{ComparedCells, RunFacts, compare_csv, compare_text};
pub use extract::Export;
pub use file_kind::FileKind;
pub use instant::{instant_csv, instant_text};
pub use kernels::{kernels_csv, kernels_text};
pub use neighbours::{neighbour_cells, neighbours_csv, neighbours_text};
pub use output_file::{refuse_input, unwritable, write_atomically_with};
pub use paces::paces_text;
pub use png::pixels;
pub use summary_text::summary_text;
pub use svg::svg;
pub use table::{rows_tab_separated, tab_separated};
pub use write::write_figure;
