//! The words for the model's plain values: kinds of event, launch shapes and strengths of evidence.

use crate::model::{EventKind, Evidence, GpuInfo, LaunchShape};

impl EventKind {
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
}

impl Evidence {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Inferred => "inferred",
            Self::Declared => "declared",
            Self::Recorded => "recorded",
        }
    }

    /// What a simulation states was not recorded, however sure it is.
    pub(crate) fn label_on(self, gpu: &GpuInfo) -> &'static str {
        if self == Self::Recorded && gpu.is_simulated {
            return "simulated";
        }
        self.label()
    }
}

impl GpuInfo {
    /// What the vendor calls its multiprocessors.
    pub fn sm_noun(&self) -> &'static str {
        if self.is_amd() { "CUs" } else { "SMs" }
    }
}

impl LaunchShape {
    /// As in `64×2 blocks of 256`.
    pub fn text(self) -> String {
        let grid = dimensions(self.grid);
        let noun = if self.blocks() == 1 {
            "block"
        } else {
            "blocks"
        };
        let block = dimensions(self.block);
        format!("{grid} {noun} of {block}")
    }
}

/// Leaves out the trailing dimensions of length 1.
pub(super) fn dimensions(lengths: [u32; 3]) -> String {
    match lengths {
        [x, 1, 1] => x.to_string(),
        [x, y, 1] => format!("{x}×{y}"),
        [x, y, z] => format!("{x}×{y}×{z}"),
    }
}
