//! Which GPUs of different sources are one. Joining two wrongly would report sharing that never happened.

use crate::model::SourceGpuId;
use std::collections::BTreeSet;

use super::timeline::PlacedSources;
use super::{Gpu, Sources};
use crate::model::{
    Declarations, Evidence, GpuInfo, GpuRef, MpsEvent, Source, SourceId, WarningKind,
};

/// Every GPU that has something to show, and last the group for things on no known GPU.
pub(super) fn identify(sources: &mut PlacedSources, declarations: &Declarations) -> Vec<Gpu> {
    let mut gpus = join_recorded(sources);
    for &(a, b) in &declarations.same_gpus {
        let find = |member| gpus.iter().position(|gpu| gpu.members.contains(&member));
        match find(a).zip(find(b)).filter(|(a, b)| a != b) {
            Some((a, b)) if could_be_same(&gpus[a], &gpus[b]) => join(&mut gpus, a, b, Evidence::Declared),
            Some(_) => sources.get_mut(&b.source).into_iter().for_each(|placed| {
                placed.placement_warnings.add(WarningKind::DeclarationIgnored, || {
                    "Its GPU is not joined to the other, because the files record them as different GPUs or MIG instances".into()
                });
            }),
            None => {}
        }
    }
    while let Some((log, other)) =
        (0..gpus.len()).find_map(|log| Some((log, sole_fit(log, &gpus, sources, declarations)?)))
    {
        join(&mut gpus, log, other, Evidence::Inferred);
    }
    gpus.retain(|gpu| {
        gpu.members
            .iter()
            .any(|member| is_used(&sources[&member.source].source, member.gpu))
    });
    gpus.sort_by_key(|gpu| {
        (
            gpu.key()
                .map(|key| (sources[&key.source].source.is_log(), key.source)),
            gpu.info.index,
            gpu.info.instance,
        )
    });
    give_titles(&mut gpus, sources);
    gpus.push(Gpu {
        title: "GPU not known".into(),
        ..Gpu::default()
    });
    gpus
}

fn is_used(source: &Source, gpu: SourceGpuId) -> bool {
    source.tracks.iter().any(|track| track.key.gpu == Some(gpu))
        || source
            .counters
            .iter()
            .any(|counter| counter.info.gpu == gpu)
        || source
            .processes
            .iter()
            .flat_map(|process| &process.seen)
            .any(|seen| seen.gpus.contains(&gpu))
        || source
            .observed
            .servers
            .values()
            .any(|server| server.gpus.contains(&gpu))
        || source
            .observed
            .partitions
            .values()
            .any(|partition| partition.gpu == gpu)
        || source
            .mps_records
            .iter()
            .any(|record| record.event == MpsEvent::ServesGpu(gpu))
}

fn join_recorded(sources: &PlacedSources) -> Vec<Gpu> {
    let mut in_order: Vec<_> = sources
        .iter()
        .map(|(&id, placed)| (id, &placed.source))
        .collect();
    in_order.sort_by_key(|(_, source)| source.is_log());
    let mut gpus: Vec<Gpu> = Vec::new();
    for (id, source) in in_order {
        // A trace's idle GPUs stay for now: a log that fits one of them fits no other.
        for (index, info) in source
            .gpus
            .iter_enumerated()
            .filter(|(index, _)| !source.is_log() || is_used(source, *index))
        {
            let new = Gpu {
                info: info.clone(),
                host: source.host.clone(),
                members: vec![GpuRef {
                    source: id,
                    gpu: index,
                }],
                ..Gpu::default()
            };
            let same = gpus
                .iter()
                .position(|gpu| could_be_same(gpu, &new) && is_recorded_same(gpu, &new));
            gpus.push(new);
            if let Some(same) = same {
                let last = gpus.len() - 1;
                join(&mut gpus, same, last, Evidence::Recorded);
            }
        }
    }
    gpus
}

fn is_recorded_same(a: &Gpu, b: &Gpu) -> bool {
    // MIG instances of one card share its bus address.
    let same_slot = a.host.is_some()
        && a.host == b.host
        && same_bus(&a.info, &b.info) == Some(true)
        && a.info.mig_profile().is_none();
    same_slot || (a.info.uuid.is_some() && a.info.uuid == b.info.uuid)
}

