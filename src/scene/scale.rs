//! The upright scale of a lane that shows a value as height.

use super::paint::Rect;

const MARGIN_ABOVE: f32 = 7.0;
const MARGIN_BELOW: f32 = 3.0;
const LOWEST_WITH_FULL_MARGINS: f32 = 56.0;
const LOWEST_BAND_WITH_MARGINS: f32 = 10.0;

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
    let share = (lane.height() / LOWEST_WITH_FULL_MARGINS).min(1.0);
    lane.with_top(lane.top + (share * MARGIN_ABOVE).round())
        .with_bottom(lane.bottom - (share * MARGIN_BELOW).round())
}

/// A lane less a `margin` above and below, which shrinks in a low lane.
pub fn band_area(lane: Rect, margin: f32) -> Rect {
    let most = ((lane.height() - LOWEST_BAND_WITH_MARGINS) / 3.0).floor();
    if most < 1.0 {
        return lane.with_bottom(lane.bottom - 1.0);
    }
    lane.inset(0.0, margin.min(most))
}
