//! The words for what came of a simulation.

use std::fmt::{self, Display};

use crate::simulate::{Failure, FailureCause};
use crate::text::duration;

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let time = duration(self.time);

        match self.cause {
            FailureCause::OwnFault => write!(f, "stopped at {time} by its own fault"),
            FailureCause::OthersFault => write!(f, "stopped at {time} by another client's fault"),
            FailureCause::OutOfMemory => write!(f, "out of memory at {time}"),
            FailureCause::OverMemoryLimit => write!(f, "over its memory limit at {time}"),
            FailureCause::Refused => f.write_str("refused: the GPU is exclusive and in use"),
        }
    }
}