/// Whether the files leave it open. What they record beats what a user declares.
pub fn could_be_same(a: &Gpu, b: &Gpu) -> bool {
    let both_named = a.info.name.is_some() && b.info.name.is_some();
    a.run == b.run
        && !a.info.is_simulated
        && !b.info.is_simulated
        && a.key().is_some()
        && b.key().is_some()
        && a.info
            .uuid
            .as_ref()
            .zip(b.info.uuid.as_ref())
            .is_none_or(|(a, b)| a == b)
        && same_uuid_start(&a.info, &b.info) != Some(false)
        && (!both_named || a.info.mig_profile() == b.info.mig_profile())
        && a.members
            .iter()
            .all(|ours| b.members.iter().all(|theirs| ours.source != theirs.source))
}

fn same_uuid_start(a: &GpuInfo, b: &GpuInfo) -> Option<bool> {
    let [a, b] = [a, b].map(|gpu| gpu.uuid.as_ref().or(gpu.uuid_start.as_ref()));
    Some(a?.starts_with(b?) || b?.starts_with(a?))
}

fn same_bus(a: &GpuInfo, b: &GpuInfo) -> Option<bool> {
    Some(a.bus?.agrees_with(b.bus?))
}

fn same_name(a: &GpuInfo, b: &GpuInfo) -> Option<bool> {
    Some(
        a.name.as_ref()?.trim_start_matches("NVIDIA ")
            == b.name.as_ref()?.trim_start_matches("NVIDIA "),
    )
}

fn join(gpus: &mut Vec<Gpu>, a: usize, b: usize, evidence: Evidence) {
    let later = gpus.remove(a.max(b));
    let gpu = &mut gpus[a.min(b)];
    gpu.info.complete_from(&later.info);
    gpu.host = gpu.host.take().or(later.host);
    gpu.members.extend(later.members);
    gpu.identity = [gpu.identity, later.identity, Some(evidence)]
        .into_iter()
        .flatten()
        .min();
}

/// The one GPU that a log's GPU fits by bus address, pids, index or name, tried in that order.
fn sole_fit(
    log: usize,
    gpus: &[Gpu],
    sources: &PlacedSources,
    declarations: &Declarations,
) -> Option<usize> {
    let is_log = |gpu: &Gpu| {
        gpu.members
            .iter()
            .all(|member| sources[&member.source].source.is_log())
    };
    let is_kept_apart = |gpu: &Gpu| {
        gpu.members
            .iter()
            .any(|member| declarations.separate_gpus.contains(member))
    };
    let ours = &gpus[log];
    if !is_log(ours) || is_kept_apart(ours) {
        return None;
    }
    let mut clients = client_pids(ours, sources);
    clients.extend(pids_on(ours, sources));
    let is_compatible = |a: &Gpu, b: &Gpu| {
        could_be_same(a, b)
            && same_bus(&a.info, &b.info) != Some(false)
            && same_name(&a.info, &b.info) != Some(false)
    };
    let own_source = |gpu: &Gpu| {
        gpu.members
            .iter()
            .any(|member| ours.members.iter().any(|own| own.source == member.source))
    };
    let name_is_shared = gpus
        .iter()
        .filter(|gpu| own_source(gpu) && same_name(&gpu.info, &ours.info) == Some(true))
        .count()
        > 1;
    let tests: [&dyn Fn(&Gpu) -> bool; 4] = [
        &|gpu| {
            [same_bus, same_uuid_start]
                .iter()
                .any(|same| same(&ours.info, &gpu.info) == Some(true))
        },
        &|gpu| !clients.is_empty() && pids_on(gpu, sources).any(|pid| clients.contains(&pid)),
        &|gpu| ours.info.index.is_some() && ours.info.index == gpu.info.index,
        &|gpu| !name_is_shared && same_name(&ours.info, &gpu.info) == Some(true),
    ];
    for among_logs in [false, true] {
        let candidates: Vec<_> = (0..gpus.len())
            .filter(|&other| {
                is_log(&gpus[other]) == among_logs
                    && !is_kept_apart(&gpus[other])
                    && is_compatible(ours, &gpus[other])
            })
            .collect();
        let fits = tests.map(|test| {
            candidates
                .iter()
                .copied()
                .filter(|&other| test(&gpus[other]))
                .collect::<Vec<_>>()
        });
        if fits.iter().any(|fit| !fit.is_empty()) {
            return fits.iter().find(|fit| fit.len() == 1).map(|fit| fit[0]);
        }
    }
    None
}

