//! A thin row for each rank of a job. The late rank is the one without red where the others have it.
//!
//! A row is too low for shares as heights, so each pixel column shows what fills most of it.

use crate::analysis::{Analysis, Rank};
use crate::model::Span;
use crate::scene::canvas::Canvas;
use crate::scene::data::{LanePlacement, Scene};
use crate::scene::lanes::{Content, Lane, TrackRows};
use crate::scene::look::{Look, Mark, NamedColor};
use crate::scene::paint::{Align, Point, Rect, TextStyle};
use crate::scene::pixel_text::shares_in_pixel;
use crate::scene::smoothing::smoothed_if_jagged;

const NAME_SIZE: f32 = 10.5;
const NAME_HEIGHT: f32 = 12.0;
const WIDEST_NAME: f32 = 130.0;
const SPACE_AFTER_NAME: f32 = 6.0;

/// How one rank spent a stretch of time, as shares of it.
#[derive(Clone, Copy)]
struct RankShares {
    compute: f32,
    /// Exposed communication, as far as it is not waiting.
    transfer: f32,
    /// Exposed communication in which another rank had yet to join.
    waiting: f32,
}

impl RankShares {
    fn new(compute: f32, exposed: f32, waiting: f32) -> Self {
        Self {
            compute,
            transfer: exposed - waiting,
            waiting,
        }
    }

    /// The position in [`rank_looks`] of what took most of the time.
    fn largest_part(self) -> usize {
        if self.waiting >= self.compute.max(self.transfer) {
            2
        } else {
            usize::from(self.transfer > self.compute)
        }
    }

    /// It is paler, in three steps, where the rank was idle for much of the time.
    fn opacity(self) -> f32 {
        let busy = self.compute + self.transfer + self.waiting;
        (3.0 * busy).ceil().min(3.0) / 3.0
    }
}

/// Compute, transfer and waiting.
fn rank_looks(canvas: &Canvas) -> [NamedColor; 3] {
    [
        NamedColor {
            color: canvas.theme.any_kernel,
            name: "compute",
            meaning: "Any kernel that is no communication.",
        },
        NamedColor {
            color: canvas.communication_color(),
            name: "exposed communication",
            meaning: "No other kernel ran meanwhile.",
        },
        NamedColor {
            color: canvas.theme.error,
            name: "waiting for another rank",
            meaning: "The late rank is the one that has none of this.",
        },
    ]
}

pub fn draw_ranks(canvas: &mut Canvas, scene: &Scene, lane: &Lane, job: usize, plot: Rect) {
    if lane.is_collapsed() {
        return;
    }

    let ranks = &scene.analysis.jobs()[job].ranks;
    let rows = TrackRows::exactly(ranks.len());
    let in_sight = plot.within(scene.regions.lanes());

    let first = rows.row_at(plot, in_sight.top);
    let last = rows.row_at(plot, in_sight.bottom);
    for (row, rank) in (first..).zip(&ranks[first..=last]) {
        draw_rank(canvas, scene.analysis, rank, rows.rect(plot, row));
    }
}

fn draw_rank(canvas: &mut Canvas, analysis: &Analysis, rank: &Rank, row: Rect) {
    let axis = canvas.axis;
    let work = analysis.own_work(rank.place);

    let shares_of = |time| smoothed_if_jagged(axis.covered_shares(time, 0));
    let compute = shares_of(&work.compute);
    let exposed = shares_of(&work.exposed_communication);
    let waiting = shares_of(&rank.exposed_waiting);

    for lost in analysis.process(rank.place).lost.clipped(axis.span()) {
        canvas.list.hatch(axis.bar(lost, row), canvas.theme.weak);
        canvas.note_mark(Mark::Unknown);
    }

    let looks = rank_looks(canvas);
    let mut is_drawn = [false; 3];
    for column in 0..axis.column_count() {
        let shares = RankShares::new(compute[column], exposed[column], waiting[column]);
        let opacity = shares.opacity();
        if opacity > 0.0 {
            let part = shares.largest_part();
            is_drawn[part] = true;
            canvas.fill_column(
                column,
                row.top,
                row.bottom,
                looks[part].color.faded(opacity),
            );
        }
    }

    for (look, is_drawn) in looks.into_iter().zip(is_drawn) {
        if is_drawn {
            canvas.note(Look::Color(look));
        }
    }
}

/// Names as many of the rows as there is room for.
pub fn draw_rank_names(canvas: &mut Canvas, scene: &Scene, lane: &Lane, job: usize, rect: Rect) {
    if lane.is_collapsed() {
        return;
    }

    let ranks = &scene.analysis.jobs()[job].ranks;
    let rows = TrackRows::exactly(ranks.len());
    let fitting_count = (rect.height() / NAME_HEIGHT).max(1.0) as usize;
    let spacing = ranks.len().div_ceil(fitting_count).next_power_of_two();

    let style = TextStyle::new(NAME_SIZE, canvas.theme.weak).aligned(Align::Right);
    let right = scene.regions.plot_left - SPACE_AFTER_NAME;

    for (row, rank) in ranks.iter().enumerate().step_by(spacing) {
        let at = [right, rows.rect(rect, row).middle()];
        canvas
            .list
            .text(at, &scene.analysis.rank_name(rank), style, WIDEST_NAME);
    }
}

/// The rank whose row is under a point.
pub fn rank_at<'a>(scene: &Scene<'a>, [x, y]: Point) -> Option<&'a Rank> {
    let LanePlacement { lane, rect, .. } = scene.lane_at([x, y])?;
    let Content::Ranks(job) = lane.content else {
        return None;
    };
    if lane.is_collapsed() {
        return None;
    }

    let ranks = &scene.analysis.jobs()[job].ranks;
    Some(&ranks[TrackRows::exactly(ranks.len()).row_at(rect, y)])
}

/// The lines of the tooltip over one pixel column of a rank's row.
pub fn rank_lines(analysis: &Analysis, rank: &Rank, column: Span) -> Vec<String> {
    let work = analysis.own_work(rank.place);
    let waiting = rank.exposed_waiting.covered(column);

    let times = [
        (work.compute.covered(column), "compute"),
        (waiting, "waiting for another rank"),
        (
            work.exposed_communication.covered(column) - waiting,
            "exposed transfer",
        ),
    ];

    vec![
        analysis.place_title(rank.place),
        shares_in_pixel(times, column),
        "Click to go to its lanes.".into(),
    ]
}
