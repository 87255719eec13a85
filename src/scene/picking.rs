//! From a point on screen to the event there, and from an event to its row on screen.

use super::content::merged_row;
use super::data::{LanePlacement, Scene};
use super::lanes::{Content, Lane, TrackRows};
use super::paint::{Point, Rect};
use crate::analysis::Projection;
use crate::model::{EventRef, Intervals, Ns, Span, TrackRef};

/// How many points away from an event the pointer may be.
const REACH: f64 = 3.0;
/// How many points away from an edge a range's end is drawn to it.
const SNAP_REACH: f64 = 6.0;

pub struct RowPlacement {
    pub rect: Rect,
    /// The region in which the row is visible.
    pub clip: Rect,
}

/// The event under a point, or one too narrow to hit that is close by.
pub fn event_at(scene: &Scene, point: Point) -> Option<EventRef> {
    Some(bar_at(scene, point)?.event)
}

/// An event and the time of its bar, which for a projected range is not the event's own.
pub struct PickedBar {
    pub event: EventRef,
    pub span: Span,
}

pub fn bar_at(scene: &Scene, point: Point) -> Option<PickedBar> {
    let row = row_at(scene, point)?;
    let [x, _] = point;

    let time = scene.time_at(x).saturating_sub(row.offset);
    let position = nearest_event(row.spans, time, REACH * ns_per_point(scene))?;

    let event = match row.origin {
        RowOrigin::Track(track) => EventRef {
            track,
            row: row.index as u32,
            index: position as u32,
        },
        RowOrigin::Projection(projection) => projection.range_at(row.index, position),
    };
    Some(PickedBar {
        event,
        span: row.spans.get(position).shifted(row.offset),
    })
}

/// The time at a point, or the start or end of an event in the row there, if that is close by.
pub fn snapped_time_at(scene: &Scene, point: Point) -> Ns {
    let [x, _] = point;
    let time = scene.time_at(x);
    let Some(row) = row_at(scene, point) else {
        return time;
    };

    let first_later = row.spans.count_before(time.saturating_sub(row.offset));
    let mut edges = Vec::new();
    for position in first_later.saturating_sub(1)..row.spans.len().min(first_later + 1) {
        let span = row.spans.get(position).shifted(row.offset);
        edges.extend([span.start, span.end]);
    }

    let reach_ns = (SNAP_REACH * ns_per_point(scene)) as u64;
    let nearest = edges.into_iter().min_by_key(|edge| edge.abs_diff(time));
    nearest
        .filter(|edge| edge.abs_diff(time) <= reach_ns)
        .unwrap_or(time)
}

fn ns_per_point(scene: &Scene) -> f64 {
    scene.viewport.length_ns() / f64::from(scene.plot().width())
}

struct PickedRow<'a> {
    origin: RowOrigin<'a>,
    index: usize,
    spans: &'a Intervals,
    /// Moves the row's times to the timeline's clock.
    offset: Ns,
}

enum RowOrigin<'a> {
    Track(TrackRef),
    Projection(&'a Projection),
}

fn row_at<'a>(scene: &Scene<'a>, [x, y]: Point) -> Option<PickedRow<'a>> {
    if scene.timeline().is_overview() {
        return None;
    }

    if x < scene.regions.plot_left {
        return None;
    }

    let LanePlacement { lane, rect, .. } = scene.lane_at([x, y])?;
    let owner = scene.owner_of(lane);

    let (origin, rows, source) = match lane.content {
        Content::Track(track) => (
            RowOrigin::Track(track),
            scene.timeline().track(track).rows(),
            track.source,
        ),
        Content::Projection => {
            let projection = owner.projection()?;
            (
                RowOrigin::Projection(projection),
                &projection.rows[..],
                owner.process()?.source(),
            )
        }
        _ => return None,
    };

    let index = TrackRows::of(lane, rows).row_at(rect, y);
    Some(PickedRow {
        origin,
        index,
        spans: rows[index].spans(),
        offset: scene.timeline().offset(source),
    })
}

fn nearest_event(spans: &Intervals, time: Ns, reach_ns: f64) -> Option<usize> {
    let nearest = spans.nearest(time, reach_ns.ceil() as Ns)?;
    let start = spans.get(nearest).start;

    // An empty event at the start of another can be had by pointing at that start.
    if nearest > 0
        && spans.get(nearest - 1) == Span::new(start, start)
        && ((time - start) as f64) < reach_ns / 2.0
    {
        return Some(nearest - 1);
    }
    Some(nearest)
}

/// The row that shows an event, which may be scrolled out of sight.
pub fn row_of(scene: &Scene, event: EventRef) -> Option<RowPlacement> {
    let LanePlacement { lane, rect, clip } = scene.place(lane_of(scene, event)?);
    let plot = scene.regions.plot_of(rect);

    let rect = if lane.shows_merged_activity(scene.analysis) {
        merged_row(plot)
    } else {
        let rows = TrackRows::of(lane, scene.timeline().track(event.track).rows());
        rows.rect(plot, rows.last().min(event.row as usize))
    };
    Some(RowPlacement { rect, clip })
}

/// The lane that shows an event: its own, or else the collapsed heading above that.
fn lane_of<'a>(scene: &Scene<'a>, event: EventRef) -> Option<&'a Lane> {
    let is_own = |lane: &&Lane| lane.content == Content::Track(event.track);
    let stands_in = |lane: &&Lane| {
        let process = scene.process_of(lane);
        lane.shows_merged_activity(scene.analysis)
            && process.is_some_and(|process| process.tracks.contains(&event.track))
    };

    let own = scene.lanes.all().find(is_own);
    own.or_else(|| scene.lanes.all().find(stands_in))
}
