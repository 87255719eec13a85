//! How intervals lie in memory, at under 9 bytes each.
//!
//! An interval is kept as its start and the running total of lengths, so its own length is the
//! difference of two totals. Both numbers need 64 bits. But the intervals come in blocks, and each
//! keeps only its offsets from the beginning of its block, for which 32 bits are nearly always
//! enough. Only a block that spans over 4 s keeps the upper halves of its offsets too.
//!
//! ```text
//! intervals       |-3-|  |--5--|   ...    |-2-|   |--4--|   ...
//! block_starts    1000                    9000
//! start offset    0      6                0       7
//! total offset    3      8                2       6
//! ```

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::model::plain_bytes;
use crate::model::time::{Ns, Span};

/// The number of intervals in a block.
pub(super) const BLOCK_LENGTH: usize = 32;

/// Intervals of time that are in order and never overlap.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Intervals {
    /// Each block's first start. They are few enough to stay in the processor's cache, so a search
    /// goes through them first and then touches only one block.
    #[serde(with = "plain_bytes")]
    block_starts: Vec<Ns>,
    blocks: Vec<BlockHeader>,
    /// One entry for each interval.
    #[serde(with = "plain_bytes")]
    lower_halves: Vec<OffsetHalves>,
    /// Entries only for the blocks that need them.
    #[serde(with = "plain_bytes")]
    upper_halves: Vec<OffsetHalves>,
    /// The end of the last interval.
    end: Ns,
    /// The summed length of all intervals.
    total: Ns,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct BlockHeader {
    /// The summed length of the intervals in all earlier blocks.
    total_before: Ns,
    /// Where the block's entries begin in `upper_halves`, if it has any.
    first_upper: Option<u32>,
}

/// An interval, measured from the beginning of its block.
#[derive(Clone, Copy)]
struct BlockOffsets {
    start: Ns,
    /// The summed length of the block's intervals, up to and including this one.
    total: Ns,
}

/// The lower or the upper 32 bits of both [`BlockOffsets`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct OffsetHalves {
    start: u32,
    total: u32,
}

impl Intervals {
    pub fn with_capacity(count: usize) -> Self {
        Self {
            lower_halves: Vec::with_capacity(count),
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        self.lower_halves.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lower_halves.is_empty()
    }

    /// The summed length of all intervals.
    pub fn total(&self) -> Ns {
        self.total
    }

    /// From the first start to the last end.
    pub fn bounds(&self) -> Option<Span> {
        Some(Span::new(*self.block_starts.first()?, self.end))
    }

    #[inline(always)]
    pub fn start(&self, position: usize) -> Ns {
        let block_start = self.block_starts[position / BLOCK_LENGTH];
        block_start.wrapping_add(self.offsets(position).start)
    }

    #[inline(always)]
    pub fn get(&self, position: usize) -> Span {
        let start = self.start(position);
        let total_before = if position.is_multiple_of(BLOCK_LENGTH) {
            0
        } else {
            self.offsets(position - 1).total
        };

        let length = self.offsets(position).total - total_before;
        Span::new(start, start + length)
    }

    pub fn iter(&self) -> impl Iterator<Item = Span> + '_ {
        (0..self.len()).map(|position| self.get(position))
    }

    #[inline(always)]
    pub(super) fn block_starts(&self) -> &[Ns] {
        &self.block_starts
    }

    /// The summed length of the intervals up to and including this one.
    #[inline(always)]
    pub(super) fn total_through(&self, position: usize) -> Ns {
        self.blocks[position / BLOCK_LENGTH].total_before + self.offsets(position).total
    }

    #[inline(always)]
    fn offsets(&self, position: usize) -> BlockOffsets {
        let lower = self.lower_halves[position];
        let mut offsets = BlockOffsets {
            start: Ns::from(lower.start),
            total: Ns::from(lower.total),
        };

        if let Some(first_upper) = self.blocks[position / BLOCK_LENGTH].first_upper {
            let upper = self.upper_halves[first_upper as usize + position % BLOCK_LENGTH];
            offsets.start |= Ns::from(upper.start) << 32;
            offsets.total |= Ns::from(upper.total) << 32;
        }
        offsets
    }

    /// Appends an interval that starts at or after the last one's end.
    #[inline(always)]
    pub fn push(&mut self, span: Span) {
        debug_assert!(span.start <= span.end);
        debug_assert!(self.is_empty() || self.end <= span.start);

        if self.len().is_multiple_of(BLOCK_LENGTH) {
            self.block_starts.push(span.start);
            self.blocks.push(BlockHeader {
                total_before: self.total,
                first_upper: None,
            });
        }

        self.end = span.end;
        self.total += span.duration();
        self.lower_halves.push(OffsetHalves::default());
        self.store_last(span.start);
    }

    /// Appends an interval that starts no earlier than the last one. If the two meet, they become
    /// one.
    #[inline(always)]
    pub fn cover(&mut self, span: Span) {
        if self.is_empty() || span.start > self.end {
            self.push(span);
        } else if span.end > self.end {
            self.total += span.end - self.end;
            self.end = span.end;
            self.store_last(self.start(self.len() - 1));
        }
    }

    /// Writes the offsets of the last interval, whose length is in `self.total` already.
    #[inline(always)]
    fn store_last(&mut self, start: Ns) {
        let position = self.len() - 1;
        let block = &mut self.blocks[position / BLOCK_LENGTH];
        let start_offset = start.wrapping_sub(self.block_starts[position / BLOCK_LENGTH]);
        let total_offset = self.total - block.total_before;

        self.lower_halves[position] = OffsetHalves {
            start: start_offset as u32,
            total: total_offset as u32,
        };

        let needs_upper_halves = (start_offset | total_offset) >> 32 != 0;
        if needs_upper_halves {
            // The block's earlier intervals get zeros. Offsets only grow within a block, so each
            // later interval comes here too and adds its own entry.
            let next_upper = self.upper_halves.len() as u32;
            let first_upper = *block.first_upper.get_or_insert(next_upper);
            let own_upper = first_upper as usize + position % BLOCK_LENGTH;

            self.upper_halves.resize(own_upper, OffsetHalves::default());
            self.upper_halves.push(OffsetHalves {
                start: (start_offset >> 32) as u32,
                total: (total_offset >> 32) as u32,
            });
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.lower_halves.shrink_to_fit();
        self.upper_halves.shrink_to_fit();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    /// A gap and the length of the interval after it. Now and then they need over 32 bits.
    fn gap_and_length() -> impl Strategy<Value = (Ns, Ns)> {
        let shift = prop_oneof![20 => 0..9_u32, 1 => 29..45_u32];
        (0..3_i64, 0..3_i64, shift).prop_map(|(gap, length, shift)| (gap << shift, length << shift))
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn intervals_of_any_size_come_back(
            steps in prop::collection::vec(gap_and_length(), 0..150),
        ) {
            let mut packed = Intervals::default();
            let mut plain: Vec<Span> = Vec::new();

            for (gap, length) in steps {
                let start = plain.last().map_or(-99, |last| last.end) + gap;
                let span = Span::new(start, start + length);

                packed.cover(span);
                match plain.last_mut() {
                    Some(last) if gap == 0 => last.end = span.end,
                    _ => plain.push(span),
                }

                let total: Ns = plain.iter().map(|span| span.duration()).sum();
                prop_assert_eq!(packed.total_through(packed.len() - 1), total);
            }
            prop_assert_eq!(packed.iter().collect::<Vec<_>>(), plain);
        }
    }
}
