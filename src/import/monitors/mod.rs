//! The logs of monitoring tools. Each parser turns lines into readings, and one [`log::Log`] places them in time.

pub mod dcgm;
pub mod dmon;
mod header;
mod log;
pub mod mps_replies;
mod processes;
pub mod query;
mod rounds;
pub mod table;
pub mod tegra;
mod value;
