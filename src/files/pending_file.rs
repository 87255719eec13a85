//! A new file under a hidden name, which takes its real one whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::temporary::Temporary;

/// Links may go in a circle.
const MOST_LINKS: usize = 40;

/// What to do about a file that already has the wanted name.
#[derive(Clone, Copy)]
pub enum IfExists {
    Replace,
    /// Of two writers of one name, only the first to finish succeeds.
    Fail,
}

impl IfExists {
    pub fn replace_if(is_forced: bool) -> Self {
        if is_forced { Self::Replace } else { Self::Fail }
    }
}

pub struct PendingFile {
    // It comes first, so that it is closed before its name is removed.
    file: File,
    hidden: Temporary,
    path: PathBuf,
}

impl PendingFile {
    /// Fails with [`io::ErrorKind::IsADirectory`] if `path` is a folder or a device.
    pub fn create(path: &Path) -> io::Result<Self> {
        // A link is followed, since it may lead to the disk that has the room.
        let path = end_of_links(path);
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(io::ErrorKind::IsADirectory.into());
        }

        let hidden = Temporary::create(|| create_hidden_beside(&path))?;
        let file = File::options().write(true).open(hidden.path())?;
        Ok(Self { file, hidden, path })
    }

    pub fn hidden_path(&self) -> &Path {
        self.hidden.path()
    }

    /// Waits for the disk, and then gives the file its real name.
    pub fn publish(self, if_exists: IfExists) -> io::Result<()> {
        if let Ok(replaced) = self.path.metadata() {
            copy_access(&replaced, &self.file);
        }
        self.file.sync_all()?;
        #[allow(
            clippy::drop_non_drop,
            reason = "only in a browser is there no file to close"
        )]
        drop(self.file);

        match if_exists {
            IfExists::Replace => fs::rename(self.hidden.path(), &self.path),
            IfExists::Fail => {
                let hidden = TempPath::try_from_path(self.hidden.path())?;
                Ok(hidden.persist_noclobber(&self.path)?)
            }
        }
    }
}

/// Either all that is written appears at `path`, or what was there stays.
pub fn write_atomically_with(
    path: &Path,
    if_exists: IfExists,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let pending = PendingFile::create(path)?;

    let mut out = BufWriter::new(&pending.file);
    write(&mut out)?;
    out.flush()?;
    drop(out);

    pending.publish(if_exists)
}

/// The last link may lead to a file that is yet to be made.
fn end_of_links(path: &Path) -> PathBuf {
    let mut end = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = end.read_link() else {
            break;
        };
        end.pop();
        end.push(target);
    }
    end
}

fn create_hidden_beside(path: &Path) -> io::Result<PathBuf> {
    let folder = match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };

    let builder = tempfile::Builder::new();
    let file = if path.exists() {
        // The old file may be private, so this one is until it gets that file's mode.
        builder.tempfile_in(folder)?
    } else {
        // Opened the ordinary way, it gets ordinary permissions and not a temporary file's.
        builder.make_in(folder, |name| File::create_new(name))?
    };
    Ok(file.into_temp_path().keep()?)
}

/// Some file systems have neither groups nor modes, so a refusal is no failure.
fn copy_access(from: &Metadata, to: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};

        if let Err(error) = fchown(to, None, Some(from.gid())) {
            log::debug!("a replaced file's group cannot be kept: {error}");
        }
    }

    if let Err(error) = to.set_permissions(from.permissions()) {
        log::debug!("a replaced file's mode cannot be kept: {error}");
    }
}
