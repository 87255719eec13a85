//! NVML's handles of cards and MIG instances, and the descriptions that a recording stores of them.

use nvml_wrapper::Device;

use crate::model::{BusAddress, GpuInfo, normalize_uuid};
use crate::record::labels::SampledDevice;

const MIG_ENABLED: u32 = 1;

/// A card or a MIG instance that is ready to be sampled.
pub struct OpenDevice {
    pub id: SampledDevice,
    pub handle: Device<'static>,
    /// For a MIG instance, the card that it is part of.
    pub parent_card: Option<Device<'static>>,
    /// Whether it is a card that is split into MIG instances.
    pub is_split: bool,
}

pub struct MigInstance {
    pub number: u32,
    pub handle: Device<'static>,
}

/// Empty for a card that is not split.
pub fn mig_instances(card: &Device<'static>) -> Vec<MigInstance> {
    let is_split = card.mig_mode().is_ok_and(|mig| mig.current == MIG_ENABLED);
    if !is_split {
        return Vec::new();
    }

    // The count is of the places for instances, and some may be empty.
    let mut instances = Vec::new();
    for number in 0..card.mig_device_count().unwrap_or(0) {
        if let Ok(handle) = card.mig_device_by_index(number) {
            instances.push(MigInstance { number, handle });
        }
    }
    instances
}

pub fn capability_of(handle: &Device) -> Option<(u32, u32)> {
    let version = handle.cuda_compute_capability().ok()?;
    Some((version.major as u32, version.minor as u32))
}

pub fn describe(handle: &Device, id: SampledDevice) -> GpuInfo {
    let capability = capability_of(handle);

    // NVML counts the SMs of MIG instances only.
    let sm_count = if id.is_card() {
        capability.and_then(|capability| sm_count_from_cores(handle, capability))
    } else {
        let attributes = handle.attributes().ok();
        attributes.map(|attributes| attributes.multiprocessor_count)
    };

    GpuInfo {
        index: Some(id.index),
        name: handle.name().ok(),
        uuid: handle.uuid().ok().and_then(|uuid| normalize_uuid(&uuid)),
        bus: handle
            .pci_info()
            .ok()
            .and_then(|pci| BusAddress::parse(&pci.bus_id)),
        sm_count: sm_count.filter(|&count| count > 0),
        capability,
        instance: id.instance,
        memory_bytes: handle.memory_info().ok().map(|memory| memory.total),
        power_limit_milliwatts: handle.enforced_power_limit().ok(),
        ..GpuInfo::default()
    }
}

/// Describes a MIG instance, with what it does not say of itself filled in from its card.
pub fn describe_instance(handle: &Device, id: SampledDevice, card: &GpuInfo) -> GpuInfo {
    let mut info = describe(handle, id);
    info.capability = card.capability;

    if info.mig_profile().is_none() {
        let card_name = card.name.as_deref().unwrap_or("GPU");
        info.name = Some(format!("{card_name} MIG instance"));
    }
    info
}

fn sm_count_from_cores(card: &Device, capability: (u32, u32)) -> Option<u32> {
    let cores_per_sm = match capability {
        (6 | 8, 0) | (7, _) => 64,
        (5..=12, _) => 128,
        _ => return None,
    };

    let cores = card.num_cores().ok()?;
    if cores % cores_per_sm != 0 {
        return None;
    }
    Some(cores / cores_per_sm)
}
