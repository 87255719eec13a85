//! Points and rectangles, with y growing downwards.

pub type Point = [f32; 2];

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

    /// The y halfway between top and bottom.
    pub fn middle(self) -> f32 {
        (self.top + self.bottom) / 2.0
    }

    pub fn contains(self, [x, y]: Point) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }

    pub fn with_left(self, left: f32) -> Self {
        Self { left, ..self }
    }

    pub fn with_top(self, top: f32) -> Self {
        Self { top, ..self }
    }

    pub fn with_right(self, right: f32) -> Self {
        Self { right, ..self }
    }

    pub fn with_bottom(self, bottom: f32) -> Self {
        Self { bottom, ..self }
    }

    /// An upright strip as tall as this rectangle, which begins at `left`.
    pub fn strip_at(self, left: f32, width: f32) -> Self {
        self.with_left(left).with_right(left + width)
    }

    /// The part inside `outer`, which may be empty.
    pub fn within(self, outer: Self) -> Self {
        let left = self.left.max(outer.left);
        let top = self.top.max(outer.top);
        let right = self.right.min(outer.right).max(left);
        let bottom = self.bottom.min(outer.bottom).max(top);
        Self {
            left,
            top,
            right,
            bottom,
        }
    }

    /// Smaller by `x` at each side, and by `y` at top and bottom. Negative lengths enlarge it.
    pub fn inset(self, x: f32, y: f32) -> Self {
        Self {
            left: self.left + x,
            top: self.top + y,
            right: self.right - x,
            bottom: self.bottom - y,
        }
    }

    /// The uppermost part, of at most `height`.
    pub fn top_part(self, height: f32) -> Self {
        self.with_bottom((self.top + height).min(self.bottom))
    }

    /// The uppermost part, and the rest.
    pub fn split_top(self, height: f32) -> (Self, Self) {
        let upper = self.top_part(height);
        (upper, self.with_top(upper.bottom))
    }

    /// The y of `fraction`, on a scale from 0 at the bottom to 1 at the top.
    pub fn y_at(self, fraction: f32) -> f32 {
        self.bottom - fraction * self.height()
    }
}
