//! One file per panel. Each reads the parts of the state that it is given, and pushes actions.

mod confirm;
mod doctor;
mod export;
mod findings;
mod guide;
mod histogram;
mod inspector;
mod instant;
mod lesson;
mod live_bar;
mod notices;
mod offers;
mod overlays;
mod pace;
mod record_setup;
mod sm_map;
mod status_bar;
mod tabs;
mod top_bar;
mod welcome;

pub use inspector::{InspectorParts, inspector_ui};
pub use lesson::{lesson_ui, pointed_ui};
pub use live_bar::live_bar_ui;
pub use notices::{NoticeParts, notices_ui};
pub use overlays::{OverlayParts, overlay_ui};
pub use status_bar::status_bar_ui;
pub use tabs::{TabParts, tabs_ui};
pub use top_bar::{TopBarParts, top_bar_ui};
pub use welcome::welcome_ui;
