//! Nsight Systems: its reports, and their SQLite exports.
//!
//! Each is taken apart into the same records, and one piece of code gives those their meaning, so the two cannot
//! disagree.
//!
//! ```text
//! report/ ---+
//!            +--> records.rs --> capture.rs, with the files beside it --> SourceBuilder
//! export.rs -+
//!    ^
//!    +-- fallback/, for a report that fails its checks and that the user's nsys can export
//! ```

mod capture;
mod clues;
mod cpu_events;
mod devices;
pub mod export;
pub mod fallback;
mod gpu_events;
mod metrics;
mod processes;
mod records;
pub mod report;
mod sm_counts;
mod switches;
