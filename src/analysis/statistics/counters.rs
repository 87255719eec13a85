//! The minimum, mean and maximum of a sampled series over a range of time.

use std::ops::Range;

use crate::harmonize::Timeline;
use crate::model::{Counter, CounterRef, Ns, Span};

#[derive(Clone, Copy, Debug)]
pub struct CounterStatistics {
    /// The figures of the samples that were taken in the range, each with the same weight.
    pub taken: Option<SampleFigures>,
    /// The figures of what the lane draws in the range, each sample weighted by how long it shows.
    pub shown: Option<SampleFigures>,
}

#[derive(Clone, Copy, Debug)]
pub struct SampleFigures {
    pub samples: u64,
    pub min: f64,
    pub mean: f64,
    pub max: f64,
}

pub fn counter_statistics(
    timeline: &Timeline,
    counters: &[CounterRef],
    range: Span,
) -> Vec<CounterStatistics> {
    let mut statistics = Vec::new();
    for &reference in counters {
        let counter = timeline.counter(reference);
        let on_own_clock = range.shifted(-timeline.offset(reference.source));
        statistics.push(CounterStatistics {
            taken: taken_in(counter, on_own_clock),
            shown: shown_in(counter, on_own_clock),
        });
    }
    statistics
}

fn taken_in(counter: &Counter, range: Span) -> Option<SampleFigures> {
    let samples = counter.holds.count_before(range.start)..counter.holds.count_before(range.end);
    evenly_weighted(counter, samples)
}

fn shown_in(counter: &Counter, range: Span) -> Option<SampleFigures> {
    let samples = counter.holds.touching(range);
    let mut figures = evenly_weighted(counter, samples.clone())?;

    let mut area = 0.0;
    let mut time: Ns = 0;
    for sample in samples {
        let shown_for = counter.holds.get(sample).clipped(range).duration();
        area += counter.values[sample] * shown_for as f64;
        time += shown_for;
    }

    // A lone snapshot is shown for no time at all.
    if time > 0 {
        figures.mean = (area / time as f64).clamp(figures.min, figures.max);
    }
    Some(figures)
}

fn evenly_weighted(counter: &Counter, samples: Range<usize>) -> Option<SampleFigures> {
    let (min, max) = counter.extremes(samples.clone())?;
    let sum: f64 = counter.values[samples.clone()].iter().sum();
    let mean = sum / samples.len() as f64;

    Some(SampleFigures {
        samples: samples.len() as u64,
        min,
        mean: mean.clamp(min, max),
        max,
    })
}
