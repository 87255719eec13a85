//! The GPUs that a sweep's commands and its daemon get to see.

use std::process::Command;

use anyhow::Result;

use crate::record::local::uuid_of_card;

const VISIBLE_GPUS_VARIABLE: &str = "CUDA_VISIBLE_DEVICES";

pub struct GpuChoice {
    /// As `CUDA_VISIBLE_DEVICES` lists them. Absent for all.
    names: Option<String>,
}

impl GpuChoice {
    /// `card` is a number of nvidia-smi. Without one, the sweep's own choice of GPUs holds.
    pub fn new(card: Option<u32>) -> Result<Self> {
        let names = match card {
            // CUDA may number the cards in another order.
            Some(index) => Some(uuid_of_card(index)?),
            None => std::env::var(VISIBLE_GPUS_VARIABLE).ok(),
        };
        Ok(Self { names })
    }

    pub fn names(&self) -> &str {
        self.names.as_deref().unwrap_or_default()
    }

    pub fn apply_to(&self, command: &mut Command) {
        if let Some(names) = &self.names {
            command.env(VISIBLE_GPUS_VARIABLE, names);
        }
    }

    /// A daemon numbers its GPUs anew for its clients, so those can be given only UUIDs. These keep
    /// a client that misses the daemon off other GPUs.
    pub fn apply_to_client(&self, command: &mut Command) {
        let is_uuid = |name: &str| name.starts_with("GPU-") || name.starts_with("MIG-");

        if self.names().split(',').map(str::trim).all(is_uuid) {
            self.apply_to(command);
        } else {
            command.env_remove(VISIBLE_GPUS_VARIABLE);
        }
    }
}
