//! The draw list: a few kinds of shape, painted in order.

use super::color::Color;
use super::font;
use super::geometry::{Point, Rect};
use super::style::{Align, Stroke, TextStyle};

/// A pill is a line of text on a plate with round ends. This is half of its height.
pub const PILL_RADIUS: f32 = 9.0;
const PILL_PADDING: f32 = 8.0;
const HATCH_SPACING: f32 = 9.0;
const CLOSE_HATCH_SPACING: f32 = 5.0;
const DOT_SIZE: f32 = 2.0;
const DOT_SPACING: f32 = 6.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// Limits all shapes that follow, until the next clip.
    Clip(Rect),
    Fill {
        rect: Rect,
        radius: f32,
        color: Color,
    },
    Outline {
        rect: Rect,
        radius: f32,
        stroke: Stroke,
    },
    Line {
        points: [Point; 2],
        stroke: Stroke,
    },
    Triangle {
        points: [Point; 3],
        color: Color,
    },
    /// One printable line, centred vertically on `at`.
    Text {
        at: Point,
        text: String,
        style: TextStyle,
    },
}

#[derive(Default)]
pub struct DrawList {
    pub shapes: Vec<Shape>,
}

impl DrawList {
    /// Adds the shapes of the lists, in their order.
    pub fn extend(&mut self, lists: Vec<Self>) {
        // The room to spare is for the ruler and the marks, so that nothing is copied twice.
        let count: usize = lists.iter().map(|list| list.shapes.len()).sum();
        self.shapes.reserve(2 * count);

        for mut list in lists {
            self.shapes.append(&mut list.shapes);
        }
    }

    pub fn clip(&mut self, rect: Rect) {
        self.shapes.push(Shape::Clip(rect));
    }

    pub fn fill(&mut self, rect: Rect, color: Color) {
        self.rounded(rect, 0.0, color);
    }

    pub fn rounded(&mut self, rect: Rect, radius: f32, color: Color) {
        if rect.width() > 0.0 && rect.height() > 0.0 {
            self.shapes.push(Shape::Fill {
                rect,
                radius,
                color,
            });
        }
    }

    /// Fills one pixel column. Where it looks the same, the previous shape is widened instead.
    pub fn column(&mut self, rect: Rect, color: Color) {
        if let Some(Shape::Fill {
            rect: last,
            radius: 0.0,
            color: last_color,
        }) = self.shapes.last_mut()
            && last.right == rect.left
            && last.top == rect.top
            && last.bottom == rect.bottom
            && *last_color == color
        {
            last.right = rect.right;
        } else {
            self.fill(rect, color);
        }
    }

    pub fn outline(&mut self, rect: Rect, radius: f32, stroke: Stroke) {
        self.shapes.push(Shape::Outline {
            rect,
            radius,
            stroke,
        });
    }

    pub fn line(&mut self, from: Point, to: Point, stroke: Stroke) {
        let points = [from, to];
        self.shapes.push(Shape::Line { points, stroke });
    }

    /// A level line from one side of `rect` to the other.
    pub fn line_across(&mut self, rect: Rect, y: f32, stroke: Stroke) {
        self.line([rect.left, y], [rect.right, y], stroke);
    }

    pub fn triangle(&mut self, points: [Point; 3], color: Color) {
        self.shapes.push(Shape::Triangle { points, color });
    }

    /// Diagonal lines. They say that data is missing, and are used for nothing else.
    pub fn hatch(&mut self, rect: Rect, color: Color) {
        self.hatch_every(HATCH_SPACING, rect, color);
    }

    /// The same for an area as small as a swatch.
    pub fn close_hatch(&mut self, rect: Rect, color: Color) {
        self.hatch_every(CLOSE_HATCH_SPACING, rect, color);
    }

    fn hatch_every(&mut self, spacing: f32, rect: Rect, color: Color) {
        let has_width = rect.width() > 0.0;
        if !has_width {
            return;
        }

        // Along each line x + y is a multiple of the spacing, so that lines continue through
        // neighbouring lanes.
        let first = ((rect.left + rect.top) / spacing).ceil() as i32;
        let end = ((rect.right + rect.bottom) / spacing).ceil() as i32;
        let stroke = Stroke::solid(1.0, color);
        for line in first..end {
            let sum = line as f32 * spacing;
            let left = (sum - rect.bottom).max(rect.left);
            let right = (sum - rect.top).min(rect.right);
            self.line([left, sum - left], [right, sum - right], stroke);
        }
    }

    /// A level row of dots from one side of `rect` to the other.
    pub fn dots(&mut self, rect: Rect, y: f32, color: Color) {
        let count = (rect.width() / DOT_SPACING).ceil() as usize;
        for dot in 0..count {
            let left = (rect.left + dot as f32 * DOT_SPACING).round();
            let top = (y - DOT_SIZE / 2.0).round();
            self.fill(Rect::sized(left, top, DOT_SIZE, DOT_SIZE), color);
        }
    }

    /// Draws as much of `text` as fits in `room`, and returns the width used.
    pub fn text(&mut self, at: Point, text: &str, style: TextStyle, room: f32) -> f32 {
        let Some((text, width)) = font::fit(text, style, room) else {
            return 0.0;
        };

        self.shapes.push(Shape::Text { at, text, style });
        width
    }

    /// Draws text on a rounded plate whose left end is at `[x, y]`, and returns the plate.
    pub fn pill(
        &mut self,
        [x, y]: Point,
        text: &str,
        style: TextStyle,
        plate_color: Color,
        room: f32,
    ) -> Rect {
        let Some((text, text_width)) = font::fit(text, style, room - 2.0 * PILL_PADDING) else {
            return Rect::sized(x, y, 0.0, 0.0);
        };

        let width = text_width + 2.0 * PILL_PADDING;
        let plate = Rect::sized(x, y - PILL_RADIUS, width, 2.0 * PILL_RADIUS);
        self.rounded(plate, PILL_RADIUS, plate_color);
        self.shapes.push(Shape::Text {
            at: [x + plate.width() / 2.0, y],
            text,
            style: style.aligned(Align::Center),
        });
        plate
    }
}

/// The width of a pill that has room for all of `text`.
pub fn pill_width(text: &str, style: TextStyle) -> f32 {
    font::width(text, style) + 2.0 * PILL_PADDING
}
