//! Names each GPU and process, with no more detail than it takes to tell it from the others.

use std::collections::{BTreeMap, BTreeSet};

use super::timeline::{Gpu, GpuTitle, PlacedSources, Process};

pub const UNKNOWN_GPU_TITLE: &str = "GPU not known";

/// `GPU 0`, or where two would be called so, `GPU 0 on node01` or `GPU 0 in a.json`. One that
/// a file of several hosts describes always has its host.
pub fn give_gpu_titles(sources: &PlacedSources, gpus: &mut [Gpu]) {
    let plain_titles: Vec<String> = gpus.iter().map(plain_gpu_title).collect();

    let hosts = gpus.iter().map(|gpu| &gpu.host);
    let hosts_with_titles: BTreeSet<_> = hosts.zip(&plain_titles).collect();
    let do_hosts_tell_apart = hosts_with_titles.len() == gpus.len();

    let mut count_by_title = BTreeMap::<&str, usize>::new();
    for title in &plain_titles {
        *count_by_title.entry(title).or_default() += 1;
    }

    for (gpu, title) in gpus.iter_mut().zip(&plain_titles) {
        let is_unique = count_by_title[title.as_str()] == 1;
        let source = &sources[&gpu.members[0].source].source;

        let mut parts = GpuTitle {
            run: None,
            name: title.clone(),
            host: gpu.info.host.clone(),
        };

        if parts.host.is_none() && !is_unique {
            match &source.metadata.host {
                // A job's files on one host share their GPUs, so the host says more than any file.
                Some(host) if source.is_recording() && do_hosts_tell_apart => {
                    parts.host = Some(host.clone());
                }
                _ => parts.name = format!("{title} in {}", source.file_name()),
            }
        }
        gpu.set_title(parts);
    }
}

fn plain_gpu_title(gpu: &Gpu) -> String {
    let noun = if gpu.info.is_simulated {
        "Simulated GPU"
    } else {
        "GPU"
    };

    match (gpu.info.index, gpu.info.instance) {
        (Some(index), Some(instance)) => format!("{noun} {index} MIG {instance}"),
        (Some(index), None) => format!("{noun} {index}"),
        (None, Some(instance)) => format!("{noun} MIG {instance}"),
        (None, None) => format!("{noun} {}", gpu.members[0].gpu.index()),
    }
}

/// How many of a GPU's processes have one name.
#[derive(Default)]
struct Namesakes {
    count: usize,
    count_by_pid: BTreeMap<Option<u32>, usize>,
}

/// The name alone, or with the pid, or with the file: the first that no other process shares. A
/// process's task follows in brackets.
pub fn give_process_titles(sources: &PlacedSources, gpu: &mut Gpu) {
    let mut by_name = BTreeMap::<String, Namesakes>::new();
    for process in &gpu.processes {
        if let Some(name) = process.short_name() {
            let namesakes = by_name.entry(process.with_task(name)).or_default();
            namesakes.count += 1;
            *namesakes.count_by_pid.entry(process.pid).or_default() += 1;
        }
    }

    for process in &mut gpu.processes {
        let title = match process.short_name() {
            Some(name) => {
                title_with_name(process, name, &by_name[&process.with_task(name)], sources)
            }
            None => title_without_name(process),
        };
        process.title = process.with_task(&title);
    }
}

fn title_with_name(
    process: &Process,
    name: &str,
    namesakes: &Namesakes,
    sources: &PlacedSources,
) -> String {
    if namesakes.count == 1 {
        return name.to_owned();
    }

    if let Some(pid) = process.pid
        && namesakes.count_by_pid[&process.pid] == 1
    {
        return format!("{name} {pid}");
    }

    let file_name = sources[&process.source()].source.file_name();
    format!("{name} in {file_name}")
}

fn title_without_name(process: &Process) -> String {
    match process.pid {
        Some(pid) => format!("pid {pid}"),
        None if process.is_untraced_neighbour => "another user's process".into(),
        None => "unknown process".into(),
    }
}
