//! Small jobs on files that several layers need.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use tempfile::NamedTempFile;

/// A new hidden file in the folder of `path`. Renaming it to `path` then replaces that at once.
pub fn temporary_file_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };

    // Opened the ordinary way, so that it gets ordinary permissions and not a temporary file's.
    tempfile::Builder::new().make_in(folder, |name| File::create_new(name))
}

/// The end of a program's log, which may still be growing.
pub fn end_of_log(path: &Path, most_bytes: u64) -> io::Result<String> {
    let mut file = File::open(path)?;
    let start = file.metadata()?.len().saturating_sub(most_bytes);
    file.seek(SeekFrom::Start(start))?;

    let mut bytes = Vec::new();
    file.take(most_bytes).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
