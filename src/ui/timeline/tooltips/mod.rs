//! What lanes and bars say about themselves under the pointer.
//!
//! `plot` is the tooltip over the lanes' contents, and `lane` the one over their names. The other
//! files write lines of text for those two.

mod event;
mod lane;
mod mps;
mod plot;
mod sharing;

pub use lane::lane_tooltip_ui;
pub use plot::show_plot_tooltip;
