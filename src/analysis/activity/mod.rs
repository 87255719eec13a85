//! Indexes of what each GPU and process did through time, built once for a timeline.
//!
//! Work is "in flight" from the start of a kernel or graph to its end. That includes any time in
//! which it was switched out, so work in flight is not always running.

mod caps;
mod demand;
mod gpu;
mod in_flight;
mod launches;
mod occupancy;
mod own_work;
mod switched_out;
mod tracks;

pub use caps::{CapBlock, CapStack};
pub use demand::{Demand, DemandStatistics};
pub use gpu::{GpuActivity, Together};
pub use launches::{CallIndex, FoundCall, wait_after};
pub use occupancy::SmDemand;
pub use own_work::OwnWork;
pub use switched_out::{SwitchedOut, are_recorded_clients_of_one_server};
pub use tracks::{time_with_several_streams, work_tracks};
