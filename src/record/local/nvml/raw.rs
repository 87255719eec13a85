//! The queries that nvml-wrapper does not offer, made through NVML's C functions.

#![allow(unsafe_code)]

use nvml_wrapper::Device;
use nvml_wrapper::error::{NvmlError, nvml_sym, nvml_try};
use nvml_wrapper_sys::bindings::field_id::{
    NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX, NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX,
};
use nvml_wrapper_sys::bindings::{nvmlFieldValue_t, nvmlProcessInfo_v2_t};

/// The wrapper leaves a field's scope at 0, which means the first link alone.
const ALL_LINKS: u32 = u32::MAX;

/// The running totals of all a card's links.
#[derive(Clone, Copy)]
pub struct NvlinkTotals {
    pub sent_kib: u64,
    pub received_kib: u64,
}

pub fn nvlink_totals(card: &Device) -> Result<NvlinkTotals, NvmlError> {
    let get_values = nvml_sym(card.nvml().lib().nvmlDeviceGetFieldValues.as_ref())?;
    let mut fields = [
        field_of_all_links(NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX),
        field_of_all_links(NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX),
    ];

    // SAFETY: the array has the length that is passed, and the handle lasts as long as `card`.
    let status = unsafe { get_values(card.handle(), fields.len() as i32, fields.as_mut_ptr()) };
    nvml_try(status)?;

    let [sent, received] = &fields;
    Ok(NvlinkTotals {
        sent_kib: value_of(sent)?,
        received_kib: value_of(received)?,
    })
}

fn field_of_all_links(id: u32) -> nvmlFieldValue_t {
    // SAFETY: the struct holds only plain numbers, for which zeros are valid.
    let blank = unsafe { std::mem::zeroed() };
    nvmlFieldValue_t {
        fieldId: id,
        scopeId: ALL_LINKS,
        ..blank
    }
}

fn value_of(field: &nvmlFieldValue_t) -> Result<u64, NvmlError> {
    nvml_try(field.nvmlReturn)?;
    // SAFETY: the union began as zeros and its members are plain numbers, so any can be read.
    Ok(unsafe { field.value.ullVal })
}

/// The id by which GPM knows a MIG instance.
pub fn gpu_instance_id(instance: &Device) -> Result<u32, NvmlError> {
    let get_id = nvml_sym(instance.nvml().lib().nvmlDeviceGetGpuInstanceId.as_ref())?;

    let mut id = 0;
    // SAFETY: the handle lasts as long as `instance`, and the call writes one number.
    nvml_try(unsafe { get_id(instance.handle(), &mut id) })?;
    Ok(id)
}

/// One of the driver's lists of the processes on a device.
#[derive(Clone, Copy)]
pub enum ProcessList {
    Compute,
    Graphics,
    MpsClients,
}

pub struct ListedProcess {
    pub pid: u32,
    pub memory_bytes: Option<u64>,
}

/// Uses the `_v2` functions. Drivers before 510 lack the `_v3` ones, and through those, drivers
/// 535.43 to 535.86 write longer entries than their header says.
pub fn list_processes(device: &Device, list: ProcessList) -> Result<Vec<ListedProcess>, NvmlError> {
    const FIRST_ROOM: u32 = 64;
    const MOST_ATTEMPTS: usize = 4;
    const NO_VALUE: u64 = u64::MAX;

    let library = device.nvml().lib();
    let function = match list {
        ProcessList::Compute => &library.nvmlDeviceGetComputeRunningProcesses_v2,
        ProcessList::Graphics => &library.nvmlDeviceGetGraphicsRunningProcesses_v2,
        ProcessList::MpsClients => &library.nvmlDeviceGetMPSComputeRunningProcesses_v2,
    };
    let get_list = nvml_sym(function.as_ref())?;

    let mut room = FIRST_ROOM;
    for _ in 0..MOST_ATTEMPTS {
        // SAFETY: the struct holds only plain numbers, for which zeros are valid.
        let blank: nvmlProcessInfo_v2_t = unsafe { std::mem::zeroed() };
        // The second half is spare, so that longer entries would harm no other memory.
        let mut entries = vec![blank; 2 * room as usize];
        let mut count = room;

        // SAFETY: there is room for `count` entries, and the handle lasts as long as `device`.
        let status = unsafe { get_list(device.handle(), &mut count, entries.as_mut_ptr()) };
        match nvml_try(status) {
            Ok(()) => entries.truncate(count.min(room) as usize),
            Err(NvmlError::NotFound) => entries.clear(),
            // The list may grow further before the next call.
            Err(NvmlError::InsufficientSize(_)) => {
                room = count.max(room).saturating_add(FIRST_ROOM);
                continue;
            }
            Err(error) => return Err(error),
        }

        let listed = entries.iter().map(|entry| ListedProcess {
            pid: entry.pid,
            memory_bytes: Some(entry.usedGpuMemory).filter(|&bytes| bytes != NO_VALUE),
        });
        return Ok(listed.collect());
    }
    Err(NvmlError::InsufficientSize(None))
}
