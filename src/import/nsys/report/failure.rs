//! Why reading a report directly ended early, and whether nsys is worth a try.

use super::fault::ReportFault;
use crate::import::error::Cause;

#[derive(Debug, thiserror::Error)]
pub enum ReportFailure {
    /// The report is damaged or of an unknown layout, and nsys may still export it.
    #[error(transparent)]
    Fault(#[from] ReportFault),
    /// A reason that nsys could do nothing about.
    #[error(transparent)]
    Final(#[from] Cause),
}

impl From<std::io::Error> for ReportFailure {
    fn from(error: std::io::Error) -> Self {
        Self::Final(error.into())
    }
}

impl From<prost::DecodeError> for ReportFailure {
    fn from(error: prost::DecodeError) -> Self {
        Self::Fault(error.into())
    }
}
