//! One file per panel. Each reads the state and pushes actions.

mod compare;
mod confirm;
mod doctor;
mod events;
mod findings;
mod guide;
mod histogram;
mod inspector;
mod instant;
mod kernels;
mod lesson;
mod live_bar;
mod neighbours;
mod notes;
mod notices;
mod offers;
mod overlays;
mod pace;
mod playground;
mod record_setup;
mod sharing;
mod sm_map;
mod sources;
mod status_bar;
mod tabs;
mod top_bar;
mod welcome;

pub use inspector::inspector_ui;
pub use lesson::{lesson_ui, pointed_ui};
pub use live_bar::live_bar_ui;
pub use notices::notices_ui;
pub use overlays::overlay_ui;
pub use status_bar::status_bar_ui;
pub use tabs::tabs_ui;
pub use top_bar::{search_field_id, top_bar_ui};
pub use welcome::welcome_ui;
