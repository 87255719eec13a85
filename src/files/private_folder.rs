//! A temporary folder that only its owner can enter.
//!
//! A process that is killed cannot remove its folders. So each holds a claim: a file with the host's
//! name, which is locked for as long as the process lives. Whoever makes a folder first removes
//! those beside it whose claims are no longer locked.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::temporary::Temporary;
use crate::platform;

const PREFIX: &str = "gpulanes-";
const CLAIM_NAME: &str = ".gpulanes-claim";

#[derive(Debug)]
pub struct PrivateFolder {
    /// It comes first, so that it is closed before the folder is removed.
    _claim: File,
    folder: Temporary,
}

impl PrivateFolder {
    /// Makes one in the system's place for temporary files.
    pub fn create() -> io::Result<Self> {
        Self::create_in(&std::env::temp_dir())
    }

    pub fn create_in(place: &Path) -> io::Result<Self> {
        remove_abandoned_in(place);

        let folder = Temporary::create(|| create_for_owner_in(place))?;
        Ok(Self {
            _claim: claim(folder.path())?,
            folder,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn create_for_owner_in(place: &Path) -> io::Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));

    Ok(builder.tempdir_in(place)?.keep())
}

/// The name is written only once the lock is held, so no new folder passes for an abandoned one.
/// Where there are no locks it is never written, and such a folder is never cleared.
fn claim(folder: &Path) -> io::Result<File> {
    let mut claim = File::create_new(folder.join(CLAIM_NAME))?;
    if claim.try_lock().is_ok() {
        claim.write_all(platform::host_name().as_encoded_bytes())?;
    }
    Ok(claim)
}

fn remove_abandoned_in(place: &Path) {
    let Ok(entries) = place.read_dir() else {
        return;
    };

    for entry in entries.flatten() {
        let name = entry.file_name();
        let is_ours = name.as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_dir());

        if is_ours
            && is_abandoned(&entry.path()).unwrap_or(false)
            && let Err(error) = fs::remove_dir_all(entry.path())
        {
            log::debug!("{} cannot be removed: {error}", entry.path().display());
        }
    }
}

/// On a shared disk, the locks of another host may not show here, so its folders are left to it.
fn is_abandoned(folder: &Path) -> io::Result<bool> {
    let path = folder.join(CLAIM_NAME);
    let host = platform::host_name();

    let metadata = path.symlink_metadata()?;
    let is_from_this_host = metadata.is_file()
        && metadata.len() == host.len() as u64
        && fs::read(&path)? == host.as_encoded_bytes();
    if !is_from_this_host {
        return Ok(false);
    }

    let claim = File::options().write(true).open(path)?;
    Ok(claim.try_lock().is_ok())
}
