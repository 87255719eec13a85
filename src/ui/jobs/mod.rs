//! The work that may take long or need much memory. A browser gives each such job to a worker.
//!
//! A job owns all that it needs, and so does its output. Both must survive being serialised.

mod analysed;
mod load;
mod query;
mod sweep;
#[cfg(test)]
mod tests;
#[cfg(any(target_family = "wasm", test))]
pub mod worker;
mod write;

pub use analysed::Analysed;
pub use load::{LoadJob, Loaded};
pub use query::QueryJob;
pub use sweep::{MeasureSweepJob, MeasuredSweep, OpenRunJob};
pub use write::{FileContents, WriteJob, place_of};
