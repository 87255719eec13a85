//! How much of the timeline starts folded away, before the user opens or closes anything.

use crate::analysis::Analysis;
use crate::model::LaneKey;
use crate::scene::owner::LaneOwner;

/// With more processes than this, they start collapsed unless they are known to fit.
pub const MOST_OPEN_PROCESSES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Folding {
    pub summaries: Summaries,
    pub processes: Processes,
    /// Of a process with more streams than this, only the busiest have lanes.
    pub most_streams: usize,
}

/// Which of the lanes that sum up a GPU are on show. Each variant shows less than the one before.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Summaries {
    All,
    /// Those that say how the GPU is shared.
    Main,
    /// At most the ribbon, or without kernels the time busy.
    One,
    /// The GPU is collapsed to its heading.
    None,
}

/// Which lanes of each process are on show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Processes {
    Open,
    OnlyKernels,
    Collapsed,
}

impl Folding {
    pub const NOTHING: Self = Self {
        summaries: Summaries::All,
        processes: Processes::Open,
        most_streams: usize::MAX,
    };

    /// For lanes that have as much height as they need.
    pub fn usual(analysis: &Analysis) -> Self {
        let processes = if traced_process_count(analysis) > MOST_OPEN_PROCESSES {
            Processes::Collapsed
        } else {
            Processes::Open
        };
        Self {
            processes,
            ..Self::NOTHING
        }
    }
}

impl Summaries {
    /// Whether one of a GPU's summaries stays on show.
    pub fn keeps(self, owner: LaneOwner, key: LaneKey) -> bool {
        let is_main = self == Self::Main;
        let has_work = owner.activity().has_work();

        match (self, key) {
            (Self::All, _) => true,
            (_, LaneKey::Sharing(_)) => is_main || !is_one_of_several_unshared(owner),
            (_, LaneKey::Busy(_) | LaneKey::Plot(..)) => is_main || !has_work,
            (_, LaneKey::Caps(_) | LaneKey::Partition(_)) => is_main,
            (_, LaneKey::Servers(_)) => !has_work,
            _ => false,
        }
    }
}

/// The ribbon of such a GPU adds little to the lanes of its only process. A comparison has no
/// other summary.
fn is_one_of_several_unshared(owner: LaneOwner) -> bool {
    let timeline = owner.timeline();
    let is_unshared = owner.analysis.sole_worker(owner.gpu_id).is_some();
    is_unshared && timeline.runs.is_empty() && traced_process_count(owner.analysis) > 1
}

/// How many processes have lanes of events.
pub fn traced_process_count(analysis: &Analysis) -> usize {
    let processes = analysis.timeline.gpus.iter().flat_map(|gpu| &gpu.processes);
    processes
        .filter(|process| !process.tracks.is_empty() && process.worker.is_none())
        .count()
}

pub fn has_kernels(analysis: &Analysis) -> bool {
    analysis.activity.iter().any(|activity| activity.has_work())
}
