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
        let mut totals = CounterTotals::default();
        totals.add(timeline, reference, range);
        statistics.push(totals.statistics());
    }
    statistics
}

/// The sums over one range, or over several that follow each other.
#[derive(Default)]
pub struct CounterTotals {
    taken: SampleSums,
    shown: SampleSums,
    /// The sum of each value times how long it is shown.
    area: f64,
    time_shown: Ns,
    /// The end of the last range.
    added_until: Option<Ns>,
}

impl CounterTotals {
    pub fn add(&mut self, timeline: &Timeline, reference: CounterRef, range: Span) {
        let counter = timeline.counter(reference);
        let range = range.shifted(-timeline.offset(reference.source));
        let taken = counter.holds.starting_in(range);
        let shown = counter.holds.touching(range);

        // A sample that reaches in from the range before is counted already.
        let goes_on = self.added_until.replace(range.end) == Some(range.start);
        let newly_shown = if goes_on { &taken } else { &shown };
        self.shown.add(counter, newly_shown.clone());
        self.taken.add(counter, taken);

        for sample in shown {
            let shown_for = counter.holds.get(sample).clipped(range).duration();
            self.area += counter.values[sample] * shown_for as f64;
            self.time_shown += shown_for;
        }
    }

    pub fn statistics(&self) -> CounterStatistics {
        let mut shown = self.shown.figures();

        // A lone snapshot is shown for no time at all.
        if let Some(figures) = &mut shown
            && self.time_shown > 0
        {
            figures.mean = (self.area / self.time_shown as f64).clamp(figures.min, figures.max);
        }
        CounterStatistics {
            taken: self.taken.figures(),
            shown,
        }
    }
}

#[derive(Default)]
struct SampleSums {
    count: u64,
    sum: f64,
    extremes: Option<(f64, f64)>,
}

impl SampleSums {
    fn add(&mut self, counter: &Counter, samples: Range<usize>) {
        let Some((min, max)) = counter.extremes(samples.clone()) else {
            return;
        };
        let (known_min, known_max) = self.extremes.unwrap_or((min, max));

        self.extremes = Some((known_min.min(min), known_max.max(max)));
        self.count += samples.len() as u64;
        self.sum += counter.values[samples].iter().sum::<f64>();
    }

    /// Each sample has the same weight.
    fn figures(&self) -> Option<SampleFigures> {
        let (min, max) = self.extremes?;
        Some(SampleFigures {
            samples: self.count,
            min,
            mean: (self.sum / self.count as f64).clamp(min, max),
            max,
        })
    }
}
