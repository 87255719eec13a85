//! Reads `.gpulanes` files, whole or torn. `crate::store` knows what their chunks hold.

use std::collections::BTreeMap;
use std::fs::File;

use super::byte_source::ByteSource;
use super::error::Cause;
use super::format::{BinaryFormat, FileContents, ReadContext};
use super::input::Input;
use super::progress::FileProgress;
use super::sqlite::Database;
use crate::store::{self, Contents, FoundChunks, PartLimits, Sealed};

pub const FORMAT: BinaryFormat = BinaryFormat {
    recognise: |head| store::version_of(head).is_some(),
    read,
};

/// The part of the progress that finding the chunks takes. The rest is decoding them.
const FINDING_FRACTION: f64 = 0.1;

fn read(input: &mut Input, context: ReadContext) -> Result<FileContents, Cause> {
    let version = check_version(input)?;
    let file = input.seekable()?;

    // Version 1 has no overview.
    let mut in_parts = None;
    if let Some(limits) = context.part_limits.filter(|_| version > 1) {
        in_parts = open_in_parts(input, &file, limits)?;
    }
    let contents = match in_parts {
        Some(contents) => contents,
        None => read_whole(input, &file)?,
    };

    Ok(FileContents::Sources {
        sources: contents.sources,
        arrangement: contents.arrangement.map(Box::new),
    })
}

pub fn read_contents(input: &mut Input) -> Result<Contents, Cause> {
    check_version(input)?;
    let file = input.seekable()?;
    read_whole(input, &file)
}

fn check_version(input: &Input) -> Result<u32, Cause> {
    let version = store::version_of(input.head()).ok_or(Cause::Unrecognised)?;
    if version > store::VERSION {
        return Err(Cause::NewerVersion(version));
    }
    Ok(version)
}

/// Gives nothing for a file that is better read whole.
fn open_in_parts(
    input: &Input,
    file: &ByteSource,
    limits: PartLimits,
) -> Result<Option<Contents>, Cause> {
    let Some(path) = file.disk_path() else {
        return Ok(None);
    };

    let progress = input.progress();
    store::open_in_parts(input.name(), File::open(path)?, limits, |done| {
        progress.reach_fraction(FINDING_FRACTION * done);
        progress.check_cancelled()
    })
}

fn read_whole(input: &Input, file: &ByteSource) -> Result<Contents, Cause> {
    let progress = input.progress();
    let found = find_chunks(file, progress)?;
    let has_damage = found.has_damage;

    let contents = store::assemble(input.name(), found, |decoded| {
        progress.reach_fraction(FINDING_FRACTION + (1.0 - FINDING_FRACTION) * decoded);
        progress.check_cancelled()
    })?;
    progress.check_cancelled()?;

    if !contents.sources.is_empty() {
        Ok(contents)
    } else if has_damage {
        Err(Cause::EveryChunkDamaged)
    } else {
        Err(Cause::NoChunkWritten)
    }
}

/// Reads the table of chunks, and searches the file's pages for any that the table has lost.
fn find_chunks(file: &ByteSource, progress: &FileProgress) -> Result<FoundChunks, Cause> {
    let mut chunks = BTreeMap::new();
    let other_rows = read_table(file, progress, &mut chunks);
    if let Err(cause) = &other_rows {
        log::debug!("Salvaging {}, which {cause}", file.name().display());
    }

    if other_rows.is_err() || !is_complete(&chunks) {
        store::salvage(file.reader()?, &mut chunks, || !progress.is_cancelled())?;
    }

    let is_sound = other_rows.is_ok_and(|rows| rows <= store::PADDING_ROWS);
    Ok(FoundChunks {
        chunks,
        has_damage: !is_sound,
    })
}

/// Adds the table's chunks by their sequence numbers, and gives how many rows held no chunk.
fn read_table(
    file: &ByteSource,
    progress: &FileProgress,
    chunks: &mut BTreeMap<u64, Sealed>,
) -> Result<usize, Cause> {
    let database = Database::open(file.clone(), progress.clone())?;

    let mut other_rows = 0;
    database.scan("chunks", ["data"], |[data]| {
        if let Some(chunk) = data.blob().and_then(Sealed::check) {
            chunks.insert(chunk.sequence(), chunk);
        } else {
            other_rows += 1;
        }
    })?;
    Ok(other_rows)
}

/// Whether the closing chunk is there, and all those before it.
fn is_complete(chunks: &BTreeMap<u64, Sealed>) -> bool {
    let Some((&sequence, last)) = chunks.last_key_value() else {
        return false;
    };
    last.is_last() && sequence < chunks.len() as u64
}
