//! Exact totals for a range of time, for each GPU and each of its processes.
//!
//! An event counts if it is in flight in the range, with the part of it that lies inside.

mod counters;
mod gpu;
mod holders;
mod idle;
mod neighbours;
mod process;
mod streams;
mod tally;
mod waits;

pub use counters::{CounterStatistics, SampleFigures};
pub use gpu::{GpuStatistics, statistics};
pub use holders::TurnHolder;
pub use neighbours::{NeighbourCost, Slowdown};
pub use process::ProcessStatistics;
pub use streams::StreamTotal;
pub use tally::Tally;
