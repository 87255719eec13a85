//! Finds the least and the greatest of any range of a counter's values, in a few dozen steps.
//!
//! A plot needs both for each pixel column, so that no spike is missed, and one column may hold
//! millions of samples. So each entry of the tree's lowest level has the extremes of `FAN_OUT`
//! values, and each entry of a higher level those of `FAN_OUT` entries below it.
//!
//! A query reads only the ragged ends of its range on each level, and leaves the whole groups
//! between them to the level above. With groups of three, it reads the entries marked `#`:
//!
//! ```text
//! level 1   [       .       ] [       #       ] [       .       ]
//! level 0   [ . ] [ . ] [ # ] [ . ] [ . ] [ . ] [ # ] [ . ] [ . ]
//! values    . . . . # # . . . . . . . . . . . . . . . # . . . . .
//! range             |---------------------------------|
//! ```

use std::ops::Range;

use serde::{Deserialize, Serialize};

const FAN_OUT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct MinMax {
    pub min: f64,
    pub max: f64,
}

impl MinMax {
    /// The extremes of no values. Any value replaces both.
    const EMPTY: Self = Self {
        min: f64::INFINITY,
        max: f64::NEG_INFINITY,
    };

    fn of_value(value: f64) -> Self {
        Self {
            min: value,
            max: value,
        }
    }

    fn of_values(values: &[f64]) -> Self {
        let entries = values.iter().copied().map(Self::of_value);
        entries.fold(Self::EMPTY, Self::joined)
    }

    fn of_entries(entries: &[Self]) -> Self {
        entries.iter().copied().fold(Self::EMPTY, Self::joined)
    }

    fn joined(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }
}

/// It holds no copy of the values, so a query is given them again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct MinMaxTree {
    levels: Vec<Vec<MinMax>>,
}

impl MinMaxTree {
    pub fn new(values: &[f64]) -> Self {
        let lowest: Vec<_> = values.chunks(FAN_OUT).map(MinMax::of_values).collect();

        let mut levels = vec![lowest];
        while let Some(top) = levels.last()
            && top.len() > FAN_OUT
        {
            let above = top.chunks(FAN_OUT).map(MinMax::of_entries).collect();
            levels.push(above);
        }
        Self { levels }
    }

    /// The extremes of `values[range]`, unless the range is empty.
    pub fn query(&self, values: &[f64], mut range: Range<usize>) -> Option<MinMax> {
        if range.is_empty() {
            return None;
        }

        // Height 0 is the values themselves.
        let read = |height: usize, part: Range<usize>| match height {
            0 => MinMax::of_values(&values[part]),
            _ => MinMax::of_entries(&self.levels[height - 1][part]),
        };

        let mut found = MinMax::EMPTY;
        let mut height = 0;
        loop {
            let whole_groups = range.start.div_ceil(FAN_OUT)..range.end / FAN_OUT;
            if whole_groups.is_empty() || height == self.levels.len() {
                return Some(read(height, range).joined(found));
            }

            let left_end = read(height, range.start..whole_groups.start * FAN_OUT);
            let right_end = read(height, whole_groups.end * FAN_OUT..range.end);
            found = left_end.joined(right_end).joined(found);

            range = whole_groups;
            height += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn extremes_match_a_scan(
            values in prop::collection::vec(-1e3..1e3_f64, 1..900),
            one_end in 0..900_usize,
            other_end in 0..900_usize,
        ) {
            let start = one_end.min(other_end).min(values.len());
            let end = one_end.max(other_end).min(values.len());

            let scanned = values[start..end].iter().copied().map(MinMax::of_value);
            let found = MinMaxTree::new(&values).query(&values, start..end);
            prop_assert_eq!(found, scanned.reduce(MinMax::joined));
        }
    }
}
