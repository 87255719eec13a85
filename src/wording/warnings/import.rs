//! The words for the warnings that a file of any format can give.

use std::fmt::{self, Display, Formatter};

use crate::import::ImportWarning;
use crate::text::duration;

const CLOCKS_DISAGREE: &str =
    "so its GPU and CPU clocks disagree, and no launch waits are summed up";

impl Display for ImportWarning<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::CompressedDataCutOff { damage } => write!(
                f,
                "The compressed data is cut off or damaged ({damage}); what came before is kept"
            ),
            Self::NoKernels { remedy } => write!(f, "It has no kernels. {remedy}"),
            Self::KernelsBeforeLaunch { up_to } => write!(
                f,
                "Kernels start up to {} before their launch, {CLOCKS_DISAGREE}",
                duration(up_to)
            ),
            Self::KernelsLongAfterLaunch { at_least } => write!(
                f,
                "Kernels start at least {} after their launch, {CLOCKS_DISAGREE}",
                duration(at_least)
            ),
            Self::OverlongKernel { most_covered } => write!(
                f,
                "A kernel covers over {most_covered} later ones of its own stream. Its end may be \
                 stamped late, which inflates sums and time busy"
            ),
        }
    }
}
