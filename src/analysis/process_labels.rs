//! Gives each process of a comparison a label that it shares with its counterparts in other runs.
//!
//! Pids differ between runs, and many programs are called `python`. So processes are grouped by
//! name and by the position of their GPU in its run. Within a group they are matched, run by run,
//! by the kernels that they launch, and then by rank and pid.
//!
//! ```text
//!          python        python #2
//! run 1    pid 40: gemm  pid 41: conv
//! run 2    pid 73: gemm  pid 72: conv
//! ```

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use typed_index_collections::TiVec;

use super::activity::work_tracks;
use crate::harmonize::{GpuId, Process, ProcessId, RunId, Timeline};

/// A process is compared with at most this many programs of earlier runs.
const MOST_CANDIDATES: usize = 64;

/// Labels such as `python`, `python #2` and `python, GPU 1`.
pub type ProcessLabels = TiVec<GpuId, TiVec<ProcessId, String>>;

type KernelNames<'a> = BTreeSet<&'a str>;

/// What processes must have in common to be counterparts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NamesakeKey {
    name: String,
    /// The position of the process's GPU among those of its run that have work.
    gpu_position: usize,
}

/// A process in its group. The fields are in the order that sorts the group.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Namesake {
    run: RunId,
    rank: Option<u32>,
    pid: Option<u32>,
    gpu: GpuId,
    process: ProcessId,
}

/// What one label stands for. Each run has at most one process of it.
struct KnownProgram<'a> {
    kernels: KernelNames<'a>,
    /// The latest run in which a process was matched with it.
    latest_run: RunId,
}

pub fn process_labels(timeline: &Timeline) -> ProcessLabels {
    // A process without work keeps its plain name.
    let mut labels = ProcessLabels::new();
    for gpu in &timeline.gpus {
        let names = gpu.processes.iter().map(|own| name_of(timeline, own));
        labels.push(names.collect());
    }

    let groups = group_namesakes(timeline);
    let has_several_gpus = groups.keys().any(|key| key.gpu_position > 0);

    for (key, mut namesakes) in groups {
        namesakes.sort_unstable();

        let mut programs = Vec::new();
        for of_one_run in namesakes.chunk_by(|a, b| a.run == b.run) {
            let numbers = match_programs(timeline, of_one_run, &mut programs);
            for (namesake, number) in of_one_run.iter().zip(numbers) {
                let mut label = key.name.clone();
                if number > 0 {
                    label += &format!(" #{}", number + 1);
                }
                if has_several_gpus {
                    label += &format!(", GPU {}", key.gpu_position);
                }
                labels[namesake.gpu][namesake.process] = label;
            }
        }
    }
    labels
}

/// Groups the processes that have work.
fn group_namesakes(timeline: &Timeline) -> BTreeMap<NamesakeKey, Vec<Namesake>> {
    let has_work = |process: &Process| process.gpu_bounds.is_some();
    let mut gpus_seen: TiVec<RunId, usize> = vec![0; timeline.runs.len()].into();
    let mut groups = BTreeMap::<_, Vec<_>>::new();

    for (gpu_id, gpu) in timeline.gpus.iter_enumerated() {
        if !gpu.processes.iter().any(has_work) {
            continue;
        }
        let gpu_position = gpus_seen[gpu.run];
        gpus_seen[gpu.run] += 1;

        for (process_id, process) in gpu.processes.iter_enumerated() {
            if !has_work(process) {
                continue;
            }

            let name = name_of(timeline, process);
            let key = NamesakeKey { name, gpu_position };
            groups.entry(key).or_default().push(Namesake {
                run: gpu.run,
                rank: process.rank,
                pid: process.pid,
                gpu: gpu_id,
                process: process_id,
            });
        }
    }
    groups
}

/// A process without a name goes by its file's, which differs from run to run and so is not used.
fn name_of(timeline: &Timeline, process: &Process) -> String {
    let file_name = timeline.source(process.source()).file_name();
    match process.short_name() {
        Some(name) if name != file_name => name.to_owned(),
        _ => "process".to_owned(),
    }
}

/// Gives each process of one run the free program whose kernels are most like its own, or else a
/// new one. Returns the position of each one's program.
fn match_programs<'a>(
    timeline: &'a Timeline,
    namesakes: &[Namesake],
    programs: &mut Vec<KnownProgram<'a>>,
) -> Vec<usize> {
    let run = namesakes[0].run;
    let kernels_by_process: Vec<_> = namesakes
        .iter()
        .map(|namesake| kernel_names(timeline, namesake))
        .collect();

    let mut candidates = Vec::new();
    for (process, kernels) in kernels_by_process.iter().enumerate() {
        let first = process.saturating_sub(MOST_CANDIDATES / 2);
        let end = programs.len().min(first + MOST_CANDIDATES);
        for (program, known) in programs[..end].iter().enumerate().skip(first) {
            let likeness = likeness(kernels, &known.kernels);
            candidates.push((Reverse(likeness), process, program));
        }
    }
    candidates.sort_unstable();

    let mut matched = vec![None; namesakes.len()];
    for (_, process, program) in candidates {
        if matched[process].is_none() && programs[program].latest_run != run {
            matched[process] = Some(program);
            programs[program].latest_run = run;
        }
    }

    let mut positions = Vec::new();
    for (program, kernels) in matched.into_iter().zip(kernels_by_process) {
        positions.push(program.unwrap_or(programs.len()));
        if program.is_none() {
            programs.push(KnownProgram {
                kernels,
                latest_run: run,
            });
        }
    }
    positions
}

fn kernel_names<'a>(timeline: &'a Timeline, namesake: &Namesake) -> KernelNames<'a> {
    let process = &timeline.gpus[namesake.gpu].processes[namesake.process];

    let mut type_ids = FxHashSet::default();
    for track in work_tracks(timeline, process) {
        for row in timeline.track(track).rows() {
            // `extend` would reserve room for every event, though there are few types.
            for type_id in row.type_ids() {
                type_ids.insert(type_id);
            }
        }
    }

    let source = timeline.source(process.source());
    type_ids
        .into_iter()
        .map(|type_id| source.names.full(source.event_type(type_id).name))
        .collect()
}

/// How many of every thousand names in either set are in both.
fn likeness(a: &KernelNames, b: &KernelNames) -> usize {
    1_000 * a.intersection(b).count() / a.union(b).count().max(1)
}
