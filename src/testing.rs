//! Shared by the unit tests.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::model::Span;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Spans within 0..240, some of them empty.
pub fn spans(most: usize) -> impl Strategy<Value = Vec<Span>> {
    prop::collection::vec(
        (0..200_i64, 0..40_i64).prop_map(|(start, length)| Span::new(start, start + length)),
        0..most,
    )
}
