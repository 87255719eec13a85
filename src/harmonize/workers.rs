//! Makes a group of HyperQueue's workers, and joins their tasks to the processes that ran in them.
//!
//! A journal names no task's pid or GPU, so the group is on no GPU. Only a process's own label ties
//! it to a task. Every new server counts its jobs from 1, so the two must also be near in time.

use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

use super::ids::{GpuId, ProcessId};
use super::timeline::{Gpu, Placed, PlacedSources, Process, Worker, WorkerTask};
use super::titles::give_process_titles;
use crate::model::{
    EventRef, HyperQueueTask, Intervals, MINUTE, Ns, ProcessKey, SourceId, SourceProcessId, Span,
    TaskOutcome, TrackRef, WorkerInfo, is_same_host,
};

const GROUP_TITLE: &str = "HyperQueue workers";

/// A journal has the server's clock, which may be this far from that of a process's host.
const CLOCK_SLACK: Ns = MINUTE;

/// The group comes after the GPUs that have processes, and before those that have only samples.
pub fn add_workers(sources: &PlacedSources, gpus: &mut TiVec<GpuId, Gpu>) {
    let mut group = Gpu::group(GROUP_TITLE);
    for (&id, placed) in sources {
        group.processes.extend(workers_of(id, placed));
    }
    if group.processes.is_empty() {
        return;
    }

    give_process_titles(sources, &mut group);
    join_tasks(sources, &mut group, gpus);

    let last_with_processes = gpus.raw.iter().rposition(|gpu| !gpu.processes.is_empty());
    let position = last_with_processes.map_or(0, |last| last + 1);
    gpus.raw.insert(position, group);
}

fn workers_of(source: SourceId, placed: &Placed) -> Vec<Process> {
    let mut tracks = FxHashMap::<SourceProcessId, TrackRef>::default();
    for (id, track) in placed.source.tracks.iter_enumerated() {
        if let Some(process) = track.key.process
            && placed.source.holds_tasks(track)
        {
            tracks.insert(process, TrackRef { source, track: id });
        }
    }

    let kept = placed.source.coverage.kept.unwrap_or(Span::ALL);
    let mut workers = Vec::new();
    for (process, info) in placed.source.processes.iter_enumerated() {
        let track = tracks.get(&process).copied();
        if let Some(worker) = &info.worker
            && (track.is_some() || worker.connected.meets(kept))
        {
            workers.push(Process {
                name: info.name.clone(),
                tracks: Vec::from_iter(track),
                worker: Some(placed_worker(worker, track, placed)),
                ..Process::new(ProcessKey::Traced { source, process }, None)
            });
        }
    }
    workers
}

fn placed_worker(info: &WorkerInfo, track: Option<TrackRef>, placed: &Placed) -> Worker {
    let tasks = track.map_or_else(Vec::new, |track| tasks_in(track, placed));

    Worker {
        id: info.id,
        host: info.host.clone(),
        connected: placed.on_timeline(info.connected.clipped(Span::PLAUSIBLE)),
        departure: info.departure.clone(),
        occupied: Intervals::covering(tasks.iter().flatten().map(|task| task.span)),
        tasks,
    }
}

fn tasks_in(reference: TrackRef, placed: &Placed) -> Vec<Vec<WorkerTask>> {
    let track = &placed.source.tracks[reference.track];
    let mut reader = track.arguments().reader();

    let mut rows = Vec::new();
    for (row, events) in (0..).zip(track.rows()) {
        let mut tasks = Vec::new();
        for (index, event) in (0..).zip(events.events()) {
            let arguments = reader.list(event.arguments);
            tasks.push(WorkerTask {
                event: EventRef {
                    track: reference,
                    row,
                    index,
                },
                span: placed.on_timeline(event.span),
                label: HyperQueueTask::from_arguments(arguments),
                outcome: TaskOutcome::from_arguments(arguments),
                process: None,
            });
        }
        rows.push(tasks);
    }
    rows
}

/// A bar that has the job and task of some process.
struct Candidate {
    worker: ProcessId,
    host: Option<String>,
    task: WorkerTask,
}

fn join_tasks(sources: &PlacedSources, group: &mut Gpu, gpus: &mut TiVec<GpuId, Gpu>) {
    let processes = gpus.iter().flat_map(|gpu| &gpu.processes);
    let candidates = candidates_for(processes.filter_map(|process| process.task), group);

    for process in gpus.iter_mut().flat_map(|gpu| &mut gpu.processes) {
        let Some(label) = process.task else {
            continue;
        };
        let placed = &sources[&process.source()];
        let Some(found) = best_candidate(process, placed, &candidates[&(label.job, label.task)])
        else {
            continue;
        };

        let event = found.task.event;
        process.task_event = Some(event);
        if let Some(worker) = &mut group.processes[found.worker].worker {
            let task = &mut worker.tasks[event.row as usize][event.index as usize];
            task.process.get_or_insert(process.key);
        }
    }
}

/// By job and task. Each of the labels has an entry.
fn candidates_for(
    labels: impl Iterator<Item = HyperQueueTask>,
    group: &Gpu,
) -> FxHashMap<(u64, u64), Vec<Candidate>> {
    let mut candidates: FxHashMap<_, _> = labels
        .map(|label| ((label.job, label.task), Vec::new()))
        .collect();

    for (id, process) in group.processes.iter_enumerated() {
        let Some(worker) = &process.worker else {
            continue;
        };

        for &task in worker.tasks.iter().flatten() {
            if let Some(label) = task.label
                && let Some(list) = candidates.get_mut(&(label.job, label.task))
            {
                list.push(Candidate {
                    worker: id,
                    host: worker.host.clone(),
                    task,
                });
            }
        }
    }
    candidates
}

/// The nearest in time. A task of several workers has a bar on each, and the host then decides.
fn best_candidate<'a>(
    process: &Process,
    placed: &Placed,
    candidates: &'a [Candidate],
) -> Option<&'a Candidate> {
    let label = process.task?;
    let presence = process.presence().unwrap_or_else(|| placed.bounds());
    let distance = |candidate: &Candidate| {
        let span = candidate.task.span;
        (span.start.max(presence.start) - span.end.min(presence.end)).max(0)
    };
    let is_on_other_host = |candidate: &Candidate| {
        let hosts = candidate
            .host
            .as_ref()
            .zip(placed.source.metadata.host.as_ref());
        !hosts.is_some_and(|(of_worker, own)| is_same_host(of_worker, own))
    };

    let fitting = candidates.iter().filter(|candidate| {
        let is_near = distance(candidate) <= CLOCK_SLACK || placed.alignment.is_guess();
        is_near && candidate.task.label.is_some_and(|own| own.could_be(label))
    });
    fitting.min_by_key(|candidate| (distance(candidate), is_on_other_host(candidate)))
}
