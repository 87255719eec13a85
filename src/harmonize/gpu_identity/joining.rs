//! Makes the timeline's list of GPUs, by joining those of the sources.

use typed_index_collections::TiVec;

use super::inferred::find_inferred_pair;
use super::recorded::{could_be_same, is_recorded_as_same, is_used};
use crate::harmonize::ids::GpuId;
use crate::harmonize::timeline::{Gpu, PlacedSources};
use crate::harmonize::titles::{UNKNOWN_GPU_TITLE, give_gpu_titles};
use crate::harmonize::warning::HarmonizeWarning;
use crate::model::{Declarations, Evidence, GpuRef};

/// Every GPU that has something to show, and last the group for things on no known GPU.
pub fn identify_gpus(
    sources: &mut PlacedSources,
    declarations: &Declarations,
) -> TiVec<GpuId, Gpu> {
    let mut gpus = join_as_recorded(sources);
    join_as_declared(&mut gpus, sources, declarations);
    while let Some((log, other)) = find_inferred_pair(&gpus, sources, declarations) {
        join(&mut gpus, log, other, Evidence::Inferred);
    }

    let is_member_used = |member: &GpuRef| is_used(&sources[&member.source].source, member.gpu);
    gpus.retain(|gpu| gpu.members.iter().any(is_member_used));

    // The GPUs of kernel traces come before those that only logs know.
    gpus.sort_by_key(|gpu| {
        let source = gpu.members[0].source;
        let is_log = sources[&source].source.is_log();
        (is_log, source, gpu.info.index, gpu.info.instance)
    });
    give_gpu_titles(sources, &mut gpus);

    gpus.push(Gpu::group(UNKNOWN_GPU_TITLE));
    gpus.into()
}

fn join_as_recorded(sources: &PlacedSources) -> Vec<Gpu> {
    let mut traces_first: Vec<_> = sources.iter().collect();
    traces_first.sort_by_key(|(_, placed)| placed.source.is_log());

    let mut gpus: Vec<Gpu> = Vec::new();
    for (&source_id, placed) in traces_first {
        let source = &placed.source;

        for (gpu_id, info) in source.metadata.gpus.iter_enumerated() {
            // A trace's idle GPUs stay until the end: a log that fits one of them fits no other.
            if source.is_log() && !is_used(source, gpu_id) {
                continue;
            }

            let member = GpuRef {
                source: source_id,
                gpu: gpu_id,
            };
            let gpu = Gpu {
                info: info.clone(),
                host: info.host.clone().or_else(|| source.metadata.host.clone()),
                members: vec![member],
                ..Gpu::default()
            };
            let is_same =
                |known: &Gpu| is_recorded_as_same(known, &gpu) && could_be_same(known, &gpu);
            let mut same = None;
            if info.uuid.is_some() || (info.bus.is_some() && gpu.host.is_some()) {
                same = gpus.iter().position(is_same);
            }
            match same {
                Some(same) => absorb(&mut gpus[same], gpu, Evidence::Recorded),
                None => gpus.push(gpu),
            }
        }
    }
    gpus
}

fn join_as_declared(gpus: &mut Vec<Gpu>, sources: &mut PlacedSources, declarations: &Declarations) {
    for (first, second) in &declarations.same_gpus {
        let position_of = |member| gpus.iter().position(|gpu| gpu.members.contains(member));
        let (Some(a), Some(b)) = (position_of(first), position_of(second)) else {
            continue;
        };
        if a == b {
            continue;
        }

        if could_be_same(&gpus[a], &gpus[b]) {
            join(gpus, a, b, Evidence::Declared);
        } else if let Some(placed) = sources.get_mut(&second.source) {
            let warnings = &mut placed.placement_warnings;
            warnings.warn(HarmonizeWarning::GpusNotJoined);
        }
    }
}

/// Makes one of the GPUs at two positions. The earlier stays, and those after the later move up.
fn join(gpus: &mut Vec<Gpu>, a: usize, b: usize, evidence: Evidence) {
    let later = gpus.remove(a.max(b));
    absorb(&mut gpus[a.min(b)], later, evidence);
}

fn absorb(gpu: &mut Gpu, other: Gpu, evidence: Evidence) {
    gpu.info.complete_from(&other.info);
    gpu.host = gpu.host.take().or(other.host);
    gpu.members.extend(other.members);

    let links = [gpu.identity, other.identity, Some(evidence)];
    gpu.identity = links.into_iter().flatten().min();
}
