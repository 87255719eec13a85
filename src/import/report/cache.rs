//! Exports of reports, kept so that each is converted once. Failing to keep one costs only time.

use std::fs::{DirBuilder, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const MOST_BYTES: u64 = 8 << 30;

fn folder() -> Option<PathBuf> {
    let named = |variable| std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let base = named("XDG_CACHE_HOME")
        .or_else(|| named("LOCALAPPDATA"))
        .or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
    Some(base.join("gpulanes").join("reports"))
}

pub fn find(key: &str) -> Option<PathBuf> {
    let path = folder()?.join(format!("{key}.sqlite"));
    // Its time says when it was last used.
    let _ = File::open(&path).ok()?.set_modified(SystemTime::now());
    Some(path)
}

/// Gives where the export is now.
pub fn keep(key: &str, export: PathBuf) -> PathBuf {
    folder().and_then(|folder| store(&folder, key, &export).ok()).unwrap_or(export)
}

fn store(folder: &Path, key: &str, export: &Path) -> std::io::Result<PathBuf> {
    let mut builder = DirBuilder::new();
    // Exports hold whole environments.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    make_room(folder, export.metadata()?.len())?;
    let (mut file, path) = (tempfile::NamedTempFile::new_in(folder)?, folder.join(format!("{key}.sqlite")));
    std::io::copy(&mut File::open(export)?, &mut file)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(path)
}

/// Removes those that were used longest ago.
fn make_room(folder: &Path, mut total: u64) -> std::io::Result<()> {
    let describe = |entry: std::fs::DirEntry| {
        entry.metadata().and_then(|file| Ok((file.modified()?, file.len(), entry.path()))).ok()
    };
    let mut files: Vec<_> = folder.read_dir()?.flatten().filter_map(describe).collect();
    files.sort();
    for (_, size, path) in
        files.into_iter().rev().filter(|file| file.2.extension().is_some_and(|ending| ending == "sqlite"))
    {
        total += size;
        if total > MOST_BYTES {
            std::fs::remove_file(path)?;
        }
    }
    Ok(())
}
