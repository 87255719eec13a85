//! Why a report could not be read directly.

use crate::import::Cause;

/// Each sentence completes "The report ...".
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("is cut off")]
    CutOff,
    /// It could not be taken apart.
    #[error("is not laid out as expected ({0})")]
    Layout(String),
    /// It could, but what it holds cannot be true.
    #[error("fails a self-check ({0})")]
    Contents(String),
    /// A reason that nsys could do nothing about.
    #[error(transparent)]
    Final(#[from] Cause),
}

impl Failure {
    pub fn layout(fault: &str) -> Self {
        Self::Layout(fault.to_owned())
    }
}

#[inline]
pub fn require(is_sound: bool, fault: &str) -> Result<(), Failure> {
    if is_sound {
        Ok(())
    } else {
        Err(Failure::layout(fault))
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::Final(error.into())
    }
}

impl From<prost::DecodeError> for Failure {
    fn from(_: prost::DecodeError) -> Self {
        Self::layout("a record cannot be decoded")
    }
}
