//! Figures computed from events, never from what was drawn.

mod activity;
mod caps;
mod compare;
mod counters;
mod demand;
mod distribution;
mod events;
mod evidence;
mod findings;
mod headline;
mod idle;
mod instant;
mod judge;
mod kernels;
mod launches;
mod neighbours;
mod occupancy;
mod pairs;
mod roles;
mod runs;
mod search;
mod statistics;
mod streams;
mod sweep;
mod together;
mod untraced;
mod verdict;
mod waits;

use crate::harmonize::{GpuId, ProcessId};
use rayon::prelude::*;
use typed_index_collections::TiVec;

pub use activity::GpuActivity;
pub use caps::CapStack;
pub use compare::{ComparedRow, Level, compare};
pub use counters::{CounterStatistics, SampleFigures};
pub use demand::Demand;
pub use distribution::{Distribution, FEWEST_RUNS};
pub use events::{EventOrder, list_events};
pub use findings::{Finding, findings};
pub use instant::{InFlight, in_flight_at};
pub use kernels::{KernelRow, kernel_rows};
pub use launches::{Launches, Links, links_of};
pub use neighbours::NeighbourCost;
pub use occupancy::SmDemand;
pub use runs::{Runs, runs_like};
pub use search::{Matches, NameFilter};
pub use statistics::{GpuStatistics, Holder, ProcessStatistics, Tally, statistics};
pub use together::Together;
pub use untraced::Untraced;
pub use verdict::{Pair, Sharing, Verdict};

use crate::harmonize::{Gpu, Sources, Timeline, harmonize};
use crate::model::{Declarations, Span};

/// A timeline with the indexes that drawing it needs.
pub struct Analysis {
    pub timeline: Timeline,
    /// Parallel to the timeline's GPUs, as are the next two.
    pub activity: TiVec<GpuId, GpuActivity>,
    pub caps: TiVec<GpuId, CapStack>,
    /// Over the whole timeline.
    pub sharing: TiVec<GpuId, Sharing>,
    /// In a comparison, what each GPU's processes are called in every run.
    pub roles: TiVec<GpuId, TiVec<ProcessId, String>>,
}

impl Analysis {
    pub fn new(sources: &Sources, declarations: &Declarations) -> Self {
        let timeline = harmonize(sources, declarations);
        let activity: Vec<_> = timeline
            .gpus
            .raw
            .par_iter()
            .map(|gpu| activity_of(&timeline, gpu))
            .collect();
        let caps = timeline.gpus.iter().map(CapStack::new).collect();
        let judge = |(gpu, activity)| {
            judge::judge(
                &timeline,
                gpu,
                activity,
                timeline.within_extract_of(gpu, Span::ALL),
            )
        };
        let sharing = timeline
            .gpus
            .raw
            .par_iter()
            .zip(&activity)
            .map(judge)
            .collect::<Vec<_>>()
            .into();
        let roles = if timeline.runs.is_empty() {
            TiVec::new()
        } else {
            roles::role_names(&timeline)
        };
        Self {
            timeline,
            activity: activity.into(),
            caps,
            sharing,
            roles,
        }
    }
}

fn activity_of(timeline: &Timeline, gpu: &Gpu) -> GpuActivity {
    let mut activity = GpuActivity::new(timeline, gpu);
    let pairs = judge::judge_pairs(timeline, gpu, &activity, Span::ALL);
    activity.together = Together::new(gpu, &activity, &pairs);
    activity
}
