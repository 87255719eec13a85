//! Writes a file without harm: never over an input, and never half of it.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{anyhow, bail};

use crate::files::temporary_file_beside;
use crate::harmonize::Sources;

/// Fails if `path` is the file of an open source, under any name.
pub fn refuse_input(path: &Path, sources: &Sources) -> anyhow::Result<()> {
    for source in sources.values() {
        if is_same_file(source.file(), path) {
            bail!(
                "{} is one of the inputs. Choose another name",
                path.display()
            );
        }
    }
    Ok(())
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    // The comparison opens both, which would block on a pipe.
    first.is_file() && second.is_file() && same_file::is_same_file(first, second).unwrap_or(false)
}

/// Either all that is written appears at `path`, or what was there stays.
pub fn write_atomically_with(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let file = temporary_file_beside(path)?;

    let mut out = BufWriter::new(file.as_file());
    write(&mut out)?;
    out.flush()?;
    drop(out);

    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

pub fn unwritable(path: &Path, error: &io::Error) -> anyhow::Error {
    anyhow!(
        "{}: cannot be written: {}. Check that its folder exists and has room",
        path.display(),
        error.kind()
    )
}
