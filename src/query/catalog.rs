//! Gives every event of the timeline one number, by counting through the rows of all tracks.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::{Analysis, Place};
use crate::harmonize::{GpuId, ProcessId, Timeline};
use crate::model::{CounterRef, EventRef, Row, Span, TrackRef};

pub struct Catalog {
    pub analysis: Arc<Analysis>,
    /// Only what touches it is in the tables.
    pub range: Span,
    /// In the order of their ids.
    pub rows: Vec<NumberedRow>,
    pub counters: Vec<OwnedCounter>,
    /// Where each track's first row lies in `rows`.
    first_rows: FxHashMap<TrackRef, usize>,
}

#[derive(Clone, Copy)]
pub struct NumberedRow {
    pub first_id: i64,
    pub track: TrackRef,
    pub row: u32,
    pub place: Place,
}

#[derive(Clone, Copy)]
pub struct OwnedCounter {
    pub counter: CounterRef,
    pub gpu: GpuId,
    pub process: Option<ProcessId>,
}

impl Catalog {
    pub fn new(analysis: Arc<Analysis>, range: Span) -> Self {
        let timeline = &analysis.timeline;
        let mut rows = Vec::new();
        let mut first_rows = FxHashMap::default();
        let mut first_id = 1;

        for place in analysis.places().chain(worker_places(timeline)) {
            for &track in &analysis.process(place).tracks {
                first_rows.insert(track, rows.len());

                for (events, row) in timeline.track(track).rows().iter().zip(0..) {
                    rows.push(NumberedRow {
                        first_id,
                        track,
                        row,
                        place,
                    });
                    first_id += events.len() as i64;
                }
            }
        }

        Self {
            range: timeline.within_extract(range),
            counters: counters_of(&analysis),
            analysis,
            rows,
            first_rows,
        }
    }

    pub fn events_of(&self, row: &NumberedRow) -> &Row {
        &self.analysis.timeline.track(row.track).rows()[row.row as usize]
    }

    pub fn id_of(&self, event: EventRef) -> Option<i64> {
        let row = self.first_rows.get(&event.track)? + event.row as usize;
        Some(self.rows[row].first_id + i64::from(event.index))
    }

    /// The event's row in `rows`, and its position in that row.
    pub fn locate(&self, id: i64) -> Option<(usize, usize)> {
        let begun_count = self.rows.partition_point(|row| row.first_id <= id);
        let row = begun_count.checked_sub(1)?;

        let position = usize::try_from(id - self.rows[row].first_id).ok()?;
        (position < self.events_of(&self.rows[row]).len()).then_some((row, position))
    }

    pub fn event_at(&self, row: usize, position: usize) -> EventRef {
        EventRef {
            track: self.rows[row].track,
            row: self.rows[row].row,
            index: position as u32,
        }
    }
}

/// HyperQueue's workers are no programs, but their tasks are among the ranges.
fn worker_places(timeline: &Timeline) -> Vec<Place> {
    let mut places = Vec::new();
    for (gpu, group) in timeline.gpus.iter_enumerated() {
        if group.holds_workers() {
            places.extend(group.processes.keys().map(|process| Place { gpu, process }));
        }
    }
    places
}

fn counters_of(analysis: &Analysis) -> Vec<OwnedCounter> {
    let mut counters = Vec::new();

    for (gpu, described) in analysis.timeline.gpus.iter_enumerated() {
        let mut add = |references: &[CounterRef], process| {
            for &counter in references {
                counters.push(OwnedCounter {
                    counter,
                    gpu,
                    process,
                });
            }
        };

        add(&described.counters, None);
        for (id, process) in described.processes.iter_enumerated() {
            add(&process.counters, Some(id));
        }
    }
    counters
}
