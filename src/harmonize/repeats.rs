//! Every recorder and monitor on a host samples all of it, so their files repeat one another.

use super::ids::ProcessId;
use super::timeline::PlacedSources;
use super::{Gpu, Method, Process};
use crate::model::CounterRef;
use crate::model::{SECOND, Span};

/// Tasks start and end about this far apart.
const SLACK: i64 = 2 * SECOND;

pub(super) fn drop_repeats(sources: &PlacedSources, gpu: &mut Gpu) {
    if gpu.members.len() < 2 {
        return;
    }
    let extent = |process: &Process| process.lifetime.map_or(0, Span::duration);
    let is_placed =
        |process: &Process| sources[&process.source()].alignment.method != Method::Start;
    let mut order: Vec<_> = gpu.processes.keys().collect();
    order.sort_by_key(|&index| {
        (
            gpu.processes[index].tracks.is_empty(),
            !is_placed(&gpu.processes[index]),
            -extent(&gpu.processes[index]),
        )
    });
    let mut kept: Vec<ProcessId> = Vec::new();
    for index in order {
        let process = &gpu.processes[index];
        let is_same = |&&other: &&ProcessId| {
            let other = &gpu.processes[other];
            let is_then = other
                .presence()
                .zip(process.lifetime)
                .is_some_and(|(a, b)| sources[&process.source()].could_meet(b, a));
            // A pid alone proves little for a log, whose time is loose.
            let is_namesake =
                !sources[&process.source()].is_monitor() || names_agree(other, process);
            other.pid == process.pid && other.source() != process.source() && is_then && is_namesake
        };
        match kept
            .iter()
            .find(is_same)
            .filter(|_| process.tracks.is_empty())
        {
            Some(&same) => {
                let (lifetime, counters) = (
                    process.lifetime.filter(|_| is_placed(process)),
                    process.counters.clone(),
                );
                let (is_new, same) = (
                    sources[&process.source()].is_monitor()
                        || gpu.processes[same].counters.is_empty(),
                    &mut gpu.processes[same],
                );
                same.lifetime = Span::hull_of(
                    same.lifetime
                        .or(same.gpu_bounds)
                        .into_iter()
                        .chain(lifetime),
                );
                same.counters
                    .extend(counters.into_iter().filter(|_| is_new));
            }
            None => kept.push(index),
        }
    }
    let mut indexes = (0..).map(ProcessId::new);
    gpu.processes
        .retain(|_| indexes.next().is_some_and(|index| kept.contains(&index)));

    let describe = |&CounterRef {
                        source: id,
                        counter,
                    }: &CounterRef| {
        let placed = &sources[&id];
        let is_recording = placed.source.is_recording();
        (
            id,
            placed.bounds(),
            is_recording.then_some(&placed.source.counters[counter].info.name),
        )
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

/// Tools cut names at either end, and a script may go by its interpreter's.
fn names_agree(a: &Process, b: &Process) -> bool {
    let names = a
        .short_name()
        .zip(b.short_name())
        .map(|(a, b)| (a.trim_matches('.'), b.trim_matches('.')));
    !a.tracks.is_empty() || names.is_none_or(|(a, b)| a.contains(b) || b.contains(a))
}
