//! The visible part of the timeline, and the grid of columns in which it is drawn.
//!
//! A view may be days or ten nanoseconds long, and lie decades from zero. Whole nanoseconds would
//! make it jerk at the deepest zoom, and floats would make it jitter far from zero. So its start
//! and length are in fixed point, with 32 fractional bits, and a time becomes a float only after
//! the view's start is subtracted.
//!
//! Dense lanes are drawn in columns. If the columns were the screen's pixels, each pan would move
//! events from one column to the next, and the picture would shimmer. So the columns lie on a grid
//! of time, at the multiples of a power of two, and the view slides over them:
//!
//! ```text
//! grid       0       64      128     192     256     320
//!            |-------|-------|-------|-------|-------|
//! view           [=======================]
//! panned            [=======================]            the same four columns
//! ```
//!
//! One frame after another then also looks up the same events, which stay in the processor's cache.

use serde::{Deserialize, Serialize};

use super::time::{Ns, Span, TIME_LIMIT};

/// Nanoseconds in fixed point.
type FixedNs = i128;

const FRACTION_BITS: u32 = 32;
const ONE_NS: FixedNs = 1 << FRACTION_BITS;

const SHORTEST_LENGTH: FixedNs = 10 * ONE_NS;
/// No edge of a view lies further from zero.
const FURTHEST_EDGE: FixedNs = TIME_LIMIT as FixedNs * ONE_NS;
/// A wild gesture counts as this many lengths of the view at most, so that nothing overflows.
const LARGEST_FRACTION: f64 = 1e6;

/// The least room on each side of a span that is shown, which gives even an instant a view.
const SMALLEST_MARGIN: Ns = 5;
/// The room on each side of a fitted span, as a share of its length.
const FITTED_MARGIN: f64 = 0.015;

/// A view that is kept near the data is at most this many times as long as the data.
const WIDEST_ZOOM: FixedNs = 4;
/// The data stays at least one part in this many of the view's length inside its edge.
const OVERLAP_PARTS: FixedNs = 20;

/// A narrower view gets the columns of one this wide.
const FEWEST_PIXELS: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Viewport {
    start: FixedNs,
    length: FixedNs,
}

impl Viewport {
    pub fn new(span: Span) -> Self {
        Self::within_limits(fixed(span.start), fixed(span.duration()))
    }

    /// Shows `span` in the middle, with `margin` times its length on each side.
    pub fn around(span: Span, margin: f64) -> Self {
        let room = (span.duration() as f64 * margin) as Ns;
        Self::new(span.padded(room.max(SMALLEST_MARGIN)))
    }

    /// Shows all of `span`, with a little room at the edges.
    pub fn fitted(span: Span) -> Self {
        Self::around(span, FITTED_MARGIN)
    }

    fn within_limits(start: FixedNs, length: FixedNs) -> Self {
        let length = length.clamp(SHORTEST_LENGTH, 2 * FURTHEST_EDGE);
        let start = start.clamp(-FURTHEST_EDGE, FURTHEST_EDGE - length);
        Self { start, length }
    }

    /// The whole nanoseconds that are at least partly visible.
    pub fn span(self) -> Span {
        let end = self.start + self.length;
        Span::new(rounded_down(self.start), rounded_up(end))
    }

    pub fn length_ns(self) -> f64 {
        self.length as f64 / ONE_NS as f64
    }

    /// Where a time lies, from 0 at the left edge to 1 at the right.
    pub fn fraction_of(self, time: Ns) -> f64 {
        (fixed(time) - self.start) as f64 / self.length as f64
    }

    /// The inverse of [`Self::fraction_of`].
    pub fn time_at(self, fraction: f64) -> Ns {
        rounded_down(self.start + self.length_times(fraction))
    }

    fn length_times(self, fraction: f64) -> FixedNs {
        let fraction = fraction.clamp(-LARGEST_FRACTION, LARGEST_FRACTION);
        (self.length as f64 * fraction) as FixedNs
    }

    /// Magnifies by `factor`, keeping the time at `fraction` in place.
    pub fn zoomed(self, factor: f64, fraction: f64) -> Self {
        let resized = Self::within_limits(0, self.length_times(1.0 / factor));
        let pivot = self.start + self.length_times(fraction);
        Self::within_limits(pivot - resized.length_times(fraction), resized.length)
    }

    /// Moves to later times by a fraction of the view's length.
    pub fn panned(self, fraction: f64) -> Self {
        Self::within_limits(self.start + self.length_times(fraction), self.length)
    }

    pub fn centered_on(self, time: Ns) -> Self {
        Self::within_limits(fixed(time) - self.length / 2, self.length)
    }

    pub fn ending_at(self, time: Ns) -> Self {
        Self::within_limits(fixed(time) - self.length, self.length)
    }

    /// Keeps `bounds` from leaving the screen or shrinking to a speck.
    pub fn kept_near(self, bounds: Span) -> Self {
        let bounds = Self::new(bounds);
        let length = self.length.min(WIDEST_ZOOM * bounds.length);

        let overlap = length / OVERLAP_PARTS;
        let earliest_start = bounds.start - length + overlap;
        let latest_start = bounds.start + bounds.length - overlap;
        Self::within_limits(self.start.clamp(earliest_start, latest_start), length)
    }

    /// The time that a column covers in a view `pixels` wide. It is the power of two that makes a
    /// column one to two pixels wide.
    pub fn column_length(self, pixels: f32) -> Ns {
        let pixel_length = self.length_ns() / f64::from(pixels.max(FEWEST_PIXELS));
        (pixel_length.ceil() as u64).next_power_of_two() as Ns
    }

    /// The edges of the columns that cover the view.
    pub fn column_edges(self, column_length: Ns) -> Vec<Ns> {
        let span = self.span();
        let first_column = span.start.div_euclid(column_length);
        let last_column = (span.end - 1).div_euclid(column_length);

        let edges = first_column..=last_column + 1;
        edges.map(|column| column * column_length).collect()
    }
}

#[inline]
fn fixed(time: Ns) -> FixedNs {
    FixedNs::from(time) * ONE_NS
}

fn rounded_down(time: FixedNs) -> Ns {
    (time >> FRACTION_BITS).clamp(Ns::MIN.into(), Ns::MAX.into()) as Ns
}

fn rounded_up(time: FixedNs) -> Ns {
    rounded_down(time + ONE_NS - 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::time::HOUR;

    #[test]
    fn zooming_from_hours_to_nanoseconds_holds_the_cursor_still() {
        let mut view = Viewport::new(Span::new(0, 12 * HOUR).shifted(400_000 * HOUR));
        let under_cursor = view.time_at(0.3);

        for _ in 0..400 {
            view = view.zoomed(1.1, 0.3);
            assert!((view.time_at(0.3) - under_cursor).abs() <= 1);
        }
        assert_eq!(view.length_ns(), 10.0);
    }

    #[test]
    fn panning_and_zooming_keep_the_column_grid() {
        let span = Span::new(-1_234, 98_765_432);
        let view = Viewport::new(span);

        let before = view.column_edges(view.column_length(500.0));
        assert!((251..=502).contains(&before.len()));
        assert!(before[0] <= span.start);
        assert!(before[before.len() - 1] >= span.end);

        let moved = view.zoomed(1.2, 0.5).panned(0.0137);
        let after = moved.column_edges(moved.column_length(500.0));
        assert!(before.windows(after.len()).any(|edges| edges == after));
    }
}
