//! Two queries that nvml-wrapper does not offer.

#![allow(unsafe_code)]

use nvml_wrapper::Device;
use nvml_wrapper::error::{NvmlError, nvml_sym, nvml_try};
use nvml_wrapper_sys::bindings::field_id::{
    NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX, NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX,
};
use nvml_wrapper_sys::bindings::nvmlFieldValue_t;

/// The wrapper leaves the scope at 0, which is the first link alone.
const ALL_LINKS: u32 = u32::MAX;

/// The totals sent and received.
pub fn nvlink_kibibytes(device: &Device) -> Result<[u64; 2], NvmlError> {
    let query = nvml_sym(device.nvml().lib().nvmlDeviceGetFieldValues.as_ref())?;
    // SAFETY: the fields are plain numbers, so zeros are valid and any member of the union can be read. The array has
    // the length that is passed, and the handle lasts as long as `device`.
    unsafe {
        let mut fields = [
            NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX,
            NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX,
        ]
        .map(|id| nvmlFieldValue_t {
            fieldId: id,
            scopeId: ALL_LINKS,
            ..std::mem::zeroed()
        });
        nvml_try(query(
            device.handle(),
            fields.len() as i32,
            fields.as_mut_ptr(),
        ))?;
        fields
            .iter()
            .try_for_each(|field| nvml_try(field.nvmlReturn))?;
        Ok(fields.map(|field| field.value.ullVal))
    }
}

pub fn gpu_instance_id(instance: &Device) -> Result<u32, NvmlError> {
    let (query, mut id) = (
        nvml_sym(instance.nvml().lib().nvmlDeviceGetGpuInstanceId.as_ref())?,
        0,
    );
    // SAFETY: the handle lasts as long as `instance`, and the call writes one number.
    nvml_try(unsafe { query(instance.handle(), &mut id) })?;
    Ok(id)
}
