//! Which lanes there are, in what order and how tall: by GPU, then process, then stream and thread.

mod builder;
mod color_slots;
mod defaults;
mod lane;
mod list;
mod program_lanes;
mod rows;
mod titles;
mod track_lane;

pub use lane::{Content, Lane};
pub use list::Lanes;
pub use rows::TrackRows;
pub use titles::{lane_title, track_title};
