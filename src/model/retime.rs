//! Gives a log the times that the user declares for it.
//!
//! A log without time stamps is read with an assumed interval between its rows, and a log without
//! dates has no place on the wall clock. A [`Timing`] stretches the first and moves either.

use super::counter::Counter;
use super::declarations::Timing;
use super::source::Source;
use super::time::{Clock, HOUR, Ns, Span, TIME_LIMIT};
use super::warning_kind::WarningKind;

const COARSEST_RESOLUTION: Ns = HOUR;

/// Turns the times that a log was read with into the declared ones.
struct Retiming {
    old_start: Ns,
    new_start: Ns,
    old_interval: Ns,
    new_interval: Ns,
}

impl Retiming {
    fn time(&self, time: Ns) -> Ns {
        let elapsed = i128::from(time) - i128::from(self.old_start);
        let stretched = elapsed * i128::from(self.new_interval) / i128::from(self.old_interval);
        let moved = i128::from(self.new_start) + stretched;

        let earliest = self.old_start.min(0);
        moved.clamp(earliest.into(), TIME_LIMIT.into()) as Ns
    }

    fn span(&self, span: Span) -> Span {
        Span::new(self.time(span.start), self.time(span.end))
    }

    fn counter(&self, counter: &Counter) -> Counter {
        let held_values = counter.held_values();
        let moved = held_values.map(|(hold, value)| (self.span(hold), value));
        Counter::with_holds(counter.info.clone(), moved.collect())
    }

    fn apply_to(&self, source: &mut Source) {
        source.bounds = self.span(source.bounds);
        for counter in &mut source.counters {
            *counter = self.counter(counter);
        }

        if let Some(kept) = &mut source.coverage.kept {
            *kept = self.span(*kept);
        }
        if let Some(extract) = &mut source.coverage.extract {
            extract.range = self.span(extract.range);
        }

        for process in &mut source.processes {
            if let Some(seen) = &mut process.seen {
                seen.lifetime = self.span(seen.lifetime);
            }
        }
        for partition in source.metadata.observed.partitions.values_mut() {
            partition.span = self.span(partition.span);
        }
        for server in source.metadata.observed.servers.values_mut() {
            server.lifetime = self.span(server.lifetime);
            for (time, _) in &mut server.caps {
                *time = self.time(*time);
            }
        }
    }
}

impl Source {
    /// Whether a [`Timing`] means anything for it.
    pub fn takes_timing(&self) -> bool {
        let lacks_date = self.is_log() && self.metadata.clock == Clock::Unanchored;
        self.metadata.assumed_interval.is_some() || lacks_date
    }

    /// A copy with the declared times, and without the warnings that they answer.
    pub fn retimed(&self, timing: Timing) -> Self {
        let mut source = self.clone();
        let mut retiming = Retiming {
            old_start: self.bounds.start,
            new_start: self.bounds.start,
            old_interval: 1,
            new_interval: 1,
        };

        if let Some(assumed) = self.metadata.assumed_interval
            && let Some(declared) = timing.interval
            && assumed > 0
            && declared > 0
        {
            retiming.old_interval = assumed;
            retiming.new_interval = declared;
            source.metadata.resolution = declared.min(COARSEST_RESOLUTION);
            source.metadata.assumed_interval = Some(declared);
            source.warnings.remove(WarningKind::AssumedInterval);
        }

        if let Some(start) = timing.start {
            retiming.new_start = start.time.max(0);
            source.metadata.clock = if start.is_utc {
                Clock::Utc { anchor: 0 }
            } else {
                Clock::Local
            };
            source.warnings.remove(WarningKind::NoAnchor);

            // The start alone places a log that is no longer than one interval.
            if self.metadata.assumed_interval >= Some(self.bounds.duration()) {
                source.warnings.remove(WarningKind::AssumedInterval);
            }
        }

        retiming.apply_to(&mut source);
        source
    }
}
