//! Has the user's own `nsys` export a report that cannot be read directly.
//!
//! This is the only part of reading that needs real files, since it runs a program on them.

pub mod cache;
mod report_copy;
mod run_nsys;
mod tools;

pub use report_copy::{ExportFailure, ReportCopy};
