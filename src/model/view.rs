//! What part of the timeline is shown, and how the user has arranged the lanes.

use std::collections::{BTreeMap, BTreeSet};

use super::{GpuRef, Ns, ProcessKey, SourceId, Span, TIME_LIMIT, TrackRef};

/// Names a lane in a way that outlasts opening, closing and moving sources. A GPU goes by its first description,
/// or by `None` for the group of things on no known GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum LaneKey {
    Gpu(Option<GpuRef>),
    Sharing(Option<GpuRef>),
    Busy(Option<GpuRef>),
    Partition(Option<GpuRef>),
    Servers(Option<GpuRef>),
    Caps(Option<GpuRef>),
    Counters(Option<GpuRef>),
    Counter(SourceId, usize),
    Process(Option<GpuRef>, ProcessKey),
    Track(TrackRef),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LaneSettings {
    /// Lanes that the user opened (`false`) or closed (`true`).
    pub collapsed: BTreeMap<LaneKey, bool>,
    /// Overrides the default of lanes that are not in `collapsed`.
    pub all_collapsed: Option<bool>,
    pub hidden: BTreeSet<LaneKey>,
    pub pinned: Vec<LaneKey>,
    pub heights: BTreeMap<LaneKey, f32>,
    /// A process keeps its place in the palette for as long as the window is open.
    pub color_slots: BTreeMap<ProcessKey, usize>,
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
        Self::checked(i128::from(span.start) * ONE_NS, i128::from(span.duration()) * ONE_NS)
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
        Self { start: start.clamp(-REACH, REACH - length), length }
    }

    /// The whole nanoseconds that are at least partly visible.
    pub fn span(self) -> Span {
        Span::new(whole_ns(self.start), whole_ns(self.start + self.length + ONE_NS - 1))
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
        Self::checked(self.start + self.part(fraction) - resized.part(fraction), resized.length)
    }

    pub fn panned(self, fraction: f64) -> Self {
        Self::checked(self.start + self.part(fraction), self.length)
    }

    pub fn centered_on(self, time: Ns) -> Self {
        Self::checked(i128::from(time) * ONE_NS - self.length / 2, self.length)
    }

    /// Keeps `bounds` from leaving the screen or shrinking to a speck.
    pub fn kept_near(self, bounds: Span) -> Self {
        let bounds = Self::new(bounds);
        let length = self.length.min(4 * bounds.length);
        let earliest = bounds.start - length + length / 20;
        Self::checked(self.start.clamp(earliest, bounds.start + bounds.length - length / 20), length)
    }

    /// The edges of `count + 1` columns that cover the view, and how far left of it the first begins, in columns.
    /// They lie on a grid that panning does not move, so columns do not shimmer.
    pub fn column_edges(self, count: usize) -> (Vec<Ns>, f32) {
        let step = (self.length / count.max(1) as i128).max(1);
        let lead = self.start.rem_euclid(step);
        let edges = (0..count as i128 + 2).map(|column| whole_ns(self.start - lead + column * step));
        (edges.collect(), (lead as f64 / step as f64) as f32)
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
    fn panning_keeps_the_column_grid() {
        let view = Viewport::new(Span::new(1_234, 98_765_432));
        let (before, after) = (view.column_edges(500).0, view.panned(0.0137).column_edges(500).0);
        let shift = before.iter().position(|&edge| edge == after[0]).unwrap();
        assert_eq!(before[shift..], after[..after.len() - shift]);
    }
}
