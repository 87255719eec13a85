//! When processes really ran at once: two clients of one MPS server in flight, and that server on the GPU.
//!
//! ```text
//! client A    ==================
//! client B         ==================
//! server      ======    ======    ===      the outsider has the turns between
//! together         =    ======
//! ```

use crate::harmonize::ProcessId;
use std::sync::Arc;

use super::sweep::{Edge, for_each_edge};
use super::{GpuActivity, Pair, Verdict};
use crate::harmonize::Gpu;
use crate::model::{Intervals, Span};

#[derive(Default)]
pub struct Together {
    pub time: Arc<Intervals>,
    /// The part of that in which no context switch says who had the GPU, while an outsider was in flight too or what
    /// else ran is lost.
    pub disputed: Intervals,
}

impl Together {
    /// `pairs` are those of the whole timeline.
    pub(super) fn new(gpu: &Gpu, activity: &GpuActivity, pairs: &[Pair]) -> Self {
        let groups = concurrent_groups(pairs);
        let is_all_concurrent = pairs.iter().all(|pair| pair.verdict == Verdict::Concurrent);
        if is_all_concurrent && gpu.turn_tracks.is_empty() && gpu.lost_turns_or_sources.is_empty() {
            return Self {
                time: activity.overlap.clone(),
                disputed: Intervals::default(),
            };
        }

        let mut times = Vec::new();
        let mut disputes = Vec::new();
        for group in &groups {
            let own_turns =
                Intervals::any_of(group.iter().map(|&process| &activity.resident[process]));
            let off_gpu = time_off_gpu(gpu, activity, &own_turns);
            let time = several_in_flight(activity, group).without(&off_gpu);

            let unconfirmed = time.without(&own_turns);
            disputes.push(unconfirmed.intersection(&time_open_to_others(gpu, activity, group)));
            times.push(time);
        }
        Self {
            time: Arc::new(Intervals::any_of(&times)),
            disputed: Intervals::any_of(&disputes),
        }
    }
}

/// The processes that concurrent pairs join, each group in ascending order.
pub(super) fn concurrent_groups(pairs: &[Pair]) -> Vec<Vec<ProcessId>> {
    let mut groups: Vec<Vec<ProcessId>> = Vec::new();
    for pair in pairs
        .iter()
        .filter(|pair| pair.verdict == Verdict::Concurrent)
    {
        let [a, b] = pair.overlap.pair;
        if groups
            .iter()
            .any(|group| group.binary_search(&a).is_ok() && group.binary_search(&b).is_ok())
        {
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

fn several_in_flight(activity: &GpuActivity, group: &[ProcessId]) -> Intervals {
    let sets: Vec<_> = group
        .iter()
        .map(|&process| &*activity.processes[process])
        .collect();

    let mut several = Intervals::default();
    let mut in_flight = 0;
    let mut since = 0;
    for_each_edge(&sets, Span::ALL, |Edge { time, is_start, .. }| {
        if in_flight > 1 && time > since {
            several.cover(Span::new(since, time));
        }
        in_flight += if is_start { 1 } else { -1 };
        since = time;
    });
    several
}

/// Between a group's turns, and in anyone else's.
fn time_off_gpu(gpu: &Gpu, activity: &GpuActivity, own_turns: &Intervals) -> Intervals {
    // Without turns of its own, any but an untraced neighbour's could be the group's.
    let Some(first_to_last) = own_turns.bounds() else {
        return activity.neighbour_turns.clone();
    };

    let watched = Intervals::covering([first_to_last]).without(&gpu.lost_turns_or_sources);
    Intervals::any_of([&watched, &activity.all_turns]).without(own_turns)
}

/// When a process outside the group was in flight, or may have been.
fn time_open_to_others(gpu: &Gpu, activity: &GpuActivity, group: &[ProcessId]) -> Intervals {
    let mut parts = vec![&gpu.lost_turns_or_sources];
    for (process, in_flight) in activity.processes.iter_enumerated() {
        if !group.contains(&process) {
            parts.push(in_flight);
        }
    }
    Intervals::any_of(parts)
}
