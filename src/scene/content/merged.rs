//! All the work of a GPU or a process in one row, for a heading whose own lanes are out of sight.

use crate::scene::canvas::Canvas;
use crate::scene::dense::{ColumnColors, draw_intervals};
use crate::scene::owner::LaneOwner;
use crate::scene::paint::Rect;
use crate::scene::ribbon::draw_ribbon;

/// Where the work of a process lies in its heading.
pub fn merged_row(plot: Rect) -> Rect {
    plot.inset(0.0, 4.0)
}

pub fn draw_merged_activity(canvas: &mut Canvas, owner: LaneOwner, plot: Rect) {
    let Some(process_id) = owner.process_id else {
        draw_ribbon(canvas, owner, plot);
        return;
    };

    let gpu = owner.gpu();
    let work = owner.activity().presence(gpu, process_id);
    let color = canvas.color_of(&gpu.processes[process_id]);
    let fill_bar = |canvas: &mut Canvas, _, bar| canvas.list.fill(bar, color);
    draw_intervals(
        canvas,
        work,
        0,
        merged_row(plot),
        ColumnColors::Same(color),
        fill_bar,
    );
}
