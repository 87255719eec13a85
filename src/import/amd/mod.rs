//! AMD's profilers. Their clocks count from boot, so these files have no wall-clock anchor.

mod conventions;
pub mod rocpd;
mod rocpd_arguments;
pub mod rocprof;
pub mod rocprofv3;
