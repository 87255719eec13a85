//! Finds this machine's GPUs, through NVML or as a Jetson's, and starts a sampler for each.

use std::thread;
use std::time::Duration;

use anyhow::{Result, bail};

use super::jetson;
use super::messages::LoopSender;
use super::nvml::{self, NvmlUnavailable, TimeBusySource};
use crate::record::labels::SampledDevice;

pub struct Hardware {
    pub gpu_count: usize,
    /// The newest major version of CUDA that the driver runs.
    pub cuda_major: Option<u32>,
}

/// Fails if there is no GPU to sample.
pub fn start(interval: Duration, sender: &LoopSender) -> Result<Hardware> {
    let opened = nvml::open();
    let jetson_load_file = jetson::find_load_file();
    let card_count = match opened.as_ref().map(|nvml| nvml.device_count()) {
        Ok(Ok(count)) => count,
        Ok(Err(error)) => {
            log::debug!("The driver does not say how many GPUs it has: {error}");
            0
        }
        // Why NVML did not open is said below, unless a Jetson's GPU is found.
        Err(_) => 0,
    };

    if card_count == 0 && jetson_load_file.is_none() {
        match opened {
            Ok(_) => bail!(
                "the NVIDIA driver shows no GPU. On a cluster, ask the scheduler for one; \
                 `gpulanes doctor` has details"
            ),
            Err(NvmlUnavailable { cause, remedy }) => {
                bail!("{cause}. {remedy}; `gpulanes doctor` has details")
            }
        }
    }

    // Newer Jetsons have a partial NVML, whose last GPU is the integrated one.
    let jetson_index = card_count.saturating_sub(1);

    if let Ok(nvml) = opened {
        for index in 0..card_count {
            let time_busy = if jetson_load_file.is_some() && index == jetson_index {
                TimeBusySource::Elsewhere
            } else {
                TimeBusySource::Nvml
            };
            let sender = sender.clone();
            thread::spawn(move || nvml::sample_card(nvml, index, interval, time_busy, &sender));
        }
    }

    if let Some(load_file) = jetson_load_file {
        let device = SampledDevice::card(jetson_index);
        let sender = sender.clone();
        thread::spawn(move || jetson::sample(&load_file, device, interval, &sender));
    }

    Ok(Hardware {
        gpu_count: card_count.max(1) as usize,
        cuda_major: opened.ok().and_then(nvml::cuda_major),
    })
}
