//! What an event is, apart from when it ran.
//!
//! A trace repeats a few kernels millions of times, so all events that agree in kind, name and
//! detail share one [`EventType`].

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::names::NameId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EventType {
    pub kind: EventKind,
    pub name: NameId,
    pub detail: Detail,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "lowercase")]
// The conversion into `&str` makes the compiler take it for a part of the public API.
#[allow(unnameable_types)]
pub enum EventKind {
    Kernel,
    /// A CUDA graph traced as a whole, without its kernels.
    Graph,
    Copy,
    Memset,
    /// A call to CUDA or HIP on the host.
    Call,
    /// A named range of time, such as an NVTX range.
    Range,
    /// A time for which one context held the GPU.
    #[serde(rename = "Residency")]
    Turn,
}

impl EventKind {
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();

    /// The name in exports, which scripts rely on.
    pub fn key(self) -> &'static str {
        self.into()
    }

    pub fn runs_on_gpu(self) -> bool {
        matches!(self, Self::Kernel | Self::Graph | Self::Copy | Self::Memset)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Detail {
    None,
    Launch(LaunchShape),
    /// The size of a copy or a memset.
    Bytes(u64),
}

impl Detail {
    pub fn shape(self) -> Option<LaunchShape> {
        match self {
            Self::Launch(shape) => Some(shape),
            Self::None | Self::Bytes(_) => None,
        }
    }
}

/// How a kernel was launched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LaunchShape {
    /// The number of blocks along x, y and z.
    pub grid: [u32; 3],
    /// The number of threads in a block, along x, y and z.
    pub block: [u32; 3],
    /// For each thread.
    pub registers: Option<u32>,
    /// For each block.
    pub shared_bytes: Option<u32>,
}

impl LaunchShape {
    /// The number of blocks in the grid.
    pub fn blocks(self) -> u64 {
        volume(self.grid)
    }

    /// The number of threads in one block.
    pub fn threads(self) -> u64 {
        volume(self.block)
    }
}

pub(super) fn volume(lengths: [u32; 3]) -> u64 {
    let [x, y, z] = lengths.map(u64::from);
    x.saturating_mul(y).saturating_mul(z)
}

/// The event name of a copy, by CUPTI's number for its direction.
pub fn copy_name(direction: u32) -> &'static str {
    match direction {
        1 => "Host to device",
        2 => "Device to host",
        3 => "Host to array",
        4 => "Array to host",
        5 => "Array to array",
        6 => "Array to device",
        7 => "Device to array",
        8 => "Device to device",
        9 => "Host to host",
        10 => "Peer to peer",
        11 => "Unified memory, host to device",
        12 => "Unified memory, device to host",
        13 => "Unified memory, device to device",
        _ => "Copy",
    }
}

/// Whether a copy of that name is the driver's own move of pages, also in nvprof's spelling.
pub fn is_unified_memory_copy(name: &str) -> bool {
    name.starts_with("Unified memory") || name.starts_with("[Unified Memory")
}
