//! When processes really ran at once: two clients of one MPS server had work in flight, and that
//! server had its turn on the GPU.
//!
//! ```text
//! client A    ==================
//! client B         ==================
//! server      ======    ======    ===      an outsider has the turns between
//! together         =    ======
//! ```

use std::sync::Arc;

use super::pair::{Pair, are_judged_alike, pairs_with};
use super::verdict::Verdict;
use crate::analysis::activity::{GpuActivity, Together};
use crate::harmonize::{Gpu, ProcessId, Timeline};
use crate::model::{Intervals, Span, for_each_edge};

/// `pairs` are those of the whole timeline.
pub fn time_together(
    timeline: &Timeline,
    gpu: &Gpu,
    activity: &GpuActivity,
    pairs: &[Pair],
) -> Together {
    // An overview does not say which processes met.
    if timeline.is_overview() && !are_judged_alike(pairs) {
        return Together::default();
    }

    // With no outsider and no sign of one, all overlap is time together.
    let is_all_concurrent = pairs.iter().all(|pair| pair.verdict == Verdict::Concurrent);
    if is_all_concurrent && gpu.turn_tracks.is_empty() && gpu.lost_turns_or_sources.is_empty() {
        return Together {
            time: activity.overlap.clone(),
            disputed: Intervals::default(),
        };
    }

    let mut times = Vec::new();
    let mut disputes = Vec::new();
    for group in &concurrent_groups(pairs) {
        let own_turns = Intervals::any_of(group.iter().map(|&process| &activity.turns[process]));
        let off_gpu = time_off_gpu(gpu, activity, &own_turns);
        let time = several_in_flight(activity, group).without(&off_gpu);

        let unconfirmed = time.without(&own_turns);
        disputes.push(unconfirmed.intersection(&time_open_to_others(gpu, activity, group)));
        times.push(time);
    }

    Together {
        time: Arc::new(Intervals::any_of(&times)),
        disputed: Intervals::any_of(&disputes),
    }
}

/// The groups of processes that concurrent pairs join, each in ascending order.
pub fn concurrent_groups(pairs: &[Pair]) -> Vec<Vec<ProcessId>> {
    let mut groups: Vec<Vec<ProcessId>> = Vec::new();
    for pair in pairs_with(pairs, Verdict::Concurrent) {
        let [a, b] = pair.overlap.pair;
        let has_both = |group: &Vec<ProcessId>| {
            group.binary_search(&a).is_ok() && group.binary_search(&b).is_ok()
        };
        if groups.iter().any(has_both) {
            continue;
        }

        let mut joined = vec![a, b];
        for group in groups.extract_if(.., |group| group.contains(&a) || group.contains(&b)) {
            joined.extend(group);
        }

        joined.sort_unstable();
        joined.dedup();
        groups.push(joined);
    }

    groups.sort();
    groups
}

/// When two or more of a group had work in flight.
fn several_in_flight(activity: &GpuActivity, group: &[ProcessId]) -> Intervals {
    let busy_by_member: Vec<_> = group
        .iter()
        .map(|&process| &*activity.processes[process])
        .collect();

    let mut several = Intervals::default();
    let mut in_flight = 0;
    let mut since = 0;
    for_each_edge(&busy_by_member, Span::ALL, |edge| {
        if in_flight > 1 && edge.time > since {
            several.cover(Span::new(since, edge.time));
        }
        in_flight += if edge.is_start { 1 } else { -1 };
        since = edge.time;
    });
    several
}

/// When a group did not hold the GPU: between its own turns, and in anyone else's.
fn time_off_gpu(gpu: &Gpu, activity: &GpuActivity, own_turns: &Intervals) -> Intervals {
    // If no turn is known to be the group's, any but an untraced neighbour's could be.
    let Some(first_to_last) = own_turns.bounds() else {
        return activity.neighbour_turns.clone();
    };

    let watched = Intervals::covering([first_to_last]).without(&gpu.lost_turns_or_sources);
    Intervals::any_of([&watched, &*activity.all_turns]).without(own_turns)
}

/// When a process outside the group was in flight, or may have been.
fn time_open_to_others(gpu: &Gpu, activity: &GpuActivity, group: &[ProcessId]) -> Intervals {
    let mut parts = vec![&gpu.lost_turns_or_sources];
    for (process, busy) in activity.processes.iter_enumerated() {
        if !group.contains(&process) {
            parts.push(busy);
        }
    }
    Intervals::any_of(parts)
}
