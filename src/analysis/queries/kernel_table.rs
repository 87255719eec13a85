//! The rows of the Kernels table: the figures of each kernel name in each process.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::event_scope::EventScope;
use crate::analysis::activity::work_tracks;
use crate::analysis::durations::{TimedEvent, percentile};
use crate::harmonize::{GpuId, Process, ProcessId, Timeline};
use crate::model::{EventKind, EventRef, NameId, Ns, SourceId, Span};

/// `total` counts the parts inside the range. The other figures are of whole durations.
#[derive(Clone, Debug)]
pub struct KernelRow {
    pub gpu: GpuId,
    pub process: ProcessId,
    pub source: SourceId,
    pub name: NameId,
    pub count: u64,
    pub total: Ns,
    /// Whether an end of the range cuts one of its executions.
    pub is_clipped: bool,
    pub mean: Ns,
    pub min: Ns,
    pub median: Ns,
    pub p99: Ns,
    pub max: Ns,
    pub longest: EventRef,
}

/// The executions of one kernel that touch the range. There is at least one.
struct KernelExecutions {
    durations: Vec<Ns>,
    /// The total of their parts inside the range.
    time_inside: Ns,
    longest: TimedEvent,
}

/// The row with the largest total comes first.
pub fn kernel_rows(timeline: &Timeline, scope: &EventScope) -> Vec<KernelRow> {
    let mut processes = Vec::new();
    for (gpu, described) in timeline.gpus.iter_enumerated() {
        for process in described.processes.keys() {
            processes.push((gpu, process));
        }
    }

    let mut rows: Vec<_> = processes
        .into_par_iter()
        .flat_map_iter(|(gpu, process)| rows_of_process(timeline, gpu, process, scope))
        .collect();
    rows.sort_by_key(|row| (Reverse(row.total), row.longest));
    rows
}

fn rows_of_process(
    timeline: &Timeline,
    gpu_id: GpuId,
    process_id: ProcessId,
    scope: &EventScope,
) -> Vec<KernelRow> {
    let gpu = &timeline.gpus[gpu_id];
    let process = &gpu.processes[process_id];
    let range = timeline.within_extract_of(gpu, scope.range);

    let mut rows = Vec::new();
    for (name, mut executions) in executions_by_name(timeline, process, range, scope) {
        let durations = &mut executions.durations;
        let count = durations.len() as i128;
        let sum: i128 = durations.iter().map(|&duration| i128::from(duration)).sum();

        // A total that has saturated is short of the sum without being cut.
        let total = executions.time_inside;
        let is_clipped = i128::from(total) < sum && total < Ns::MAX;

        rows.push(KernelRow {
            gpu: gpu_id,
            process: process_id,
            source: process.source(),
            name,
            count: count as u64,
            total,
            is_clipped,
            mean: ((sum + count / 2) / count) as Ns,
            min: percentile(durations, 0).unwrap_or(0),
            median: percentile(durations, 50).unwrap_or(0),
            p99: percentile(durations, 99).unwrap_or(0),
            max: executions.longest.duration,
            longest: executions.longest.event,
        });
    }
    rows
}

fn executions_by_name(
    timeline: &Timeline,
    process: &Process,
    range: Span,
    scope: &EventScope,
) -> FxHashMap<NameId, KernelExecutions> {
    let source = timeline.source(process.source());

    let mut by_name = FxHashMap::default();
    for track in work_tracks(timeline, process) {
        timeline.for_each_event(track, range, |found| {
            let event_type = source.event_type(found.type_id());
            if event_type.kind != EventKind::Kernel || !scope.admits(found.reference) {
                return;
            }

            let execution = TimedEvent {
                duration: found.span.duration(),
                event: found.reference,
            };
            let known = by_name
                .entry(event_type.name)
                .or_insert_with(|| KernelExecutions {
                    durations: Vec::new(),
                    time_inside: 0,
                    longest: execution,
                });

            let inside = found.span.clipped(range).duration();
            known.durations.push(execution.duration);
            known.time_inside = known.time_inside.saturating_add(inside);
            known.longest = known.longest.max(execution);
        });
    }
    by_name
}
