//! How a track's rows share the height of its lane.

use super::lane::{Content, Lane};
use crate::analysis::Analysis;
use crate::model::Row;
use crate::scene::paint::Rect;

/// The space above the first row and below the last.
const PADDING: f32 = 3.0;
pub const THINNEST_ROW: f32 = 3.0;

/// The rows that a lane shows of its track.
#[derive(Clone, Copy)]
pub struct TrackRows {
    count: usize,
}

impl TrackRows {
    /// Collapsed ranges show only their outermost level.
    pub fn of(lane: &Lane, rows: &[Row]) -> Self {
        let count = if lane.is_collapsed() { 1 } else { rows.len() };
        Self { count }
    }

    /// Nothing for a lane that shows no rows of events.
    pub fn shown_by(lane: &Lane, analysis: &Analysis) -> Option<Self> {
        let rows = match lane.content {
            Content::Track(track) => analysis.timeline.track(track).rows(),
            Content::Projection => &lane.owner(analysis).projection()?.rows,
            _ => return None,
        };
        Some(Self::of(lane, rows))
    }

    pub fn exactly(count: usize) -> Self {
        Self { count }
    }

    pub fn last(self) -> usize {
        self.count - 1
    }

    /// The height of a lane in which each row has `row_height`.
    pub fn lane_height(self, row_height: f32) -> f32 {
        self.count as f32 * row_height + 2.0 * PADDING
    }

    /// Where a row lies in its lane's `plot`. A gap of one point parts it from the next.
    pub fn rect(self, plot: Rect, row: usize) -> Rect {
        let height = (plot.height() - 2.0 * PADDING) / self.count as f32;
        let top = plot.top + PADDING + row as f32 * height;
        let bottom = (top + height).round() - 1.0;
        plot.with_top(top.round()).with_bottom(bottom)
    }

    /// The row at `y`, or the nearest.
    pub fn row_at(self, plot: Rect, y: f32) -> usize {
        let fraction = (y - plot.top - PADDING) / (plot.height() - 2.0 * PADDING);
        let row = (fraction * self.count as f32) as usize;
        row.min(self.last())
    }
}
