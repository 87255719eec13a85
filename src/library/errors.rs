//! The errors of opening traces with options.

use crate::import::Error;

/// Why [`Trace::open_with`](crate::Trace::open_with) failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// A path cannot be read.
    #[error(transparent)]
    Read(#[from] Error),
    /// An option has an impossible value, or names a file or a process that is not there.
    #[error(transparent)]
    Option(#[from] InvalidOption),
}

/// An option that cannot be applied. Its message names the option by its command-line flag.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct InvalidOption {
    pub(super) message: String,
}
