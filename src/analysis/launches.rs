//! Ties GPU work to the call that launched it. A graph launch starts many kernels, and a kernel needs no launch.

use crate::harmonize::{Process, Timeline};
use crate::model::{EventKind, EventRef, ProcessKey, Span, TrackKind, TrackRef, search_from};

/// Finds a process's calls by correlation. A thread's calls come in that order as a rule, and then need no index.
#[derive(Default)]
pub struct Launches(Vec<CallRow>);

struct CallRow {
    track: TrackRef,
    row: usize,
    /// Its indexes by correlation, where that is not their own order.
    order: Option<Vec<u32>>,
}

impl Launches {
    pub(super) fn new(timeline: &Timeline, process: &Process) -> Self {
        let ProcessKey::Traced { source, process } = process.key else {
            return Self::default();
        };
        let mut rows = Vec::new();
        // Its CPU lanes are under one of its GPUs only, and launch for all.
        for (index, track) in timeline.source(source).tracks.iter_enumerated() {
            let is_ours = track.key.process == Some(process)
                && matches!(track.key.kind, TrackKind::Calls { .. });
            for (row, calls) in track.rows().iter().enumerate().filter(|_| is_ours) {
                let order = (!calls.correlations().is_sorted()).then(|| {
                    let mut order: Vec<_> = (0..calls.len() as u32).collect();
                    order.sort_by_key(|&call| calls.correlation(call as usize));
                    order
                });
                rows.push(CallRow {
                    track: TrackRef {
                        source,
                        track: index,
                    },
                    row,
                    order,
                });
            }
        }
        Self(rows)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives the call for a correlation, and of nested calls the outermost. It is quickest for ascending ones.
    pub fn finder<'a>(&'a self, timeline: &'a Timeline) -> impl FnMut(u32) -> Option<Span> + 'a {
        let place = |calls: &'a CallRow| {
            (
                &timeline.track(calls.track).rows()[calls.row],
                calls.order.as_deref(),
                timeline.offset(calls.track.source),
                0,
            )
        };
        let mut rows: Vec<_> = self.0.iter().map(place).collect();
        move |correlation| {
            rows.iter_mut()
                .filter(|_| correlation != 0)
                .find_map(|(row, order, offset, rank)| {
                    let (count, index_of) = (row.len(), |rank: usize| {
                        order.map_or(rank, |order| order[rank] as usize)
                    });
                    *rank = search_from(*rank, count, |rank| {
                        row.correlation(index_of(rank)) < correlation
                    });
                    let index = (*rank < count)
                        .then(|| index_of(*rank))
                        .filter(|&index| row.correlation(index) == correlation)?;
                    Some(row.span(index).shifted(*offset))
                })
        }
    }
}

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
    for (index, track) in event
        .source
        .tracks
        .iter_enumerated()
        .filter(|(_, track)| track.key.process == event.track.key.process)
    {
        let is_other_side = match track.key.kind {
            TrackKind::Calls { .. } => !is_call,
            TrackKind::Work(_) | TrackKind::Transfers(_) => is_call,
            _ => false,
        };
        let reference = TrackRef {
            source: selected.track.source,
            track: index,
        };
        for (row_index, row) in track.rows().iter().enumerate().filter(|_| is_other_side) {
            let same = row
                .correlations()
                .enumerate()
                .filter(|&(_, correlation)| correlation == event.correlation);
            found.extend(same.map(|(index, _)| EventRef {
                track: reference,
                row: row_index as u32,
                index: index as u32,
            }));
        }
    }
    found.sort_by_key(|&other| timeline.event(other).span.start);
    if is_call {
        Links {
            call: Some(selected),
            launched: found,
        }
    } else {
        Links {
            call: found.first().copied(),
            launched: vec![selected],
        }
    }
}
