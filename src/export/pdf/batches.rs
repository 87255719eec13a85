//! Gathers the columns of a dense lane by colour, so that each colour is painted as one shape.
//!
//! Viewers smooth the edges of each shape by itself, which leaves a pale seam between any two
//! columns. The order of rectangles may change only while none lies over another.

use crate::scene::{Color, Rect};

/// A column has far fewer parts. The limit keeps the work for each rectangle small.
const MOST_OPEN_RECTS: usize = 64;

#[derive(Default)]
pub struct Batches {
    by_color: Vec<Batch>,
    /// The left edge of the latest rectangle, and those that reach beyond that edge.
    left: f32,
    open: Vec<Rect>,
}

pub struct Batch {
    pub color: Color,
    pub rects: Vec<Rect>,
}

impl Batches {
    /// Whether `rect` is sure to lie over none of those that are gathered.
    pub fn can_take(&self, rect: Rect) -> bool {
        if self.by_color.is_empty() {
            return true;
        }

        let is_clear_of = |other: &Rect| {
            other.right <= rect.left || other.bottom <= rect.top || rect.bottom <= other.top
        };
        rect.left >= self.left
            && self.open.len() < MOST_OPEN_RECTS
            && self.open.iter().all(is_clear_of)
    }

    pub fn add(&mut self, rect: Rect, color: Color) {
        self.left = rect.left;
        self.open.retain(|other| other.right > rect.left);
        self.open.push(rect);

        match self.by_color.iter_mut().find(|batch| batch.color == color) {
            Some(batch) => batch.rects.push(rect),
            None => self.by_color.push(Batch {
                color,
                rects: vec![rect],
            }),
        }
    }

    pub fn take(&mut self) -> Vec<Batch> {
        std::mem::take(self).by_color
    }
}
