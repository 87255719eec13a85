//! What was read through nsys, kept so that each report is exported once. Failing to keep it costs only time.
//!
//! An export holds whole environments, so it is the source that is kept, as a `.gpulanes` file.

use std::fs::{DirBuilder, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::import::progress::Share;
use crate::import::{Input, stored};
use crate::model::{Arrangement, Source, SourceId};
use crate::store::{self, EXTENSION};

const MOST_BYTES: u64 = 8 << 30;

fn folder() -> Option<PathBuf> {
    let named = |variable| {
        std::env::var_os(variable)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
    };
    let base = named("XDG_CACHE_HOME")
        .or_else(|| named("LOCALAPPDATA"))
        .or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
    Some(base.join("gpulanes").join("reports"))
}

/// Another release may read more from the same export.
fn file_name(key: &str) -> String {
    format!("{key}-{}.{EXTENSION}", env!("CARGO_PKG_VERSION"))
}

pub fn find(key: &str, share: &Share) -> Option<Source> {
    let path = folder()?.join(file_name(key));
    // Its time says when it was last used.
    let _ = File::open(&path).ok()?.set_modified(SystemTime::now());

    let mut input = Input::open(&path, share.progress.share_for(&path)).ok()?;
    let version = store::version_of(input.head())?;
    stored::read(&path, &mut input, version).ok()?.sources.pop()
}

pub fn keep(key: &str, source: &Source) {
    let Some(folder) = folder() else { return };
    if create_privately(&folder).is_ok() {
        let _ = store::save(
            &folder.join(file_name(key)),
            &[(SourceId(0), source)],
            &[],
            Arrangement::default(),
        );
        let _ = tidy(&folder);
    }
}

fn create_privately(folder: &Path) -> std::io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Removes the sources that were used longest ago, and the whole exports that the first release kept.
fn tidy(folder: &Path) -> std::io::Result<()> {
    let mut kept = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        let metadata = path.metadata()?;
        match path.extension().and_then(|ending| ending.to_str()) {
            Some("sqlite") => std::fs::remove_file(path)?,
            Some(EXTENSION) => kept.push((metadata.modified()?, metadata.len(), path)),
            _ => {}
        }
    }

    kept.sort();
    let mut total = 0;
    for (_, size, path) in kept.into_iter().rev() {
        total += size;
        if total > MOST_BYTES {
            std::fs::remove_file(path)?;
        }
    }
    Ok(())
}
