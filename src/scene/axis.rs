//! Time as x, and as pixel columns.

use std::ops::Range;

use super::Rect;
use crate::model::{Intervals, Ns, Span, Viewport};

pub struct Axis {
    viewport: Viewport,
    plot: Rect,
    pub pixels_per_point: f32,
    /// Column `n` covers the time from `edges[n]` to `edges[n + 1]`.
    edges: Vec<Ns>,
    edge_xs: Vec<f32>,
}

/// One pixel column of a set of intervals.
pub struct Column {
    pub index: usize,
    /// On the intervals' own clock.
    pub span: Span,
    /// The intervals in flight.
    pub touching: Range<usize>,
    pub covered: Ns,
}

impl Column {
    pub fn fraction(&self) -> f32 {
        self.covered as f32 / self.span.duration().max(1) as f32
    }
}

/// The view's origin is subtracted in integers first. Far-off times stop short of where floats get coarse.
pub fn x_in(viewport: Viewport, plot: Rect, time: Ns) -> f32 {
    plot.left + (viewport.fraction_of(time).clamp(-50.0, 50.0) * f64::from(plot.width())) as f32
}

impl Axis {
    pub fn new(viewport: Viewport, plot: Rect, pixels_per_point: f32) -> Self {
        let edges = viewport.column_edges(plot.width() * pixels_per_point);
        let axis = Self {
            viewport,
            plot,
            pixels_per_point,
            edges,
            edge_xs: Vec::new(),
        };
        Self {
            edge_xs: axis.edges.iter().map(|&edge| axis.x(edge)).collect(),
            ..axis
        }
    }

    pub fn snap(&self, position: f32) -> f32 {
        // `round` is a library call on baseline x86-64, and this runs for every column.
        let pixels = position * self.pixels_per_point;
        (pixels + 0.5_f32.copysign(pixels)) as i32 as f32 / self.pixels_per_point
    }

    pub fn x(&self, time: Ns) -> f32 {
        self.snap(x_in(self.viewport, self.plot, time))
    }

    pub fn ns_per_point(&self) -> f64 {
        self.viewport.length_ns() / f64::from(self.plot.width().max(1.0))
    }

    pub fn column_count(&self) -> usize {
        self.edges.len() - 1
    }

    pub fn is_visible(&self, span: Span) -> bool {
        span.meets(self.viewport.span())
    }

    /// `row` narrowed to a span: at least a point wide, and cut just outside the plot.
    pub fn bar(&self, span: Span, row: Rect) -> Rect {
        let [left, right] = [span.start, span.end].map(|time| {
            self.x(time)
                .clamp(self.plot.left - 8.0, self.plot.right + 8.0)
        });
        Rect {
            left,
            right: right.max(left + 1.0),
            ..row
        }
    }

    pub fn column_rect(&self, column: usize, top: f32, bottom: f32) -> Rect {
        Rect {
            left: self.edge_xs[column],
            top: self.snap(top),
            right: self.edge_xs[column + 1],
            bottom: self.snap(bottom),
        }
    }

    /// Visits the columns in which any of `intervals`, moved by `offset`, is in flight.
    pub fn for_each_column(
        &self,
        intervals: &Intervals,
        offset: Ns,
        mut visit: impl FnMut(Column),
    ) {
        if intervals.is_empty() {
            return;
        }
        let edges: Vec<_> = self
            .edges
            .iter()
            .map(|edge| edge.saturating_sub(offset))
            .collect();
        let counts = intervals.counts_before(&edges);
        let covered: Vec<_> = counts
            .iter()
            .zip(&edges)
            .map(|(&count, &edge)| intervals.covered_before(count, edge))
            .collect();
        for index in 0..self.column_count() {
            let (span, covered) = (
                Span::new(edges[index], edges[index + 1]),
                covered[index + 1] - covered[index],
            );
            let (before, through) = (counts[index], counts[index + 1]);
            if covered > 0 || through > before {
                let enters = before > 0 && intervals.get(before - 1).end > span.start;
                visit(Column {
                    index,
                    span,
                    touching: before - usize::from(enters)..through,
                    covered,
                });
            }
        }
    }

    pub fn column_middles(&self) -> Vec<Ns> {
        self.edges
            .windows(2)
            .map(|edges| edges[0].midpoint(edges[1]))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{seeded, spans};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn columns_match_direct_queries(mut spans in spans(30), start in -50..200_i64, length in 10..400_i64, offset in -20..20_i64) {
            spans.sort_by_key(|span| span.start);
            let mut intervals = Intervals::default();
            spans.into_iter().for_each(|span| intervals.cover(span));
            let axis = Axis::new(Viewport::new(Span::new(start, start + length)), Rect::sized(0.0, 0.0, 37.0, 1.0), 1.0);
            let mut seen = Vec::new();
            axis.for_each_column(&intervals, offset, |column| seen.push((column.index, column.touching, column.covered)));
            let spans = axis.edges.windows(2).map(|pair| Span::new(pair[0], pair[1]).shifted(-offset));
            let direct = spans.enumerate().map(|(index, span)| (index, intervals.touching(span), intervals.covered(span)));
            prop_assert_eq!(seen, direct.filter(|column| !column.1.is_empty()).collect::<Vec<_>>());
        }
    }
}
