//! Finds the chunks in a file that SQLite refuses or reads only in part.
//!
//! A write that is cut short leaves the table's tree inconsistent, but never moves a row that is already there. So this
//! ignores the tree, looks at every leaf page, and trusts whatever passes its checksum.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use super::Sealed;
use super::codec::MAGIC;
use super::pages::{Cell, Pages, cells};

/// A row's header and its other columns come before the chunk, and take less than this.
const LONGEST_PREFIX: usize = 64;

/// Adds to `chunks` those that it lacks, for as long as `should_go_on`.
pub fn salvage(
    path: &Path,
    chunks: &mut BTreeMap<u64, Sealed>,
    should_go_on: impl Fn() -> bool,
) -> io::Result<()> {
    let mut pages = Pages::open(path)?;
    for number in (2..=pages.count).take_while(|_| should_go_on()) {
        let Some(page) = pages.read(number).map(<[u8]>::to_vec) else {
            continue;
        };
        for cell in cells(&page).into_iter().flatten().flatten() {
            if !chunks.contains_key(&cell.rowid)
                && let Some(sealed) = chunk_in(&cell, &mut pages)
            {
                chunks.insert(sealed.sequence(), sealed);
            }
        }
    }
    Ok(())
}

fn chunk_in(cell: &Cell, pages: &mut Pages) -> Option<Sealed> {
    let start = memchr::memmem::find(&cell.bytes[..cell.bytes.len().min(LONGEST_PREFIX)], MAGIC)?;
    Sealed::check(pages.row(cell, &mut Vec::new())?[start..].to_vec())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::writer::PAGE_BYTES;
    use crate::store::{Chunk, Writer};

    /// Text that does not compress, so that chunks come in the sizes asked for.
    fn noise(length: usize, mut state: u64) -> String {
        let mut letter = || {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            char::from(b'#' + (state >> 33) as u8 % 56)
        };
        (0..length).map(|_| letter()).collect()
    }

    #[test]
    fn a_write_cut_short_at_any_page_loses_no_earlier_chunk() {
        let folder = tempfile::tempdir().unwrap();
        let (path, torn_path) = (folder.path().join("whole"), folder.path().join("torn"));
        let mut writer = Writer::create(&path, false).unwrap();
        let mut tears = 0;
        // Enough rows to split the tree's root a second time.
        for written in 0..640_u64 {
            let before = std::fs::read(&path).unwrap();
            let length = if written < 40 {
                [10, 900, 5_000, 30_000][written as usize % 4]
            } else {
                3_600
            };
            writer
                .append(&Chunk {
                    names: vec![noise(length, written)],
                    ..Chunk::default()
                })
                .unwrap();
            let after = std::fs::read(&path).unwrap();
            let page =
                |bytes: &[u8], number| bytes.chunks(PAGE_BYTES).nth(number).map(<[u8]>::to_vec);
            let changed: Vec<_> = (0..after.len() / PAGE_BYTES)
                .filter(|&n| page(&before, n) != page(&after, n))
                .collect();
            if written >= 40 && changed.len() <= 3 {
                continue;
            }
            // SQLite writes in ascending order, but a crashed machine keeps any subset.
            let prefixes = (0..changed.len()).map(|count| changed[..count].to_vec());
            let all_but_one = changed
                .iter()
                .map(|lost| changed.iter().copied().filter(|n| n != lost).collect());
            for landed in prefixes.chain(all_but_one) {
                let mut torn = before.clone();
                for number in landed {
                    let bytes = number * PAGE_BYTES..(number + 1) * PAGE_BYTES;
                    torn.resize(torn.len().max(bytes.end), 0);
                    torn[bytes.clone()].copy_from_slice(&after[bytes]);
                }
                std::fs::write(&torn_path, torn).unwrap();
                let mut chunks = BTreeMap::new();
                salvage(&torn_path, &mut chunks, || true).unwrap();
                assert!(
                    (0..written).all(|sequence| chunks.contains_key(&sequence)),
                    "write {written}"
                );
                tears += usize::from(written >= 40);
            }
        }
        assert!(tears > 0, "the root never split again");
    }
}
