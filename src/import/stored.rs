//! `.gpulanes` files, whole or torn.

use std::collections::BTreeMap;
use std::path::Path;

use super::sqlite::{Database, OnDisk};
use super::{Cause, Input};
use crate::store::{self, Contents, FoundChunks, Sealed, VERSION};

/// Of the progress, the rest being decoding.
const READING_SHARE: f64 = 0.1;

pub(super) fn read(path: &Path, input: &mut Input, version: u32) -> Result<Contents, Cause> {
    if version > VERSION {
        return Err(Cause::Other(format!(
            "is in format version {version}, and this gpulanes reads up to version {VERSION}. Install a newer gpulanes"
        )));
    }
    let file = OnDisk::of(input)?;
    let share = input.share.clone();

    let mut chunks = BTreeMap::new();
    let mut other_rows = 0;
    let outcome = Database::open_file(file.path(), share.clone()).and_then(|database| {
        database.scan("chunks", ["data"], |[data]| {
            match data.blob().and_then(Sealed::check) {
                Some(sealed) => {
                    chunks.insert(sealed.sequence(), sealed);
                }
                None => other_rows += 1,
            }
        })
    });
    let has_damage = outcome.is_err() || other_rows > store::PADDING_ROWS;

    let is_whole = chunks
        .last_key_value()
        .is_some_and(|(&number, last)| last.is_last() && number < chunks.len() as u64);
    if outcome.is_err() || !is_whole {
        store::salvage(file.path(), &mut chunks, || share.check().is_ok())?;
    }
    let contents = store::assemble(path, FoundChunks { chunks, has_damage }, |done| {
        share.reach_fraction(READING_SHARE + (1.0 - READING_SHARE) * done);
        share.check()
    })?;
    share.check()?;
    if contents.sources.is_empty() {
        let cause = if has_damage {
            "holds no whole chunk: the file is damaged or cut off. Copy, save or record it again"
        } else {
            "holds no whole chunk: its recorder ended within moments, or the copy is cut off. Copy or record it again"
        };
        return Err(Cause::Other(cause.into()));
    }
    Ok(contents)
}
