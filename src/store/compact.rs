//! Merges the small chunks of a finished recording.
//!
//! A recorder writes often, so that a crash loses little. But each chunk repeats the source's
//! facts and names, and in a quiet recording those make up most of the file.

use std::path::Path;

use super::codec::{Sealed, decode};
use super::draft::Draft;
use super::table::{ChunkTable, UnpublishedFile};
use super::write_error::WriteCause;
use crate::files::IfExists;

/// A chunk that unpacks to less than this is worth merging.
const SMALL_CHUNK_BYTES: usize = 128 << 10;

pub(super) fn is_small(sealed: &Sealed) -> bool {
    sealed.unpacked_size() < SMALL_CHUNK_BYTES
}

/// Replaces the file at `path`, whose table is `old`. After a failure the file is as it was.
pub(super) fn compact(old: ChunkTable, path: &Path) -> Result<(), WriteCause> {
    let mut new = UnpublishedFile::create(path)?;
    new.table.block_records = old.block_records;

    copy_merging(&old, &mut new.table)?;

    // The old file is closed before the new one takes its name.
    drop(old);
    new.publish(IfExists::Replace)
}

/// Merges neighbouring small chunks, and copies the large ones without encoding them again.
fn copy_merging(old: &ChunkTable, new: &mut ChunkTable) -> Result<(), WriteCause> {
    let mut merged: Option<Draft> = None;

    old.visit_chunks(|sealed| {
        let is_large = !is_small(&sealed);
        if let Some(finished) = merged.take_if(|draft| is_large || draft.is_full()) {
            new.append(&finished.chunk)?;
        }

        let chunk = decode(&sealed).ok_or(WriteCause::UnreadableChunk)?;
        if is_large {
            return new.insert(&chunk, sealed);
        }
        merged.get_or_insert_default().absorb(chunk);
        Ok(())
    })?;

    if let Some(last) = merged {
        new.append(&last.chunk)?;
    }
    Ok(())
}
