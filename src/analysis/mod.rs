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
pub use durations::{Distribution, FEWEST_EXECUTIONS};
pub use findings::{Finding, facts, findings};
pub use indexes::Analysis;
pub use queries::{
    ComparedLevel, ComparedRow, EventOrder, InFlight, KernelRow, Links, Matches, NameFilter,
    SimilarEvents, compare, in_flight_at, kernel_rows, links_of, list_events, similar_events,
};
pub use sharing::{
    Headline, MixedSharing, NeighbourWeight, Pair, PairReason, Participants, ProcessTitles, Remark,
    Sharing, SharingReason, TimeTogether, Verdict,
};
pub use statistics::{
    CounterStatistics, GpuStatistics, NeighbourCost, ProcessStatistics, Slowdown, StreamTotal,
    Tally, TurnHolder, statistics,
};
