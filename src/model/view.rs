//! What part of the timeline is shown, and how the user has arranged and annotated the lanes.

use super::CounterId;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{GpuRef, Ns, ProcessKey, SourceId, Span, TIME_LIMIT, TrackRef};

/// Names a lane in a way that outlasts opening, closing and moving sources. A GPU goes by its first description,
/// or by `None` for the group of things on no known GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum LaneKey {
    Gpu(Option<GpuRef>),
    Sharing(Option<GpuRef>),
    Busy(Option<GpuRef>),
    Partition(Option<GpuRef>),
    Servers(Option<GpuRef>),
    Caps(Option<GpuRef>),
    Counters(Option<GpuRef>),
    Counter(SourceId, CounterId),
    Process(Option<GpuRef>, ProcessKey),
    Track(TrackRef),
    Notes,
    /// Any plot without a name above, by its number.
    Plot(u16, Option<GpuRef>, Option<ProcessKey>),
}

/// The user's words on a moment or a range. It is on a source's clock, and so moves with that source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub source: SourceId,
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LaneSettings {
    /// Lanes that the user opened (`false`) or closed (`true`).
    pub collapsed: BTreeMap<LaneKey, bool>,
    /// Overrides the default of lanes that are not in `collapsed`.
    pub all_collapsed: Option<bool>,
    /// In a short window, plots make room for the processes.
    pub is_compact: bool,
    pub hidden: BTreeSet<LaneKey>,
    pub pinned: Vec<LaneKey>,
    pub heights: BTreeMap<LaneKey, f32>,
    /// A process keeps its place in the palette for as long as the window is open.
    pub color_slots: BTreeMap<ProcessKey, usize>,
    pub notes: Vec<Note>,
}

impl LaneSettings {
    /// Drops what is set for a lane that gets no key.
    pub fn rename(&mut self, new_key: impl Fn(LaneKey) -> Option<LaneKey>) {
        self.collapsed = self
            .collapsed
            .iter()
            .filter_map(|(&key, &value)| Some((new_key(key)?, value)))
            .collect();
        self.heights = self
            .heights
            .iter()
            .filter_map(|(&key, &value)| Some((new_key(key)?, value)))
            .collect();
        self.hidden = self.hidden.iter().copied().filter_map(&new_key).collect();
        self.pinned = self.pinned.iter().copied().filter_map(&new_key).collect();
    }
}

/// The visible time, in fixed point with 32 fractional bits: whole nanoseconds would jerk at the deepest zoom, and
/// floats would jitter far from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Viewport {
    start: i128,
    length: i128,
}

const ONE_NS: i128 = 1 << 32;
const SHORTEST: i128 = 10 * ONE_NS;
const REACH: i128 = TIME_LIMIT as i128 * ONE_NS;

impl Viewport {
    pub fn new(span: Span) -> Self {
        Self::checked(
            i128::from(span.start) * ONE_NS,
            i128::from(span.duration()) * ONE_NS,
        )
    }

    /// Shows `span` in the middle, with `margin` times its length on each side.
    pub fn around(span: Span, margin: f64) -> Self {
        Self::new(span.padded(((span.duration() as f64 * margin) as Ns).max(5)))
    }

    /// Shows all of `span`, with a little room at the edges.
    pub fn fitted(span: Span) -> Self {
        Self::around(span, 0.015)
    }

    fn checked(start: i128, length: i128) -> Self {
        let length = length.clamp(SHORTEST, 2 * REACH);
        Self {
            start: start.clamp(-REACH, REACH - length),
            length,
        }
    }

    /// The whole nanoseconds that are at least partly visible.
    pub fn span(self) -> Span {
        Span::new(
            whole_ns(self.start),
            whole_ns(self.start + self.length + ONE_NS - 1),
        )
    }

    pub fn length_ns(self) -> f64 {
        self.length as f64 / ONE_NS as f64
    }

    /// Where a time lies, from 0 at the left edge to 1 at the right.
    pub fn fraction_of(self, time: Ns) -> f64 {
        (i128::from(time) * ONE_NS - self.start) as f64 / self.length as f64
    }

    pub fn time_at(self, fraction: f64) -> Ns {
        whole_ns(self.start + self.part(fraction))
    }

    fn part(self, fraction: f64) -> i128 {
        (self.length as f64 * fraction.clamp(-1e6, 1e6)) as i128
    }

    /// Magnifies by `factor`, keeping the time at `fraction` in place.
    pub fn zoomed(self, factor: f64, fraction: f64) -> Self {
        let resized = Self::checked(0, self.part(1.0 / factor));
        Self::checked(
            self.start + self.part(fraction) - resized.part(fraction),
            resized.length,
        )
    }

    pub fn panned(self, fraction: f64) -> Self {
        Self::checked(self.start + self.part(fraction), self.length)
    }

    pub fn centered_on(self, time: Ns) -> Self {
        Self::checked(i128::from(time) * ONE_NS - self.length / 2, self.length)
    }

    pub fn ending_at(self, time: Ns) -> Self {
        Self::checked(i128::from(time) * ONE_NS - self.length, self.length)
    }

    /// Keeps `bounds` from leaving the screen or shrinking to a speck.
    pub fn kept_near(self, bounds: Span) -> Self {
        let bounds = Self::new(bounds);
        let length = self.length.min(4 * bounds.length);
        let earliest = bounds.start - length + length / 20;
        Self::checked(
            self.start
                .clamp(earliest, bounds.start + bounds.length - length / 20),
            length,
        )
    }

    /// The time that a column covers in a view `pixels` wide: the power of two that makes it one to two pixels.
    ///
    /// Columns lie at its multiples. Neither panning nor zooming moves that grid, so the picture does not shimmer,
    /// and one frame after another looks up the same events, which are then in the processor's cache.
    pub fn column_length(self, pixels: f32) -> Ns {
        ((self.length_ns() / f64::from(pixels.max(4.0))).ceil() as u64).next_power_of_two() as Ns
    }

    /// The edges of the columns that cover the view.
    pub fn column_edges(self, pixels: f32) -> Vec<Ns> {
        let (step, span) = (self.column_length(pixels), self.span());
        (span.start.div_euclid(step)..=(span.end - 1).div_euclid(step) + 1)
            .map(|column| column * step)
            .collect()
    }
}

fn whole_ns(fixed: i128) -> Ns {
    (fixed >> 32).clamp(Ns::MIN.into(), Ns::MAX.into()) as Ns
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::HOUR;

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
        let view = Viewport::new(Span::new(-1_234, 98_765_432));
        let (before, after) = (
            view.column_edges(500.0),
            view.zoomed(1.2, 0.5).panned(0.0137).column_edges(500.0),
        );
        assert!(
            (251..=502).contains(&before.len())
                && before[0] <= -1_234
                && before[before.len() - 1] >= 98_765_432
        );
        assert!(before.windows(after.len()).any(|edges| edges == after));
    }
}
