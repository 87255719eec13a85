//! The height of a lane that can shrink and grow.
//!
//! One number, the stretch, sets the height of every lane. Each lane names its height at five
//! stretches, and between those the height is interpolated.

/// As tight, but collapsed processes are lower than a line of text.
pub const THIN: f32 = -3.0;
/// Every lane keeps one line for its name.
pub const TIGHT: f32 = -2.0;
/// Plots keep their scales and subtitles, and bars their names.
pub const SNUG: f32 = -1.0;
pub const USUAL: f32 = 0.0;
pub const TALL: f32 = 1.0;

/// A lane's height in points at each stretch from [`THIN`] to [`TALL`].
#[derive(Clone, Copy, Debug)]
pub struct Heights(pub [f32; 5]);

impl Heights {
    pub fn fixed(height: f32) -> Self {
        Self([height; 5])
    }

    /// In whole points.
    pub fn at(self, stretch: f32) -> f32 {
        let position = stretch.clamp(THIN, TALL) - THIN;
        let below = (position as usize).min(self.0.len() - 2);
        let share = position - below as f32;

        let height = self.0[below] + share * (self.0[below + 1] - self.0[below]);
        height.floor()
    }
}