/// server.log names the GPU, and control.log beside it the clients.
fn client_pids(gpu: &Gpu, sources: &PlacedSources) -> BTreeSet<u32> {
    let own = gpu
        .members
        .iter()
        .map(|member| &sources[&member.source].source)
        .filter(|source| !source.mps_records.is_empty());
    let folders: Vec<_> = own.map(|source| source.path.parent()).collect();
    let beside = sources
        .values()
        .filter(|placed| folders.contains(&placed.source.path.parent()));
    let records = beside.flat_map(|placed| &placed.source.mps_records);
    records
        .filter_map(|record| {
            if let MpsEvent::ClientArrived { pid, .. } = record.event {
                pid
            } else {
                None
            }
        })
        .collect()
}

fn pids_on<'a>(gpu: &'a Gpu, sources: &'a PlacedSources) -> impl Iterator<Item = u32> + 'a {
    gpu.members.iter().flat_map(|member| {
        let source = &sources[&member.source].source;
        source
            .tracks
            .iter()
            .filter(|track| track.key.gpu == Some(member.gpu))
            .filter_map(|track| source.processes[track.key.process?].pid)
            .chain(
                source
                    .processes
                    .iter()
                    .filter(|process| {
                        process
                            .seen
                            .as_ref()
                            .is_some_and(|seen| seen.gpus.contains(&member.gpu))
                    })
                    .filter_map(|process| process.pid),
            )
    })
}

fn give_titles(gpus: &mut [Gpu], sources: &PlacedSources) {
    let plain = |gpu: &Gpu| {
        let instance = gpu
            .info
            .instance
            .map_or(String::new(), |number| format!(" MIG {number}"));
        let noun = if gpu.info.is_simulated {
            "Simulated GPU"
        } else {
            "GPU"
        };
        if gpu.info.index.is_none() && gpu.info.instance.is_some() {
            return format!("{noun}{instance}");
        }
        format!(
            "{noun} {}{instance}",
            gpu.info
                .index
                .map_or(gpu.members[0].gpu.index(), |index| index as usize)
        )
    };
    let plain_titles: Vec<_> = gpus.iter().map(plain).collect();
    let are_hosts_telling = gpus
        .iter()
        .map(|gpu| &gpu.host)
        .zip(&plain_titles)
        .collect::<BTreeSet<_>>()
        .len()
        == gpus.len();
    for (gpu, title) in gpus.iter_mut().zip(&plain_titles) {
        let is_shared = plain_titles.iter().filter(|other| *other == title).count() > 1;
        gpu.title = if is_shared {
            let source = &sources[&gpu.members[0].source].source;
            // A job's files on one host share their GPUs, so the host says more than any one of them.
            match source
                .host
                .as_ref()
                .filter(|_| source.is_recording() && are_hosts_telling)
            {
                Some(host) => format!("{title} on {host}"),
                None => format!("{title} in {}", source.file_name()),
            }
        } else {
            title.clone()
        };
    }
}

/// What `--same-gpu` declares: sources with one GPU share it, and the others share those with equal numbers.
pub fn same_gpu_pairs(sources: &Sources) -> Vec<(GpuRef, GpuRef)> {
    let used = |(&id, source): (&SourceId, &std::sync::Arc<Source>)| {
        let gpus: Vec<_> = source
            .gpus
            .keys()
            .filter(|&gpu| is_used(source, gpu))
            .collect();
        let is_only = gpus.len() == 1;
        gpus.into_iter()
            .map(|gpu| (GpuRef { source: id, gpu }, source.gpus[gpu].index, is_only))
            .collect::<Vec<_>>()
    };
    let all: Vec<_> = sources.iter().flat_map(used).collect();
    let pair_with_earlier =
        |(position, &(gpu, index, is_only)): (usize, &(GpuRef, Option<u32>, bool))| {
            let matches = |other: &&(GpuRef, Option<u32>, bool)| {
                other.0.source != gpu.source
                    && ((is_only && other.2) || (index.is_some() && index == other.1))
            };
            all[..position]
                .iter()
                .find(matches)
                .map(|other| (other.0, gpu))
        };
    all.iter()
        .enumerate()
        .filter_map(pair_with_earlier)
        .collect()
}
