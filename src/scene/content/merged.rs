//! All the work of a GPU or a process in one row, for a heading whose own lanes are out of sight.

use super::switched_out::{draw_veil, switched_out_time};
use crate::scene::canvas::Canvas;
use crate::scene::dense::{ColumnColors, draw_intervals};
use crate::scene::owner::LaneOwner;
use crate::scene::paint::Rect;
use crate::scene::plots::draw_time_busy;
use crate::scene::ribbon::draw_ribbon;
use crate::scene::scale::band_area;

/// Where the work of a process lies in its heading.
pub fn merged_row(plot: Rect) -> Rect {
    band_area(plot, 4.0)
}

pub fn draw_merged_activity(canvas: &mut Canvas, owner: LaneOwner, plot: Rect) {
    let Some(process_id) = owner.process_id else {
        if owner.activity().has_work() {
            draw_ribbon(canvas, owner, plot);
        } else {
            draw_time_busy(canvas, owner, plot);
        }
        return;
    };

    let gpu = owner.gpu();
    let work = owner.activity().presence(gpu, process_id);
    let color = canvas.color_of(&gpu.processes[process_id]);
    if canvas.axis.shows_any(work, 0) {
        canvas.note_work_of(&gpu.processes[process_id]);
    }

    let fill_bar = |canvas: &mut Canvas, _, bar| canvas.list.fill(bar, color);
    draw_intervals(
        canvas,
        work,
        0,
        merged_row(plot),
        ColumnColors::Same(color),
        fill_bar,
    );

    if let Some(switched_out) = switched_out_time(owner) {
        draw_veil(canvas, switched_out, work, 0, merged_row(plot));
    }
}
