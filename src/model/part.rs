//! How much of a large source is in memory at once, and how it is cut into parts.
//!
//! A file can hold far more than fits in memory. Its source then has all its processes, tracks and
//! counters, under ids that never change, but only the records of one span of time. For a long
//! span these are not the true records but an overview of them.
//!
//! ```text
//! the file    ||| |||||| ||  |||||||| | ||||||||| ||| |||||| ||||
//! overview    ▄▄▄ ▆▆▆▆▆▆ ▂▂  ▇▇▇▇▇▇▇▇ ▁ ▇▇▇▇▇▇▇▇▇ ▄▄▄ ▆▆▆▆▆▆ ▅▅▅▅
//! detail                     [||||||| | ||||]
//! ```

use super::time::{Ns, Span};

/// How many events and samples are in memory at once, unless the user says otherwise. With their
/// analysis they take about a gibibyte.
pub const DEFAULT_MOST_RECORDS: u64 = 24_000_000;
/// The same for work that cannot be done in pieces, and is refused above it.
pub const MOST_RECORDS_AT_ONCE: u64 = 250_000_000;

const MOST_STEPS_IN_ALL_LANES: usize = 600_000;
const FEWEST_STEPS: usize = 64;

/// Within a step, placeholders last as long as the true events did, alone and together. Their
/// number, their order and their places in the step mean nothing.
#[derive(Clone, Copy, Debug)]
pub struct OverviewSteps {
    pub length: Ns,
    /// The longest step of the stored figures, which are spread evenly over any shorter ones.
    pub longest_stored: Ns,
}

impl OverviewSteps {
    /// An overview of many lanes gets fewer and longer steps, so that it is still soon made.
    pub fn most_for(lane_count: usize) -> usize {
        (MOST_STEPS_IN_ALL_LANES / lane_count.max(1)).max(FEWEST_STEPS)
    }
}

/// Cuts `span` into pieces of as many records as `most` allows. Only the records of one nanosecond
/// can make a larger piece.
pub fn cut_into_pieces(span: Span, most: u64, record_count: impl Fn(Span) -> u64) -> Vec<Span> {
    let mut pieces = Vec::new();
    let mut rest = span;

    while rest.duration() > 1 && record_count(rest) > most {
        let mut fitting_end = rest.start + 1;
        let mut excessive_end = rest.end;
        while fitting_end + 1 < excessive_end {
            let middle = fitting_end.midpoint(excessive_end);
            if record_count(Span::new(rest.start, middle)) <= most {
                fitting_end = middle;
            } else {
                excessive_end = middle;
            }
        }

        pieces.push(Span::new(rest.start, fitting_end));
        rest.start = fitting_end;
    }

    pieces.push(rest);
    pieces
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn pieces_join_up_and_are_as_full_as_they_may_be(
            starts in prop::collection::vec(-40..40_i64, 0..60),
            most in 1..9_u64,
        ) {
            let count = |span: Span| starts.iter().filter(|&&it| span.contains(it)).count() as u64;

            let pieces = cut_into_pieces(Span::ALL, most, count);

            prop_assert_eq!(Span::hull_of(pieces.iter().copied()), Some(Span::ALL));
            for piece in &pieces {
                prop_assert!(count(*piece) <= most || piece.duration() == 1);
            }
            for [piece, next] in pieces.array_windows() {
                prop_assert_eq!(piece.end, next.start);
                prop_assert!(count(Span::new(piece.start, piece.end + 1)) > most);
            }
        }
    }
}
