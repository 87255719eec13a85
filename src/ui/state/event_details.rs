//! What the inspector adds about the selected event, which takes a task to find.

use std::cmp::Reverse;

use indexmap::IndexMap;

use crate::analysis::Frame;
use crate::analysis::{
    Analysis, LaunchedByRange, Links, Matches, SimilarEvents, Tally, inputs_of, launched_by_range,
    links_of, similar_events, stack_of_call,
};
use crate::harmonize::Timeline;
use crate::model::{EventKind, EventRef};

pub struct EventDetails {
    pub links: Links,
    pub similar: SimilarEvents,
    /// Each key with its value.
    pub arguments: Vec<(String, String)>,
    /// The ranges that were open at its launch, from the innermost outwards.
    pub stack: Vec<StackEntry>,
    /// Only a range on a thread has this.
    pub launched: Option<Launched>,
}

pub struct StackEntry {
    pub frame: Frame,
    pub shapes: Option<String>,
}

/// The work that a range launched.
pub struct Launched {
    pub work: LaunchedByRange,
    /// The same events, ready to be drawn.
    pub highlighted: Matches,
    /// The name with the most time comes first.
    pub by_name: Vec<LaunchedName>,
}

pub struct LaunchedName {
    pub first: EventRef,
    pub tally: Tally,
}

impl EventDetails {
    pub fn new(analysis: &Analysis, event: EventRef) -> Self {
        let timeline = &analysis.timeline;
        let links = links_of(timeline, event);

        let is_call = timeline.event(event).event_type.kind == EventKind::Call;
        let call = if is_call { Some(event) } else { links.call };

        Self {
            links,
            similar: similar_events(timeline, event),
            arguments: arguments_of(timeline, event),
            stack: call
                .map(|call| stack_of(analysis, call))
                .unwrap_or_default(),
            launched: launched_by_range(analysis, event).map(|work| Launched::new(timeline, work)),
        }
    }

    /// A range that launched nothing leaves the streams as they are.
    pub fn highlighted(&self) -> Option<&Matches> {
        let launched = self.launched.as_ref()?;
        Some(&launched.highlighted).filter(|events| events.count > 0)
    }
}

impl Launched {
    fn new(timeline: &Timeline, work: LaunchedByRange) -> Self {
        let mut by_name = IndexMap::new();
        for &reference in &work.events {
            let event = timeline.event(reference);
            let entry = by_name
                .entry(event.event_type.name)
                .or_insert(LaunchedName {
                    first: reference,
                    tally: Tally::default(),
                });
            entry.tally.add(Tally::of_one(event.span.duration()));
        }

        let mut by_name: Vec<_> = by_name.into_values().collect();
        by_name.sort_by_key(|entry| Reverse(entry.tally.sum));

        Self {
            highlighted: Matches::of_events(timeline, &work.events),
            by_name,
            work,
        }
    }
}

fn arguments_of(timeline: &Timeline, reference: EventRef) -> Vec<(String, String)> {
    let event = timeline.event(reference);
    let mut reader = event.track.arguments().reader();

    let arguments = reader.list(event.arguments).iter();
    arguments
        .map(|argument| (argument.key.into(), argument.value.into()))
        .collect()
}

fn stack_of(analysis: &Analysis, call: EventRef) -> Vec<StackEntry> {
    let timeline = &analysis.timeline;

    let mut entries = Vec::new();
    for frame in stack_of_call(analysis, call).into_iter().rev() {
        let mut reader = timeline.track(frame.event.track).arguments().reader();
        let shapes = inputs_of(timeline, frame.event, &mut reader).shapes;
        entries.push(StackEntry { frame, shapes });
    }
    entries
}
