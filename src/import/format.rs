//! What a reader must offer to be listed in `known_formats.rs`.

use std::path::{Path, PathBuf};

use super::assigned_columns::FileColumns;
use super::byte_source::ByteSource;
use super::error::{Cause, Error};
use super::input::Input;
use crate::model::{Arrangement, Source, SourceBuilder};
use crate::store::PartLimits;

/// A text format. Its file is read in order, and holds the records of one source.
pub struct TextFormat {
    /// The name in `summary --json`.
    pub key: &'static str,
    /// Judges the first bytes, which are unpacked and in UTF-8.
    pub recognise: fn(&[u8]) -> bool,
    pub read: fn(&mut Input, &mut SourceBuilder) -> Result<(), Cause>,
}

/// A binary format. Only its reader can tell how many sources a file holds, and of what kind.
pub struct BinaryFormat {
    /// Judges the first bytes, which are unpacked.
    pub recognise: fn(&[u8]) -> bool,
    pub read: fn(&mut Input, ReadContext) -> Result<FileContents, Cause>,
}

/// What a reader may need to know beyond the bytes of its file.
#[derive(Clone, Copy)]
pub struct ReadContext<'a> {
    /// The `nsys` that the user chose.
    pub nsys: Option<&'a Path>,
    pub columns: &'a [FileColumns],
    /// Without these, even a large `.gpulanes` file is read whole.
    pub part_limits: Option<PartLimits>,
    /// How many archives the file is within.
    pub archive_depth: u8,
}

/// What one file turned out to hold.
pub enum FileContents {
    Sources {
        sources: Vec<Source>,
        /// What was saved with the sources. Its ids are positions among them.
        arrangement: Option<Box<Arrangement>>,
    },
    /// More files, which are still to be opened.
    Archive(UnpackedArchive),
}

impl From<Source> for FileContents {
    fn from(source: Source) -> Self {
        Self::Sources {
            sources: vec![source],
            arrangement: None,
        }
    }
}

pub struct UnpackedArchive {
    /// The archive's name, as the folder under which its members are named.
    pub folder: PathBuf,
    pub members: Vec<ByteSource>,
    /// What could not be unpacked.
    pub failures: Vec<Error>,
    /// Members that are no files, such as links.
    pub skipped: Vec<Error>,
}

/// A builder for the source of this input. `format_key` is the name in `summary --json`.
pub fn builder_for(input: &Input, format_key: &str) -> SourceBuilder {
    let mut builder = SourceBuilder::default();
    builder.source.path = input.name().to_owned();
    builder.source.metadata.format = format_key.into();
    builder
}
