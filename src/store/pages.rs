//! The pages of a SQLite file and the cells of its tables, read without SQLite.
//!
//! The format is that of <https://www.sqlite.org/fileformat.html>. A table is a tree: its branches
//! list pages, and its leaves hold a cell for each row. A row that is too long for its leaf goes on
//! in a chain of overflow pages. Nothing here trusts the file: what does not fit gives `None`.

use std::io::{self, Read, Seek, SeekFrom};

use super::format::PAGE_BYTES;

const SMALLEST_PAGE_BYTES: u16 = 512;
const LARGEST_PAGE_BYTES: usize = 1 << 16;
/// A table's pages mostly follow each other, so several are read at once.
const READ_AHEAD_BYTES: usize = LARGEST_PAGE_BYTES;

/// Where the file's header has the size of a page.
const PAGE_SIZE_AT: u64 = 16;
/// Pages count from 1, and the first has the file's header.
pub const FIRST_PLAIN_PAGE: u64 = 2;

// A page's first byte says what it is.
const TABLE_BRANCH: u8 = 0x05;
const TABLE_LEAF: u8 = 0x0d;

const CELL_COUNT_AT: usize = 3;
const LAST_CHILD_AT: usize = 8;
const LEAF_HEADER_BYTES: usize = 8;
const BRANCH_HEADER_BYTES: usize = 12;

/// A SQLite file, by the numbers of its pages.
pub struct Pages<R> {
    file: R,
    page_bytes: usize,
    count: u64,
    /// How many pages were asked for.
    reads: u64,
    /// The pages that were read ahead, from `first_buffered` on.
    buffer: Vec<u8>,
    read_ahead_bytes: usize,
    first_buffered: u64,
}

/// One row of a table's leaf.
pub struct LeafCell<'a> {
    pub rowid: u64,
    /// The row, or its start if the rest lies in overflow pages.
    pub bytes: &'a [u8],
    row_length: usize,
    first_overflow_page: Option<u32>,
}

impl<R: Read + Seek> Pages<R> {
    pub fn new(mut file: R) -> io::Result<Self> {
        let mut stated_size = [0; 2];
        file.seek(SeekFrom::Start(PAGE_SIZE_AT))?;
        file.read_exact(&mut stated_size)?;

        let page_bytes = match u16::from_be_bytes(stated_size) {
            1 => LARGEST_PAGE_BYTES,
            size if size >= SMALLEST_PAGE_BYTES && size.is_power_of_two() => size.into(),
            // The header is damaged, and only our own files are read in spite of that.
            _ => PAGE_BYTES,
        };
        let file_bytes = file.seek(SeekFrom::End(0))?;

        Ok(Self {
            file,
            page_bytes,
            count: file_bytes.div_ceil(page_bytes as u64),
            reads: 0,
            buffer: Vec::new(),
            read_ahead_bytes: READ_AHEAD_BYTES,
            first_buffered: 0,
        })
    }

    /// For a reader that jumps about.
    pub fn without_reading_ahead(mut self) -> Self {
        self.read_ahead_bytes = self.page_bytes;
        self
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// Whether `further_reads` would make more reads than the file has pages. A sound table has
    /// each page once, so this shows a loop.
    #[inline]
    pub fn would_repeat_a_page(&self, further_reads: usize) -> bool {
        self.reads + further_reads as u64 > self.count
    }

    /// Gives any page but the first. One that is cut off is filled up with zeros.
    pub fn read(&mut self, number: u64) -> Option<&[u8]> {
        self.reads += 1;
        if !(FIRST_PLAIN_PAGE..=self.count).contains(&number) {
            return None;
        }

        let buffered_count = (self.buffer.len() / self.page_bytes) as u64;
        let buffered = self.first_buffered..self.first_buffered + buffered_count;
        if !buffered.contains(&number) {
            self.read_ahead_from(number).ok()?;
        }

        let position = (number - self.first_buffered) as usize;
        self.buffer.chunks(self.page_bytes).nth(position)
    }

    fn read_ahead_from(&mut self, number: u64) -> io::Result<()> {
        // The buffer stays empty if reading fails.
        let mut buffer = std::mem::take(&mut self.buffer);
        buffer.resize(self.read_ahead_bytes, 0);

        let offset = (number - 1) * self.page_bytes as u64;
        self.file.seek(SeekFrom::Start(offset))?;

        let mut filled = 0;
        while filled < buffer.len() {
            match self.file.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                // A bad sector further on must not cost the pages before it.
                Err(_) if filled >= self.page_bytes => {
                    filled -= filled % self.page_bytes;
                    buffer.truncate(filled);
                }
                Err(error) => return Err(error),
            }
        }
        buffer[filled..].fill(0);

        self.buffer = buffer;
        self.first_buffered = number;
        Ok(())
    }

    /// The cell's row. One with overflow pages is put together in `joined`.
    #[inline(always)]
    pub fn whole_row<'a>(
        &mut self,
        cell: &LeafCell<'a>,
        joined: &'a mut Vec<u8>,
    ) -> Option<&'a [u8]> {
        let Some(mut next_page) = cell.first_overflow_page else {
            return Some(cell.bytes);
        };
        if cell.row_length as u64 > self.count * self.page_bytes as u64 {
            return None;
        }

        cell.bytes.clone_into(joined);
        while joined.len() < cell.row_length {
            let (link, bytes) = self.read(next_page.into())?.split_first_chunk()?;
            let missing = cell.row_length - joined.len();
            joined.extend_from_slice(&bytes[..bytes.len().min(missing)]);
            next_page = u32::from_be_bytes(*link);
        }
        Some(joined)
    }
}

