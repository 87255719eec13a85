//! What is sent: the open sources with their arrangement, whole or cut to a range.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::harmonize::{Sources, Timeline};
use crate::model::{
    Counter, Declarations, Intervals, LaneKey, LaneSettings, Row, SavedView, Source, Span, Track, TrackRef,
};

#[derive(Clone)]
pub struct Parcel {
    pub sources: Sources,
    pub declarations: Declarations,
    pub lanes: LaneSettings,
    pub view: Option<SavedView>,
}

impl Parcel {
    /// Events that reach into `range` are kept whole, so that their durations hold. Times stay what they were.
    pub fn cut_to(&mut self, range: Span, timeline: &Timeline) {
        let mut moved = FxHashMap::default();
        // A log's times must be the declared ones before it is cut.
        self.declarations.timings.clear();
        for (&id, source) in &mut self.sources {
            let Some(placed) = timeline.sources.get(&id) else { continue };
            *source = placed.source.clone();
            // Who was an MPS client in the range follows from the lines before it.
            if source.mps_records.is_empty() {
                let mut part = cut(source, range.shifted(-placed.alignment.offset));
                let track = |index: usize| LaneKey::Track(TrackRef { source: id, track: index as u32 });
                drop_empty(
                    &mut part.tracks,
                    |track| track.rows.is_empty(),
                    |old, new| _ = moved.insert(track(old), new.map(track)),
                );
                let counter = |index| LaneKey::Counter(id, index);
                drop_empty(
                    &mut part.counters,
                    |counter| counter.values.is_empty(),
                    |old, new| _ = moved.insert(counter(old), new.map(counter)),
                );
                *source = Arc::new(part);
            }
        }
        self.lanes.rename(|key| moved.get(&key).copied().unwrap_or(Some(key)));
        self.lanes.notes.retain(|note| timeline.span_of(note).is_some_and(|span| span.meets(range)));
        if let Some(view) = &mut self.view {
            view.visible = if view.visible.meets(range) && view.visible.duration() <= range.duration().saturating_mul(2)
            {
                view.visible
            } else {
                range
            };
            view.range = view.range.filter(|chosen| chosen.meets(range));
        }
    }
}

/// Tells `moved` each item's old and new index.
fn drop_empty<T>(items: &mut Vec<T>, is_empty: impl Fn(&T) -> bool, mut moved: impl FnMut(usize, Option<usize>)) {
    let (mut old, mut new) = (0.., 0..);
    items.retain(|item| {
        moved(old.next().unwrap_or(0), (!is_empty(item)).then(|| new.next()).flatten());
        !is_empty(item)
    });
}

fn cut(source: &Source, window: Span) -> Source {
    let row = |row: &Row| {
        let (kept, mut spans) = (row.spans.touching(window), Intervals::default());
        kept.clone().for_each(|index| spans.push(row.spans.get(index)));
        (!kept.is_empty()).then(|| Row {
            spans,
            types: row.types[kept.clone()].to_vec(),
            correlations: row.correlations[kept].to_vec(),
        })
    };
    let track = |track: &Track| Track { rows: track.rows.iter().filter_map(row).collect(), ..*track };
    let counter = |counter: &Counter| {
        let samples = counter.holds.touching(window).map(|index| (counter.holds.get(index), counter.values[index]));
        Counter::with_holds(counter.info.clone(), samples.collect())
    };
    let whole = source.covered_span();
    let [start, end] = [window.start, window.end].map(|time| time.clamp(whole.start, whole.end));
    let mut part =
        source.with_lanes(source.tracks.iter().map(track).collect(), source.counters.iter().map(counter).collect());
    part.coverage.kept = Some(Span::new(start, end));
    // A monitor's sighting of an MPS client is evidence for traces at other times too.
    if source.is_recording() || !source.is_log() {
        part.processes.iter_mut().for_each(|process| _ = process.seen.take_if(|seen| !seen.lifetime.meets(window)));
    }
    part
}
