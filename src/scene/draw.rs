//! The draw list: a few kinds of shape, in points, painted in order.

use super::font;

pub type Point = [f32; 2];

/// sRGB with straight alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 4]);

impl Color {
    pub const fn hex(rgb: u32) -> Self {
        Self([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8, 255])
    }

    pub fn faded(self, opacity: f32) -> Self {
        let [red, green, blue, alpha] = self.0;
        Self([red, green, blue, (f32::from(alpha) * opacity + 0.5) as u8])
    }

    pub fn mixed(self, other: Self, share: f32) -> Self {
        Self(std::array::from_fn(|i| {
            (f32::from(self.0[i]) * (1.0 - share) + f32::from(other.0[i]) * share).round() as u8
        }))
    }

    /// Near-black or white, whichever reads better on this.
    pub fn ink(self) -> Self {
        let linear = |channel: usize| (f32::from(self.0[channel]) / 255.0).powf(2.2);
        let luminance = 0.2126 * linear(0) + 0.7152 * linear(1) + 0.0722 * linear(2);
        Self::hex(if luminance > 0.2 { 0x0e1116 } else { 0xffffff })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Rect {
    pub fn sized(left: f32, top: f32, width: f32, height: f32) -> Self {
        Self {
            left,
            top,
            right: left + width,
            bottom: top + height,
        }
    }

    pub fn width(self) -> f32 {
        self.right - self.left
    }

    pub fn height(self) -> f32 {
        self.bottom - self.top
    }

    pub fn middle(self) -> f32 {
        (self.top + self.bottom) / 2.0
    }

    pub fn contains(self, [x, y]: Point) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }

    /// The part inside `outer`, which may be empty.
    pub fn within(self, outer: Self) -> Self {
        let (left, top) = (self.left.max(outer.left), self.top.max(outer.top));
        Self {
            left,
            top,
            right: self.right.min(outer.right).max(left),
            bottom: self.bottom.min(outer.bottom).max(top),
        }
    }

    pub fn inset(self, x: f32, y: f32) -> Self {
        Self {
            left: self.left + x,
            top: self.top + y,
            right: self.right - x,
            bottom: self.bottom - y,
        }
    }

    pub fn split_top(self, height: f32) -> (Self, Self) {
        let cut = (self.top + height).min(self.bottom);
        (
            Self {
                bottom: cut,
                ..self
            },
            Self { top: cut, ..self },
        )
    }

    /// The height at which a plot from 0 at the bottom to 1 at the top has `fraction`.
    pub fn y_at(self, fraction: f32) -> f32 {
        self.bottom - fraction * self.height()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub width: f32,
    pub color: Color,
    pub is_dashed: bool,
}

impl Stroke {
    /// The lengths of a dash and of a gap.
    pub const DASHES: [f32; 2] = [5.0, 3.0];

    pub fn solid(width: f32, color: Color) -> Self {
        Self {
            width,
            color,
            is_dashed: false,
        }
    }

    pub fn dashed(width: f32, color: Color) -> Self {
        Self {
            width,
            color,
            is_dashed: true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Align {
    Left,
    Center,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextStyle {
    pub size: f32,
    pub color: Color,
    pub is_bold: bool,
    pub align: Align,
}

impl TextStyle {
    pub fn new(size: f32, color: Color) -> Self {
        Self {
            size,
            color,
            is_bold: false,
            align: Align::Left,
        }
    }

    pub fn bold(self) -> Self {
        Self {
            is_bold: true,
            ..self
        }
    }

    pub fn aligned(self, align: Align) -> Self {
        Self { align, ..self }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// Limits all that follows, until the next one.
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

    /// Fills one pixel column, widening the shape before it where that looks the same.
    pub fn column(&mut self, rect: Rect, color: Color) {
        if let Some(Shape::Fill {
            rect: last,
            radius: 0.0,
            color: last_color,
        }) = self.shapes.last_mut()
            && (last.right, last.top, last.bottom, *last_color)
                == (rect.left, rect.top, rect.bottom, color)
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
        self.shapes.push(Shape::Line {
            points: [from, to],
            stroke,
        });
    }

    pub fn triangle(&mut self, points: [Point; 3], color: Color) {
        self.shapes.push(Shape::Triangle { points, color });
    }

    /// Diagonal lines, the mark of what is uncertain.
    pub fn hatch(&mut self, rect: Rect, color: Color) {
        const SPACING: f32 = 9.0;
        // Lines keep x + y at multiples of the spacing, so that they run on through neighbouring lanes.
        let lines = ((rect.left + rect.top) / SPACING).ceil() as i32
            ..((rect.right + rect.bottom) / SPACING).ceil() as i32;
        for sum in lines
            .filter(|_| rect.width() > 0.0)
            .map(|line| line as f32 * SPACING)
        {
            let (from, to) = (
                (sum - rect.bottom).max(rect.left),
                (sum - rect.top).min(rect.right),
            );
            self.line(
                [from, sum - from],
                [to, sum - to],
                Stroke::solid(1.0, color),
            );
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

    /// Text on a rounded plate that starts at `at`. Returns the plate.
    pub fn pill(
        &mut self,
        [x, y]: Point,
        text: &str,
        style: TextStyle,
        plate: Color,
        room: f32,
    ) -> Rect {
        let Some((text, width)) = font::fit(text, style, room - 2.0 * PILL_PADDING) else {
            return Rect::sized(x, y, 0.0, 0.0);
        };
        let rect = Rect::sized(x, y - 9.0, width + 2.0 * PILL_PADDING, 18.0);
        self.rounded(rect, 9.0, plate);
        self.shapes.push(Shape::Text {
            at: [x + rect.width() / 2.0, y],
            text,
            style: style.aligned(Align::Center),
        });
        rect
    }
}

const PILL_PADDING: f32 = 8.0;

pub fn pill_width(text: &str, style: TextStyle) -> f32 {
    font::width(text, style) + 2.0 * PILL_PADDING
}
