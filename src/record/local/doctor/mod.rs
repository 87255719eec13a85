//! The checks of `gpulanes doctor`, which say what this machine can record without recording.

mod daemons;
mod driver;
mod system;
mod tracing;

use std::path::Path;

use super::agent::cupti_search;
use super::{jetson, nvml};
use crate::record::check::Check;

/// `chosen_cupti` is the library that the user has named, if any.
pub fn examine(chosen_cupti: Option<&Path>) -> Vec<Check> {
    let opened = nvml::open();
    let is_jetson = jetson::find_load_file().is_some();

    let mut checks = Vec::new();
    match &opened {
        Ok(nvml) => {
            checks.push(driver::check_version(nvml));
            checks.push(driver::check_gpus(nvml));
        }
        Err(_) if is_jetson => checks.push(driver::jetson_without_nvml()),
        Err(unavailable) => checks.push(driver::no_driver(unavailable)),
    }

    let nvml = opened.ok();
    let cuda_major = nvml.and_then(nvml::cuda_major);
    let capabilities = nvml.map(nvml::capabilities).unwrap_or_default();
    let newest_cupti = cupti_search::newest_major(cuda_major, capabilities);
    checks.push(tracing::check_cupti(chosen_cupti, newest_cupti));
    checks.push(tracing::check_agent());

    let gpu_count = nvml.and_then(|nvml| nvml.device_count().ok()).unwrap_or(1);
    checks.extend(daemons::check_daemons(gpu_count as usize));

    checks.push(system::check_permissions(is_jetson));
    checks.push(system::check_container());
    checks.push(system::check_wsl());
    checks
}
