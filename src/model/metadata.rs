//! What holds for a whole source: its format, its host, its clock and its GPUs.
//!
//! A source and its stored chunks share this type, so a field that is added here is saved and
//! loaded with no further code. Only `export/anonymize/kept.rs` has to say whether it is kept.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

use super::gpu::GpuInfo;
use super::ids::SourceGpuId;
use super::log_column::LogColumn;
use super::mps::MpsClues;
use super::observed::Observed;
use super::profiled_kernel::ProfiledKernel;
use super::time::{Clock, Ns};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SourceMetadata {
    /// The name of its file format, as `summary --json` gives it.
    pub format: String,
    pub host: Option<String>,
    pub clock: Clock,
    /// The step of the file's time stamps.
    pub resolution: Ns,
    /// Whether time 0 is the start of the capture. Otherwise the first record is.
    pub counts_from_start: bool,
    /// How far the host's wall clock was ahead of UTC.
    pub utc_offset: Option<Ns>,
    pub gpus: TiVec<SourceGpuId, GpuInfo>,
    /// By pid, the names of the processes that its context switches show, traced or not.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub holder_names: BTreeMap<u32, String>,
    pub mps_clues: MpsClues,
    pub observed: Observed,
    /// For a simulation, what it was made from, as TOML.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    /// For a log without times, the step that its rows were given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assumed_interval: Option<Ns>,
    /// All that a report of Nsight Compute holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub profiled_kernels: Vec<ProfiledKernel>,
    /// For a CSV log, how its columns were read. A saved file has only the result.
    #[serde(skip)]
    pub columns: Vec<LogColumn>,
}

/// Serialises the metadata together with the columns, which a saved file leaves out.
pub mod with_columns {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::SourceMetadata;

    pub fn serialize<S: Serializer>(
        metadata: &SourceMetadata,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        (metadata, &metadata.columns).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<SourceMetadata, D::Error> {
        let (metadata, columns) = Deserialize::deserialize(deserializer)?;
        Ok(SourceMetadata {
            columns,
            ..metadata
        })
    }
}

impl SourceMetadata {
    /// Takes in what a later chunk says. That replaces all but the GPUs, servers and partitions
    /// that it leaves out, to which earlier events may refer.
    pub fn update(&mut self, mut later: Self) {
        let further_gpus = self.gpus.iter().skip(later.gpus.len());
        later.gpus.extend(further_gpus.cloned());

        let mut observed = std::mem::take(&mut self.observed);
        observed.update(later.observed);
        *self = Self { observed, ..later };
    }
}

const HOST_ALIAS_START: &str = "host-";

/// What an anonymous export calls its host of that number.
pub fn host_alias(number: usize) -> String {
    format!("{HOST_ALIAS_START}{number}")
}

pub fn is_host_alias(host: &str) -> bool {
    let number = host.strip_prefix(HOST_ALIAS_START);
    number.is_some_and(|number| number.parse::<usize>().is_ok())
}
