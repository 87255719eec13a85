//! The processes and MPS servers of a recording.
//!
//! The driver's lists, the MPS daemon and the agents each tell of some processes. [`ProcessTable`]
//! makes one process of all that is said about it. `membership.rs` explains how it is decided
//! whether that process is an MPS client.

mod daemon_polls;
mod driver_lists;
mod host_pids;
mod membership;
mod partitions;
mod process;
mod servers;
mod table;

pub use process::TrackedProcess;
pub use table::ProcessTable;
