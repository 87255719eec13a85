//! Gives a log without times those that the user declares.

use super::{Clock, Counter, Ns, Source, Span, TIME_LIMIT, Timing, WarningKind};

impl Source {
    /// Whether a [`Timing`] means anything for it.
    pub fn takes_timing(&self) -> bool {
        self.assumed_interval.is_some() || (self.is_log() && self.clock == Clock::Unanchored)
    }

    pub fn retimed(&self, timing: Timing) -> Self {
        let (mut source, origin) = (self.clone(), self.bounds.start);
        let steps = self
            .assumed_interval
            .zip(timing.interval)
            .filter(|&(old, new)| old > 0 && new > 0);
        let ((old, new), start) = (
            steps.unwrap_or((1, 1)),
            timing.start.map_or(origin, |start| start.time.max(0)),
        );
        let time = |time: Ns| {
            let moved = i128::from(start)
                + (i128::from(time) - i128::from(origin)) * i128::from(new) / i128::from(old);
            moved.clamp(origin.min(0).into(), TIME_LIMIT.into()) as Ns
        };
        let span = |span: Span| Span::new(time(span.start), time(span.end));
        let counter = |counter: &Counter| {
            Counter::with_holds(
                counter.info.clone(),
                counter
                    .holds
                    .iter()
                    .map(span)
                    .zip(counter.values.iter().copied())
                    .collect(),
            )
        };
        source.counters = self.counters.iter().map(counter).collect();
        source.bounds = span(self.bounds);
        source.coverage.kept = self.coverage.kept.map(span);
        if let Some(extract) = &mut source.coverage.extract {
            extract.range = span(extract.range);
        }
        source
            .processes
            .iter_mut()
            .flat_map(|process| &mut process.seen)
            .for_each(|seen| seen.lifetime = span(seen.lifetime));
        source
            .observed
            .partitions
            .values_mut()
            .for_each(|partition| partition.span = span(partition.span));
        for server in source.observed.servers.values_mut() {
            server.lifetime = span(server.lifetime);
            server.caps.iter_mut().for_each(|cap| cap.0 = time(cap.0));
        }
        if let Some(start) = timing.start {
            source.clock = if start.is_utc {
                Clock::Utc { anchor: 0 }
            } else {
                Clock::Local
            };
            source.warnings.remove(WarningKind::NoAnchor);
        }
        if steps.is_some()
            || (timing.start.is_some() && self.assumed_interval >= Some(self.bounds.duration()))
        {
            source.resolution = steps.map_or(self.resolution, |(_, new)| new.min(super::HOUR));
            source.assumed_interval = steps.map(|(_, new)| new).or(self.assumed_interval);
            source.warnings.remove(WarningKind::AssumedInterval);
        }
        source
    }
}
