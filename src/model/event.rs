//! What an event is, apart from when it ran. Events that agree in all of it share one [`EventType`].

use super::NameId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum EventKind {
    Kernel,
    /// A CUDA graph traced as a whole, without its kernels.
    Graph,
    Copy,
    Memset,
    Call,
    Range,
    /// A stretch in which one context held the GPU.
    Residency,
}

impl EventKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Kernel => "Kernel",
            Self::Graph => "Whole graph",
            Self::Copy => "Copy",
            Self::Memset => "Memset",
            Self::Call => "API call",
            Self::Range => "Range",
            Self::Residency => "Context on GPU",
        }
    }

    pub fn runs_on_gpu(self) -> bool {
        matches!(self, Self::Kernel | Self::Graph | Self::Copy | Self::Memset)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LaunchShape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub registers: Option<u32>,
    pub shared_bytes: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// An index into a source's event types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EventTypeId(pub u32);
