//! From a point on screen to the event there, and from an event to its row on screen.

use super::content::merged_row;
use super::data::{LanePlacement, Scene};
use super::lanes::{Content, Lane, TrackRows};
use super::paint::{Point, Rect};
use crate::model::{EventRef, Intervals, Ns, Span};

/// How many points away from an event the pointer may be.
const REACH: f64 = 3.0;

pub struct RowPlacement {
    pub rect: Rect,
    /// The region in which the row is visible.
    pub clip: Rect,
}

/// The event under a point, or one too narrow to hit that is close by.
pub fn event_at(scene: &Scene, [x, y]: Point) -> Option<EventRef> {
    if x < scene.regions.plot_left {
        return None;
    }
    let LanePlacement { lane, rect, .. } = scene.lane_at([x, y])?;
    let Content::Track(reference) = lane.content else {
        return None;
    };

    let track = scene.timeline().track(reference);
    let plot = scene.regions.plot_of(rect);
    let row = TrackRows::of(lane, track).row_at(plot, y);

    let offset = scene.timeline().offset(reference.source);
    let time = scene.time_at(x).saturating_sub(offset);
    let reach_ns = REACH * scene.viewport.length_ns() / f64::from(plot.width());
    let position = nearest_event(track.rows()[row].spans(), time, reach_ns)?;

    Some(EventRef {
        track: reference,
        row: row as u32,
        index: position as u32,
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

    let rect = if lane.is_heading() {
        merged_row(plot)
    } else {
        let rows = TrackRows::of(lane, scene.timeline().track(event.track));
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
