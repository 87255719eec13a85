//! When a process's kernels stood still because another context had its turn on the GPU.

use super::tracks::time_covered;
use crate::harmonize::{Gpu, Process, Timeline};
use crate::model::{Evidence, Intervals};

/// The part of a process's `busy` time that lies in the turns of others.
pub fn time_switched_out(
    timeline: &Timeline,
    gpu: &Gpu,
    process: &Process,
    busy: &Intervals,
) -> Intervals {
    // If no turn is known to be the process's own, any of the others could be.
    if process.turns.tracks.is_empty() || busy.is_empty() {
        return Intervals::default();
    }

    let mut other_turns = gpu.turn_tracks.clone();
    for ally in &gpu.processes {
        if ally.key == process.key || are_recorded_clients_of_one_server(ally, process) {
            other_turns.retain(|track| !ally.turns.tracks.contains(track));
        }
    }
    busy.intersection(&time_covered(timeline, other_turns))
}

/// Such processes are switched in and out together, whenever an outsider has its turn.
pub fn are_recorded_clients_of_one_server(a: &Process, b: &Process) -> bool {
    let (Some(a), Some(b)) = (a.membership.client(), b.membership.client()) else {
        return false;
    };
    a.server == b.server && a.evidence.min(b.evidence) == Evidence::Recorded
}
