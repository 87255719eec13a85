//! What a lane shows to the right of its label, and its scale and reading.

mod losses;
mod membership;
mod merged;
mod notes;
mod presence;
mod projection;
mod ranks;
mod tracks;
mod workers;

pub use merged::merged_row;
pub use ranks::{draw_rank_names, rank_at, rank_lines};
pub use workers::task_legend;

use super::canvas::Canvas;
use super::counters;
use super::data::Scene;
use super::lanes::{Content, Fold, Lane};
use super::paint::Rect;
use super::scale::ScaleLabel;
use crate::model::Span;

/// Draws from back to front: the bands of a process, the lane's own data, and what data is missing.
pub fn draw_content(canvas: &mut Canvas, scene: &Scene, lane: &Lane, plot: Rect) {
    let owner = scene.owner_of(lane);
    let timeline = scene.timeline();

    if lane.content == Content::Process
        && let Some(worker) = owner.worker()
    {
        workers::draw_worker(canvas, worker, lane, plot);
        return;
    }

    if lane.content == Content::Fold(Fold::MinorLanes) {
        return;
    }

    if losses::needs_detail(owner, lane) {
        losses::draw_need_for_detail(canvas, plot);
        return;
    }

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

    losses::draw_losses(canvas, scene, lane, plot);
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
    if losses::needs_detail(owner, lane) {
        return None;
    }

    let forgotten_time = losses::forgotten_time(owner, lane);
    if losses::is_plot_or_counter(lane) && forgotten_time.is_some_and(|span| span.encloses(column))
    {
        return Some(losses::FORGOTTEN.into());
    }

    match lane.content {
        Content::Plot(kind) => (kind.reading)(owner, column),
        Content::Counter(id) | Content::Counters(Some(id)) => {
            Some(counters::sample_reading(scene.timeline(), id, column))
        }
        _ => None,
    }
}
