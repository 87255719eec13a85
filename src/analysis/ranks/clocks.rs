//! Infers how far the hosts' clocks differ, from collectives ending on all ranks at nearly one time.
//!
//! The correction of a clock is the median difference between the ends on it and on a clock that is
//! already placed. Its error is how far half of those differences lie from the median.

use std::collections::BTreeMap;

use super::job::Job;
use crate::analysis::durations::percentile;
use crate::harmonize::Timeline;
use crate::model::{ClockFit, MICROSECOND, Ns, SourceId};

const FEWEST_COLLECTIVES: usize = 3;

/// Rounding in a trace can make ends differ steadily by less than this, even on one clock.
const SMALLEST_CHANGE: Ns = MICROSECOND;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClockCorrection {
    pub source: SourceId,
    /// How much later it belongs than it lies now.
    pub change: Ns,
    /// The whole shift that puts it there.
    pub fit: ClockFit,
}

impl ClockCorrection {
    /// Whether the change is more than the ends of collectives scatter by anyway.
    pub fn is_significant(&self) -> bool {
        self.change.abs() > SMALLEST_CHANGE.max(2 * self.fit.error)
    }
}

/// Sources that name one host have one clock. Any other has its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum HostClock<'a> {
    Host(&'a str),
    Source(SourceId),
}

#[derive(Clone, Copy, Default)]
struct Estimate {
    change: Ns,
    error: Ns,
    collective_count: usize,
}

/// One for each source on another clock than the first rank's, where enough collectives tie it.
pub fn clock_corrections(timeline: &Timeline, job: &Job) -> Vec<ClockCorrection> {
    let first = job.ranks[0].place;
    let reference = timeline.gpus[first.gpu].processes[first.process].source();
    let reference = clock_of(timeline, reference);

    // A clock that shares no collective with the first is reached through others.
    let mut placed = BTreeMap::from([(reference, Estimate::default())]);
    loop {
        let next = estimates_from(timeline, job, &placed);
        if next.is_empty() {
            break;
        }
        placed.extend(next);
    }
    placed.remove(&reference);

    let mut corrections = Vec::new();
    for (&source, own) in &timeline.sources {
        if let Some(estimate) = placed.get(&clock_of(timeline, source)) {
            corrections.push(ClockCorrection {
                source,
                change: estimate.change,
                fit: ClockFit {
                    shift: own.alignment.shift.saturating_add(estimate.change),
                    error: estimate.error.max(own.source.metadata.resolution),
                    collective_count: estimate.collective_count,
                },
            });
        }
    }
    corrections
}

fn clock_of(timeline: &Timeline, source: SourceId) -> HostClock<'_> {
    match &timeline.source(source).metadata.host {
        Some(host) if !timeline.sources[&source].alignment.is_guess() => HostClock::Host(host),
        _ => HostClock::Source(source),
    }
}

/// Estimates for the clocks that share enough collectives with those that are placed.
fn estimates_from<'a>(
    timeline: &'a Timeline,
    job: &Job,
    placed: &BTreeMap<HostClock<'a>, Estimate>,
) -> BTreeMap<HostClock<'a>, Estimate> {
    let mut differences = BTreeMap::<HostClock, Vec<Ns>>::new();
    let mut inherited_error = 0;

    for collective in &job.collectives {
        let mut true_end = None;
        let mut unplaced_ends = BTreeMap::new();
        for member in &collective.members {
            let clock = clock_of(timeline, member.event.track.source);
            match placed.get(&clock) {
                Some(estimate) if true_end.is_none() => {
                    true_end = Some(member.span.end + estimate.change);
                    inherited_error = estimate.error.max(inherited_error);
                }
                Some(_) => {}
                None => drop(unplaced_ends.insert(clock, member.span.end)),
            }
        }

        if let Some(true_end) = true_end {
            for (clock, end) in unplaced_ends {
                differences.entry(clock).or_default().push(true_end - end);
            }
        }
    }

    let mut estimates = BTreeMap::new();
    for (clock, differences) in differences {
        if let Some(mut estimate) = estimate_from(differences) {
            estimate.error += inherited_error;
            estimates.insert(clock, estimate);
        }
    }
    estimates
}

fn estimate_from(mut differences: Vec<Ns>) -> Option<Estimate> {
    if differences.len() < FEWEST_COLLECTIVES {
        return None;
    }

    let change = percentile(&mut differences, 50)?;
    let mut deviations: Vec<_> = differences.iter().map(|it| (it - change).abs()).collect();
    Some(Estimate {
        change,
        error: percentile(&mut deviations, 50)?,
        collective_count: differences.len(),
    })
}
