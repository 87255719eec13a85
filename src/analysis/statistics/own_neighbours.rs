//! What a process's streams cost each other: each kernel's duration alone, against that beside each
//! other stream of the process, or beside each kernel on those streams.
//!
//! *Alone* and *beside* mean what they mean between processes. An execution during which another
//! process has work in flight counts for neither.

use rustc_hash::FxHashMap;

use super::neighbours::{ExecutionsByCompany, NeighbourCost, costs_of};
use super::streams::stream_overlaps;
use crate::analysis::activity::work_tracks;
use crate::analysis::durations::TimedEvent;
use crate::analysis::indexes::Analysis;
use crate::analysis::programs::Place;
use crate::harmonize::Timeline;
use crate::model::{EventKind, NameId, Ns, Span, TrackRef};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OwnNeighbourKind {
    Stream,
    Kernel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum OwnNeighbour {
    Stream(TrackRef),
    Kernel(NameId),
}

pub struct OwnCost {
    pub place: Place,
    pub cost: NeighbourCost<OwnNeighbour>,
}

/// The kernel and neighbour with the most time side by side come first.
pub fn own_neighbour_costs(
    analysis: &Analysis,
    range: Span,
    kind: OwnNeighbourKind,
) -> Vec<OwnCost> {
    let mut costs = Vec::new();
    for place in analysis.places() {
        for cost in costs_within(analysis, place, range, kind) {
            costs.push(OwnCost { place, cost });
        }
    }

    costs.sort_by_key(|own| -own.cost.beside.typical_total());
    costs
}

fn costs_within(
    analysis: &Analysis,
    place: Place,
    range: Span,
    kind: OwnNeighbourKind,
) -> Vec<NeighbourCost<OwnNeighbour>> {
    let timeline = &analysis.timeline;
    let gpu = &timeline.gpus[place.gpu];
    let range = timeline.within_extract_of(gpu, range);

    let overlap = analysis.stream_overlap(place);
    if overlap.covered(range) == 0 {
        return Vec::new();
    }

    let activity = &analysis.activity[place.gpu];
    let lost = gpu.lost_by_others(place.process);
    let disturbances = [&*activity.overlap, &activity.neighbour_turns, &lost];
    let tracks: Vec<_> = work_tracks(timeline, analysis.process(place)).collect();

    let meetings = stream_overlaps(timeline, &tracks, Span::ALL);
    let is_company_known = meetings.left_out.is_none();

    let mut by_type = FxHashMap::<_, ExecutionsByCompany<OwnNeighbour>>::default();
    for (&track, partners) in tracks.iter().zip(meetings.partners(tracks.len())) {
        timeline.for_each_event(track, range, |found| {
            let span = found.span;
            let event_type = timeline.source(track.source).event_type(found.type_id());
            let is_disturbed = disturbances.iter().any(|time| time.covered(span) > 0);
            if span.duration() == 0 || event_type.kind != EventKind::Kernel || is_disturbed {
                return;
            }

            let executions = by_type.entry(found.type_id()).or_default();
            let shared = overlap.covered(span);
            if shared == 0 {
                executions.alone.push(span.duration());
            } else if 2 * shared >= span.duration() {
                let others = partners.iter().map(|&other| tracks[other]);
                let execution = TimedEvent {
                    duration: span.duration(),
                    event: found.reference,
                };
                let company = company(timeline, others, span, kind);
                executions.add_beside(&company, is_company_known, execution);
            }
        });
    }
    costs_of(by_type)
}

/// The streams or kernels that are in flight for at least half of `span`.
fn company(
    timeline: &Timeline,
    tracks: impl Iterator<Item = TrackRef>,
    span: Span,
    kind: OwnNeighbourKind,
) -> Vec<OwnNeighbour> {
    let mut parts = Vec::new();
    for track in tracks {
        let source = timeline.source(track.source);

        timeline.for_each_event(track, span, |other| {
            let neighbour = match kind {
                OwnNeighbourKind::Stream => OwnNeighbour::Stream(track),
                OwnNeighbourKind::Kernel => {
                    OwnNeighbour::Kernel(source.event_type(other.type_id()).name)
                }
            };
            parts.push((neighbour, other.span.clipped(span)));
        });
    }
    parts.sort_unstable_by_key(|&(neighbour, part)| (neighbour, part.start));

    let mut company = Vec::new();
    for of_one in parts.chunk_by(|a, b| a.0 == b.0) {
        let mut covered = 0;
        let mut covered_until = Ns::MIN;
        for (_, part) in of_one {
            covered += (part.end - part.start.max(covered_until)).max(0);
            covered_until = covered_until.max(part.end);
        }

        if 2 * covered >= span.duration() {
            company.push(of_one[0].0);
        }
    }
    company
}
