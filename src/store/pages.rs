//! The pages of a SQLite file and the cells of its tables, as in <https://www.sqlite.org/fileformat.html>.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

const TABLE_BRANCH: u8 = 0x05;
const TABLE_LEAF: u8 = 0x0d;
/// A table's pages mostly follow each other. This is also the size of the largest page.
const READ_AHEAD: usize = 1 << 16;

pub struct Pages {
    file: File,
    size: usize,
    pub count: u64,
    /// How many pages were asked for. A sound table has each page once, so this shows a loop.
    pub reads: u64,
    first_held: u64,
    held: Vec<u8>,
}

/// One row of a table's leaf.
pub struct Cell<'a> {
    pub rowid: u64,
    /// The row, or its start if the rest lies in a chain of overflow pages.
    pub bytes: &'a [u8],
    length: usize,
    overflow: Option<u32>,
}

impl Pages {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (mut file, mut header) = (File::open(path)?, [0; 18]);
        file.read_exact(&mut header)?;
        let size = match u16::from_be_bytes([header[16], header[17]]) {
            1 => 65_536,
            size if size >= 512 && size.is_power_of_two() => size.into(),
            _ => super::writer::PAGE_BYTES,
        };
        Ok(Self {
            count: file.metadata()?.len().div_ceil(size as u64),
            file,
            size,
            reads: 0,
            first_held: 0,
            held: Vec::new(),
        })
    }

    /// A page that is cut off is filled up with zeros. The first page, which has the file's header, is not given.
    pub fn read(&mut self, number: u64) -> Option<&[u8]> {
        self.reads += 1;
        (2..=self.count).contains(&number).then_some(())?;
        if !(self.first_held..self.first_held + (self.held.len() / self.size) as u64)
            .contains(&number)
        {
            self.held.clear();
            self.held.reserve(READ_AHEAD);
            self.first_held = number;
            self.file
                .seek(SeekFrom::Start((number - 1) * self.size as u64))
                .ok()?;
            (&mut self.file)
                .take(READ_AHEAD as u64)
                .read_to_end(&mut self.held)
                .ok()?;
            self.held.resize(READ_AHEAD, 0);
        }
        self.held
            .chunks(self.size)
            .nth((number - self.first_held) as usize)
    }

    /// The whole row, which for a long one is put together in `joined`.
    #[inline(always)]
    pub fn row<'a>(&mut self, cell: &Cell<'a>, joined: &'a mut Vec<u8>) -> Option<&'a [u8]> {
        let Some(mut next) = cell.overflow else {
            return Some(cell.bytes);
        };
        (cell.length as u64 <= self.count * self.size as u64).then_some(())?;
        cell.bytes.clone_into(joined);
        while joined.len() < cell.length {
            let (link, bytes) = self.read(next.into())?.split_first_chunk()?;
            joined.extend_from_slice(&bytes[..bytes.len().min(cell.length - joined.len())]);
            next = u32::from_be_bytes(*link);
        }
        Some(joined)
    }
}

/// The pages below a branch of a table, in order.
pub fn children(page: &[u8]) -> Option<Vec<u64>> {
    let number = |bytes: &[u8]| Some(u32::from_be_bytes(*bytes.first_chunk()?).into());
    (page[0] == TABLE_BRANCH).then(|| {
        cell_starts(page, 12)
            .map(number)
            .chain([number(&page[8..])])
            .collect()
    })?
}

/// Those of a table's leaf, with nothing for one that does not fit the page.
pub fn cells(page: &[u8]) -> Option<impl Iterator<Item = Option<Cell<'_>>>> {
    (page[0] == TABLE_LEAF)
        .then(|| cell_starts(page, 8).map(|bytes| Cell::parse(bytes, page.len())))
}

fn cell_starts(page: &[u8], header_bytes: usize) -> impl Iterator<Item = &[u8]> {
    let (count, pointers) = (
        u16::from_be_bytes([page[3], page[4]]),
        page[header_bytes..].as_chunks().0,
    );
    let start =
        move |cell: u16| page.get(u16::from_be_bytes(*pointers.get(usize::from(cell))?).into()..);
    (0..count).map(move |cell| start(cell).unwrap_or_default())
}

impl<'a> Cell<'a> {
    #[inline(always)]
    fn parse(mut rest: &'a [u8], page_size: usize) -> Option<Self> {
        let (length, rowid) = (
            usize::try_from(varint(&mut rest)?).ok()?,
            varint(&mut rest)?,
        );
        let (least, most) = ((page_size - 12) * 32 / 255 - 23, page_size - 35);
        if length <= most {
            return Some(Self {
                rowid,
                bytes: rest.get(..length)?,
                length,
                overflow: None,
            });
        }
        let here = Some(least + (length - least) % (page_size - 4))
            .filter(|&bytes| bytes <= most)
            .unwrap_or(least);
        let bytes = rest.split_off(..here)?;
        Some(Self {
            rowid,
            bytes,
            length,
            overflow: Some(u32::from_be_bytes(*rest.first_chunk()?)),
        })
    }
}

/// SQLite's: big-endian, with all eight bits of a ninth byte.
#[inline(always)]
pub fn varint(bytes: &mut &[u8]) -> Option<u64> {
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
