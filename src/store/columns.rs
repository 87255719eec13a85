//! Columns of numbers as bytes, in a form that is small and that zstd packs well.
//!
//! Times are large, but the steps from one to the next are small. So a column holds the steps, and
//! each step takes only as many bytes as it needs:
//!
//! ```text
//! values    1000000    1000040   1000035
//! steps     1000000    40        -5          the difference from the value before
//! zigzag    2000000    80        9           the sign goes to the lowest bit
//! LEB128    80 89 7a   50        09          seven bits a byte; the top bit says that more follow
//! ```

use crate::model::{Ns, Span};

const PAYLOAD_BITS: usize = 7;
const PAYLOAD_MASK: u64 = 0x7f;
/// This bit is set in every byte of a number but the last.
const MORE_FOLLOW: u8 = 0x80;
/// Numbers of up to this many bytes are read without a branch.
const LONGEST_SHORT_NUMBER: usize = 5;

#[derive(Default)]
pub(super) struct ColumnWriter {
    bytes: Vec<u8>,
}

impl ColumnWriter {
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    #[inline]
    pub fn raw(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    #[inline]
    pub fn number(&mut self, mut number: u64) {
        while number > PAYLOAD_MASK {
            self.bytes.push(number as u8 | MORE_FOLLOW);
            number >>= PAYLOAD_BITS;
        }
        self.bytes.push(number as u8);
    }

    /// Writes each value as its difference from the one before, starting from 0.
    pub fn steps(&mut self, values: impl Iterator<Item = i64>) {
        let mut previous = 0_i64;
        for value in values {
            self.number(to_zigzag(value.wrapping_sub(previous)));
            previous = value;
        }
    }

    /// Writes their count, a column of their starts, and a column of their durations.
    pub fn spans(&mut self, spans: impl ExactSizeIterator<Item = Span> + Clone) {
        self.number(spans.len() as u64);
        self.steps(spans.clone().map(|span| span.start));
        for span in spans {
            self.number(span.end.wrapping_sub(span.start) as u64);
        }
    }
}

/// Each method gives nothing where the bytes end too soon.
pub(super) struct ColumnReader<'a> {
    rest: &'a [u8],
}

impl<'a> ColumnReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    pub fn raw(&mut self, length: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..length)
    }

    /// Lengths vary at random, so a branch for each byte would be mispredicted. This looks at
    /// eight bytes at once instead.
    #[inline(always)]
    pub fn number(&mut self) -> Option<u64> {
        let Some(&next_bytes) = self.rest.first_chunk() else {
            return self.number_bytewise();
        };
        let word = u64::from_le_bytes(next_bytes);

        let last_byte_marks = !word & u64::from_le_bytes([MORE_FOLLOW; 8]);
        let length = last_byte_marks.trailing_zeros() as usize / 8 + 1;
        if length > LONGEST_SHORT_NUMBER {
            return self.number_bytewise();
        }
        self.rest = &self.rest[length..];

        // Join the payloads of a fixed number of bytes, and then drop those past the number's end.
        let mut payloads = 0;
        for byte in 0..LONGEST_SHORT_NUMBER {
            payloads |= (word >> byte) & (PAYLOAD_MASK << (PAYLOAD_BITS * byte));
        }
        Some(payloads & !(u64::MAX << (PAYLOAD_BITS * length)))
    }

    fn number_bytewise(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(PAYLOAD_BITS) {
            let byte = *self.rest.split_off_first()?;
            number |= (u64::from(byte) & PAYLOAD_MASK) << shift;
            if byte & MORE_FOLLOW == 0 {
                return Some(number);
            }
        }
        None
    }

    /// The number of things that follow. Each takes at least a byte, so a false count is refused
    /// before memory is set aside for it.
    pub fn count(&mut self) -> Option<usize> {
        let count = usize::try_from(self.number()?).ok()?;
        if count > self.rest.len() {
            return None;
        }
        Some(count)
    }

    /// The value after `previous` in a column of steps.
    #[inline(always)]
    pub fn step_from(&mut self, previous: i64) -> Option<i64> {
        Some(previous.wrapping_add(from_zigzag(self.number()?)))
    }

    pub fn spans(&mut self) -> Option<Vec<Span>> {
        let count = self.count()?;

        let mut spans = Vec::with_capacity(count);
        let mut start = 0;
        for _ in 0..count {
            start = self.step_from(start)?;
            spans.push(Span::new(start, start));
        }

        for span in &mut spans {
            span.end = span.start.wrapping_add(self.number()? as Ns);
        }
        Some(spans)
    }
}

/// Numbers 0, -1, 1, -2, 2 as 0, 1, 2, 3, 4, so that a small step of either sign stays small.
#[inline(always)]
fn to_zigzag(step: i64) -> u64 {
    ((step << 1) ^ (step >> 63)) as u64
}

#[inline(always)]
fn from_zigzag(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn number_of_any_length() -> impl Strategy<Value = u64> {
        (any::<u64>(), 0..64).prop_map(|(number, shift)| number >> shift)
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn numbers_come_back(numbers in prop::collection::vec(number_of_any_length(), 0..40)) {
            let mut writer = ColumnWriter::default();
            for &number in &numbers {
                writer.number(number);
            }

            let bytes = writer.into_bytes();
            let mut reader = ColumnReader::new(&bytes);
            for number in numbers {
                prop_assert_eq!(reader.number(), Some(number));
            }
            prop_assert_eq!(reader.number(), None);
        }
    }
}