/// The pages below this one in order, if it is a branch of a table.
pub fn branch_children(page: &[u8]) -> Option<Vec<u64>> {
    if page[0] != TABLE_BRANCH {
        return None;
    }

    let mut children = Vec::new();
    for cell in cell_starts(page, BRANCH_HEADER_BYTES) {
        children.push(page_number(cell)?.into());
    }
    children.push(page_number(&page[LAST_CHILD_AT..])?.into());
    Some(children)
}

/// The page below this one that has the row or would have it, if this one is a branch of a table.
pub fn child_with_row(page: &[u8], rowid: i64) -> Option<u64> {
    if page[0] != TABLE_BRANCH {
        return None;
    }

    // Each cell names a page, and then the highest row id under it.
    for cell in cell_starts(page, BRANCH_HEADER_BYTES) {
        let mut after_page = cell.get(size_of::<u32>()..)?;
        if rowid <= take_varint(&mut after_page)? as i64 {
            return Some(page_number(cell)?.into());
        }
    }
    Some(page_number(&page[LAST_CHILD_AT..])?.into())
}

/// The page's cells, if it is a leaf of a table. A cell that does not fit the page is `None`.
pub fn leaf_cells(page: &[u8]) -> Option<impl Iterator<Item = Option<LeafCell<'_>>>> {
    if page[0] != TABLE_LEAF {
        return None;
    }

    let starts = cell_starts(page, LEAF_HEADER_BYTES);
    Some(starts.map(|bytes| LeafCell::parse(bytes, page.len())))
}

/// For each cell, the page from that cell on. It is empty for a cell that lies outside the page.
fn cell_starts(page: &[u8], header_bytes: usize) -> impl Iterator<Item = &[u8]> {
    let count = u16::from_be_bytes([page[CELL_COUNT_AT], page[CELL_COUNT_AT + 1]]);
    let (offsets, _) = page[header_bytes..].as_chunks();

    let start_of = move |cell: usize| {
        let offset = u16::from_be_bytes(*offsets.get(cell)?);
        page.get(usize::from(offset)..)
    };
    (0..usize::from(count)).map(move |cell| start_of(cell).unwrap_or_default())
}

#[inline]
fn page_number(bytes: &[u8]) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.first_chunk()?))
}

impl<'a> LeafCell<'a> {
    #[inline(always)]
    fn parse(mut rest: &'a [u8], page_bytes: usize) -> Option<Self> {
        let row_length = usize::try_from(take_varint(&mut rest)?).ok()?;
        let rowid = take_varint(&mut rest)?;

        let bytes = rest.split_off(..bytes_in_leaf(row_length, page_bytes))?;
        let first_overflow_page = if bytes.len() < row_length {
            Some(page_number(rest)?)
        } else {
            None
        };

        Some(Self {
            rowid,
            bytes,
            row_length,
            first_overflow_page,
        })
    }
}

/// How much of a row its leaf holds. The formulas are those of the format's "B-tree Pages".
#[inline(always)]
fn bytes_in_leaf(row_length: usize, page_bytes: usize) -> usize {
    let most = page_bytes - 35;
    if row_length <= most {
        return row_length;
    }

    let least = (page_bytes - 12) * 32 / 255 - 23;
    let beside_full_overflow_pages = least + (row_length - least) % (page_bytes - 4);
    if beside_full_overflow_pages <= most {
        beside_full_overflow_pages
    } else {
        least
    }
}

/// SQLite's varint is big-endian, with seven bits from each byte, and all eight from a ninth.
#[inline(always)]
pub fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for _ in 0..8 {
        let byte = *bytes.split_off_first()?;
        number = number << 7 | u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(number);
        }
    }

    let ninth = *bytes.split_off_first()?;
    Some(number << 8 | u64::from(ninth))
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    const BAD_PAGE: u64 = 5;

    /// A file whose `BAD_PAGE` cannot be read.
    struct FailingDisk(Cursor<Vec<u8>>);

    impl Read for FailingDisk {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let page = self.0.position() / PAGE_BYTES as u64 + 1;
            if page == BAD_PAGE {
                return Err(io::Error::other("bad sector"));
            }

            let length = buffer.len().min(PAGE_BYTES);
            self.0.read(&mut buffer[..length])
        }
    }

    impl Seek for FailingDisk {
        fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
            self.0.seek(to)
        }
    }

    #[test]
    fn a_bad_sector_costs_only_its_own_page() {
        let disk = FailingDisk(Cursor::new(vec![7; 8 * PAGE_BYTES]));
        let mut pages = Pages::new(disk).unwrap();

        for number in FIRST_PLAIN_PAGE..=8 {
            let last_byte = pages.read(number).map(|page| page[PAGE_BYTES - 1]);

            let expected = if number == BAD_PAGE { None } else { Some(7) };
            assert_eq!(last_byte, expected, "page {number}");
        }
    }
}
