//! What other programs call. Every public item here is a promise: add, never change.

mod errors;
mod read_options;
mod trace;

pub use errors::{InvalidOption, OpenError};
pub use read_options::ReadOptions;
pub use trace::Trace;
