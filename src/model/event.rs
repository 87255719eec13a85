//! What an event is, apart from when it ran. Events that agree in all of it share one [`EventType`].

use serde::{Deserialize, Serialize};

use super::NameId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum EventKind {
    Kernel,
    /// A CUDA graph traced as a whole, without its kernels.
    Graph,
    Copy,
    Memset,
    Call,
    Range,
    /// A stretch in which one context held the GPU.
    #[serde(rename = "Residency")]
    Turn,
}

impl EventKind {
    pub const ALL: [Self; 7] = [
        Self::Kernel,
        Self::Graph,
        Self::Copy,
        Self::Memset,
        Self::Call,
        Self::Range,
        Self::Turn,
    ];

    /// The name in exports.
    pub fn key(self) -> &'static str {
        match self {
            Self::Kernel => "kernel",
            Self::Graph => "graph",
            Self::Copy => "copy",
            Self::Memset => "memset",
            Self::Call => "call",
            Self::Range => "range",
            Self::Turn => "turn",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Kernel => "Kernel",
            Self::Graph => "Whole graph",
            Self::Copy => "Copy",
            Self::Memset => "Memset",
            Self::Call => "API call",
            Self::Range => "Range",
            Self::Turn => "Context on GPU",
        }
    }

    pub fn runs_on_gpu(self) -> bool {
        matches!(self, Self::Kernel | Self::Graph | Self::Copy | Self::Memset)
    }
}

const COPY_NAMES: [&str; 14] = [
    "Copy",
    "Host to device",
    "Device to host",
    "Host to array",
    "Array to host",
    "Array to array",
    "Array to device",
    "Device to array",
    "Device to device",
    "Host to host",
    "Peer to peer",
    "Unified memory, host to device",
    "Unified memory, device to host",
    "Unified memory, device to device",
];

/// Names a copy by CUPTI's number for its direction.
pub fn copy_name(direction: u32) -> &'static str {
    COPY_NAMES.get(direction as usize).unwrap_or(&COPY_NAMES[0])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LaunchShape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub registers: Option<u32>,
    pub shared_bytes: Option<u32>,
}

impl LaunchShape {
    pub fn blocks(self) -> u64 {
        self.grid
            .iter()
            .fold(1, |product, &length| product.saturating_mul(length.into()))
    }

    pub fn threads(self) -> u64 {
        self.block
            .iter()
            .fold(1, |product, &length| product.saturating_mul(length.into()))
    }

    /// `64×2 blocks of 256`
    pub fn text(self) -> String {
        let size = |size: [u32; 3]| {
            let used = size.iter().rposition(|&length| length != 1).unwrap_or(0) + 1;
            size[..used]
                .iter()
                .map(u32::to_string)
                .collect::<Vec<_>>()
                .join("×")
        };
        format!(
            "{} block{} of {}",
            size(self.grid),
            if self.blocks() == 1 { "" } else { "s" },
            size(self.block)
        )
    }
}

impl Detail {
    pub fn shape(self) -> Option<LaunchShape> {
        if let Self::Launch(shape) = self {
            Some(shape)
        } else {
            None
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Detail {
    None,
    Launch(LaunchShape),
    Bytes(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EventType {
    pub kind: EventKind,
    pub name: NameId,
    pub detail: Detail,
}
