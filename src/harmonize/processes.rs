//! Puts each source's processes, tracks and counters under their GPUs. Pids recur, so no two sources share a process.

use std::collections::BTreeMap;

use super::timeline::PlacedSources;
use super::{Gpu, Membership, Placed, Process};
use crate::model::{GpuRef, ProcessKey, SourceId, Span, TrackRef};

/// The last of `gpus` takes the processes that never used one.
pub(super) fn assign(sources: &PlacedSources, gpus: &mut [Gpu]) {
    for (&id, placed) in sources {
        let source = &placed.source;
        let position = |gpu| gpus.iter().position(|known| known.members.contains(&GpuRef { source: id, gpu }));
        let positions: Vec<_> = (0..source.gpus.len()).map(|gpu| position(gpu).unwrap_or(gpus.len() - 1)).collect();
        let mut counters: Vec<_> = source.counters.iter().enumerate().collect();
        counters.sort_by_key(|(_, counter)| (counter.info.kind, &counter.info.name));
        for (index, counter) in counters {
            gpus[positions[counter.info.gpu]].counters.push((id, index));
        }
        // GPU tracks sort first, so a process's CPU lanes follow its first GPU.
        let (mut homes, mut tracks_by_place) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for (index, track) in source.tracks.iter().enumerate() {
            let (reference, gpu) =
                (TrackRef { source: id, track: index as u32 }, track.key.gpu.map(|gpu| positions[gpu]));
            let Some(process) = track.key.process else {
                gpu.into_iter().for_each(|gpu| gpus[gpu].residencies.push(reference));
                continue;
            };
            let home = *homes.entry(process).or_insert(gpu.unwrap_or(gpus.len() - 1));
            tracks_by_place
                .entry((source.processes[process].pid, process, gpu.unwrap_or(home)))
                .or_default()
                .push(reference);
        }
        for ((_, process, gpu), tracks) in tracks_by_place {
            gpus[gpu].processes.push(traced(id, placed, process, tracks));
        }
    }
}

fn traced(id: SourceId, placed: &Placed, process: usize, tracks: Vec<TrackRef>) -> Process {
    let info = &placed.source.processes[process];
    let on_gpu =
        tracks.iter().map(|track| &placed.source.tracks[track.track as usize]).filter(|track| track.key.gpu.is_some());
    Process {
        key: ProcessKey::Traced { source: id, process },
        pid: info.pid,
        name: info.name.clone().or_else(|| Some(placed.source.file_name())),
        title: String::new(),
        rank: info.rank,
        is_mixed: info.is_mixed,
        gpu_bounds: Span::hull_of(on_gpu.filter_map(|track| track.bounds()))
            .map(|bounds| bounds.shifted(placed.alignment.offset)),
        tracks,
        membership: Membership::Unknown,
    }
}

/// The name alone, or with the pid and then the file where that is needed to tell processes apart.
pub(super) fn give_titles(sources: &PlacedSources, gpu: &mut Gpu) {
    let mut counts = BTreeMap::<_, usize>::new();
    for process in &gpu.processes {
        *counts.entry((process.short_name(), None)).or_default() += 1;
        *counts.entry((process.short_name(), Some(process.pid))).or_default() += 1;
    }
    let title = |process: &Process| {
        let is_unique = |pid| counts[&(process.short_name(), pid)] == 1;
        match (process.short_name(), process.pid) {
            (None, pid) => format!("pid {}", pid.unwrap_or(0)),
            (Some(name), _) if is_unique(None) => name.to_owned(),
            (Some(name), Some(pid)) if is_unique(Some(Some(pid))) => format!("{name} {pid}"),
            (Some(name), _) => format!("{name} in {}", sources[&process.source()].source.file_name()),
        }
    };
    let titles: Vec<_> = gpu.processes.iter().map(title).collect();
    gpu.processes.iter_mut().zip(titles).for_each(|(process, title)| process.title = title);
}
