//! Read-only SQL over the open sources.
//!
//! Nothing is copied into a database. Each table is a virtual table of SQLite that reads the rows
//! of the timeline in place, and conditions on `start_ns`, `end_ns` or `id` become searches.
//!
//! - `tables` lists the tables and their columns.
//! - `catalog` numbers the events.
//! - `scan` walks over the rows of one table, and `cells` gives their values.
//! - `virtual_table` hands those to SQLite.
//! - `percentiles` adds two functions.
//! - `run` runs one query.

mod catalog;
mod cells;
mod examples;
mod percentiles;
mod result;
mod run;
mod scan;
mod tables;
mod virtual_table;

pub use examples::EXAMPLES;
pub use result::{QueryResult, QueryValue, RowTarget};
pub use run::{QueryError, run_query};
pub use tables::schema_text;
