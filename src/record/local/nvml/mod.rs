//! Samples from NVML, the driver's management library.
//!
//! `sampler.rs` runs the threads of a card. Each group of queries has a file of its own, and asks
//! through `probe.rs`, which lets any query fail without the others.

mod device;
mod gauges;
mod gpm;
mod library;
mod probe;
mod process_lists;
mod raw;
mod sampler;
mod throttling;
mod time_busy;
mod time_shares;
mod traffic;

pub use device::mig_instances;
pub use library::{NvmlUnavailable, capabilities, cuda_major, open};
pub use process_lists::identify_listed;
pub use raw::{ProcessList, list_processes};
pub use sampler::{TimeBusySource, sample_card};
