//! The devices and contexts of one traced process, from the records in which CUPTI describes them.
//!
//! CUPTI numbers both within the process, so another process may give a GPU another number.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::batch::{ForwardedRecord, RecordBatch};
use super::gpu_work::device_of;
use crate::model::{
    Evidence, GpuInfo, SeenOutsideReason, SourceGpuId, SourceProcessId, Witness, normalize_uuid,
};
use crate::record::local::agent::layout::{self, CuptiRecord, context, device, green_context};
use crate::record::local::chunk_builder::ChunkBuilder;
use crate::record::local::processes::ProcessTable;

pub struct ProcessDevices {
    process: SourceProcessId,
    gpu_by_device: FxHashMap<u32, SourceGpuId>,
    contexts: FxHashMap<u32, CuptiContext>,
}

#[derive(Clone, Copy, Default)]
pub struct CuptiContext {
    device: u32,
    /// A green context has only some of its GPU's SMs.
    pub is_green: bool,
    pub green_sms: Option<u32>,
}

impl ProcessDevices {
    pub fn new(process: SourceProcessId) -> Self {
        Self {
            process,
            gpu_by_device: FxHashMap::default(),
            contexts: FxHashMap::default(),
        }
    }

    /// Whether the device of all the batch's work has been described.
    pub fn knows_all_in(&self, batch: &RecordBatch) -> bool {
        let mut devices = batch.records().filter_map(|entry| device_of(entry.record));
        devices.all(|device| self.gpu_by_device.contains_key(&device))
    }

    pub fn gpu_of_device(&mut self, builder: &mut ChunkBuilder, device: u32) -> SourceGpuId {
        *self
            .gpu_by_device
            .entry(device)
            .or_insert_with(|| builder.unknown_gpu())
    }

    pub fn gpu_of_context(&self, id: u32) -> Option<SourceGpuId> {
        let device = self.contexts.get(&id)?.device;
        self.gpu_by_device.get(&device).copied()
    }

    /// A context that was never described is taken for an ordinary one.
    pub fn context(&self, id: u32) -> CuptiContext {
        self.contexts.get(&id).copied().unwrap_or_default()
    }

    /// Reads the batch's records of devices and contexts, as far as each has its fields.
    pub fn learn_from(
        &mut self,
        batch: &RecordBatch,
        builder: &mut ChunkBuilder,
        processes: &mut ProcessTable,
    ) {
        for ForwardedRecord {
            record,
            name_number,
        } in batch.records()
        {
            match record.kind() {
                Some(device::KIND) => {
                    let name = batch.names().nth(name_number).map(Cow::into_owned);
                    self.learn_device(builder, record, name);
                }
                Some(context::KIND) => {
                    self.learn_context(record);
                    self.learn_mps_membership(processes, record);
                }
                Some(green_context::KIND) => self.learn_green_context(record),
                _ => {}
            }
        }

        if let Some(process) = processes.get_mut(self.process) {
            for gpu in self
                .contexts
                .keys()
                .filter_map(|&id| self.gpu_of_context(id))
            {
                process.see_context_on(gpu, builder.clock.now());
            }
        }
    }

    fn learn_device(
        &mut self,
        builder: &mut ChunkBuilder,
        record: CuptiRecord,
        name: Option<String>,
    ) {
        let Some(id) = record.u32(device::ID) else {
            return;
        };
        // CUPTI also describes what `CUDA_VISIBLE_DEVICES` hides, under numbers that mean nothing.
        if record.u8(device::IS_VISIBLE) == Some(0) {
            return;
        }

        let info = GpuInfo {
            name,
            uuid: device_uuid(record),
            sm_count: record.u32(device::SM_COUNT).filter(|&count| count > 0),
            capability: record.u32(device::MAJOR).zip(record.u32(device::MINOR)),
            ..GpuInfo::default()
        };
        let gpu = if info.uuid.is_some() {
            builder.gpus.describe_traced(&info)
        } else {
            builder.unknown_gpu()
        };
        self.gpu_by_device.insert(id, gpu);
    }

    fn learn_context(&mut self, record: CuptiRecord) {
        let Some(id) = record.u32(context::ID) else {
            return;
        };
        let known = self.contexts.entry(id).or_default();
        if let Some(device) = record.u32(context::DEVICE) {
            known.device = device;
        }

        if record.is_set(context::IS_GREEN) {
            known.is_green = true;
            if let Some(sm_count @ 1..) = record.u16(context::SM_COUNT) {
                known.green_sms = Some(sm_count.into());
            }
        }
    }

    fn learn_mps_membership(&self, processes: &mut ProcessTable, context_record: CuptiRecord) {
        match context_record.u16(context::API).map(u32::from) {
            Some(layout::API_MPS) => processes.see_client(self.process, Witness::Cupti),
            // That CUPTI always marks MPS contexts has not been seen on hardware, so a plain one
            // counts only where there is no other sign of MPS.
            Some(layout::API_CUDA) if !processes.has_mps() => {
                if let Some(process) = processes.get_mut(self.process) {
                    let reason = SeenOutsideReason::PlainContextAndNoDaemon;
                    process.see_outside(Evidence::Inferred, reason);
                }
            }
            _ => {}
        }
    }

    fn learn_green_context(&mut self, record: CuptiRecord) {
        if let Some(id) = record.u32(green_context::ID)
            && let Some(device) = record.u32(green_context::DEVICE)
        {
            let context = CuptiContext {
                device,
                is_green: true,
                green_sms: record.u16(green_context::SM_COUNT).map(u32::from),
            };
            self.contexts.insert(id, context);
        }
    }
}

/// The UUID of the MIG instance if the device is one, and else that of the card.
fn device_uuid(record: CuptiRecord) -> Option<String> {
    if record.is_set(device::IS_MIG)
        && let Some(uuid) = uuid_at(record, device::MIG_UUID)
    {
        return Some(uuid);
    }
    uuid_at(record, device::UUID)
}

fn uuid_at(record: CuptiRecord, offset: usize) -> Option<String> {
    let number = u128::from_be_bytes(record.bytes(offset)?);
    normalize_uuid(&format!("{number:032x}"))
}
