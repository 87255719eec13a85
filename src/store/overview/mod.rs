//! The overview of a large source: how busy each lane was, in steps of time.
//!
//! It is written beside the chunks, one block for every half million records, and is about a
//! hundredth of their size. A reader draws the whole source from it, and learns from it which
//! chunks hold any span.
//!
//! ```text
//! chunks ──> Summariser ──> blocks ──> placeholders ──> a Source that is drawn like any other
//!            `measuring`               `envelope`
//!            `envelope`
//! ```

mod envelope;
mod grid;
mod measuring;
mod placeholders;
mod summariser;
mod waiting;

pub use envelope::Envelope;
pub use grid::Grid;
pub use placeholders::{StepTimes, placeholder_spans};
pub use summariser::{BLOCK_RECORDS, Summariser};
