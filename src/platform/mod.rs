//! All that differs between a desktop and a browser. Both sides offer the same functions.
//!
//! | | Desktop | Browser |
//! |---|---|---|
//! | Files to read | The disk | Those that the user has given to the page |
//! | Files to write | The disk | Downloads, through [`Page`] |
//! | Background work | A thread | The page's own thread, later |
//! | A [`Job`] | A thread | A worker |
//!
//! Elsewhere, code asks [`IS_BROWSER`] to leave out what cannot work there, to apply a browser's
//! limits, and to word a remedy.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;
#[allow(dead_code, reason = "a desktop has no workers")]
mod interface;

#[cfg(target_family = "wasm")]
use browser as current;
#[cfg(target_family = "wasm")]
pub use browser::{page_script, worker_script};
#[cfg(feature = "gui")]
pub use current::dialogs::{choose_to_open, choose_to_write};
pub use current::files::{File, file_size, files_under, is_folder, open, real_path};
pub use current::work::{report_progress, start_job, start_work};
#[cfg(feature = "gui")]
pub use current::{SETTINGS_KEY, can_copy_pictures, data_folder};
pub use current::{host_name, page_of_worker};
#[cfg(not(target_family = "wasm"))]
use desktop as current;
pub use interface::{Choice, Job, Outcome, Page, Wanted, WriteDialog};
#[cfg(any(target_family = "wasm", test))]
pub use interface::{decode, encode};

pub const IS_BROWSER: bool = cfg!(target_family = "wasm");

/// Whether paths lead to real files, which SQLite can open and beside which others can be made.
pub const HAS_DISK: bool = !IS_BROWSER;

pub fn is_file(path: &std::path::Path) -> bool {
    file_size(path).is_some()
}
