//! Finds the chunks in a file that SQLite refuses or reads only in part.
//!
//! A write that is cut short leaves the table's tree inconsistent, but never moves a row that is
//! already there. So this ignores the tree, looks at every leaf page, and trusts whatever passes
//! its checksum.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek};

use super::codec::{MAGIC, Sealed};
use super::pages::{FIRST_PLAIN_PAGE, LeafCell, Pages, leaf_cells};

/// A row's header and its other columns come before the chunk, and take less than this.
const LONGEST_ROW_PREFIX: usize = 64;

/// Adds the chunks that `chunks` lacks, by their sequence numbers, for as long as `should_go_on`.
pub fn salvage(
    file: impl Read + Seek,
    chunks: &mut BTreeMap<u64, Sealed>,
    should_go_on: impl Fn() -> bool,
) -> io::Result<()> {
    search_leaves(file, should_go_on, |_, chunk| {
        if !chunk.is_overview() {
            chunks.entry(chunk.sequence()).or_insert(chunk);
        }
    })
}

/// Visits each chunk and each block of the overview, with the number of the leaf that has its row.
pub(super) fn search_leaves(
    file: impl Read + Seek,
    should_go_on: impl Fn() -> bool,
    mut visit: impl FnMut(u64, Sealed),
) -> io::Result<()> {
    let mut pages = Pages::new(file)?;
    for number in FIRST_PLAIN_PAGE..=pages.count() {
        if !should_go_on() {
            break;
        }

        // The page is copied, since following a long row reads other pages.
        let Some(page) = pages.read(number).map(<[u8]>::to_vec) else {
            continue;
        };
        let Some(cells) = leaf_cells(&page) else {
            continue;
        };

        for cell in cells.flatten() {
            if let Some(chunk) = chunk_in(&cell, &mut pages) {
                visit(number, chunk);
            }
        }
    }
    Ok(())
}

pub(super) fn chunk_in(cell: &LeafCell, pages: &mut Pages<impl Read + Seek>) -> Option<Sealed> {
    let prefix = &cell.bytes[..cell.bytes.len().min(LONGEST_ROW_PREFIX)];
    let chunk_start = memchr::memmem::find(prefix, MAGIC)?;

    let mut joined = Vec::new();
    let row = pages.whole_row(cell, &mut joined)?;
    Sealed::check(row[chunk_start..].to_vec())
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;
    use crate::files::IfExists;
    use crate::store::chunk::Chunk;
    use crate::store::format::PAGE_BYTES;
    use crate::store::writer::Writer;

    /// The first writes have these lengths in turn, so that some rows overflow and some do not.
    const MIXED_LENGTHS: [usize; 4] = [10, 900, 5_000, 30_000];
    const MIXED_WRITES: u64 = 40;
    /// The later writes fill a page each, until the tree's root has split a second time.
    const PAGE_FILLING_LENGTH: usize = 3_600;
    const ALL_WRITES: u64 = 640;
    const PAGES_CHANGED_BY_PLAIN_WRITE: usize = 3;

    /// Text that does not compress, so that chunks come in the sizes asked for.
    fn noise(length: usize, mut state: u64) -> String {
        let mut text = String::new();
        for _ in 0..length {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            text.push(char::from(b'#' + (state >> 33) as u8 % 56));
        }
        text
    }

    fn chunk_number(sequence: u64) -> Chunk {
        let length = if sequence < MIXED_WRITES {
            MIXED_LENGTHS[sequence as usize % MIXED_LENGTHS.len()]
        } else {
            PAGE_FILLING_LENGTH
        };

        Chunk {
            names: vec![noise(length, sequence)],
            ..Chunk::default()
        }
    }

    fn changed_pages(before: &[u8], after: &[u8]) -> Vec<usize> {
        let mut changed = Vec::new();
        for (index, page) in after.chunks(PAGE_BYTES).enumerate() {
            if before.chunks(PAGE_BYTES).nth(index) != Some(page) {
                changed.push(index);
            }
        }
        changed
    }

    /// SQLite writes in ascending order, but a crashed machine keeps any subset.
    fn subsets_that_may_land(changed: &[usize]) -> Vec<Vec<usize>> {
        let mut subsets = Vec::new();
        for lost in 0..changed.len() {
            subsets.push(changed[..lost].to_vec());
            subsets.push([&changed[..lost], &changed[lost + 1..]].concat());
        }
        subsets
    }

    fn torn_file(before: &[u8], after: &[u8], landed_pages: &[usize]) -> Vec<u8> {
        let mut torn = before.to_vec();
        for index in landed_pages {
            let page = index * PAGE_BYTES..(index + 1) * PAGE_BYTES;
            torn.resize(torn.len().max(page.end), 0);
            torn[page.clone()].copy_from_slice(&after[page]);
        }
        torn
    }

    #[test]
    fn a_write_cut_short_at_any_page_loses_no_earlier_chunk() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("whole");
        let mut writer = Writer::create(&path, IfExists::Fail).unwrap();

        let mut has_split_again = false;
        for sequence in 0..ALL_WRITES {
            let before = std::fs::read(&path).unwrap();
            writer.append(&chunk_number(sequence)).unwrap();
            let after = std::fs::read(&path).unwrap();

            let changed = changed_pages(&before, &after);
            if sequence >= MIXED_WRITES {
                if changed.len() <= PAGES_CHANGED_BY_PLAIN_WRITE {
                    continue;
                }
                has_split_again = true;
            }

            for landed in subsets_that_may_land(&changed) {
                let torn = Cursor::new(torn_file(&before, &after, &landed));
                let mut chunks = BTreeMap::new();
                salvage(torn, &mut chunks, || true).unwrap();

                let lost = (0..sequence).find(|earlier| !chunks.contains_key(earlier));
                assert_eq!(lost, None, "in write {sequence}");
            }
        }
        assert!(has_split_again, "the root never split again");
    }
}
