//! How intervals are stored: in blocks, each start and running total as 32 bits from its block's first.
//!
//! That is under 9 bytes an interval. Only a block that spans over 4 s needs the upper halves too.

use crate::model::{Ns, Span};

pub(super) const BLOCK: usize = 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Intervals {
    /// Each block's first start. They are few enough to stay in the cache, so that a search touches one block.
    pub(super) fences: Vec<Ns>,
    blocks: Vec<Block>,
    /// Each interval's start, and the summed length of its block up to and including it.
    lows: Vec<[u32; 2]>,
    highs: Vec<[u32; 2]>,
    end: Ns,
    total: Ns,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Block {
    total_before: Ns,
    first_high: Option<u32>,
}

impl Intervals {
    pub fn len(&self) -> usize {
        self.lows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lows.is_empty()
    }

    pub fn total(&self) -> Ns {
        self.total
    }

    pub fn bounds(&self) -> Option<Span> {
        Some(Span::new(*self.fences.first()?, self.end))
    }

    #[inline(always)]
    pub fn start(&self, index: usize) -> Ns {
        self.fences[index / BLOCK].wrapping_add(self.offsets(index)[0])
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Span {
        let (start, before) = (
            self.start(index),
            if index.is_multiple_of(BLOCK) {
                0
            } else {
                self.offsets(index - 1)[1]
            },
        );
        Span::new(start, start + (self.offsets(index)[1] - before))
    }

    /// The summed length of the intervals up to and including this one.
    #[inline(always)]
    pub(super) fn total_through(&self, index: usize) -> Ns {
        self.blocks[index / BLOCK].total_before + self.offsets(index)[1]
    }

    #[inline(always)]
    fn offsets(&self, index: usize) -> [Ns; 2] {
        let low = self.lows[index];
        let Some(first) = self.blocks[index / BLOCK].first_high else {
            return low.map(Ns::from);
        };
        let high = self.highs[first as usize + index % BLOCK];
        [0, 1].map(|side| Ns::from(high[side]) << 32 | Ns::from(low[side]))
    }

    /// Appends an interval that starts at or after the last one's end.
    #[inline(always)]
    pub fn push(&mut self, span: Span) {
        debug_assert!(span.start <= span.end && (self.is_empty() || self.end <= span.start));
        if self.len().is_multiple_of(BLOCK) {
            self.fences.push(span.start);
            self.blocks.push(Block {
                total_before: self.total,
                first_high: None,
            });
        }
        (self.end, self.total) = (span.end, self.total + span.duration());
        self.lows.push([0; 2]);
        self.store_last(span.start);
    }

    /// Appends an interval that starts no earlier than the last one, joining the two where they meet.
    #[inline(always)]
    pub fn cover(&mut self, span: Span) {
        if self.is_empty() || span.start > self.end {
            self.push(span);
        } else if span.end > self.end {
            (self.end, self.total) = (span.end, self.total + (span.end - self.end));
            self.store_last(self.start(self.len() - 1));
        }
    }

    #[inline(always)]
    fn store_last(&mut self, start: Ns) {
        let index = self.len() - 1;
        let block = &mut self.blocks[index / BLOCK];
        let offsets = [
            start.wrapping_sub(self.fences[index / BLOCK]),
            self.total - block.total_before,
        ];
        self.lows[index] = offsets.map(|offset| offset as u32);
        // Offsets only grow within a block, so the rest of it needs upper halves too.
        if (offsets[0] | offsets[1]) >> 32 != 0 {
            let first = *block.first_high.get_or_insert(self.highs.len() as u32);
            self.highs.resize(first as usize + index % BLOCK, [0; 2]);
            self.highs.push(offsets.map(|offset| (offset >> 32) as u32));
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.lows.shrink_to_fit();
        self.highs.shrink_to_fit();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn intervals_of_any_size_come_back(steps in prop::collection::vec((0..3_i64, 0..3_i64, prop_oneof![20 => 0..9_u32, 1 => 29..45_u32]), 0..150)) {
            let (mut packed, mut plain) = (Intervals::default(), Vec::<Span>::new());
            for (gap, length, scale) in steps {
                let start = plain.last().map_or(-99, |last| last.end) + (gap << scale);
                let span = Span::new(start, start + (length << scale));
                packed.cover(span);
                let joined = plain.pop_if(|_| gap == 0).map_or(span, |last| last.hull(span));
                plain.push(joined);
                prop_assert_eq!(packed.total_through(packed.len() - 1), plain.iter().map(|span| span.duration()).sum::<Ns>());
            }
            prop_assert_eq!(packed.iter().collect::<Vec<_>>(), plain);
        }
    }
}
