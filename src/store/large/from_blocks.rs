//! Makes the events and samples of an overview, from the blocks of its source.

use std::collections::BTreeMap;

use rayon::prelude::*;
use typed_index_collections::TiVec;

use super::block::Block;
use crate::model::{
    Counter, CounterId, Detail, EventKind, EventType, NO_ARGUMENTS, NO_CORRELATION, Ns, Row,
    RowEvent, Source, Span, TrackKind,
};
use crate::store::assembler::Assembler;
use crate::store::overview::{Envelope, Grid, StepTimes, placeholder_spans};

/// Returns the longest of the stored steps that went into them.
pub fn add_placeholders(source: &mut Source, blocks: &[Block], grid: Grid, bounds: Span) -> Ns {
    let mut times = StepTimes::new(grid);
    let mut longest_step = 0;

    for series in blocks.iter().flat_map(|block| &block.figures.series) {
        if series.span().clipped(grid.span()).duration() > 0 {
            times.add(series);
            longest_step = longest_step.max(series.step);
        }
    }

    let spans_by_track = placeholder_spans(&times, &source.tracks, bounds);
    fill_with_placeholders(source, spans_by_track.raw);
    longest_step
}

/// `skeleton` knows the source's id for each stored counter.
pub fn counter_overviews(
    source: &Source,
    blocks: &[Block],
    skeleton: &Assembler,
    grid: Grid,
) -> TiVec<CounterId, Counter> {
    let mut envelopes = BTreeMap::new();
    for stored in blocks.iter().flat_map(|block| &block.envelopes) {
        let id = skeleton.counter_id(stored.id);
        let envelope = envelopes.entry(id).or_insert_with(|| Envelope::new(grid));
        for &(hold, value) in stored.samples.iter().filter(|(_, it)| it.is_finite()) {
            envelope.add(hold, value);
        }
    }

    let overview_of = |(position, counter): (usize, &Counter)| {
        let envelope = envelopes.get(&Some(CounterId::new(position)));
        let values = envelope.map(Envelope::successive_values);
        Counter::with_holds(counter.info.clone(), values.unwrap_or_default())
    };
    let counters = source.counters.raw.par_iter().enumerate();
    counters.map(overview_of).collect::<Vec<_>>().into()
}

fn fill_with_placeholders(source: &mut Source, spans_by_track: Vec<Vec<Span>>) {
    let name = source.names.intern("");

    for (track, spans) in source.tracks.iter_mut().zip(spans_by_track) {
        let type_id = source.event_types.push_and_get_key(EventType {
            kind: kind_of_events_in(track.key.kind),
            name,
            detail: Detail::None,
        });

        let mut row = Row::default();
        for span in spans {
            row.push(RowEvent {
                span,
                type_id,
                correlation: NO_CORRELATION,
                arguments: NO_ARGUMENTS,
            });
        }
        if !row.is_empty() {
            *track = track.with_rows(vec![row]);
        }
    }
}

fn kind_of_events_in(track: TrackKind) -> EventKind {
    match track {
        TrackKind::Work(_) => EventKind::Kernel,
        TrackKind::Transfers(_) => EventKind::Copy,
        TrackKind::Ranges { .. } => EventKind::Range,
        TrackKind::Calls { .. } => EventKind::Call,
        TrackKind::Turns { .. } => EventKind::Turn,
    }
}
