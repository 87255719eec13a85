//! Reads a file that is too large for memory, one part at a time.
//!
//! - `opening` reads the overview, and makes the blocks that a killed recorder still owed.
//! - `stored_source` gives any span of one source, in detail or as an overview.
//! - `from_blocks` makes the records of an overview.
//! - `damage` turns the chunks that cannot be read into losses and a warning.
//! - `nearby_samples` finds the samples around a span, on which the holds within it depend.
//! - `chunk_file` finds a chunk by its number.

mod block;
mod chunk_file;
mod damage;
mod from_blocks;
mod nearby_samples;
mod opening;
mod stored_source;

pub use opening::{PartLimits, open_in_parts};
