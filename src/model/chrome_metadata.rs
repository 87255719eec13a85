//! What Chrome JSON has no place for. Our exports carry it under the key `gpulanes`, which other viewers ignore.

use super::{SourceGpuId, SourceProcessId};
use std::collections::BTreeMap;
use typed_index_collections::TiVec;

use serde::{Deserialize, Serialize};

use super::{CounterInfo, GpuInfo, Loss, ProcessInfo, TrackKey};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ChromeMetadata {
    pub gpus: TiVec<SourceGpuId, GpuInfo>,
    pub processes: TiVec<SourceProcessId, ProcessInfo>,
    /// Each with its stream's priority. An event's `lane` is an index into these, and a sample's into the counters.
    pub lanes: Vec<(TrackKey, Option<i32>)>,
    pub counters: Vec<CounterInfo>,
    /// By pid, the names of the processes that context switches show.
    pub holder_names: BTreeMap<u32, String>,
    pub losses: Vec<Loss>,
}
