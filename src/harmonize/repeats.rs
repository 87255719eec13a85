//! Every recorder on a host samples all of it, so the files of a job's tasks repeat one another.

use super::timeline::PlacedSources;
use super::{Gpu, Process};
use crate::model::{SECOND, Span};

/// Tasks start and end about this far apart.
const SLACK: i64 = 2 * SECOND;

pub(super) fn drop_repeats(sources: &PlacedSources, gpu: &mut Gpu) {
    if gpu.members.len() < 2 {
        return;
    }
    let extent = |process: &Process| process.lifetime.map_or(0, Span::duration);
    let mut order: Vec<_> = (0..gpu.processes.len()).collect();
    order.sort_by_key(|&index| (gpu.processes[index].tracks.is_empty(), -extent(&gpu.processes[index])));
    let mut kept: Vec<usize> = Vec::new();
    for index in order {
        let process = &gpu.processes[index];
        let is_same = |&&other: &&usize| {
            let other = &gpu.processes[other];
            let lifetimes = other.lifetime.zip(process.lifetime);
            other.pid == process.pid && other.source() != process.source() && lifetimes.is_some_and(|(a, b)| a.meets(b))
        };
        match kept.iter().find(is_same).filter(|_| process.tracks.is_empty()) {
            Some(&same) => {
                gpu.processes[same].lifetime =
                    Span::hull_of(gpu.processes[same].lifetime.into_iter().chain(process.lifetime))
            }
            None => kept.push(index),
        }
    }
    let mut indexes = 0..;
    gpu.processes.retain(|_| indexes.next().is_some_and(|index| kept.contains(&index)));

    let describe = |&(id, counter): &(_, usize)| {
        let placed = &sources[&id];
        let is_recording = placed.source.is_recording();
        (id, placed.bounds(), is_recording.then_some(&placed.source.counters[counter].info.name))
    };
    let all: Vec<_> = gpu.counters.iter().map(describe).collect();
    gpu.counters.retain(|counter| {
        let (id, span, name) = describe(counter);
        !all.iter().any(|&(other_id, other_span, other_name)| {
            let is_longer = (other_span.duration(), id) > (span.duration(), other_id);
            name.is_some()
                && name == other_name
                && is_longer
                && other_span.meets(span)
                && span.clipped(other_span.padded(SLACK)) == span
        })
    });
}
