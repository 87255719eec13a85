//! Figures computed from a timeline's events, never from what was drawn.
//!
//! An [`Analysis`] is built once for a timeline. Everything else is computed from it on request,
//! for any range of time.
//!
//! ```text
//! Timeline ──> activity ──> sharing ──> Analysis ──> statistics ──> findings
//!              who had work  did they run       ├──> queries: search, tables, comparison
//!              in flight     together?           └──> programs ──> ranges, steps, ranks
//! ```
//!
//! Results are typed values. Their sentences are in `wording/`.

mod activity;
mod bounds;
mod budget;
mod durations;
mod findings;
mod gpu_kind;
mod indexes;
mod kernel_mix;
mod meanings;
mod overlaps;
mod present;
mod process_labels;
mod programs;
mod projection;
mod queries;
mod ranges;
mod ranks;
mod results;
mod sharing;
mod statistics;
mod step_table;
mod steps;
mod structure;
mod sweep;
mod tally;
mod threshold;

pub use activity::{CallIndex, Demand, DemandStatistics, GpuActivity, SmDemand, SwitchedOut};
pub use bounds::{Bound, KernelMatch, Mismatch, ProfiledRef, UncheckedGpu};
pub use budget::{Budget, BudgetPart};
pub use durations::{Distribution, FEWEST_EXECUTIONS};
pub use findings::{
    Doubt, Finding, FindingGroup, LIVE_FINDINGS_LENGTH, facts, findings, grouped,
    live_findings_range, matters_live,
};
pub use gpu_kind::GpuKind;
pub use indexes::Analysis;
pub use overlaps::{KEPT_PAIRS_PER_SET, PairsLeftOut};
pub use present::{Present, PresentGpu, PresentProcess, Reading, SamplingPace};
pub use programs::{Frame, Grouping, Place, ProgramId, WorkTotals};
pub use projection::Projection;
pub use queries::{
    Change, ComparedLevel, ComparedRow, EventOrder, EventScope, InFlight, Judgement, KernelBounds,
    KernelRow, LaunchedByRange, Links, Matches, Measure, NameFilter, OperationKind, OperationRow,
    Outcome, RowBound, SimilarEvents, Unmatched, compare, in_flight_at, kernel_rows,
    launched_by_range, links_of, list_events, may_launch, operation_rows, outcomes, similar_events,
    stack_of_call, unrelated_runs,
};
pub use ranges::{
    LaunchTree, NodeId, NodeLabel, RangeBreakdown, RangeProfile, RangeRow, inputs_of,
    range_breakdown, range_profile,
};
pub use ranks::{
    ClockCorrection, Job, Lateness, Rank, RankTotals, StepLateness, clock_corrections, lateness,
};
pub use results::Results;
pub use sharing::{
    Headline, MixedSharing, NeighbourWeight, Pair, PairReason, Participants, ProcessTitles, Remark,
    Sharing, SharingReason, StreamsRemark, TimeTogether, Verdict,
};
pub use statistics::{
    CounterStatistics, GpuStatistics, NeighbourCost, OwnCost, OwnNeighbour, OwnNeighbourKind,
    ProcessStatistics, Slowdown, StatisticsInPieces, StreamTotal, TurnHolder, own_neighbour_costs,
    statistics,
};
pub use step_table::{StepRow, StepTable, step_tables};
pub use steps::Step;
pub use sweep::{
    Advice, Basis, Caveat, Certainty, Figure, MeasuredRun, Preferred, ProgramFigures, RecordedRun,
    Rejection, SettingFigures, Spread, SweepMeter, SweepResult,
};
pub use tally::Tally;
