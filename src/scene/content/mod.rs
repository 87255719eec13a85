//! What a lane shows to the right of its label, and its scale and reading.

mod hatching;
mod losses;
mod membership;
mod merged;
mod notes;
mod presence;
mod projection;
mod ranks;
mod switched_out;
mod tracks;
mod workers;

pub use merged::merged_row;
pub use ranks::{draw_rank_names, rank_at, rank_lines};

use super::canvas::Canvas;
use super::counters;
use super::data::Scene;
use super::lanes::{Content, Fold, Lane};
use super::look::{Explanation, Mark};
use super::paint::Rect;
use super::plots::is_above_cap;
use super::scale::ScaleLabel;
use crate::model::Span;

/// Draws from back to front: what data is missing, the bands of a process, and the lane's own data.
pub fn draw_content(canvas: &mut Canvas, scene: &Scene, lane: &Lane, plot: Rect) {
    let owner = scene.owner_of(lane);

    if lane.content == Content::Process
        && let Some(worker) = owner.worker()
    {
        workers::draw_worker(canvas, worker, lane, plot);
        return;
    }
    if lane.content == Content::Fold(Fold::MinorLanes) {
        return;
    }

    let gaps = losses::gaps_in(scene, lane, canvas.axis.span());
    let hatched = hatching::hatch_gaps(canvas, &gaps, plot);

    let first_shape = canvas.list.shapes.len();
    if !losses::needs_detail(owner, lane) {
        draw_data(canvas, scene, lane, plot);
    }
    // The names of events lie on their bars, which cover the hatching.
    if !matches!(lane.content, Content::Track(_) | Content::Projection) {
        hatching::plate_texts(canvas, first_shape, &hatched);
    }

    hatching::label_gaps(canvas, scene, lane, &gaps, plot);
}

fn draw_data(canvas: &mut Canvas, scene: &Scene, lane: &Lane, plot: Rect) {
    let owner = scene.owner_of(lane);
    let timeline = scene.timeline();

    membership::draw_membership(canvas, owner, lane, plot);
    if lane.content == Content::Process {
        presence::draw_presence(canvas, owner, plot);
    }

    match lane.content {
        Content::Gpu | Content::Process | Content::Fold(_) => {
            if lane.shows_merged_activity(scene.analysis) {
                merged::draw_merged_activity(canvas, owner, plot);
            }
        }
        Content::Plot(kind) => (kind.draw)(canvas, owner, plot),
        Content::Counters(None) => {}
        Content::Counters(Some(id)) => counters::draw_sparkline(canvas, timeline, id, plot),
        Content::Counter(id) => counters::draw_counter(canvas, timeline, id, plot),
        Content::Track(track) => tracks::draw_track(canvas, scene, lane, track, plot),
        Content::Projection => projection::draw_projection(canvas, scene, lane, plot),
        Content::Ranks(job) => ranks::draw_ranks(canvas, scene, lane, job, plot),
        Content::Notes => notes::draw_notes(canvas, timeline, plot),
    }
}

/// The mark in one pixel column of a lane, if it has one that needs explaining.
pub fn mark_at(scene: &Scene, lane: &Lane, column: Span) -> Option<Explanation> {
    let owner = scene.owner_of(lane);

    if let Some(gap) = losses::gaps_in(scene, lane, column).first() {
        return Some(gap.cause.explanation());
    }

    let unsure = membership::time_it_may_have_left(owner, lane);
    if unsure.is_some_and(|span| span.meets(column)) {
        return Some(Mark::MayHaveLeft.into());
    }

    let switched_out = switched_out::switched_out_time(owner);
    let has_kernels = lane.is_stream(scene.analysis) || lane.shows_merged_activity(scene.analysis);
    if has_kernels && switched_out.is_some_and(|time| time.covered(column) > 0) {
        return Some(Mark::SwitchedOut.into());
    }

    let is_demand = matches!(lane.content, Content::Plot(_)) && owner.is_process();
    (is_demand && is_above_cap(owner, column)).then(|| Mark::AboveCap.into())
}

pub fn scale_label(scene: &Scene, lane: &Lane) -> Option<ScaleLabel> {
    match lane.content {
        Content::Plot(kind) => (kind.scale)(scene.owner_of(lane)),
        Content::Counter(id) | Content::Counters(Some(id)) => {
            Some(counters::scale_label(scene.timeline().counter(id)))
        }
        _ => None,
    }
}

/// A lane's value in one pixel column.
pub fn reading(scene: &Scene, lane: &Lane, column: Span) -> Option<String> {
    let owner = scene.owner_of(lane);
    if !losses::has_reading(scene, lane, column) {
        return None;
    }

    match lane.content {
        Content::Plot(kind) => (kind.reading)(owner, column),
        Content::Counter(id) | Content::Counters(Some(id)) => {
            Some(counters::sample_reading(scene.timeline(), id, column))
        }
        _ => None,
    }
}
