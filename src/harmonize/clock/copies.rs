//! Finds the sources that look like copies of earlier ones, without a look at their events.
//!
//! A folder may hold thousands of logs, so each is compared only with those that have its bounds,
//! or a series like its own.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use crate::model::{Counter, Source, Span};

/// Two logs that agree in this many samples are taken for one.
const FEWEST_TELLING_SAMPLES: usize = 8;

/// The sources so far, each list in the order in which they came.
#[derive(Default)]
pub struct EarlierSources<'a> {
    by_bounds: FxHashMap<Span, Vec<&'a Source>>,
    by_series: FxHashMap<u64, Vec<&'a Source>>,
}

impl<'a> EarlierSources<'a> {
    /// Returns an earlier one that seems to hold the same.
    pub fn add(&mut self, source: &'a Source) -> Option<&'a Source> {
        let mut original = None;

        if source.metadata.gpus.iter().any(|gpu| gpu.uuid.is_some()) {
            let alike = self.by_bounds.entry(source.bounds).or_default();
            original = alike
                .iter()
                .copied()
                .find(|it| has_same_setting(source, it));
            alike.push(source);
        }

        for counter in source.counters.iter().filter(|it| is_telling(it)) {
            let alike = self.by_series.entry(fingerprint(counter)).or_default();
            if alike.last().is_some_and(|&last| std::ptr::eq(last, source)) {
                continue;
            }

            let has_its_samples = |other: &&Source| has_only_samples_of(source, other);
            original = original.or_else(|| alike.iter().copied().find(has_its_samples));
            alike.push(source);
        }
        original
    }
}

/// A series that never changes, as of an idle GPU, is like many others.
fn is_telling(counter: &Counter) -> bool {
    let mut steps = counter.values.array_windows();
    counter.values.len() >= FEWEST_TELLING_SAMPLES && steps.any(|[value, next]| value != next)
}

fn fingerprint(counter: &Counter) -> u64 {
    let mut hasher = FxHasher::default();
    for value in &counter.values {
        value.to_bits().hash(&mut hasher);
    }
    hasher.finish()
}

fn has_only_samples_of(source: &Source, other: &Source) -> bool {
    let is_in_other = |counter: &Counter| {
        let mut theirs = other.counters.iter();
        theirs.any(|candidate| candidate.values == counter.values)
    };
    source.tracks.is_empty() && source.counters.iter().all(is_in_other)
}

/// Whether both have the same processes on the same GPUs over exactly the same time.
fn has_same_setting(source: &Source, other: &Source) -> bool {
    source.metadata.clock == other.metadata.clock
        && source.coverage.kept == other.coverage.kept
        && source.metadata.host == other.metadata.host
        && source.metadata.gpus == other.metadata.gpus
        && source.processes == other.processes
}
