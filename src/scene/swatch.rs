//! The small picture beside each line of a legend.

use super::look::Mark;
use super::paint::{Color, DrawList, Rect, Stroke, Theme};

/// The columns of the swatch for narrow events, as shares of its height.
const COLUMN_SHARES: [f32; 6] = [0.25, 0.9, 1.0, 0.6, 0.2, 0.5];
const MANY_COLORS_COUNT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Swatch {
    Color(Color),
    /// Stands for the colours of more processes than a legend could list.
    ManyColors,
    Line(Color),
    Mark(Mark),
}

impl Swatch {
    pub fn draw(self, list: &mut DrawList, rect: Rect, theme: &Theme) {
        match self {
            Self::Color(color) => list.fill(rect, color),
            Self::ManyColors => {
                for slot in 0..MANY_COLORS_COUNT {
                    let strip = nth_strip(rect, slot, MANY_COLORS_COUNT);
                    list.fill(strip, theme.process_in_slot(slot));
                }
            }
            Self::Line(color) => list.line_across(rect, rect.middle(), Stroke::solid(1.5, color)),
            Self::Mark(mark) => draw_mark(list, mark, rect, theme),
        }
    }
}

/// A mark takes the colour of its process on the timeline, so here it is grey.
fn draw_mark(list: &mut DrawList, mark: Mark, rect: Rect, theme: &Theme) {
    let grey = theme.weak;
    let (upper, lower) = rect.split_top(rect.height() / 2.0);

    match mark {
        Mark::Unknown => list.close_hatch(rect, grey),
        Mark::SwitchedOut => {
            list.fill(rect, grey);
            let hollow = rect.inset(rect.width() / 4.0, 0.0).with_top(rect.top + 2.0);
            list.fill(hollow, theme.switched_out_veil());
        }
        Mark::AboveCap => {
            list.fill(upper, theme.above_cap.faded(0.7));
            list.fill(lower, grey.faded(0.7));
        }
        Mark::MayHaveLeft => list.dots(rect, rect.middle(), grey),
        Mark::Fault => {
            let apex = [(rect.left + rect.right) / 2.0, rect.top];
            let corners = [apex, [rect.right, rect.bottom], [rect.left, rect.bottom]];
            list.triangle(corners, theme.error);
        }
        Mark::Cap => list.outline(rect, 0.0, Stroke::dashed(1.0, grey)),
        Mark::Partition => list.outline(rect, 0.0, Stroke::solid(1.5, grey)),
        Mark::Client => list.fill(rect, grey.faded(0.25)),
        Mark::Demand => {
            list.fill(upper, grey.faded(0.25));
            list.fill(lower, grey.faded(0.7));
        }
        Mark::Graph => {
            list.rounded(rect, 2.0, grey.faded(0.45));
            list.outline(rect, 2.0, Stroke::solid(1.0, grey));
        }
        Mark::NarrowEvents => {
            for (position, share) in COLUMN_SHARES.into_iter().enumerate() {
                let column = nth_strip(rect, position, COLUMN_SHARES.len());
                list.fill(column.with_top(rect.y_at(share)), grey);
            }
        }
    }
}

fn nth_strip(rect: Rect, position: usize, count: usize) -> Rect {
    let width = rect.width() / count as f32;
    rect.strip_at(rect.left + position as f32 * width, width)
}
