//! Two queries that nvml-wrapper does not offer, made through NVML's C functions.

#![allow(unsafe_code)]

use nvml_wrapper::Device;
use nvml_wrapper::error::{NvmlError, nvml_sym, nvml_try};
use nvml_wrapper_sys::bindings::field_id::{
    NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX, NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX,
};
use nvml_wrapper_sys::bindings::nvmlFieldValue_t;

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
