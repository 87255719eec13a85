//! Puts sources on one clock, and decides which of their GPUs and processes are the same.
//!
//! Sources are never changed or copied: a [`Timeline`] is a small structure over them, made anew
//! for each declaration. `timeline/` defines that result, and `merge.rs` lists the steps that make
//! it. Reasons and warnings are typed values here, and get their words in `wording/`.

mod clock;
mod clusters;
mod comparison;
mod coverage;
mod duplicates;
mod gpu_identity;
mod ids;
mod merge;
mod mig_processes;
mod mps;
mod parts;
mod processes;
mod repeats;
mod timeline;
mod titles;
mod turns;
mod warning;
mod workers;

use std::sync::Arc;

pub use gpu_identity::{could_be_same, same_gpu_pairs};
pub use ids::{GpuId, ProcessId, RunId};
pub use mps::log_groups::mps_log_family;
pub use mps::membership::{Cap, Client, ClientPartition, Membership};
pub use mps::reason::{CapReason, MembershipReason};
pub use mps::server::{Exit, Obstacle, Server, ServerChange, ServerName, WaitEnd, WaitingClient};
pub use timeline::{
    Alignment, AlignmentMethod, Event, FoundEvent, Gpu, GpuTitle, NcuReport, Placed, Process,
    Sources, TaskCounts, Timeline, Worker, WorkerTask,
};
pub(crate) use warning::HarmonizeWarning;

use crate::model::Declarations;

pub fn harmonize(sources: &Sources, declarations: &Declarations) -> Timeline {
    let (reports, timed): (Sources, Sources) = sources
        .clone()
        .into_iter()
        .partition(|(_, source)| source.is_ncu_report());
    let sources = with_declared_timings(&timed, declarations);

    let mut timeline = match &declarations.comparison {
        Some(comparison) => comparison::stack_runs(&sources, declarations, comparison),
        None => merge::merge(&sources, declarations, 0),
    };

    for (id, source) in reports {
        let run_name = declarations.runs.get(&id);
        let run = timeline.runs.position(|name| Some(name) == run_name);
        timeline.ncu_reports.insert(id, NcuReport { source, run });
    }
    parts::note_parts(&mut timeline);
    timeline
}

/// Gives the logs that lack times, or their date, what the user has declared for them.
fn with_declared_timings(sources: &Sources, declarations: &Declarations) -> Sources {
    let mut timed = sources.clone();
    for (id, source) in &mut timed {
        if let Some(&timing) = declarations.timings.get(id)
            && source.takes_timing()
        {
            *source = Arc::new(source.retimed(timing));
        }
    }
    timed
}
