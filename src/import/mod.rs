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
mod assigned_columns;
mod byte_source;
mod environments;
mod error;
mod final_checks;
mod format;
mod input;
mod known_formats;
mod opened;
mod opener;
mod other_files;
mod progress;
mod scratch;
mod suspect;
mod table_refusal;
mod unsupported;
mod warning;
mod worded_errors;

// What several readers share.
mod activity;
mod decode_budget;
mod draft_event;
mod event_detail;
mod installed;
mod owner_ids;
mod parse;
mod profiler_warning;
mod protobuf;
mod protobuf_warning;
mod spare_threads;
mod sqlite;
mod thread_names;

// The readers.
mod amd;
mod archive;
mod chrome;
mod databases;
mod hyperqueue;
mod monitors;
mod mps_log;
mod ncu;
mod nsys;
mod nvidia_tables;
mod nvprof;
mod perfetto;
mod saved;
mod web_page;
mod xla;

pub use assigned_columns::{ColumnAssignment, FileColumns, TableColumns};
pub use byte_source::ByteSource;
pub(crate) use chrome::{ChromeWarning, RocprofJsonWarning};
pub use error::{BrowserLimit, Error};
pub(crate) use hyperqueue::{EventPart, JournalWarning};
pub(crate) use monitors::MonitorWarning;
pub(crate) use mps_log::MpsLogWarning;
pub(crate) use ncu::NcuWarning;
pub use nsys::NsysVersion;
pub(crate) use nvidia_tables::GpuTraceCsvWarning;
pub use opened::Opened;
pub use opener::Opener;
pub(crate) use parse::lines::LineWarning;
pub use parse::timestamp::parse_start;
pub(crate) use perfetto::PerfettoWarning;
pub(crate) use profiler_warning::ProfilerWarning;
pub use progress::Progress;
pub(crate) use protobuf_warning::ProtobufWarning;
pub(crate) use warning::ImportWarning;
pub use web_page::page_contents;
pub(crate) use xla::XlaWarning;
