//! The rule for a GPU whose clocks were held down.
//!
//! A recording has one series that says whether the GPU was throttled at all, and one for each
//! reason. A sample is 100 while that holds, and otherwise 0.

use super::facts::{FindingFacts, Throttled};
use super::finding::Finding;
use super::in_range::GpuInRange;
use crate::analysis::statistics::SampleFigures;
use crate::model::{CounterKind, CounterRef, Span};

const THROTTLED_PERCENT: f64 = 5.0;
const FEWEST_THROTTLED_SAMPLES: f64 = 3.0;

pub fn throttled(scope: &GpuInRange) -> Option<Finding> {
    let mut overall = None;
    let mut reasons = Vec::new();

    for (&counter, totals) in scope.gpu.counters.iter().zip(&scope.statistics.counters) {
        let info = &scope.timeline.counter(counter).info;
        let Some(figures) = totals.taken else {
            continue;
        };

        let shows_throttling = info.kind == CounterKind::Throttle && figures.max > 0.0;
        if !shows_throttling {
            continue;
        }

        if let Some(reason) = info.throttle_reason() {
            reasons.push(reason.to_owned());
        } else if overall.is_none() && is_often_throttled(figures) {
            overall = Some((counter, figures));
        }
    }

    let (counter, figures) = overall?;
    let facts = FindingFacts::Throttled(Throttled {
        percent_of_samples: figures.mean,
        sample_count: figures.samples,
        reasons,
    });
    Some(scope.finding(facts, throttled_span(scope, counter)?))
}

fn is_often_throttled(figures: SampleFigures) -> bool {
    let throttled_samples = (figures.mean / 100.0 * figures.samples as f64).round();
    figures.mean >= THROTTLED_PERCENT && throttled_samples >= FEWEST_THROTTLED_SAMPLES
}

/// From the first throttled sample in the range to the last.
fn throttled_span(scope: &GpuInRange, reference: CounterRef) -> Option<Span> {
    let counter = scope.timeline.counter(reference);
    let offset = scope.timeline.offset(reference.source);

    let samples = counter.holds.touching(scope.range.shifted(-offset));
    let throttled = samples.filter(|&sample| counter.values[sample] > 0.0);
    Span::hull_of(throttled.map(|sample| counter.holds.get(sample).shifted(offset)))
}
