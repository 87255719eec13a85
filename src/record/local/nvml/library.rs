//! Loads and starts NVML, or explains why that fails.

use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use nvml_wrapper::Nvml;
use nvml_wrapper::error::NvmlError;

use super::device::capability_of;

/// Without persistence mode, starting the driver on many GPUs takes seconds.
const LONGEST_INIT: Duration = Duration::from_secs(60);

/// Why NVML cannot be used, and what to do about it.
pub struct NvmlUnavailable {
    pub cause: String,
    pub remedy: &'static str,
}

/// Starts NVML on a thread of its own, since that too can hang.
pub fn open() -> Result<&'static Nvml, NvmlUnavailable> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        // This fails only if the caller has given up waiting.
        let _ = sender.send(open_once());
    });

    let outcome = receiver
        .recv_timeout(LONGEST_INIT)
        .unwrap_or(Err(NvmlError::Timeout));
    outcome.map_err(|error| explain(&error))
}

/// NVML is never shut down, since a thread may be stuck in it. A failed start is tried again.
fn open_once() -> Result<&'static Nvml, NvmlError> {
    static OPENED: Mutex<Option<&'static Nvml>> = Mutex::new(None);

    let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(nvml) = *opened {
        return Ok(nvml);
    }

    let nvml: &'static Nvml = Box::leak(Box::new(Nvml::init()?));
    *opened = Some(nvml);
    Ok(nvml)
}

fn explain(error: &NvmlError) -> NvmlUnavailable {
    match error {
        NvmlError::LibloadingError(_) | NvmlError::LibraryNotFound => NvmlUnavailable {
            cause: "no NVIDIA driver was found (libnvidia-ml.so.1 does not load)".into(),
            remedy: "Install the driver, or start the container with `--gpus all`. \
                     To watch another machine's GPU, use `gpulanes --remote HOST`",
        },
        NvmlError::DriverNotLoaded => NvmlUnavailable {
            cause: "the NVIDIA driver is not loaded".into(),
            remedy: "Check that `nvidia-smi` works. After installing a driver, reboot; \
                     on a cluster, run on a GPU node",
        },
        NvmlError::LibRmVersionMismatch => NvmlUnavailable {
            cause: "the NVIDIA driver and its library differ in version".into(),
            remedy: "Reboot, as is needed after a driver update",
        },
        NvmlError::NoPermission | NvmlError::OperatingSystem => NvmlUnavailable {
            cause: "this user may not use the NVIDIA driver".into(),
            remedy: "Join the group that owns /dev/nvidiactl, or ask the scheduler for a GPU",
        },
        other => NvmlUnavailable {
            cause: format!("the NVIDIA driver does not start ({other})"),
            remedy: "Check that `nvidia-smi` works",
        },
    }
}

/// The compute capabilities of the cards that answer.
pub fn capabilities(nvml: &Nvml) -> Vec<(u32, u32)> {
    let mut capabilities = Vec::new();
    for index in 0..nvml.device_count().unwrap_or(0) {
        if let Ok(card) = nvml.device_by_index(index) {
            capabilities.extend(capability_of(&card));
        }
    }
    capabilities
}

/// The newest major version of CUDA that the driver runs.
pub fn cuda_major(nvml: &Nvml) -> Option<u32> {
    // NVML gives 12.4 as 12040.
    let version = nvml.sys_cuda_driver_version().ok()?;
    u32::try_from(version / 1_000).ok()
}
