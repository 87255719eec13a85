//! The upright scale of a lane that shows a value as height.

use super::paint::Rect;

const MARGIN_ABOVE: f32 = 7.0;
const MARGIN_BELOW: f32 = 3.0;

/// The one value that a scale names, beside the lane's title.
pub struct ScaleLabel {
    pub text: String,
    /// How high up the value lies, from 0 to 1.
    pub fraction: f32,
}

impl ScaleLabel {
    pub fn at_top(text: String) -> Self {
        Self {
            text,
            fraction: 1.0,
        }
    }
}

/// The part of a lane that its scale spans.
pub fn scaled_area(lane: Rect) -> Rect {
    lane.with_top(lane.top + MARGIN_ABOVE)
        .with_bottom(lane.bottom - MARGIN_BELOW)
}

/// The lane whose scale spans exactly `area`.
pub fn lane_around(area: Rect) -> Rect {
    area.with_top(area.top - MARGIN_ABOVE)
        .with_bottom(area.bottom + MARGIN_BELOW)
}
