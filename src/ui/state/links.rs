//! What the web page knows of links. On the desktop it stays empty.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::ui::link::LinkedView;

#[derive(Default)]
pub struct Links {
    /// The address of the page, up to its `#`.
    pub page_address: String,
    /// The address of each file that a link has named, by the path that it was opened under.
    pub hosted_files: BTreeMap<PathBuf, String>,
    /// The path of what was exported inside the page.
    pub carried_file: Option<PathBuf>,
    /// The view of a link whose trace is not yet on show.
    pub waiting_view: Option<LinkedView>,
}
