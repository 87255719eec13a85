//! The lanes that are worked out from the data, as against those that show events and samples.
//!
//! To add one, write a file here with a `PLOT`, and list it in [`PLOTS`]. Its key is a
//! `LaneKey::Plot` with a new number, as in `demand.rs`. `sharing.rs` is the shortest,
//! `partitions.rs` draws bars, and `busy.rs` draws a value column by column.

mod bar_rows;
mod busy;
mod caps;
mod demand;
mod partitions;
mod plot;
mod servers;
mod sharing;
mod waiting;

pub use busy::draw as draw_time_busy;
pub use demand::{demand_lane_key, is_above_cap};
pub use plot::Plot;
pub use servers::server_text;

/// From top to bottom, under each GPU and under each process.
pub static PLOTS: [Plot; 7] = [
    sharing::PLOT,
    busy::PLOT,
    partitions::PLOT,
    servers::PLOT,
    waiting::PLOT,
    caps::PLOT,
    demand::PLOT,
];
