//! The events and samples of one lane, while they wait for the block that will stand for them.

use super::envelope::Envelope;
use super::grid::Grid;
use crate::model::{Counter, Intervals, NEARBY_SAMPLES, Ns, Span, TIME_LIMIT, is_plausible};
use crate::store::chunk::{StoredCounter, StoredTrack};

pub struct WaitingTrack {
    /// It has no events.
    pub description: StoredTrack,
    pub spans: Vec<Span>,
    /// Of the events that were added since the last block.
    pub bounds: Option<Span>,
}

impl WaitingTrack {
    pub fn new(track: &StoredTrack) -> Self {
        Self {
            description: StoredTrack::new(track.key, None, None),
            spans: Vec::new(),
            bounds: None,
        }
    }

    /// Takes what lies after `from` of the track's events. Returns the bounds of those.
    pub fn add(&mut self, track: &StoredTrack, from: Ns) -> Option<Span> {
        let description = &mut self.description;
        description.priority = track.priority.or(description.priority);
        description.green_sms = track.green_sms.or(description.green_sms);

        let mut added_bounds: Option<Span> = None;
        for event in track.events.iter().filter(|it| it.span.is_plausible()) {
            // An event of no duration must still show.
            let end = event.span.end.max(event.span.start + 1).min(TIME_LIMIT);
            if end > from {
                self.spans.push(Span::new(event.span.start.max(from), end));
                added_bounds = Some(event.span.hull(added_bounds.unwrap_or(event.span)));
            }
        }

        self.bounds = Span::hull_of(self.bounds.into_iter().chain(added_bounds));
        added_bounds
    }

    pub fn count_ending_by(&self, time: Ns) -> usize {
        self.spans.iter().filter(|span| span.end <= time).count()
    }

    /// Gives the time before `end` with an event in flight. What lies after it waits on.
    pub fn take_before(&mut self, end: Ns) -> Intervals {
        let before = Span::new(Ns::MIN, end);
        let busy = Intervals::covering(self.spans.iter().map(|span| span.clipped(before)));

        self.spans.retain_mut(|span| {
            span.start = span.start.max(end);
            span.end > end
        });
        busy
    }
}

pub struct WaitingCounter {
    pub counter: StoredCounter,
    /// The last samples of earlier blocks, on which the holds of the next ones depend.
    earlier: Vec<(Span, f64)>,
}

impl WaitingCounter {
    pub fn new(counter: &StoredCounter) -> Self {
        Self {
            counter: counter.with_samples(counter.has_holds, Vec::new()),
            earlier: Vec::new(),
        }
    }

    /// Takes the samples from `from` on. Returns the bounds of those.
    pub fn add(&mut self, counter: &StoredCounter, from: Ns) -> Option<Span> {
        let samples = &mut self.counter.samples;
        let earlier_count = samples.len();

        let is_wanted = |(hold, _): &&(Span, f64)| {
            hold.start >= from && is_plausible(hold.start) && is_plausible(hold.end)
        };
        samples.extend(counter.samples.iter().filter(is_wanted));
        Span::hull_of(samples[earlier_count..].iter().map(|&(hold, _)| hold))
    }

    pub fn count_before(&self, time: Ns) -> usize {
        let samples = self.counter.samples.iter();
        samples.filter(|(hold, _)| hold.start < time).count()
    }

    /// Gives what a block keeps of the samples before `end`: their envelope, and if they have no
    /// holds, also the first and the last of them.
    pub fn take_before(&mut self, end: Ns, most_steps: usize) -> Vec<StoredCounter> {
        let is_due = |(hold, _): &mut (Span, f64)| hold.start < end;
        let mut taken: Vec<_> = self.counter.samples.extract_if(.., is_due).collect();
        taken.sort_by_key(|(hold, _)| hold.start);

        if self.counter.has_holds || taken.is_empty() {
            let extremes = extremes_of(&taken, most_steps);
            return vec![self.counter.with_samples(true, extremes)];
        }

        let extremes = extremes_of(&self.with_holds(&taken), most_steps);
        self.remember_last_of(&taken);
        if taken.len() > 2 * NEARBY_SAMPLES {
            taken.drain(NEARBY_SAMPLES..taken.len() - NEARBY_SAMPLES);
        }
        vec![
            self.counter.with_samples(true, extremes),
            self.counter.with_samples(false, taken),
        ]
    }

    /// The last earlier sample comes first, since only now is its hold known.
    fn with_holds(&self, taken: &[(Span, f64)]) -> Vec<(Span, f64)> {
        let samples = self.earlier.iter().chain(taken);
        let samples = samples.map(|&(moment, value)| (moment.start, value));
        let counter = Counter::from_samples(self.counter.info.clone(), samples);

        let from = self.earlier.last().map_or(Ns::MIN, |(last, _)| last.start);
        let held_values = counter.held_values();
        held_values.filter(|(hold, _)| hold.start >= from).collect()
    }

    fn remember_last_of(&mut self, taken: &[(Span, f64)]) {
        self.earlier.extend(taken);
        let surplus = self.earlier.len().saturating_sub(NEARBY_SAMPLES);
        self.earlier = self.earlier.split_off(surplus);
    }
}

fn extremes_of(held_values: &[(Span, f64)], most_steps: usize) -> Vec<(Span, f64)> {
    let Some(bounds) = Span::hull_of(held_values.iter().map(|&(hold, _)| hold)) else {
        return Vec::new();
    };

    let bounds = Span::new(bounds.start, bounds.end.min(TIME_LIMIT) + 1);
    let mut envelope = Envelope::new(Grid::covering(bounds, most_steps));
    for &(hold, value) in held_values.iter().filter(|(_, value)| value.is_finite()) {
        envelope.add(hold, value);
    }
    envelope.overlaid_values()
}
