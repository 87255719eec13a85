//! Everything that leaves the program: files to send, pictures, and tables as text or CSV.

mod anonymize;
mod arguments;
mod chrome;
mod chrome_arrows;
mod chrome_layout;
mod compare;
mod cut;
mod destination;
mod extract;
mod file_export;
mod file_kind;
mod gpu_text;
mod instant;
mod kernels;
mod large;
#[cfg(test)]
mod large_tests;
mod lesson_export;
mod neighbours;
mod operations;
mod outcomes;
mod output_file;
mod paces;
mod page;
mod parquet;
mod pdf;
mod picture;
mod png;
mod profiled_kernels;
mod query_result;
mod ranges;
mod ranks;
mod records;
mod saved;
mod steps;
mod summary_text;
mod svg;
mod sweep;
mod sweep_plot;
mod table;
mod viewer;
mod workers_text;

pub use compare::{ComparedCells, RunFacts, compare_csv, compare_text};
pub use extract::Export;
pub use file_export::{ExportFormat, FileExport};
pub use file_kind::FileKind;
pub use instant::{instant_csv, instant_text};
pub use kernels::{kernels_csv, kernels_text};
pub use lesson_export::LessonExport;
pub use neighbours::{
    neighbour_cells, neighbours_csv, neighbours_text, own_neighbours_csv, own_neighbours_text,
};
pub use operations::{operation_cells, operation_titles, operations_csv, operations_text};
pub use outcomes::{OUTCOME_TITLES, outcome_cells, outcomes_csv, outcomes_text};
pub use output_file::{refuse_input, unwritable};
pub use paces::paces_text;
pub use picture::{figure_as, options_for, write_figure};
pub use png::pixels;
pub use profiled_kernels::{ProfiledColumns, profiled_csv, profiled_text};
pub use query_result::{query_csv, query_json, query_text};
pub use ranges::{ranges_csv, ranges_text, shapes_csv, shapes_text, tree_text};
pub use ranks::{
    RANK_TITLES, STEP_LATENESS_TITLES, rank_caveats, rank_cells, ranks_csv, ranks_text,
    step_lateness_cells,
};
pub use steps::{steps_csv, steps_text};
pub use summary_text::{LikeFindings, summary_text};
pub use svg::svg;
pub use sweep::{SWEEP_TITLES, sweep_cells, sweep_csv, sweep_text};
pub use table::{rows_tab_separated, tab_separated};
pub use viewer::Viewer;
