//! The rule for a process that nobody traced, and that took a notable share of the GPU.

use super::facts::{FindingFacts, UntracedTurns};
use super::finding::Finding;
use super::in_range::GpuInRange;

/// The finding is about the neighbour whose turns count most.
pub fn untraced_neighbour(scope: &GpuInRange) -> Option<Finding> {
    let untraced = &scope.statistics.sharing.untraced;
    if !untraced.is_notable {
        return None;
    }

    let (first, others) = untraced.neighbours.split_first()?;
    let whole = scope.statistics.whole;
    let facts = FindingFacts::UntracedNeighbour(UntracedTurns {
        process: scope.process(first.process).title(),
        held: first.held,
        held_during_kernels: first.held_during_kernels,
        whole: whole.duration(),
        has_traced_work: scope.statistics.busy > 0,
        other_neighbour_count: others.len(),
    });

    let turns = &scope.activity.turns[first.process];
    let longest_turn = turns.longest(whole).unwrap_or(whole);
    Some(scope.finding_about(first.process, facts, longest_turn))
}
