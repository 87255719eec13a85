//! Keeps an output from replacing an input, and says why one could not be written.

use std::io;
use std::path::Path;

use anyhow::{anyhow, bail};
use same_file::Handle;

use crate::harmonize::Sources;
use crate::model::STANDARD_INPUT;

/// Fails if `path` is the file of an open source, under any name.
pub fn refuse_input(path: &Path, sources: &Sources) -> anyhow::Result<()> {
    for source in sources.values() {
        refuse_input_file(path, source.file())?;
    }
    Ok(())
}

pub(super) fn refuse_input_file(path: &Path, input: &Path) -> anyhow::Result<()> {
    let is_piped = input == Path::new(STANDARD_INPUT);
    if is_same_file(input, path) || (is_piped && is_standard_input(path)) {
        bail!(
            "{} is one of the inputs. Choose another name",
            path.display()
        );
    }
    Ok(())
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    // The comparison opens both, which would block on a pipe.
    first.is_file() && second.is_file() && same_file::is_same_file(first, second).unwrap_or(false)
}

fn is_standard_input(path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }
    matches!((Handle::stdin(), Handle::from_path(path)), (Ok(input), Ok(file)) if input == file)
}

pub fn unwritable(path: &Path, error: &io::Error) -> anyhow::Error {
    let path = path.display();

    match error.kind() {
        io::ErrorKind::AlreadyExists => {
            anyhow!("{path} exists. Choose another name, or use --force")
        }
        io::ErrorKind::IsADirectory => {
            anyhow!("{path} is a folder or a device, not a file. Choose another name")
        }
        io::ErrorKind::NotFound => {
            anyhow!("{path}: cannot be written: its folder does not exist. Make that first")
        }
        kind => {
            anyhow!("{path}: cannot be written: {kind}. Check that its folder exists and has room")
        }
    }
}
