//! When processes really ran at once: two clients of one MPS server in flight, and that server on the GPU.
//!
//! ```text
//! client A    ==================
//! client B         ==================
//! server      ======    ======    ===      the outsider has the turns between
//! together         =    ======
//! ```

use std::sync::Arc;

use super::activity::union_of;
use super::sweep::{Edge, for_each_edge};
use super::{GpuActivity, Pair, Verdict};
use crate::harmonize::{Gpu, Timeline};
use crate::model::{Intervals, Span};

#[derive(Default)]
pub struct Together {
    pub time: Arc<Intervals>,
    /// The part of that in which an outsider was in flight too, and no context switch says who had the GPU.
    pub disputed: Intervals,
}

impl Together {
    /// `pairs` are those of the whole timeline.
    pub(super) fn new(timeline: &Timeline, gpu: &Gpu, activity: &GpuActivity, pairs: &[Pair]) -> Self {
        let groups = concurrent_groups(pairs);
        let is_all_concurrent = pairs.iter().all(|pair| pair.verdict == Verdict::Concurrent);
        if is_all_concurrent && gpu.residencies.is_empty() {
            return Self { time: activity.overlap.clone(), disputed: Intervals::default() };
        }

        let mut times = Vec::new();
        let mut disputes = Vec::new();
        for group in &groups {
            let in_flight = several_in_flight(activity, group);
            match time_off_gpu(timeline, gpu, activity, group) {
                Some(off_gpu) => times.push(in_flight.without(&off_gpu)),
                None => {
                    let outsiders = (0..gpu.processes.len()).filter(|process| !group.contains(process));
                    let outsiders = Intervals::any_of(outsiders.map(|process| &*activity.processes[process]));
                    let in_flight = in_flight.without(&activity.neighbour_turns);
                    disputes.push(in_flight.intersection(&outsiders));
                    times.push(in_flight);
                }
            }
        }
        Self { time: Arc::new(Intervals::any_of(&times)), disputed: Intervals::any_of(&disputes) }
    }
}

/// The processes that concurrent pairs join, each group in ascending order.
pub(super) fn concurrent_groups(pairs: &[Pair]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for pair in pairs.iter().filter(|pair| pair.verdict == Verdict::Concurrent) {
        let [a, b] = pair.overlap.pair;
        if groups.iter().any(|group| group.binary_search(&a).is_ok() && group.binary_search(&b).is_ok()) {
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

fn several_in_flight(activity: &GpuActivity, group: &[usize]) -> Intervals {
    let sets: Vec<_> = group.iter().map(|&process| &*activity.processes[process]).collect();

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

/// Between the group's turns, and in anyone else's. Gives nothing where no context switch is the group's.
fn time_off_gpu(timeline: &Timeline, gpu: &Gpu, activity: &GpuActivity, group: &[usize]) -> Option<Intervals> {
    let own_turns = Intervals::any_of(group.iter().map(|&process| &activity.resident[process]));
    let first_to_last = Intervals::covering([own_turns.bounds()?]);
    let all_turns = union_of(timeline, &gpu.residencies, |_| true);

    Some(Intervals::any_of([&first_to_last, &all_turns]).without(&own_turns).without(&gpu.lost_turns_or_sources))
}
