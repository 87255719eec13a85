//! Gathers the samples just outside a span.
//!
//! A recorded sample is held until the next, and whether a pause is a gap depends on the samples
//! around it. For a slow series among many kernels, those lie many chunks away. So each block of
//! the overview has its first and last samples, and a part takes the nearest from there.

use std::collections::BTreeMap;

use crate::model::{CounterId, NEARBY_SAMPLES, Span};
use crate::store::chunk::StoredCounter;

pub struct NearbySamples {
    span: Span,
    outside: BTreeMap<CounterId, StoredCounter>,
}

impl NearbySamples {
    pub fn around(span: Span) -> Self {
        Self {
            span,
            outside: BTreeMap::new(),
        }
    }

    /// Leaves the counter with the samples that are shown in the span.
    pub fn take_outside(&mut self, counter: &mut StoredCounter) {
        self.add(counter);
        counter.samples.retain(|(hold, _)| hold.touches(self.span));
    }

    /// Notes those of its samples that lie outside.
    pub fn add(&mut self, counter: &StoredCounter) {
        if counter.has_holds {
            return;
        }

        let known = self.outside.entry(counter.id);
        let known = known.or_insert_with(|| counter.with_samples(false, Vec::new()));
        let is_outside = |(moment, _): &&(Span, f64)| !self.span.contains(moment.start);
        known
            .samples
            .extend(counter.samples.iter().filter(is_outside));
    }

    /// For each counter, the few that are nearest on each side.
    pub fn into_nearest(self) -> Vec<StoredCounter> {
        let mut counters: Vec<_> = self.outside.into_values().collect();

        for StoredCounter { samples, .. } in &mut counters {
            // A sample may have come both from its chunk and from its block.
            samples.sort_by_key(|(moment, _)| moment.start);
            samples.dedup_by_key(|(moment, _)| moment.start);

            let earlier_count = samples.partition_point(|(it, _)| it.start < self.span.start);
            samples.truncate(earlier_count + NEARBY_SAMPLES);
            samples.drain(..earlier_count.saturating_sub(NEARBY_SAMPLES));
        }
        counters
    }
}
