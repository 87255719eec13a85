//! The paths that the user types, and those that the window makes up.

use std::path::{Path, PathBuf};

use crate::platform::{self, HAS_DISK};
use crate::store::EXTENSION;

/// How many recordings that begin within one second get a name.
const MOST_RECORDINGS_IN_A_SECOND: u32 = 999;

/// Reads a typed path, which may be quoted or start with `~/`.
pub fn typed_path(text: &str) -> Option<PathBuf> {
    let typed = text.trim().trim_matches(['"', '\'']);
    if typed.is_empty() {
        return None;
    }

    if let Some(within_home) = typed.strip_prefix("~/")
        && let Some(home) = std::env::home_dir()
    {
        return Some(home.join(within_home));
    }
    Some(typed.into())
}

/// The path from which that of an output is made. A download has only a name.
pub fn suggested_beside(file: &Path) -> PathBuf {
    if !HAS_DISK {
        return file.file_name().unwrap_or_default().into();
    }
    std::path::absolute(file).unwrap_or_else(|_| file.to_owned())
}

/// Adds `.gpulanes`, unless the path ends in it.
pub fn with_gpulanes_extension(path: PathBuf) -> PathBuf {
    if path.extension().is_some_and(|ending| ending == EXTENSION) {
        path
    } else {
        path.with_added_extension(EXTENSION)
    }
}

/// An unused path in the folder of recordings, named after the present time.
///
/// A recording is on disk from its first moment, so that nothing can discard it.
pub fn new_recording_path() -> PathBuf {
    let data_folder = platform::data_folder();
    let folder = data_folder.join("recordings");
    let time = jiff::ZonedDateTime::now()
        .strftime("%Y-%m-%d_%H-%M-%S")
        .to_string();

    for attempt in 1..=MOST_RECORDINGS_IN_A_SECOND {
        let name = if attempt == 1 {
            format!("{time}.{EXTENSION}")
        } else {
            format!("{time}_{attempt}.{EXTENSION}")
        };

        let path = folder.join(name);
        if !path.exists() {
            return path;
        }
    }

    // The recorder refuses a folder, and says so.
    folder
}
