//! Keeps what was read through nsys, so that each report is exported only once.
//!
//! An export holds whole environments, so it is the source that is kept, as a `.gpulanes` file.
//! A failure here costs only time, and is just logged.

use std::fs::{DirBuilder, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use etcetera::BaseStrategy;

use crate::files::IfExists;
use crate::import::byte_source::ByteSource;
use crate::import::error::Cause;
use crate::import::input::Input;
use crate::import::progress::Progress;
use crate::import::saved;
use crate::model::Source;
use crate::store::{self, Contents, EXTENSION, ToSave};

const MOST_CACHE_BYTES: u64 = 8 << 30;

/// The source of the report with that key, if it was kept.
pub fn find(key: &str, progress: &Progress) -> Option<Source> {
    let path = cache_folder()?.join(file_name(key));

    // A file's time says when it was last used.
    if let Err(error) = File::open(&path).ok()?.set_modified(SystemTime::now()) {
        log::debug!("Could not mark {} as used: {error}", path.display());
    }

    match read(&path, progress) {
        Ok(mut contents) => contents.sources.pop(),
        Err(cause) => {
            log::warn!("The cached {} {cause}", path.display());
            None
        }
    }
}

pub fn keep(key: &str, source: &Source) {
    let Some(folder) = cache_folder() else {
        return;
    };
    if let Err(error) = create_private_folder(&folder) {
        log::warn!("Could not make the cache {}: {error}", folder.display());
        return;
    }

    let path = folder.join(file_name(key));
    if let Err(error) = store::save(&path, IfExists::Replace, ToSave::only(source)) {
        log::warn!("Could not cache a report: {error}");
    }

    if let Err(error) = tidy(&folder) {
        log::warn!("Could not tidy the cache {}: {error}", folder.display());
    }
}

fn cache_folder() -> Option<PathBuf> {
    let user_folders = etcetera::choose_base_strategy().ok()?;
    Some(user_folders.cache_dir().join("gpulanes").join("reports"))
}

/// The name has our version, since another release may read more from the same export.
fn file_name(key: &str) -> String {
    format!("{key}-{}.{EXTENSION}", env!("CARGO_PKG_VERSION"))
}

fn read(path: &Path, progress: &Progress) -> Result<Contents, Cause> {
    let file = ByteSource::on_disk(path);
    let progress = progress.add_file(file.size());
    saved::read_contents(&mut Input::new(file, progress)?)
}

fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// The order of the fields sorts the least recently used first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CachedFile {
    last_used: SystemTime,
    size: u64,
    path: PathBuf,
}

/// Removes the least recently used sources, and the whole exports that the first release kept.
fn tidy(folder: &Path) -> io::Result<()> {
    let mut cached = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        let metadata = path.metadata()?;

        match path.extension().and_then(|ending| ending.to_str()) {
            Some("sqlite") => std::fs::remove_file(path)?,
            Some(EXTENSION) => cached.push(CachedFile {
                last_used: metadata.modified()?,
                size: metadata.len(),
                path,
            }),
            _ => {}
        }
    }
    cached.sort();

    let mut total_bytes = 0;
    for file in cached.iter().rev() {
        total_bytes += file.size;
        if total_bytes > MOST_CACHE_BYTES {
            std::fs::remove_file(&file.path)?;
        }
    }
    Ok(())
}
