//! Reads the MPS daemon's control.log and its servers' server.log, alone or within other output.
//!
//! A line has a time, its writer and a message:
//!
//! ```text
//! [2024-03-20 14:00:00.250 Control 1234] NEW CLIENT 5678 from user 1000: Server already exists
//! ```
//!
//! `messages` knows the wordings of the messages, `events` says what each means, and `reader` makes
//! the source's MPS records of that.

mod events;
mod messages;
mod reader;
mod warning;

pub use reader::FORMAT;
pub(crate) use warning::MpsLogWarning;
