//! Which process of one run is which of another. Pids differ between runs, and many programs are called `python`.

use crate::harmonize::{GpuId, ProcessId, RunId};
use std::collections::{BTreeMap, BTreeSet};
use typed_index_collections::TiVec;

use crate::harmonize::{Process, Timeline};

/// A process with new kernels is tried against at most this many earlier ones.
const MOST_CANDIDATES: usize = 64;

struct Role<'a> {
    kernels: BTreeSet<&'a str>,
    /// The latest run in which a process has it.
    run: RunId,
}

/// What each process is called in every run: `python`, `python #2`. Parallel to the GPUs and their processes.
pub(super) fn role_names(timeline: &Timeline) -> TiVec<GpuId, TiVec<ProcessId, String>> {
    let has_work = |process: &Process| process.gpu_bounds.is_some();
    let mut names: TiVec<GpuId, TiVec<ProcessId, _>> = timeline
        .gpus
        .iter()
        .map(|gpu| {
            gpu.processes
                .iter()
                .map(|process| name_of(timeline, process))
                .collect()
        })
        .collect();
    let mut working: TiVec<RunId, _> = vec![0; timeline.runs.len()].into();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (index, gpu) in timeline
        .gpus
        .iter_enumerated()
        .filter(|(_, gpu)| gpu.processes.iter().any(has_work))
    {
        working[gpu.run] += 1;
        for (process, own) in gpu
            .processes
            .iter_enumerated()
            .filter(|(_, process)| has_work(process))
        {
            let key = (names[index][process].clone(), working[gpu.run] - 1);
            groups
                .entry(key)
                .or_default()
                .push((gpu.run, own.rank, own.pid, index, process));
        }
    }
    for ((name, position), mut members) in groups {
        members.sort_unstable();
        let (mut roles, place) = (
            Vec::new(),
            working
                .iter()
                .any(|&gpus| gpus > 1)
                .then(|| format!(", GPU {position}")),
        );
        for run in members.chunk_by(|a, b| a.0 == b.0) {
            let kernels = run.iter().map(|&(.., gpu, process)| {
                kernel_names(timeline, &timeline.gpus[gpu].processes[process])
            });
            for (&(.., gpu, process), role) in
                run.iter()
                    .zip(cast(&mut roles, run[0].0, kernels.collect()))
            {
                let number = if role == 0 {
                    String::new()
                } else {
                    format!(" #{}", role + 1)
                };
                names[gpu][process] = format!("{name}{number}{}", place.as_deref().unwrap_or(""));
            }
        }
    }
    names
}

/// A trace without process names is known by its file, which differs from run to run.
fn name_of(timeline: &Timeline, process: &Process) -> String {
    process
        .short_name()
        .filter(|&name| name != timeline.source(process.source()).file_name())
        .unwrap_or("process")
        .into()
}

fn kernel_names<'a>(timeline: &'a Timeline, process: &Process) -> BTreeSet<&'a str> {
    let tracks = process
        .tracks
        .iter()
        .map(|&track| timeline.track(track))
        .filter(|track| track.is_work());
    let types: rustc_hash::FxHashSet<_> = tracks
        .flat_map(|track| track.rows())
        .flat_map(|row| row.type_ids())
        .collect();
    let source = timeline.source(process.source());
    types
        .into_iter()
        .map(|id| source.names.full(source.event_type(id).name))
        .collect()
}

/// Gives each process of a run the free role whose kernels are most like its own, or else a new one.
fn cast<'a>(
    roles: &mut Vec<Role<'a>>,
    run: RunId,
    processes: Vec<BTreeSet<&'a str>>,
) -> Vec<usize> {
    let mut pairs = Vec::new();
    for (process, own) in processes.iter().enumerate() {
        let first = process.saturating_sub(MOST_CANDIDATES / 2);
        for (role, known) in roles.iter().enumerate().skip(first).take(MOST_CANDIDATES) {
            let likeness = 1_000 * own.intersection(&known.kernels).count()
                / own.union(&known.kernels).count().max(1);
            pairs.push((std::cmp::Reverse(likeness), process, role));
        }
    }
    pairs.sort_unstable();
    let mut chosen = vec![None; processes.len()];
    for (_, process, role) in pairs {
        if chosen[process].is_none() && roles[role].run != run {
            (chosen[process], roles[role].run) = (Some(role), run);
        }
    }
    let or_new = |(chosen, kernels): (Option<usize>, _)| {
        chosen.unwrap_or_else(|| {
            roles.push(Role { kernels, run });
            roles.len() - 1
        })
    };
    chosen.into_iter().zip(processes).map(or_new).collect()
}
