//! Finds the chunks in a file that SQLite refuses or reads only in part.
//!
//! A write that is cut short leaves the table's tree inconsistent, but never moves a row that is already there. So this
//! ignores the tree, looks at every leaf page, and trusts whatever passes its checksum.
//! The page layout is in <https://www.sqlite.org/fileformat.html>.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::Sealed;
use super::codec::MAGIC;

const TABLE_LEAF: u8 = 0x0d;
/// A row's header and its other columns come before the chunk, and take less than this.
const LONGEST_PREFIX: usize = 64;

/// Adds to `chunks` those that it lacks, for as long as `should_go_on`.
pub fn salvage(path: &Path, chunks: &mut BTreeMap<u64, Sealed>, should_go_on: impl Fn() -> bool) -> io::Result<()> {
    let mut pages = Pages::open(path)?;
    for number in (2..=pages.count).take_while(|_| should_go_on()) {
        let Some(page) = pages.read(number).filter(|page| page[0] == TABLE_LEAF) else { continue };
        let cell_count = usize::from(u16::from_be_bytes([page[3], page[4]]));
        for pointer in page[8..].as_chunks().0.iter().take(cell_count) {
            let cell = page.get(usize::from(u16::from_be_bytes(*pointer))..).unwrap_or_default();
            if let Some(sealed) = pages.chunk_in(cell, |row| !chunks.contains_key(&row)) {
                chunks.insert(sealed.sequence(), sealed);
            }
        }
    }
    Ok(())
}

struct Pages {
    file: File,
    size: usize,
    count: u64,
}

impl Pages {
    fn open(path: &Path) -> io::Result<Self> {
        let (mut file, mut header) = (File::open(path)?, [0; 18]);
        file.read_exact(&mut header)?;
        let size = match u16::from_be_bytes([header[16], header[17]]) {
            1 => 65_536,
            size if size >= 512 && size.is_power_of_two() => size.into(),
            _ => super::writer::PAGE_BYTES,
        };
        Ok(Self { count: file.metadata()?.len().div_ceil(size as u64), file, size })
    }

    /// A page that is cut off is filled up with zeros.
    fn read(&mut self, number: u64) -> Option<Vec<u8>> {
        let mut page = Vec::with_capacity(self.size);
        self.file.seek(SeekFrom::Start(number.checked_sub(1)? * self.size as u64)).ok()?;
        (&mut self.file).take(self.size as u64).read_to_end(&mut page).ok()?;
        page.resize(self.size, 0);
        Some(page)
    }

    fn chunk_in(&mut self, mut cell: &[u8], is_wanted: impl Fn(u64) -> bool) -> Option<Sealed> {
        let length = varint(&mut cell).filter(|&length| length <= self.count * self.size as u64)? as usize;
        varint(&mut cell).filter(|&row| is_wanted(row))?;
        let mut row = cell.split_off(..self.bytes_in_leaf(length))?.to_vec();
        let start = memchr::memmem::find(&row[..row.len().min(LONGEST_PREFIX)], MAGIC)?;
        let mut next = cell.first_chunk().copied();
        while row.len() < length {
            let overflow = self.read(u32::from_be_bytes(next?).into())?;
            next = overflow.first_chunk().copied();
            row.extend(overflow[4..].iter().take(length - row.len()));
        }
        Sealed::check(row.split_off(start))
    }

    /// The rest of a row lies in a chain of overflow pages.
    fn bytes_in_leaf(&self, length: usize) -> usize {
        let (least, most) = ((self.size - 12) * 32 / 255 - 23, self.size - 35);
        if length <= most {
            return length;
        }
        Some(least + (length - least) % (self.size - 4)).filter(|&bytes| bytes <= most).unwrap_or(least)
    }
}

/// SQLite's: big-endian, with all eight bits of a ninth byte.
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for _ in 0..8 {
        let byte = *bytes.split_off_first()?;
        number = number << 7 | u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(number);
        }
    }
    Some(number << 8 | u64::from(*bytes.split_off_first()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::writer::PAGE_BYTES;
    use crate::store::{Chunk, Writer};

    /// Text that does not compress, so that chunks come in the sizes asked for.
    fn noise(length: usize, mut state: u64) -> String {
        let mut letter = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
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
            let length = if written < 40 { [10, 900, 5_000, 30_000][written as usize % 4] } else { 3_600 };
            writer.append(&Chunk { names: vec![noise(length, written)], ..Chunk::default() }).unwrap();
            let after = std::fs::read(&path).unwrap();
            let page = |bytes: &[u8], number| bytes.chunks(PAGE_BYTES).nth(number).map(<[u8]>::to_vec);
            let changed: Vec<_> =
                (0..after.len() / PAGE_BYTES).filter(|&n| page(&before, n) != page(&after, n)).collect();
            if written >= 40 && changed.len() <= 3 {
                continue;
            }
            // SQLite writes in ascending order, but a crashed machine keeps any subset.
            let prefixes = (0..changed.len()).map(|count| changed[..count].to_vec());
            let all_but_one = changed.iter().map(|lost| changed.iter().copied().filter(|n| n != lost).collect());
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
                assert!((0..written).all(|sequence| chunks.contains_key(&sequence)), "write {written}");
                tears += usize::from(written >= 40);
            }
        }
        assert!(tears > 0, "the root never split again");
    }
}
