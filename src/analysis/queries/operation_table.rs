//! The rows of the tables of API calls and of copies: the figures of each name in each process.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::analysis::durations::{Distribution, TimedEvent};
use crate::analysis::indexes::Analysis;
use crate::analysis::programs::Place;
use crate::model::{Detail, EventRef, NameId, Ns, SECOND, Span, TrackKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperationKind {
    Calls,
    /// Memsets are among them.
    Copies,
}

/// `total` counts the parts inside the range. The other figures are of whole events.
#[derive(Clone, Debug)]
pub struct OperationRow {
    pub place: Place,
    pub total: Ns,
    /// Whether an end of the range cuts one of its events.
    pub is_clipped: bool,
    pub durations: Distribution,
    pub max: Ns,
    /// It gives the row its name.
    pub longest: EventRef,
    /// Absent where no event has a size.
    pub bytes: Option<u64>,
    /// Those bytes over the time of the events that moved them.
    pub bytes_per_second: Option<f64>,
    /// The part of `total` in which the process had a kernel in flight on that GPU.
    pub hidden: Ns,
}

#[derive(Default)]
struct Gathered {
    durations: Vec<Ns>,
    total: Ns,
    is_clipped: bool,
    hidden: Ns,
    longest: Option<TimedEvent>,
    bytes: Option<u64>,
    time_with_bytes: Ns,
}

/// The row with the largest total comes first.
pub fn operation_rows(analysis: &Analysis, range: Span, kind: OperationKind) -> Vec<OperationRow> {
    let mut rows = Vec::new();

    for place in analysis.places() {
        for gathered in gather(analysis, place, range, kind).into_values() {
            rows.extend(row_of(place, gathered));
        }
    }

    rows.sort_by_key(|row| (Reverse(row.total), row.longest));
    rows
}

fn gather(
    analysis: &Analysis,
    place: Place,
    range: Span,
    kind: OperationKind,
) -> BTreeMap<NameId, Gathered> {
    let timeline = &analysis.timeline;
    let range = timeline.within_extract_of(&timeline.gpus[place.gpu], range);
    let mut busy = analysis.activity[place.gpu].processes[place.process].cursor();
    let mut by_name = BTreeMap::<NameId, Gathered>::new();

    for &track in &analysis.process(place).tracks {
        let is_wanted = match timeline.track(track).key.kind {
            TrackKind::Calls { .. } => kind == OperationKind::Calls,
            TrackKind::Transfers(_) => kind == OperationKind::Copies,
            _ => false,
        };
        if !is_wanted {
            continue;
        }

        let source = timeline.source(track.source);
        timeline.for_each_event(track, range, |found| {
            let event_type = source.event_type(found.type_id());
            let duration = found.span.duration();
            let inside = found.span.clipped(range);

            let gathered = by_name.entry(event_type.name).or_default();
            gathered.durations.push(duration);
            gathered.is_clipped |= inside != found.span;
            gathered.total = gathered.total.saturating_add(inside.duration());
            gathered.hidden = gathered.hidden.saturating_add(busy.covered(inside));
            gathered.longest = gathered.longest.max(Some(TimedEvent {
                duration,
                event: found.reference,
            }));

            if let Detail::Bytes(bytes) = event_type.detail {
                gathered.bytes = Some(gathered.bytes.unwrap_or(0).saturating_add(bytes));
                gathered.time_with_bytes = gathered.time_with_bytes.saturating_add(duration);
            }
        });
    }
    by_name
}

fn row_of(place: Place, mut gathered: Gathered) -> Option<OperationRow> {
    let longest = gathered.longest?;
    let seconds = gathered.time_with_bytes as f64 / SECOND as f64;
    let timed_bytes = gathered.bytes.filter(|_| seconds > 0.0);

    Some(OperationRow {
        place,
        total: gathered.total,
        is_clipped: gathered.is_clipped,
        durations: Distribution::of(&mut gathered.durations)?,
        max: longest.duration,
        longest: longest.event,
        bytes: gathered.bytes,
        bytes_per_second: timed_bytes.map(|bytes| bytes as f64 / seconds),
        hidden: gathered.hidden,
    })
}
