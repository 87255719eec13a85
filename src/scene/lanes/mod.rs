//! Which lanes there are, in what order and how tall: by GPU, then process, then stream and thread.
//!
//! `builder` lists them for a `folding`, and `fit` finds the folding and the `heights` that suit a window.

mod builder;
mod busiest_streams;
mod color_slots;
mod defaults;
mod fit;
mod folding;
mod folds;
mod gpu_lanes;
mod heights;
mod lane;
mod layout;
mod leeway;
mod list;
mod process_lanes;
mod program_lanes;
mod rows;
mod titles;
mod track_lane;

pub use defaults::gpu_heading_key;
pub use fit::Fit;
pub use folding::has_kernels;
pub use lane::{Content, Fold, Lane};
pub use list::Lanes;
pub use rows::TrackRows;
pub use titles::{lane_title, track_title};
