//! The veil that leaves a kernel's bar hollow while its context was switched out.

use crate::analysis::SwitchedOut;
use crate::model::{Intervals, Ns};
use crate::scene::canvas::Canvas;
use crate::scene::look::Mark;
use crate::scene::owner::LaneOwner;
use crate::scene::paint::Rect;

/// The veil has this many heights, so that neighbouring columns can be joined.
const VEIL_HEIGHTS: f32 = 4.0;
/// This much of a bar stays above the veil, so that it still reads as one kernel.
const ABOVE_VEIL: f32 = 2.0;

/// The time in which a process's kernels stood still, if there is any.
pub fn switched_out_time(owner: LaneOwner<'_>) -> Option<&SwitchedOut> {
    let time = &owner.activity().switched_out[owner.process_id?];
    if time.is_empty() { None } else { Some(time) }
}

/// Where turns are too narrow to draw, the height is the share of the time switched out. `offset`
/// turns the times of `kernels` into the timeline's.
pub fn draw_veil(
    canvas: &mut Canvas,
    switched_out: &SwitchedOut,
    kernels: &Intervals,
    offset: Ns,
    row: Rect,
) {
    let axis = canvas.axis;
    let in_flight_shares = axis.covered_shares(kernels, offset);
    let switched_out_shares = axis.shares_by_totals(|time| switched_out.time_before(time));
    let area = row.with_top(row.top + ABOVE_VEIL);
    let color = canvas.theme.switched_out_veil();

    let mut is_drawn = false;
    for (column, &in_flight) in in_flight_shares.iter().enumerate() {
        let exact_share = switched_out_shares[column].min(in_flight);
        let share = (exact_share * VEIL_HEIGHTS).round() / VEIL_HEIGHTS;
        if share > 0.0 && in_flight > 0.5 {
            canvas.fill_column(column, area.y_at(share), area.bottom, color);
            is_drawn = true;
        }
    }
    if is_drawn {
        canvas.note_mark(Mark::SwitchedOut);
    }
}
