//! A web page and its workers. The scripts in `web/` are the other half of this.

pub mod dialogs;
pub mod files;
pub mod page_script;
pub mod work;
pub mod worker_script;

use std::ffi::OsString;
use std::path::PathBuf;

use super::interface::Page;

/// All the pages of a host share their storage.
pub const SETTINGS_KEY: &str = "gpulanes-settings";

/// What is written there becomes a download.
pub fn data_folder() -> PathBuf {
    PathBuf::new()
}

/// A browser does not tell it.
pub fn host_name() -> OsString {
    OsString::new()
}

pub fn can_copy_pictures() -> bool {
    page_script::has_clipboard()
}

/// Only a job may use it.
pub fn page_of_worker() -> Option<&'static dyn Page> {
    Some(&PageFromWorker)
}

struct PageFromWorker;

impl Page for PageFromWorker {
    fn download(&self, file_name: &str, bytes: &[u8]) {
        worker_script::download(file_name, bytes);
    }

    fn viewer(&self) -> String {
        worker_script::viewer()
    }
}
