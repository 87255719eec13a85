//! GPU time by the range, operator or Python frame that launched it.
//!
//! For a range of time, the figures are of the work that ran in it, wherever that was launched. So
//! they add up to what the table of kernels shows.

mod breakdown;

mod table;
mod tree;

pub use breakdown::{RangeBreakdown, inputs_of, range_breakdown};

pub use table::{RangeProfile, RangeRow, range_profile};
pub use tree::{LaunchTree, NodeId, NodeLabel};
