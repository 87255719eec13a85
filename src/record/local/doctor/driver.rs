//! Checks the NVIDIA driver and the GPUs that it shows.

use nvml_wrapper::Nvml;
use nvml_wrapper::error::NvmlError;

use crate::record::check::Check;
use crate::record::local::nvml::{NvmlUnavailable, mig_instances};
use crate::text::counted;

const DRIVER: &str = "Driver";
const NVML: &str = "NVML";

pub fn check_version(nvml: &Nvml) -> Check {
    let version = nvml
        .sys_driver_version()
        .unwrap_or_else(|_| "not known".into());
    let Ok(cuda_version) = nvml.sys_cuda_driver_version() else {
        return Check::fine(DRIVER, format!("Version {version}."));
    };

    // NVML gives 12.4 as 12040.
    let major = cuda_version / 1_000;
    let minor = cuda_version % 1_000 / 10;
    let finding = format!("Version {version}, for CUDA up to {major}.{minor}.");
    Check::fine(DRIVER, finding)
}

pub fn jetson_without_nvml() -> Check {
    let finding = "This Jetson has no NVML, so only its GPU load is sampled.";
    Check::limited(DRIVER, finding).with_remedy("JetPack 7 adds more series.")
}

pub fn no_driver(unavailable: &NvmlUnavailable) -> Check {
    let NvmlUnavailable { cause, remedy } = unavailable;
    Check::broken(DRIVER, format!("Nothing can be recorded: {cause}."))
        .with_remedy(format!("{remedy}."))
}

pub fn check_gpus(nvml: &'static Nvml) -> Check {
    let gpu_count = nvml.device_count().unwrap_or(0);
    if gpu_count == 0 {
        return Check::broken(NVML, "It shows no GPU.")
            .with_remedy("On a cluster, ask the scheduler for one; in a container, pass one in.");
    }

    let mut sentences = Vec::new();
    let mut do_all_open = true;
    for index in 0..gpu_count {
        match describe_gpu(nvml, index) {
            Ok(sentence) => sentences.push(sentence),
            Err(error) => {
                do_all_open = false;
                sentences.push(format!("GPU {index} cannot be opened ({error})."));
            }
        }
    }

    let finding = sentences.join(" ");
    if do_all_open {
        return Check::fine(NVML, finding);
    }
    Check::limited(NVML, finding)
        .with_remedy("`nvidia-smi` and `dmesg` say more. A lost GPU needs a reset or a reboot.")
}

fn describe_gpu(nvml: &'static Nvml, index: u32) -> Result<String, NvmlError> {
    let card = nvml.device_by_index(index)?;
    let name = card.name()?;

    let instance_count = mig_instances(&card).len();
    if instance_count == 0 {
        return Ok(format!("GPU {index} is {name}."));
    }

    let instances = counted(instance_count, "MIG instance");
    Ok(format!(
        "GPU {index} is {name}, in {instances}, for which the driver gives no time busy."
    ))
}
