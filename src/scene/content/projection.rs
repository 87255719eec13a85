//! A process's ranges, each drawn over the time of the work that it launched.

use crate::model::EventRef;
use crate::scene::canvas::Canvas;
use crate::scene::data::Scene;
use crate::scene::dense::{ColumnColors, draw_intervals};
use crate::scene::lanes::{Lane, TrackRows};
use crate::scene::named_bar::{CORNER_RADIUS, NamedBar, shade_of};
use crate::scene::paint::{Color, Rect, Stroke};

pub fn draw_projection(canvas: &mut Canvas, scene: &Scene, lane: &Lane, plot: Rect) {
    let owner = scene.owner_of(lane);
    let (Some(process), Some(projection)) = (owner.process(), owner.projection()) else {
        return;
    };

    let theme = canvas.theme;
    let color = theme.range.mixed(canvas.color_of(process), 0.15);
    let offset = scene.timeline().offset(process.source());

    let rows = TrackRows::of(lane, &projection.rows);
    let in_sight = plot.within(scene.regions.lanes());

    for row in rows.row_at(plot, in_sight.top)..=rows.row_at(plot, in_sight.bottom) {
        let draw_bar = |canvas: &mut Canvas, position: usize, rect: Rect| {
            let range = projection.range_at(row, position);
            draw_range(
                canvas,
                scene,
                range,
                rect.with_right(rect.right - 1.0),
                color,
            );
        };

        let spans = projection.rows[row].spans();
        let colors = ColumnColors::Same(color.mixed(theme.weak, 0.5));
        draw_intervals(
            canvas,
            spans,
            offset,
            rows.rect(plot, row),
            colors,
            draw_bar,
        );
    }
}

fn draw_range(canvas: &mut Canvas, scene: &Scene, range: EventRef, rect: Rect, color: Color) {
    let theme = canvas.theme;
    let name = scene.timeline().event(range).short_name();
    let fill = color.mixed(theme.canvas, shade_of(name));

    let bar = NamedBar {
        rect,
        fill,
        name,
        ink: fill.ink(),
        is_bold: false,
    };
    bar.draw(canvas.list, scene.plot());

    if scene.marks.selected == Some(range) {
        canvas
            .list
            .outline(rect, CORNER_RADIUS, Stroke::solid(2.0, theme.text));
    }
}
