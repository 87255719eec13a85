//! Draws a row of intervals at any zoom, whether it has three in view or three million.
//!
//! If every short interval were widened to a pixel, a lane that is 5 % busy would look full. So
//! only an interval of a few points or more becomes a bar. The others are summed in each pixel
//! column, and the share of the column's time that they fill is shown as height:
//!
//! ```text
//! columns    |       |       |       |       |       |       |       |
//! intervals    █   █  ██ █ ██ █ █  ████████████████████████████     █
//!
//! drawn                           ┌────────────────────────────┐
//!                     ███████     │ a bar                      │
//!             ▄▄▄▄▄▄▄ ███████ ▄▄▄▄└────────────────────────────┘▁▁▁▁▁
//! ```
//!
//! Intervals never overlap, so a wide one can only be the first or the last in a column. Those two
//! are all that is looked at, and the work for a row follows its width.

use super::canvas::Canvas;
use super::color_stack::{STACK_SIZE, draw_stack, places_in};
use super::look::Mark;
use super::paint::{Color, Rect};
use super::smoothing::{own_or_neighbours, smoothed_if_jagged};
use crate::model::{Intervals, Ns, Span};
use std::ops::Range;

/// In points. A bar this wide has room for the gap that parts it from the next.
const NARROWEST_BAR: f64 = 3.0;
const LOWEST_COLUMN: f32 = 1.5;
/// Activity after this many empty points gets a faint line of full height. Without it a lone
/// short kernel would be a speck.
const LONELY_AFTER: f32 = 8.0;

pub enum ColumnColors<'a> {
    Same(Color),
    /// Gives the colour of the interval at a position.
    Each(&'a dyn Fn(usize) -> Color),
}

impl ColumnColors<'_> {
    fn stack(
        &self,
        intervals: &Intervals,
        positions: Range<usize>,
        column: Span,
    ) -> [Color; STACK_SIZE] {
        match self {
            Self::Same(color) => [*color; STACK_SIZE],
            Self::Each(color_of) if positions.len() == 1 => [color_of(positions.start); STACK_SIZE],
            Self::Each(color_of) => {
                let found = intervals.at_fractions(positions, column, places_in(column));
                found.map(color_of)
            }
        }
    }
}

/// Draws the narrow intervals as columns, and hands the position and place of each wide one to
/// `draw_bar`. `offset` moves the intervals to the timeline's clock.
pub fn draw_intervals(
    canvas: &mut Canvas,
    intervals: &Intervals,
    offset: Ns,
    row: Rect,
    colors: ColumnColors,
    mut draw_bar: impl FnMut(&mut Canvas, usize, Rect),
) {
    let axis = canvas.axis;
    let mut shortest_bar = ((NARROWEST_BAR * axis.ns_per_point()).ceil() as Ns).max(1);
    if axis.is_of_overview {
        shortest_bar = Ns::MAX;
    }

    let mut shares = vec![0.0; axis.column_count()];
    let mut stacks = vec![None; axis.column_count()];
    let mut last_bar = None;
    axis.for_each_column(intervals, offset, |mut column| {
        let mut narrow = column.touching.clone();
        let first_and_last = [column.touching.start, column.touching.end - 1];
        for position in first_and_last.into_iter().take(narrow.len()) {
            let span = intervals.get(position);
            if span.duration() < shortest_bar {
                continue;
            }

            column.shown -= span.clipped(column.span).duration();
            if position == narrow.start {
                narrow.start += 1;
            } else {
                narrow.end -= 1;
            }

            // A bar touches several columns, and is drawn in the first of them.
            if last_bar < Some(position) {
                last_bar = Some(position);
                draw_bar(canvas, position, axis.bar(span.shifted(offset), row));
            }
        }
        if !narrow.is_empty() {
            shares[column.index] = column.fraction();
            stacks[column.index] = Some(colors.stack(intervals, narrow, column.span));
        }
    });

    draw_columns(canvas, row, &smoothed_if_jagged(shares), &stacks);
}

/// The columns that have narrow intervals are those with a stack.
fn draw_columns(
    canvas: &mut Canvas,
    row: Rect,
    shares: &[f32],
    stacks: &[Option<[Color; STACK_SIZE]>],
) {
    let axis = canvas.axis;
    // A column is never under a nanosecond, which at the deepest zoom is too wide for a tick.
    let widest_column = if axis.is_of_overview {
        f32::INFINITY
    } else {
        NARROWEST_BAR as f32
    };

    let mut last_column_x = None;
    for (index, &share) in shares.iter().enumerate() {
        let has_intervals = stacks[index].is_some();
        if !has_intervals && share <= 0.0 {
            continue;
        }
        let Some(stack) = own_or_neighbours(stacks, index) else {
            continue;
        };

        let full = axis.column_rect(index, row.top, row.bottom);
        let mut height = share * row.height();
        if has_intervals {
            height = height.max(LOWEST_COLUMN.min(row.height()));

            let is_lonely = last_column_x.is_none_or(|x: f32| full.left - x > LONELY_AFTER);
            last_column_x = Some(full.right);
            if is_lonely && index > 0 {
                let line = full.strip_at(full.left, 1.0 / axis.pixels_per_point);
                canvas.list.fill(line, stack[0].faded(0.55));
            }
        }

        let top = axis.snap(row.bottom - height);
        let right = full.right.min(full.left + widest_column);
        draw_stack(canvas, full.with_top(top).with_right(right), stack);
    }

    if last_column_x.is_some() {
        canvas.note_mark(Mark::NarrowEvents);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{LaneSettings, Viewport};
    use crate::scene::axis::Axis;
    use crate::scene::look::Looks;
    use crate::scene::paint::{DrawList, Shape, Theme};

    const WIDTH: f32 = 500.0;
    const HEIGHT: f32 = 40.0;

    /// The shapes for `count` events that fill a twentieth of the time.
    fn one_in_twenty(count: Ns) -> Vec<Shape> {
        let mut intervals = Intervals::default();
        for event in 0..count {
            intervals.push(Span::new(event * 100, event * 100 + 5));
        }

        let row = Rect::sized(0.0, 0.0, WIDTH, HEIGHT);
        let mut list = DrawList::default();
        let mut canvas = Canvas {
            list: &mut list,
            axis: &Axis::new(Viewport::new(Span::new(0, count * 100)), row, 1.0, None),
            theme: &Theme::LIGHT,
            tells_processes_apart: true,
            settings: &LaneSettings::default(),
            looks: Looks::new(),
        };
        let fill_bar = |canvas: &mut Canvas, _, bar| canvas.list.fill(bar, Color::BLACK);
        draw_intervals(
            &mut canvas,
            &intervals,
            0,
            row,
            ColumnColors::Same(Color::BLACK),
            fill_bar,
        );
        list.shapes
    }

    /// The area that a shape fills, weighted by its opacity.
    fn ink(shape: &Shape) -> f32 {
        let Shape::Fill { rect, color, .. } = shape else {
            return 0.0;
        };
        let [.., alpha] = color.0;
        rect.width() * rect.height() * f32::from(alpha) / 255.0
    }

    #[test]
    fn a_lane_that_is_five_percent_busy_never_looks_full() {
        for count in [10, 50, 200, 1_000, 200_000] {
            let all_ink: f32 = one_in_twenty(count).iter().map(ink).sum();
            let share = all_ink / (WIDTH * HEIGHT);
            assert!((0.04..0.11).contains(&share), "{count} events fill {share}");
        }
    }

    #[test]
    fn shapes_follow_the_width_not_the_events() {
        assert!(one_in_twenty(200_000).len() <= 501);
    }
}
