//! Where the parts of the picture lie.
//!
//! ```text
//!            plot_left
//! ┌──────────┬───────────────────┐
//! │          │ overview          │
//! │  labels  │ ruler             │
//! │          │ pinned lanes      │
//! │          │ body, scrolling   │
//! └──────────┴───────────────────┘
//! ```

use super::lanes::Lanes;
use super::paint::Rect;

const OVERVIEW_HEIGHT: f32 = 34.0;
/// In a lower picture, the lanes need the room of the overview.
const LOWEST_WITH_OVERVIEW: f32 = 260.0;
pub const RULER_HEIGHT: f32 = 26.0;
/// The most of the lanes' height that the pinned ones may take.
pub const MOST_PINNED_SHARE: f32 = 0.6;
/// The most of the width that the labels may take.
const MOST_LABEL_SHARE: f32 = 0.6;

#[derive(Clone, Copy, Debug)]
pub struct Regions {
    pub whole: Rect,
    pub overview: Rect,
    pub ruler: Rect,
    pub pinned: Rect,
    pub body: Rect,
    pub plot_left: f32,
}

/// Whether the picture has a strip of the whole trace above its ruler.
#[derive(Clone, Copy)]
pub enum Overview {
    Shown,
    Absent,
}

impl Regions {
    pub fn new(whole: Rect, label_width: f32, lanes: &Lanes, overview: Overview) -> Self {
        let overview_height = match overview {
            Overview::Shown if whole.height() >= LOWEST_WITH_OVERVIEW => OVERVIEW_HEIGHT,
            Overview::Shown | Overview::Absent => 0.0,
        };
        let (overview, rest) = whole.split_top(overview_height);
        let (ruler, rest) = rest.split_top(RULER_HEIGHT);

        let pinned_height = lanes.pinned_height().min(MOST_PINNED_SHARE * rest.height());
        let (pinned, body) = rest.split_top(pinned_height);

        let label_width = label_width.min(MOST_LABEL_SHARE * whole.width());
        let plot_left = (whole.left + label_width).round();
        Self {
            whole,
            overview,
            ruler,
            pinned,
            body,
            plot_left,
        }
    }

    /// The part of `rect` in which x stands for time.
    pub fn plot_of(&self, rect: Rect) -> Rect {
        rect.with_left(self.plot_left)
    }

    pub fn labels_of(&self, rect: Rect) -> Rect {
        rect.with_right(self.plot_left)
    }

    /// Both the pinned lanes and the others.
    pub fn lanes(&self) -> Rect {
        self.body.with_top(self.pinned.top)
    }

    /// Where the pointer stands for a time: the ruler and the lanes, less their labels.
    pub fn time_area(&self) -> Rect {
        self.plot_of(self.body.with_top(self.ruler.top))
    }

    /// From 0 at the plot's left edge to 1 at its right.
    pub fn fraction_at(&self, x: f32) -> f64 {
        let width = self.plot_of(self.whole).width().max(1.0);
        f64::from(x - self.plot_left) / f64::from(width)
    }
}
