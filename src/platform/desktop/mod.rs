//! Linux, macOS and Windows.

#[cfg(feature = "gui")]
pub mod dialogs;
pub mod files;
pub mod work;

pub use gethostname::gethostname as host_name;

use super::interface::Page;

/// The key of the settings in eframe's storage.
pub const SETTINGS_KEY: &str = "settings";

/// Where the window keeps its settings and recordings.
#[cfg(feature = "gui")]
pub fn data_folder() -> std::path::PathBuf {
    eframe::storage_dir("gpulanes").unwrap_or_else(std::env::temp_dir)
}

#[cfg(feature = "gui")]
pub fn can_copy_pictures() -> bool {
    true
}

pub fn page_of_worker() -> Option<&'static dyn Page> {
    None
}
