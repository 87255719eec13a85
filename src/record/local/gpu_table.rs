//! The GPUs of a recording. The samplers and CUPTI each describe them, and here a card gets one id.

use rustc_hash::FxHashMap;
use typed_index_collections::{TiSlice, TiVec};

use super::agent::cupti_search;
use crate::model::{GpuInfo, Ns, SourceGpuId};
use crate::record::labels::SampledDevice;

/// The major compute capability of Hopper.
const HOPPER: u32 = 9;

#[derive(Default)]
pub struct GpuTable {
    gpus: TiVec<SourceGpuId, GpuInfo>,
    sampled: FxHashMap<SampledDevice, SampledGpu>,
}

struct SampledGpu {
    gpu: SourceGpuId,
    heard_at: Option<Ns>,
    /// Whether its present silence has been noticed, so that it is warned of only once.
    is_known_silent: bool,
}

impl GpuTable {
    pub fn all(&self) -> &TiSlice<SourceGpuId, GpuInfo> {
        &self.gpus
    }

    /// The only GPU, if there is exactly one.
    pub fn sole(&self) -> Option<SourceGpuId> {
        if self.gpus.len() == 1 {
            Some(SourceGpuId::FIRST)
        } else {
            None
        }
    }

    pub fn id_of(&self, device: SampledDevice) -> Option<SourceGpuId> {
        self.sampled.get(&device).map(|sampled| sampled.gpu)
    }

    pub fn has_one_before_hopper(&self) -> bool {
        self.capabilities().any(|(major, _)| major < HOPPER)
    }

    /// The newest major version of CUPTI that suits these GPUs and the driver.
    pub fn newest_cupti(&self, driver_major: Option<u32>) -> Option<u32> {
        cupti_search::newest_major(driver_major, self.capabilities())
    }

    fn capabilities(&self) -> impl Iterator<Item = (u32, u32)> {
        self.gpus.iter().filter_map(|gpu| gpu.capability)
    }

    /// A sampler may describe its device several times, each time with more details.
    pub fn describe_sampled(&mut self, device: SampledDevice, info: &GpuInfo) {
        let known = self.id_of(device).or_else(|| self.with_same_uuid(info));
        let gpu = self.add_or_complete(known, info);

        self.sampled.entry(device).or_insert(SampledGpu {
            gpu,
            heard_at: None,
            is_known_silent: false,
        });
    }

    /// Finds or adds the GPU that CUPTI describes so.
    ///
    /// Device numbers are local to a process, so only the UUID counts.
    pub fn describe_traced(&mut self, info: &GpuInfo) -> SourceGpuId {
        let sole_without_uuid = self.sole().filter(|&gpu| self.gpus[gpu].uuid.is_none());
        let known = self.with_same_uuid(info).or(sole_without_uuid);
        self.add_or_complete(known, info)
    }

    /// Finds or adds the GPU of which nothing is known.
    pub fn undescribed(&mut self) -> SourceGpuId {
        let nothing = GpuInfo::default();
        let known = self.gpus.position(|gpu| *gpu == nothing);
        self.add_or_complete(known, &nothing)
    }

    fn with_same_uuid(&self, info: &GpuInfo) -> Option<SourceGpuId> {
        self.gpus
            .position(|gpu| gpu.uuid.is_some() && gpu.uuid == info.uuid)
    }

    fn add_or_complete(&mut self, known: Option<SourceGpuId>, info: &GpuInfo) -> SourceGpuId {
        let id = known.unwrap_or_else(|| self.gpus.push_and_get_key(GpuInfo::default()));

        let gpu = &mut self.gpus[id];
        gpu.complete_from(info);
        // An MPS client may see only as many SMs as its cap allows.
        gpu.sm_count = gpu.sm_count.max(info.sm_count);
        id
    }

    pub fn hear_from(&mut self, device: SampledDevice, now: Ns) {
        if let Some(sampled) = self.sampled.get_mut(&device) {
            sampled.heard_at = Some(now);
            sampled.is_known_silent = false;
        }
    }

    /// How many cards have sent their first samples. MIG instances do not count.
    pub fn cards_heard_from(&self) -> usize {
        self.sampled
            .iter()
            .filter(|(device, sampled)| device.is_card() && sampled.heard_at.is_some())
            .count()
    }

    /// The devices whose silence has outgrown `patience` since the last call.
    pub fn take_newly_silent(&mut self, now: Ns, patience: Ns) -> Vec<SampledDevice> {
        let mut silent = Vec::new();
        for (&device, sampled) in &mut self.sampled {
            let silence = now - sampled.heard_at.unwrap_or(0);
            if silence > patience && !sampled.is_known_silent {
                sampled.is_known_silent = true;
                silent.push(device);
            }
        }
        silent
    }
}
