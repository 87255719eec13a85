//! The panels around the timeline, and the dialogs over it. `layout.rs` places them.
//!
//! A panel only reads the parts of the state that it is given, and pushes actions. A function whose
//! name ends in `_ui` adds widgets.

mod assign_columns;
mod color_legend;
mod dialogs;
mod drop_hint;
mod gpu_cards;
mod histogram;
mod inspector;
mod kernel_bound;
mod lesson;
mod lesson_pointer;
mod live_bar;
mod manual;
mod notices;
mod profiled_kernels;
mod scenario_colors;
mod status_bar;
mod strip;
mod sweep;
mod tabs;
mod teaching_catalog;
mod throughput;
mod top_bar;
mod welcome;

pub use dialogs::{DialogParts, dialog_ui};
pub use drop_hint::paint_drop_hint;
pub use inspector::{InspectorParts, inspector_ui};
pub use lesson::lesson_ui;
pub use lesson_pointer::pointed_ui;
pub use live_bar::{left_command_ui, live_bar_ui};
pub use manual::manual_ui;
pub use notices::{NoticeParts, notices_ui};
pub use profiled_kernels::reports_page_ui;
pub use status_bar::status_bar_ui;
pub use sweep::{sweep_page_ui, sweep_strip_ui};
pub use tabs::{TabParts, tabs_ui};
pub use top_bar::{TopBarParts, top_bar_ui};
pub use welcome::welcome_ui;
