//! Positions in the lists of one timeline.
//!
//! They mean nothing in another timeline. `GpuRef` and `ProcessKey` outlast a rebuild.

use crate::model::define_id;

define_id! {
    /// One of the timeline's GPUs.
    GpuId(usize)
}

define_id! {
    /// One of a GPU's processes. A process that uses several GPUs has an id on each.
    ProcessId(usize)
}

define_id! {
    /// One of the timeline's MPS servers.
    ServerId(usize)
}

define_id! {
    /// One of the runs of a comparison. Without a comparison, everything belongs to the first.
    RunId(usize)
}
