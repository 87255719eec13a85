//! Asks an MPS daemon what it serves: its servers, their clients and caps, and static partitions.
//!
//! A daemon speaks one of two interfaces, `classic.rs` or `named.rs`. Both give a [`DaemonState`].

mod classic;
mod control;
mod daemon;
mod named;
mod state;
mod turn;

pub use control::{DaemonError, PIPE_VARIABLE, find_control_program};
pub use daemon::{MpsDaemon, daemon_directory, usual_directories};
pub use state::{
    ClientTerms, DEFAULT_NAMESPACE, DaemonState, MpsPoll, PolledClient, PolledPartition,
    PolledServer,
};
