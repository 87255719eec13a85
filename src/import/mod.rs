//! Turns files into sources. A format is recognised by content, never by name.
//!
//! ```text
//! paths, or named bytes
//!   --> opener          finds the files, and reads them in parallel
//!   --> byte_source     one file's bytes, on disk or in memory
//!   --> input           the same, unpacked and decoded
//!   --> known_formats   picks the reader, which feeds a SourceBuilder
//!   --> final_checks    makes the Source
//! ```
//!
//! Readers see bytes and never a path to open. What they repair or leave out becomes a counted
//! warning, and a file that gives nothing becomes an [`Error`].

// The way from a file to a source.
mod byte_source;
mod error;
mod final_checks;
mod finish;
mod format;
mod input;
mod known_formats;
mod opened;
mod opener;
mod progress;
mod scratch;
mod suspect_times;
mod warning;

// What several readers share.
mod activity;
mod csv_trace;
mod event_detail;
mod lines;
mod look_alikes;
mod profiler_warning;
mod sqlite;
mod stamp;
mod work;

// The readers.
mod amd;
mod archive;
mod chrome;
mod databases;
mod gpu_trace_csv;
mod monitors;
mod mps_log;
mod nsys;
mod nvprof;
mod saved;

pub use error::{Cause, Error};
pub use nsys::NsysVersion;
pub use opened::Opened;
pub use opener::Opener;
pub use profiler_warning::ProfilerWarning;
pub use progress::Progress;
pub use stamp::parse_start;
pub use warning::ImportWarning;

use format::Format;
use input::Input;
