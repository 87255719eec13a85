//! Puts each source's processes, tracks and counters under their GPUs. Pids recur, so no two sources share a process.

use crate::model::{CounterRef, SourceGpuId, SourceProcessId};
use std::collections::BTreeMap;
use typed_index_collections::TiVec;

use super::timeline::PlacedSources;
use super::{Gpu, Placed, Process};
use crate::model::{
    CounterKind, GpuRef, LossScope, OriginalProcess, ProcessKey, SourceId, Span, TrackKey, TrackRef,
};

/// What one process has on one GPU.
#[derive(Default)]
struct Lanes {
    tracks: Vec<TrackRef>,
    counters: Vec<CounterRef>,
    original: Option<OriginalProcess>,
    has_lost_lane: bool,
}

/// The last of `gpus` takes the processes that never used one.
pub(super) fn assign(sources: &PlacedSources, gpus: &mut [Gpu]) {
    for (&id, placed) in sources {
        let (source, nowhere) = (&placed.source, gpus.len() - 1);
        let position = |gpu| {
            gpus.iter()
                .position(|known| known.members.contains(&GpuRef { source: id, gpu }))
        };
        let positions: TiVec<SourceGpuId, _> = source
            .gpus
            .keys()
            .map(|gpu| position(gpu).unwrap_or(nowhere))
            .collect();
        let mut lanes = BTreeMap::<_, Lanes>::new();
        let place = |process: SourceProcessId, gpu| (source.processes[process].pid, process, gpu);
        let mut counters: Vec<_> = source
            .counters
            .iter_enumerated()
            .filter(|(_, counter)| !counter.values.is_empty())
            .collect();
        counters.sort_by_key(|(_, counter)| {
            (
                counter.info.kind == CounterKind::Other,
                counter.info.kind,
                &counter.info.name,
            )
        });
        for (index, info) in counters
            .into_iter()
            .map(|(index, counter)| (index, &counter.info))
        {
            match info.process {
                Some(process) => lanes
                    .entry(place(process, positions[info.gpu]))
                    .or_default()
                    .counters
                    .push(CounterRef {
                        source: id,
                        counter: index,
                    }),
                None => gpus[positions[info.gpu]].counters.push(CounterRef {
                    source: id,
                    counter: index,
                }),
            }
        }
        let mut tracks: Vec<_> = source
            .tracks
            .iter_enumerated()
            .filter(|(_, track)| !track.rows().is_empty())
            .collect();
        tracks.sort_by_key(|(_, track)| {
            (
                track.key.kind.stream().is_none(),
                track.key.kind.stream(),
                track.key,
            )
        });
        // GPU tracks sort first, so a process's CPU lanes follow its first GPU.
        let mut homes = BTreeMap::new();
        for original in source.original_processes() {
            let gpu = positions[original.gpu];
            homes.entry(original.process).or_insert(gpu);
            lanes
                .entry(place(original.process, gpu))
                .or_default()
                .original = Some(original.clone());
        }
        for (index, track) in tracks {
            let (reference, gpu) = (
                TrackRef {
                    source: id,
                    track: index,
                },
                track.key.gpu.map(|gpu| positions[gpu]),
            );
            let Some(process) = track.key.process else {
                gpu.into_iter()
                    .for_each(|gpu| gpus[gpu].turn_tracks.push(reference));
                continue;
            };
            let listed_on =
                || Some(positions[*source.processes[process].seen.as_ref()?.gpus.first()?]);
            let home = *homes
                .entry(process)
                .or_insert(gpu.or_else(listed_on).unwrap_or(nowhere));
            lanes
                .entry(place(process, gpu.unwrap_or(home)))
                .or_default()
                .tracks
                .push(reference);
        }
        for (process, seen) in source
            .processes
            .iter_enumerated()
            .filter_map(|(index, info)| Some((index, info.seen.as_ref()?)))
        {
            if source
                .coverage
                .forgotten_before
                .is_none_or(|time| seen.lifetime.end >= time)
            {
                for &gpu in &seen.gpus {
                    lanes.entry(place(process, positions[gpu])).or_default();
                }
            }
        }
        for loss in &source.coverage.losses {
            // A process stays on its GPU, even if all its lanes there are lost.
            if let LossScope::Track(TrackKey {
                process: Some(process),
                gpu: Some(gpu),
                ..
            }) = loss.scope
                && process.index() < source.processes.len()
                && let Some(&gpu) = positions.get(gpu)
            {
                lanes.entry(place(process, gpu)).or_default().has_lost_lane = true;
            }
        }
        for ((_, process, gpu), lanes) in lanes {
            gpus[gpu].processes.push(traced(id, placed, process, lanes));
        }
    }
}

fn traced(
    id: SourceId,
    placed: &Placed,
    process: SourceProcessId,
    Lanes {
        tracks,
        counters,
        original,
        has_lost_lane,
    }: Lanes,
) -> Process {
    let (info, offset) = (&placed.source.processes[process], placed.alignment.offset);
    let on_gpu = tracks
        .iter()
        .map(|track| &placed.source.tracks[track.track])
        .filter(|track| track.key.gpu.is_some());
    let event_bounds = Span::hull_of(on_gpu.filter_map(|track| track.bounds()));
    let gpu_bounds = original
        .as_ref()
        .map(|original| original.bounds)
        .or(event_bounds);

    let incomplete = info.seen.as_ref().and_then(|seen| seen.incomplete);

    Process {
        is_traced: !tracks.is_empty()
            || original.is_some()
            || incomplete.is_some()
            || has_lost_lane,
        name: info
            .name
            .clone()
            .or_else(|| info.seen.is_none().then(|| placed.source.file_name())),
        rank: info.rank,
        is_mixed: info.is_mixed,
        is_graphics_only: info.seen.as_ref().is_some_and(|seen| seen.is_graphics_only),
        gpu_bounds: gpu_bounds.map(|bounds| bounds.shifted(offset)),
        lifetime: info.seen.as_ref().map(|seen| seen.lifetime.shifted(offset)),
        incomplete: incomplete.map(|span| span.shifted(offset)),
        tracks,
        counters,
        original,
        ..Process::new(
            ProcessKey::Traced {
                source: id,
                process,
            },
            info.pid,
        )
    }
}

/// The name alone, or with the pid and then the file where that is needed to tell processes apart.
pub(super) fn give_titles(sources: &PlacedSources, gpu: &mut Gpu) {
    let mut counts = BTreeMap::<_, usize>::new();
    for process in &gpu.processes {
        *counts.entry((process.short_name(), None)).or_default() += 1;
        *counts
            .entry((process.short_name(), Some(process.pid)))
            .or_default() += 1;
    }
    let title = |process: &Process| {
        let is_unique = |pid| counts[&(process.short_name(), pid)] == 1;
        match (process.short_name(), process.pid) {
            (None, None) if process.is_untraced_neighbour => "another user's process".into(),
            (None, pid) => format!("pid {}", pid.unwrap_or(0)),
            (Some(name), _) if is_unique(None) => name.to_owned(),
            (Some(name), Some(pid)) if is_unique(Some(Some(pid))) => format!("{name} {pid}"),
            (Some(name), _) => format!(
                "{name} in {}",
                sources[&process.source()].source.file_name()
            ),
        }
    };
    let titles: Vec<_> = gpu.processes.iter().map(title).collect();
    gpu.processes
        .iter_mut()
        .zip(titles)
        .for_each(|(process, title)| process.title = title);
}
