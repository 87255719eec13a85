//! What an event carries besides its name and times, such as shapes, types and message sizes.
//!
//! Arguments often differ in every event, so interning them would only add an index to the same
//! text. They are kept as written instead, in packed blocks, and a block is unpacked when somebody
//! asks for one of its lists. An event holds just the number of its list.
//!
//! ```text
//! table    [ block of lists 1..900 ] [ block of lists 901..1800 ] [ open block ]
//! block    length list | length list | ...                          packed with zstd
//! list     length key length value | length key length value | ...
//! ```

use serde::{Deserialize, Serialize};

use super::argument_keys::{CommonKey, spelled_out};
use super::plain_bytes;
use std::borrow::Cow;
use std::ops::Range;

/// A block of this size packs well, and unpacks in some tens of microseconds.
const FULL_BLOCK_BYTES: usize = 64 << 10;

/// No reader gives a list that is nearly this long, so a block that claims more is damaged.
const LARGEST_BLOCK_BYTES: usize = 1 << 28;

/// Packing is part of every load, so speed counts for more than size.
const ZSTD_LEVEL: i32 = -7;

/// A length takes one byte, unless that byte is this one. Then four more follow.
const LONG_LENGTH: u8 = u8::MAX;

/// The number of a list in its track's table, counted from 1.
pub type ArgumentsId = u32;

pub const NO_ARGUMENTS: ArgumentsId = 0;

#[derive(Clone, Debug, PartialEq)]
pub struct Argument<'a> {
    pub key: Cow<'a, str>,
    /// A string without its quotes. A number, list or object is as the trace wrote it.
    pub value: Cow<'a, str>,
}

/// The arguments of one event.
#[derive(Clone, Copy, Default)]
pub struct ArgumentList<'a>(&'a [u8]);

impl<'a> ArgumentList<'a> {
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(self) -> impl Iterator<Item = Argument<'a>> {
        self.raw_pairs().map(|(key, value)| Argument {
            key: String::from_utf8_lossy(key),
            value: String::from_utf8_lossy(value),
        })
    }

    /// Profilers change the case of their keys between versions, so case is ignored.
    pub fn value_of(self, wanted: &str) -> Option<Cow<'a, str>> {
        let mut pairs = self.raw_pairs();
        let (_, value) = pairs.find(|(key, _)| key.eq_ignore_ascii_case(wanted.as_bytes()))?;
        Some(String::from_utf8_lossy(value))
    }

    fn raw_pairs(self) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let key = spelled_out(take_piece(&mut rest)?);
            Some((key, take_piece(&mut rest)?))
        })
    }
}

/// Where a reader writes the arguments of an event, or of several events one after another.
#[derive(Clone, Debug, Default)]
pub struct ArgumentBuffer(Vec<u8>);

impl ArgumentBuffer {
    pub fn with_capacity(bytes: usize) -> Self {
        Self(Vec::with_capacity(bytes))
    }

    pub fn push(&mut self, key: impl AsRef<[u8]>, value: impl AsRef<[u8]>) {
        push_piece(&mut self.0, key.as_ref());
        push_piece(&mut self.0, value.as_ref());
    }

    #[inline(always)]
    pub fn push_common(&mut self, key: CommonKey, value: &[u8]) {
        push_piece(&mut self.0, &[key.code]);
        push_piece(&mut self.0, value);
    }

    /// Adds nothing for a value that the file lacks.
    pub fn push_known(&mut self, key: &str, value: Option<impl ToString>) {
        if let Some(value) = value {
            self.push(key, value.to_string());
        }
    }

    /// Returns where the list now lies.
    pub fn extend(&mut self, list: ArgumentList) -> Range<usize> {
        let start = self.end();
        self.0.extend_from_slice(list.0);
        start..self.end()
    }

    /// Where the next argument will go.
    #[inline]
    pub fn end(&self) -> usize {
        self.0.len()
    }

    pub fn list(&self) -> ArgumentList<'_> {
        ArgumentList(&self.0)
    }

    /// What was pushed between two earlier values of [`Self::end`].
    #[inline]
    pub fn part(&self, place: Range<usize>) -> ArgumentList<'_> {
        ArgumentList(&self.0[place])
    }
}

/// Some lists, packed together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackedArguments {
    pub list_count: u32,
    pub unpacked_size: usize,
    #[serde(with = "plain_bytes")]
    pub bytes: Vec<u8>,
}

/// The arguments of all the events of one track.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ArgumentTable {
    blocks: Vec<PackedArguments>,
    /// For each block, the id of its last list.
    last_ids: Vec<ArgumentsId>,
    open_block: Vec<u8>,
    last_id: ArgumentsId,
}

impl ArgumentTable {
    pub fn is_empty(&self) -> bool {
        self.last_id == NO_ARGUMENTS
    }

    /// The ids of its lists run from 1 to this.
    pub fn last_id(&self) -> ArgumentsId {
        self.last_id
    }

    #[inline]
    pub fn add(&mut self, list: ArgumentList) -> ArgumentsId {
        if list.is_empty() {
            return NO_ARGUMENTS;
        }

        push_piece(&mut self.open_block, list.0);
        self.last_id += 1;
        if self.open_block.len() >= FULL_BLOCK_BYTES {
            self.pack_open_block();
        }
        self.last_id
    }

    /// Takes in blocks as they are. Returns what must be added to the ids that they had.
    pub fn append(&mut self, blocks: &[PackedArguments]) -> ArgumentsId {
        self.pack_open_block();

        let id_shift = self.last_id;
        for block in blocks {
            self.last_id = self.last_id.saturating_add(block.list_count);
            self.last_ids.push(self.last_id);
            self.blocks.push(block.clone());
        }
        id_shift
    }

