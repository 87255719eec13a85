//! Ties GPU work to the call that launched it. A graph launch starts many kernels, and a kernel needs no launch.

use crate::harmonize::Timeline;
use crate::model::{EventKind, EventRef, TrackKind, TrackRef};

#[derive(Debug, Default)]
pub struct Links {
    pub call: Option<EventRef>,
    /// In order of start.
    pub launched: Vec<EventRef>,
}

/// For a piece of GPU work its call, and for a call all that it launched.
pub fn links_of(timeline: &Timeline, selected: EventRef) -> Links {
    let event = timeline.event(selected);
    let is_call = event.event_type.kind == EventKind::Call;
    if event.correlation == 0 || !(is_call || event.event_type.kind.runs_on_gpu()) {
        return Links::default();
    }
    let mut found = Vec::new();
    for (index, track) in
        event.source.tracks.iter().enumerate().filter(|(_, track)| track.key.process == event.track.key.process)
    {
        let is_other_side = match track.key.kind {
            TrackKind::Calls { .. } => !is_call,
            TrackKind::Work(_) | TrackKind::Transfers(_) => is_call,
            _ => false,
        };
        let reference = TrackRef { source: selected.track.source, track: index as u32 };
        for (row_index, row) in track.rows.iter().enumerate().filter(|_| is_other_side) {
            let same =
                row.correlations.iter().enumerate().filter(|&(_, &correlation)| correlation == event.correlation);
            found.extend(same.map(|(index, _)| EventRef {
                track: reference,
                row: row_index as u32,
                index: index as u32,
            }));
        }
    }
    found.sort_by_key(|&other| timeline.event(other).span.start);
    if is_call {
        Links { call: Some(selected), launched: found }
    } else {
        Links { call: found.first().copied(), launched: vec![selected] }
    }
}
