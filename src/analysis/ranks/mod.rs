//! The ranks of a distributed job, and who waited for whom in its collectives.
//!
//! A collective such as an all-reduce cannot end on any rank before the last has joined it, and then
//! ends on all at nearly the same time. So the rank with the shortest kernel came last, that
//! kernel is the transfer, and the others waited for the rest of theirs. This needs only durations,
//! so it holds even where the hosts' clocks differ.
//!
//! ```text
//! rank 0    [ waiting........ | transfer ]
//! rank 1            [ waiting | transfer ]
//! rank 2                      [ transfer ]     late
//! ```

mod clocks;
mod job;
mod lateness;
mod matching;
mod operations;

pub use clocks::{ClockCorrection, clock_corrections};
pub use job::{Job, Rank, jobs};
pub use lateness::{Lateness, RankTotals, StepLateness, lateness};
