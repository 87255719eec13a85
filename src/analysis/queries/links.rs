//! Ties a selected piece of GPU work to the call that launched it, and a selected call to its work.
//!
//! A graph launch starts many kernels, and a trace may have a kernel without its launch.

use crate::harmonize::Timeline;
use crate::model::{EventKind, EventRef, NO_CORRELATION, TrackKind, TrackRef};

#[derive(Debug, Default)]
pub struct Links {
    pub call: Option<EventRef>,
    /// In the order of their starts.
    pub launched: Vec<EventRef>,
}

/// Finds the call of a piece of GPU work, or all that a call launched.
pub fn links_of(timeline: &Timeline, selected: EventRef) -> Links {
    let event = timeline.event(selected);
    let kind = event.event_type.kind;
    if event.correlation == NO_CORRELATION {
        return Links::default();
    }

    if kind == EventKind::Call {
        Links {
            call: Some(selected),
            launched: correlated_events(timeline, selected, holds_gpu_work),
        }
    } else if kind.runs_on_gpu() {
        let calls = correlated_events(timeline, selected, holds_calls);
        Links {
            call: calls.first().copied(),
            launched: vec![selected],
        }
    } else {
        Links::default()
    }
}

fn holds_gpu_work(kind: TrackKind) -> bool {
    matches!(kind, TrackKind::Work(_) | TrackKind::Transfers(_))
}

fn holds_calls(kind: TrackKind) -> bool {
    matches!(kind, TrackKind::Calls { .. })
}

/// The events with the process and the correlation of `selected`, in the order of their starts.
fn correlated_events(
    timeline: &Timeline,
    selected: EventRef,
    is_searched: fn(TrackKind) -> bool,
) -> Vec<EventRef> {
    let event = timeline.event(selected);
    let source = selected.track.source;

    let mut found = Vec::new();
    for (id, track) in event.source.tracks.iter_enumerated() {
        if track.key.process != event.track.key.process || !is_searched(track.key.kind) {
            continue;
        }

        for (row_number, row) in track.rows().iter().enumerate() {
            for (position, correlation) in row.correlations().enumerate() {
                if correlation == event.correlation {
                    found.push(EventRef {
                        track: TrackRef { source, track: id },
                        row: row_number as u32,
                        index: position as u32,
                    });
                }
            }
        }
    }

    found.sort_by_key(|&other| timeline.event(other).span.start);
    found
}