    /// Packs what is left. Only then can all the lists be read.
    pub fn finish(mut self) -> Self {
        self.pack_open_block();
        self.open_block = Vec::new();
        self
    }

    /// Drops the blocks whose lists all come before `id`. The other lists keep their ids.
    pub fn forget_before(&mut self, id: ArgumentsId) {
        let count = self.last_ids.partition_point(|&last| last < id);

        // The last block stays, since the next one is counted from it.
        let count = count.min(self.blocks.len().saturating_sub(1));
        self.blocks.drain(..count);
        self.last_ids.drain(..count);
    }

    /// All the lists of a finished table.
    pub fn blocks(&self) -> &[PackedArguments] {
        &self.blocks
    }

    pub fn reader(&self) -> ArgumentReader<'_> {
        ArgumentReader {
            table: self,
            ids: 0..0,
            unpacked: Vec::new(),
            places: Vec::new(),
        }
    }

    fn pack_open_block(&mut self) {
        if self.open_block.is_empty() {
            return;
        }

        let bytes = zstd::bulk::compress(&self.open_block, ZSTD_LEVEL);
        let mut bytes = bytes.expect("packing bytes in memory cannot fail");
        bytes.shrink_to_fit();

        let last_packed = self.last_ids.last().copied().unwrap_or(NO_ARGUMENTS);
        self.blocks.push(PackedArguments {
            list_count: self.last_id - last_packed,
            unpacked_size: self.open_block.len(),
            bytes,
        });
        self.last_ids.push(self.last_id);
        self.open_block.clear();
    }
}

/// Keeps the last block unpacked, so it is quickest for ids that come in order.
pub struct ArgumentReader<'a> {
    table: &'a ArgumentTable,
    /// The ids of the lists in `unpacked`.
    ids: Range<ArgumentsId>,
    unpacked: Vec<u8>,
    /// Where each of those lists lies.
    places: Vec<Range<usize>>,
}

impl ArgumentReader<'_> {
    /// Empty for [`NO_ARGUMENTS`].
    pub fn list(&mut self, id: ArgumentsId) -> ArgumentList<'_> {
        if id == NO_ARGUMENTS {
            return ArgumentList::default();
        }
        if !self.ids.contains(&id) {
            self.unpack_block_with(id);
        }

        match self.places.get(id.wrapping_sub(self.ids.start) as usize) {
            Some(place) => ArgumentList(&self.unpacked[place.clone()]),
            None => ArgumentList::default(),
        }
    }

    fn unpack_block_with(&mut self, id: ArgumentsId) {
        self.places.clear();

        let position = self.table.last_ids.partition_point(|&last| last < id);
        let Some(block) = self.table.blocks.get(position) else {
            self.ids = 0..0;
            return;
        };
        let end = self.table.last_ids[position].saturating_add(1);
        self.ids = end - block.list_count..end;

        let capacity = block.unpacked_size.min(LARGEST_BLOCK_BYTES);
        self.unpacked = zstd::bulk::decompress(&block.bytes, capacity)
            .inspect_err(|error| log::warn!("a block of arguments cannot be unpacked: {error}"))
            .unwrap_or_default();

        let mut rest = &self.unpacked[..];
        while self.places.len() < block.list_count as usize
            && let Some(list) = take_piece(&mut rest)
        {
            let end = self.unpacked.len() - rest.len();
            self.places.push(end - list.len()..end);
        }
    }
}

#[inline(always)]
fn push_piece(bytes: &mut Vec<u8>, piece: &[u8]) {
    if piece.len() < usize::from(LONG_LENGTH) {
        bytes.push(piece.len() as u8);
    } else {
        bytes.push(LONG_LENGTH);
        bytes.extend((piece.len() as u32).to_le_bytes());
    }
    bytes.extend_from_slice(piece);
}

#[inline]
fn take_piece<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let mut length = usize::from(*bytes.split_off_first()?);
    if length == usize::from(LONG_LENGTH) {
        let (long_length, rest) = bytes.split_first_chunk()?;
        length = u32::from_le_bytes(*long_length) as usize;
        *bytes = rest;
    }
    bytes.split_off(..length)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{ArgumentBuffer, ArgumentTable};

    proptest! {
        #![proptest_config(crate::testing::seeded(24))]

        #[test]
        fn every_list_comes_back_in_any_order(
            lists in prop::collection::vec(prop::collection::vec((".{0,9}", 0..9_000_usize), 0..4), 1..40),
            stride in 1..50_usize,
        ) {
            let mut table = ArgumentTable::default();
            let mut ids = Vec::new();
            for list in &lists {
                let mut buffer = ArgumentBuffer::default();
                for (key, length) in list {
                    buffer.push(key, "v".repeat(*length));
                }
                ids.push(table.add(buffer.list()));
            }

            // The second half of the copy has the same lists under later ids.
            let table = table.finish();
            let mut copy = table.clone();
            let shift = copy.append(table.blocks());

            let mut reader = copy.reader();
            for step in 0..lists.len() {
                let position = step * stride % lists.len();
                let id = ids[position];
                let later_id = if id == 0 { 0 } else { id + shift };
                for id in [id, later_id] {
                    let list = reader.list(id).iter();
                    let found: Vec<_> = list.map(|it| (it.key.into_owned(), it.value.len())).collect();
                    prop_assert_eq!(&found, &lists[position]);
                }
            }
        }
    }
}
