//! Where the bytes of an export go: to a file that appears whole, or to memory.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Result;

use super::output_file::unwritable;
use crate::files::{IfExists, write_atomically_with};

pub(super) enum Destination<'a> {
    File(&'a Path, IfExists),
    Memory(&'a mut Vec<u8>),
}

/// Writers make many small writes, so the buffer comes before the dynamic call.
pub(super) type Stream<'a> = BufWriter<&'a mut (dyn Write + Send)>;

impl Destination<'_> {
    /// What a message calls it.
    pub fn name(&self) -> String {
        match self {
            Self::File(path, _) => path.display().to_string(),
            Self::Memory(_) => "the file".into(),
        }
    }

    pub fn fill(self, write: impl FnOnce(&mut Stream) -> io::Result<()>) -> Result<()> {
        match self {
            Self::File(path, if_exists) => {
                write_atomically_with(path, if_exists, |file| write_buffered(file, write))
                    .map_err(|error| unwritable(path, &error))
            }
            Self::Memory(bytes) => Ok(write_buffered(bytes, write)?),
        }
    }
}

fn write_buffered(
    out: &mut (dyn Write + Send),
    write: impl FnOnce(&mut Stream) -> io::Result<()>,
) -> io::Result<()> {
    let mut stream = BufWriter::new(out);
    write(&mut stream)?;
    stream.flush()
}
