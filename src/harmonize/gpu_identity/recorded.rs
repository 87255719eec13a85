//! What the files themselves say about a GPU: whether it was used, and whether it is another one.
//!
//! The comparisons of single facts give `None` where either file lacks the fact.

use crate::harmonize::timeline::Gpu;
use crate::model::{GpuInfo, MpsEvent, Source, SourceGpuId};

/// Whether the source has anything to show on that GPU. Many list every GPU of their host.
pub fn is_used(source: &Source, gpu: SourceGpuId) -> bool {
    let mut tracks = source.tracks.iter();
    let mut counters = source.counters.iter();
    let mut seen_processes = source
        .processes
        .iter()
        .filter_map(|info| info.seen.as_ref());
    let mut servers = source.metadata.observed.servers.values();
    let mut partitions = source.metadata.observed.partitions.values();
    let mut log_records = source.mps_records.iter();
    let mut originals = source.original_processes().iter();

    tracks.any(|track| track.key.gpu == Some(gpu))
        || originals.any(|process| process.gpu == gpu)
        || counters.any(|counter| counter.info.gpu == gpu)
        || seen_processes.any(|process| process.gpus.contains(&gpu))
        || servers.any(|server| server.gpus.contains(&gpu))
        || partitions.any(|partition| partition.gpu == gpu)
        || log_records.any(|record| record.event == MpsEvent::ServesGpu(gpu))
}

/// Whether the files leave it open that the two are one. What they record beats a declaration.
pub fn could_be_same(a: &Gpu, b: &Gpu) -> bool {
    let is_real = |gpu: &Gpu| gpu.key().is_some() && !gpu.info.is_simulated;

    a.run == b.run
        && is_real(a)
        && is_real(b)
        && same_uuid(&a.info, &b.info) != Some(false)
        && same_uuid_start(&a.info, &b.info) != Some(false)
        && same_mig_profile(&a.info, &b.info) != Some(false)
        && !share_a_source(a, b)
}

pub fn is_recorded_as_same(a: &Gpu, b: &Gpu) -> bool {
    let is_same_host = a.host.is_some() && a.host == b.host;
    let is_same_slot = is_same_host && same_bus(&a.info, &b.info) == Some(true);
    // The MIG instances of one card share its bus address.
    let is_whole_card = a.info.mig_profile().is_none();

    (is_same_slot && is_whole_card) || same_uuid(&a.info, &b.info) == Some(true)
}

/// A source lists each GPU once, so two that are in the same source are different.
pub fn share_a_source(a: &Gpu, b: &Gpu) -> bool {
    let mut members = a.members.iter();
    members.any(|member| b.id_in(member.source).is_some())
}

fn same_uuid(a: &GpuInfo, b: &GpuInfo) -> Option<bool> {
    Some(a.uuid.as_ref()? == b.uuid.as_ref()?)
}

/// Compares UUIDs as far as both are known, since some tools shorten them.
pub fn same_uuid_start(a: &GpuInfo, b: &GpuInfo) -> Option<bool> {
    let a = a.uuid.as_ref().or(a.uuid_start.as_ref())?;
    let b = b.uuid.as_ref().or(b.uuid_start.as_ref())?;
    Some(a.starts_with(b) || b.starts_with(a))
}

/// The profile is part of the name, so a GPU with a name and no profile is a whole card.
fn same_mig_profile(a: &GpuInfo, b: &GpuInfo) -> Option<bool> {
    if a.name.is_none() || b.name.is_none() {
        return None;
    }
    Some(a.mig_profile() == b.mig_profile())
}

pub fn same_bus(a: &GpuInfo, b: &GpuInfo) -> Option<bool> {
    Some(a.bus?.agrees_with(b.bus?))
}

/// Some tools leave out the vendor.
pub fn same_name(a: &GpuInfo, b: &GpuInfo) -> Option<bool> {
    let a = a.name.as_ref()?.trim_start_matches("NVIDIA ");
    let b = b.name.as_ref()?.trim_start_matches("NVIDIA ");
    Some(a == b)
}
