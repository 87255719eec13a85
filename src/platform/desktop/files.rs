//! Reading from the disk.

use std::ffi::OsStr;
pub use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::platform::interface::FoundFile;

pub fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Only a plain file has one.
pub fn file_size(path: &Path) -> Option<u64> {
    let metadata = path.metadata().ok()?;
    metadata.is_file().then_some(metadata.len())
}

pub fn is_folder(path: &Path) -> bool {
    path.is_dir()
}

/// The one name of a file or folder that may have several.
pub fn real_path(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

/// The plain files at any depth, in the order of their names, with `r2` before `r10`.
pub fn files_under(
    folder: &Path,
    is_left_out: fn(&OsStr) -> bool,
) -> impl Iterator<Item = FoundFile> {
    let entries = WalkDir::new(folder)
        .sort_by(|a, b| alphanumeric_sort::compare_path(a.file_name(), b.file_name()))
        .into_iter()
        .filter_entry(move |entry| entry.depth() == 0 || !is_left_out(entry.file_name()));

    entries.filter_map(move |entry| match entry {
        Ok(entry) if entry.path().is_file() => Some(Ok(entry.into_path())),
        // Pipes and sockets, which MPS keeps beside its logs, would block.
        Ok(_) => None,
        Err(error) => {
            let path = error.path().unwrap_or(folder).to_owned();
            Some(Err((path, error.into())))
        }
    })
}
