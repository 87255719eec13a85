//! Reads `.nsys-rep` and `.qdrep` reports directly. They are one format, which NVIDIA does not
//! document. docs/reports.md says what has been verified.
//!
//! `container` finds the frames, `setup` and `batch` turn their messages into records, and `checks`
//! refuses a report whose records cannot be true. `reader` takes these steps in order.

mod batch;
mod checks;
mod container;
mod event_messages;
mod events;
mod failure;
pub mod fault;
mod header;
mod messages;
mod metric_columns;
mod process_tally;
mod reader;
mod setup;
mod unpack;
pub mod version;
mod wall_clock;

pub use failure::ReportFailure;
pub use header::ReportHeader;
pub use reader::ReportFile;
