//! The warnings that a file of any format can give.
//!
//! Their words are in `wording/warnings/import.rs`.

use crate::model::{Ns, WarningCause, WarningKind};

#[derive(Clone, Copy, Debug, strum::IntoStaticStr)]
pub(crate) enum ImportWarning<'a> {
    /// With what the decompressor said.
    CompressedDataCutOff { damage: &'a str },
    /// With how the file's tool records kernels.
    NoKernels { remedy: &'a str },
    /// Some kernels seem to start before the calls that launched them.
    KernelsBeforeLaunch { up_to: Ns },
    /// Every kernel seems to start minutes after the call that launched it.
    KernelsLongAfterLaunch { at_least: Ns },
    /// A kernel covers more than `most_covered` later kernels of its stream.
    OverlongKernel { most_covered: usize },
}

impl WarningCause for ImportWarning<'_> {
    fn kind(&self) -> WarningKind {
        match self {
            Self::CompressedDataCutOff { .. } => WarningKind::Truncated,
            Self::NoKernels { .. } => WarningKind::NoKernels,
            Self::KernelsBeforeLaunch { .. } | Self::KernelsLongAfterLaunch { .. } => {
                WarningKind::ClocksDisagree
            }
            Self::OverlongKernel { .. } => WarningKind::Overlong,
        }
    }

    fn name(&self) -> &'static str {
        self.into()
    }
}
