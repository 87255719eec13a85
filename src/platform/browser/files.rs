//! The files that the user has given to the page, under paths that `web/given-files.js` makes up.
//!
//! The page can list them. Only a worker may wait for their bytes, and it reads them piece by
//! piece, so that a file need not fit in memory.

use std::ffi::OsStr;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use wasm_bindgen::prelude::wasm_bindgen;

use super::worker_script;
use crate::platform::interface::FoundFile;

#[wasm_bindgen(js_namespace = givenFiles)]
extern "C" {
    #[wasm_bindgen(js_name = sizeOf)]
    fn given_size(path: &str) -> Option<f64>;

    #[wasm_bindgen(js_name = pathsUnder)]
    fn paths_under(folder: &str) -> Vec<String>;
}

pub struct File {
    path: String,
    size: u64,
    offset: u64,
}

pub fn open(path: &Path) -> io::Result<File> {
    Ok(File {
        path: path.to_string_lossy().into_owned(),
        size: file_size(path).ok_or(io::ErrorKind::NotFound)?,
        offset: 0,
    })
}

pub fn file_size(path: &Path) -> Option<u64> {
    let size = given_size(&path.to_string_lossy())?;
    Some(size as u64)
}

pub fn is_folder(path: &Path) -> bool {
    !paths_under(&path.to_string_lossy()).is_empty()
}

/// Each given file has only one name.
pub fn real_path(path: &Path) -> Option<PathBuf> {
    let exists = file_size(path).is_some() || is_folder(path);
    exists.then(|| path.to_owned())
}

pub fn files_under(
    folder: &Path,
    is_left_out: fn(&OsStr) -> bool,
) -> impl Iterator<Item = FoundFile> {
    let depth = folder.iter().count();

    let mut paths = Vec::new();
    for path in paths_under(&folder.to_string_lossy()) {
        let path = PathBuf::from(path);
        if !path.iter().skip(depth).any(is_left_out) {
            paths.push(path);
        }
    }

    alphanumeric_sort::sort_path_slice(&mut paths);
    paths.into_iter().map(Ok)
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = worker_script::read(&self.path, self.offset as f64, buffer)
            .map_err(|cause| io::Error::other(cause.as_string().unwrap_or_default()))?;

        self.offset += count as u64;
        Ok(count)
    }
}

impl Seek for File {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        let offset = match position {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(distance) => self.size.checked_add_signed(distance),
            SeekFrom::Current(distance) => self.offset.checked_add_signed(distance),
        };

        self.offset = offset.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.offset)
    }
}
