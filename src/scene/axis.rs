//! The time axis: time as x, and as a grid of pixel columns.
//!
//! A lane may have millions of events in view, and a frame has no time to visit them. So the view
//! is cut into columns of one to two pixels, and a lane asks only what is in each column.
//!
//! A column's length is a power of two, and its edges are multiples of that length. Panning and
//! zooming therefore do not move the edges in time, and a dense lane does not shimmer.
//!
//! For every edge, one search in [`Intervals`] gives the number of intervals that start before it,
//! and a running total gives the time covered before it. A column is the difference of its edges:
//!
//! ```text
//! edges            0       8       16      24      32
//! intervals        | ██ █  |     █████████████     |
//! started before   0       2       3       3       3
//! covered before   0       3       5       13      16
//!
//! column               0       1       2       3
//! touching           0..2    2..3    2..3    2..3
//! covered              3       2       8       3
//! ```

use std::ops::Range;

use super::paint::Rect;
use crate::model::{Intervals, Ns, OverviewSteps, Span, Viewport};

/// In widths of the view. Far-off times are held here, short of where floats get coarse.
const FARTHEST_OUTSIDE: f64 = 50.0;
/// How far a bar may reach beyond the plot, so that its corners and outline are out of sight.
const BAR_OVERHANG: f32 = 8.0;

pub struct Axis {
    viewport: Viewport,
    plot: Rect,
    pub pixels_per_point: f32,
    /// Column `n` covers the time from `edges[n]` to `edges[n + 1]`.
    edges: Vec<Ns>,
    edge_xs: Vec<f32>,
    /// Whether the intervals are placeholders, of which only the sum in a column means anything.
    pub is_of_overview: bool,
}

/// What a set of intervals has in one pixel column.
pub struct PixelColumn {
    pub index: usize,
    /// The column's time, on the intervals' own clock.
    pub span: Span,
    /// The positions of the intervals that are in flight in the column.
    pub touching: Range<usize>,
    /// How much of the column's time they cover.
    pub covered: Ns,
    /// The same for drawing. An interval that the next follows closely is spread up to that one.
    /// Otherwise a period near the column's length would drift against the edges, and draw a ripple.
    pub shown: Ns,
}

/// The running totals at an edge, of the two times in a [`PixelColumn`].
struct TotalsBefore {
    covered: Ns,
    shown: Ns,
}

impl PixelColumn {
    /// The share of the column's time that is shown as covered.
    pub fn fraction(&self) -> f32 {
        self.shown as f32 / self.span.duration().max(1) as f32
    }
}

/// The x of a time, not snapped to a pixel. The view's origin is subtracted in integers first.
pub fn exact_x(viewport: Viewport, plot: Rect, time: Ns) -> f32 {
    let fraction = viewport.fraction_of(time);
    let fraction = fraction.clamp(-FARTHEST_OUTSIDE, FARTHEST_OUTSIDE);
    plot.left + (fraction * f64::from(plot.width())) as f32
}

/// The time that a column covers in a view `pixels` wide.
pub fn column_length(viewport: Viewport, pixels: f32, steps: Option<OverviewSteps>) -> Ns {
    let shortest = steps.map_or(1, |steps| steps.length);
    viewport.column_length(pixels).max(shortest)
}

impl Axis {
    /// For an overview, no column is shorter than its steps.
    pub fn new(
        viewport: Viewport,
        plot: Rect,
        pixels_per_point: f32,
        steps: Option<OverviewSteps>,
    ) -> Self {
        let length = column_length(viewport, plot.width() * pixels_per_point, steps);
        let mut axis = Self {
            viewport,
            plot,
            pixels_per_point,
            edges: viewport.column_edges(length),
            edge_xs: Vec::new(),
            is_of_overview: steps.is_some(),
        };
        axis.edge_xs = axis.edges.iter().map(|&edge| axis.x(edge)).collect();
        axis
    }

    /// Moves an x or a y to the nearest edge of a pixel.
    pub fn snap(&self, position: f32) -> f32 {
        // `round` is a library call on baseline x86-64, and this is called for every column.
        let pixels = position * self.pixels_per_point;
        let whole_pixels = (pixels + 0.5_f32.copysign(pixels)) as i32;
        whole_pixels as f32 / self.pixels_per_point
    }

    pub fn x(&self, time: Ns) -> f32 {
        self.snap(exact_x(self.viewport, self.plot, time))
    }

    pub fn ns_per_point(&self) -> f64 {
        self.viewport.length_ns() / f64::from(self.plot.width().max(1.0))
    }

    /// The time in view.
    pub fn span(&self) -> Span {
        self.viewport.span()
    }

    pub fn is_visible(&self, span: Span) -> bool {
        span.meets(self.viewport.span())
    }

    /// Whether any of the intervals is in view. `offset` moves them to the timeline's clock.
    pub fn shows_any(&self, intervals: &Intervals, offset: Ns) -> bool {
        !intervals.touching(self.span().shifted(-offset)).is_empty()
    }

