//! Reads the logs of tools that sample a GPU, such as nvidia-smi.
//!
//! Each tool has a reader, which only turns lines into [`reading::MonitorReading`]s and adds them
//! to a [`assemble::MonitorLog`]. That does what all tools need: it places the readings in time,
//! tells the GPUs apart and follows the processes. `dcgmi.rs` is a short reader to start from.

mod assemble;
pub mod dcgmi;
pub mod mps_replies;
mod reading;
mod sighting;
pub mod smi_dmon;
pub mod smi_query;
pub mod smi_table;
pub mod tegrastats;
mod values;
mod warning;

pub(crate) use warning::MonitorWarning;
