//! Findings: answers in a sentence, each with its numbers and a next step.
//!
//! To add a finding:
//!
//! 1. Give it a variant of `FindingFacts` in `facts.rs`, with the names and numbers that it states.
//! 2. Write its rule, a function that returns `Option<Finding>`, and list that in `RULES` below.
//! 3. Give it its words in `wording/findings/`, also for a group of them.
//! 4. Say in `groups.rs` how urgent it is, and which of two cases is the worse.
//!
//! docs/findings.md gives every rule and threshold.

mod bottlenecks;
mod doubts;
mod dram_use;
pub mod facts;
mod finding;
mod fractional_tasks;
mod groups;
mod in_range;
mod kernel_bounds;
mod launch_bound;
mod live;
mod missing_evidence;
mod mps_clients;
mod mps_could_help;
mod mps_logs;
mod sm_demand;
mod straggler;
mod throttled;
mod untraced;

use typed_index_collections::TiSlice;

pub use finding::{Doubt, Finding};
pub use groups::{FindingGroup, grouped};
pub use live::{LIVE_FINDINGS_LENGTH, live_findings_range, matters_live};

use super::indexes::Analysis;
use super::ranks::Job;
use super::statistics::GpuStatistics;
use crate::harmonize::{GpuId, Timeline};
use crate::model::Span;
use in_range::{GpuInRange, ProcessInRange};

/// A rule is asked once for each thing of its scope, and gives at most one finding about it.
enum Rule {
    Timeline(fn(&Timeline, Span) -> Option<Finding>),
    EachJob(fn(&Analysis, &Job, Span) -> Option<Finding>),
    EachGpu(fn(&GpuInRange) -> Option<Finding>),
    EachProcess(fn(&GpuInRange, ProcessInRange) -> Option<Finding>),
}

/// `findings` gives them in this order. For a reader, `grouped` sorts them by their urgency first.
const RULES: &[Rule] = &[
    Rule::Timeline(mps_logs::mps_fault),
    Rule::Timeline(mps_logs::mps_client_waiting),
    Rule::EachProcess(mps_clients::not_mps_client),
    Rule::EachGpu(untraced::untraced_neighbour),
    Rule::EachGpu(fractional_tasks::fractional_tasks),
    Rule::EachGpu(kernel_bounds::dram_contention),
    Rule::EachProcess(sm_demand::held_by_cap),
    Rule::EachGpu(sm_demand::no_room),
    Rule::EachProcess(bottlenecks::input_bound),
    Rule::EachJob(straggler::straggler),
    Rule::EachProcess(bottlenecks::communication_exposed),
    Rule::EachProcess(bottlenecks::copy_bound),
    Rule::EachProcess(bottlenecks::sync_bound),
    Rule::EachProcess(launch_bound::launch_bound),
    Rule::EachGpu(mps_could_help::mps_could_help),
    Rule::EachGpu(kernel_bounds::kernel_bound),
    Rule::EachGpu(throttled::throttled),
    Rule::EachGpu(mps_clients::caps_oversubscribed),
    Rule::EachProcess(mps_clients::single_process),
    Rule::EachGpu(missing_evidence::missing_evidence),
    Rule::Timeline(mps_logs::mps_logs_healthy),
];

/// `statistics` must be those of `range`.
pub fn findings(
    analysis: &Analysis,
    statistics: &TiSlice<GpuId, GpuStatistics>,
    range: Span,
) -> Vec<Finding> {
    findings_with_logs_of(&analysis.timeline, range, analysis, statistics, range)
}

/// The findings that need no events are of `logs` in `logs_range`, which may be far longer.
pub fn findings_with_logs_of(
    logs: &Timeline,
    logs_range: Span,
    analysis: &Analysis,
    statistics: &TiSlice<GpuId, GpuStatistics>,
    range: Span,
) -> Vec<Finding> {
    let gpus: Vec<_> = statistics
        .keys()
        .map(|gpu| GpuInRange::new(analysis, gpu, statistics, range))
        .collect();

    let mut answers = Vec::new();
    for rule in RULES {
        match rule {
            Rule::Timeline(rule) => answers.push(rule(logs, logs.within_extract(logs_range))),
            Rule::EachJob(rule) => {
                answers.extend(analysis.jobs().iter().map(|job| rule(analysis, job, range)));
            }
            Rule::EachGpu(rule) => answers.extend(gpus.iter().map(rule)),
            Rule::EachProcess(rule) => {
                for gpu in &gpus {
                    answers.extend(gpu.processes().map(|process| rule(gpu, process)));
                }
            }
        }
    }

    let mut findings: Vec<_> = answers.into_iter().flatten().collect();
    for finding in &mut findings {
        doubts::add_doubts(finding, analysis);
    }
    findings
}
