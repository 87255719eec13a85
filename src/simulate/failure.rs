//! Why and when a simulated process stopped before its time.

use crate::model::Ns;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Failure {
    pub time: Ns,
    pub cause: FailureCause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FailureCause {
    /// One of its kernels used an illegal address.
    OwnFault,
    /// A kernel of another client of its MPS server did.
    OthersFault,
    /// It asked for more memory than was free.
    OutOfMemory,
    /// It asked for more memory than MPS allows it.
    OverMemoryLimit,
    /// The compute mode allows one context, and there was another.
    Refused,
}
