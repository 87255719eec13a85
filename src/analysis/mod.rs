//! Figures computed from a timeline's events, never from what was drawn.
//!
//! An [`Analysis`] is built once for a timeline. Everything else is computed from it on request,
//! for any range of time.
//!
//! ```text
//! Timeline ──> activity ──> sharing ──> Analysis ──> statistics ──> findings
//!              who had work  did they run       └──> queries: search, tables, comparison
//!              in flight     together?
//! ```
//!
//! Results are typed values. Their sentences are in `wording/`.

mod activity;
mod durations;
mod edges;
mod findings;
mod indexes;
mod overlaps;
mod process_labels;
mod queries;
mod sharing;
mod statistics;
mod threshold;

pub use activity::{Demand, DemandStatistics, GpuActivity, SmDemand};
pub use durations::{Distribution, FEWEST_EXECUTIONS as FEWEST_RUNS};
pub use findings::{Finding, facts, findings};
pub use indexes::Analysis;
pub use queries::{
    ComparedRow, EventOrder, InFlight, KernelRow, Level, Links, Matches, NameFilter,
    SimilarEvents as Runs, compare, in_flight_at, kernel_rows, links_of, list_events,
    similar_events as runs_like,
};
pub use sharing::{
    Headline, MixedSharing, NeighbourWeight, Pair, PairReason, Participants, ProcessTitles, Remark,
    Sharing, SharingReason, TimeTogether, Verdict,
};
pub use statistics::{
    CounterStatistics, GpuStatistics, Holder, NeighbourCost, ProcessStatistics, Tally, statistics,
};
