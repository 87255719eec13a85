//! Exact totals for a range of time, for each GPU and each of its processes.
//!
//! An event counts if it is in flight in the range, with the part of it that lies inside.

mod counters;
mod gpu;
mod holders;
mod idle;
mod in_pieces;
mod neighbours;
mod own_headline;
mod own_neighbours;
mod process;
mod streams;

mod waits;

pub use counters::{CounterStatistics, SampleFigures};
pub use gpu::{GpuStatistics, statistics};
pub use holders::TurnHolder;
pub use in_pieces::StatisticsInPieces;
pub use neighbours::{NeighbourCost, Slowdown};
pub use own_neighbours::{OwnCost, OwnNeighbour, OwnNeighbourKind, own_neighbour_costs};
pub use process::ProcessStatistics;
pub use streams::StreamTotal;