    /// The part of `row` that a span takes: at least a point wide, and cut just outside the plot.
    pub fn bar(&self, span: Span, row: Rect) -> Rect {
        let leftmost = self.plot.left - BAR_OVERHANG;
        let rightmost = self.plot.right + BAR_OVERHANG;

        let left = self.x(span.start).clamp(leftmost, rightmost);
        let right = self.x(span.end).clamp(leftmost, rightmost);
        row.with_left(left).with_right(right.max(left + 1.0))
    }

    pub fn column_count(&self) -> usize {
        self.edges.len() - 1
    }

    pub fn column_rect(&self, column: usize, top: f32, bottom: f32) -> Rect {
        Rect {
            left: self.edge_xs[column],
            top: self.snap(top),
            right: self.edge_xs[column + 1],
            bottom: self.snap(bottom),
        }
    }

    /// The time in the middle of each column.
    pub fn column_middles(&self) -> Vec<Ns> {
        let columns = self.edges.windows(2);
        columns.map(|edges| edges[0].midpoint(edges[1])).collect()
    }

    /// Visits the columns in which any of `intervals`, moved by `offset`, is in flight.
    pub fn for_each_column(
        &self,
        intervals: &Intervals,
        offset: Ns,
        mut visit: impl FnMut(PixelColumn),
    ) {
        if intervals.is_empty() {
            return;
        }

        let on_own_clock = |edge: &Ns| edge.saturating_sub(offset);
        let edges: Vec<Ns> = self.edges.iter().map(on_own_clock).collect();
        let started_before = intervals.counts_before(&edges);

        let longest_period = (self.edges[1] - self.edges[0]) / 2 * 3;
        let totals_before: Vec<TotalsBefore> = std::iter::zip(&started_before, &edges)
            .map(|(&count, &edge)| TotalsBefore {
                covered: intervals.covered_before(count, edge),
                shown: intervals.spread_before(count, edge, longest_period),
            })
            .collect();

        for index in 0..self.column_count() {
            let span = Span::new(edges[index], edges[index + 1]);
            let [before, through] = [&totals_before[index], &totals_before[index + 1]];
            let covered = through.covered - before.covered;
            let starting = started_before[index]..started_before[index + 1];
            if covered <= 0 && starting.is_empty() {
                continue;
            }

            // Intervals never overlap, so only the last earlier one can reach into the column.
            let earlier_reaches_in =
                starting.start > 0 && intervals.get(starting.start - 1).end > span.start;
            let touching = starting.start - usize::from(earlier_reaches_in)..starting.end;
            visit(PixelColumn {
                index,
                span,
                touching,
                covered,
                shown: through.shown - before.shown,
            });
        }
    }

    /// The share of each column that some time covers. `time_before` gives its running total.
    pub fn shares_by_totals(&self, time_before: impl Fn(Ns) -> Ns) -> Vec<f32> {
        let totals: Vec<Ns> = self.edges.iter().map(|&edge| time_before(edge)).collect();
        let length = (self.edges[1] - self.edges[0]) as f32;

        let columns = totals.array_windows();
        columns
            .map(|[start, end]| (end - start) as f32 / length)
            .collect()
    }

    /// The share of each column that `intervals`, moved by `offset`, cover.
    pub fn covered_shares(&self, intervals: &Intervals, offset: Ns) -> Vec<f32> {
        let mut shares = vec![0.0; self.column_count()];
        self.for_each_column(intervals, offset, |column| {
            shares[column.index] = column.fraction();
        });
        shares
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{seeded, spans};

    #[test]
    fn a_period_near_the_length_of_a_column_draws_no_ripple() {
        let viewport = Viewport::new(Span::new(0, 500 << 20));
        let axis = Axis::new(viewport, Rect::sized(0.0, 0.0, 500.0, 1.0), 1.0, None);

        for period in [500_000, 1_000_000, 1_090_000, 1_400_000] {
            let starts = (-period..600 << 20).step_by(period as usize);
            let work = Intervals::covering(starts.map(|it| Span::new(it, it + period / 2)));

            for share in axis.covered_shares(&work, 0) {
                assert!((share - 0.5).abs() < 0.001, "{share} for {period} ns");
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn columns_match_direct_queries(
            mut spans in spans(30),
            start in -50..200_i64,
            length in 10..400_i64,
            offset in -20..20_i64,
        ) {
            spans.sort_by_key(|span| span.start);
            let mut intervals = Intervals::default();
            for span in spans {
                intervals.cover(span);
            }
            let viewport = Viewport::new(Span::new(start, start + length));
            let axis = Axis::new(viewport, Rect::sized(0.0, 0.0, 37.0, 1.0), 1.0, None);

            let mut visited = Vec::new();
            axis.for_each_column(&intervals, offset, |column| {
                visited.push((column.index, column.touching, column.covered));
            });

            let mut expected = Vec::new();
            for (index, edges) in axis.edges.windows(2).enumerate() {
                let span = Span::new(edges[0], edges[1]).shifted(-offset);
                let touching = intervals.touching(span);
                if !touching.is_empty() {
                    expected.push((index, touching, intervals.covered(span)));
                }
            }
            prop_assert_eq!(visited, expected);
        }
    }
}
