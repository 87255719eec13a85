//! GPU time by the range, operator or Python frame that launched it.
//!
//! For a range of time, the figures are of the work that ran in it, wherever that was launched. So
//! they add up to what the table of kernels shows.

mod breakdown;
mod projection;
mod table;
mod tree;

pub use breakdown::{RangeBreakdown, range_breakdown};
pub use projection::{Projection, projections};
pub use table::{RangeProfile, RangeRow, range_profile};
pub use tree::{LaunchTree, NodeId, NodeLabel};
