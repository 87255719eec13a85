//! The one way in which lessons reach files, so that a host without a disk can offer its own.

use std::path::Path;

use crate::import::{ByteSource, Opened, Opener};
use crate::simulate::require_plain_file;

/// A path is a lesson's own, or its folder joined with a name that it shows.
pub trait LessonFiles {
    /// Whether there is such a file or folder.
    fn exists(&self, path: &Path) -> bool;

    /// The file of a lesson, a scenario or a page. The error follows the file's name.
    fn file(&self, path: &Path) -> Result<ByteSource, String>;

    /// Reads a trace, or a folder of them. Only an export needs this.
    fn open_trace(&self, path: &Path) -> Opened;
}

#[derive(Default)]
pub struct Disk {
    pub opener: Opener,
}

impl LessonFiles for Disk {
    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn file(&self, path: &Path) -> Result<ByteSource, String> {
        require_plain_file(path)?;
        Ok(ByteSource::on_disk(path))
    }

    fn open_trace(&self, path: &Path) -> Opened {
        self.opener.open(&[path.to_owned()])
    }
}
