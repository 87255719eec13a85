//! Sampled counters.

use super::axis::Axis;
use super::plots::{Scale, plot_area};
use super::{Color, DrawList, Rect, Scene, Stroke};
use crate::model::{Counter, CounterRef, Span};
use crate::text::quantity;

/// The values at the bottom and top of a counter's plot, which stay put while the view moves.
fn scale_of(counter: &Counter) -> (f64, f64) {
    let (min, max) = counter
        .extremes(0..counter.values.len())
        .unwrap_or_default();
    (
        min.min(0.0),
        if counter.info.unit == "%" {
            max.max(100.0)
        } else if max > 0.0 {
            max
        } else {
            1.0
        },
    )
}

impl Scene<'_> {
    pub(super) fn draw_counter(
        &self,
        list: &mut DrawList,
        axis: &Axis,
        counter: CounterRef,
        plot: Rect,
    ) {
        self.draw_samples(
            list,
            axis,
            counter,
            plot_area(plot),
            self.theme.contended,
            Some(self.theme.busy.faded(0.4)),
        );
    }

    pub(super) fn draw_sparkline(
        &self,
        list: &mut DrawList,
        axis: &Axis,
        counter: CounterRef,
        plot: Rect,
    ) {
        self.draw_samples(list, axis, counter, plot_area(plot), self.theme.weak, None);
    }

    /// Each column spans the lowest to the highest value in it, so no spike is lost. Columns without one stay empty.
    pub(super) fn draw_samples(
        &self,
        list: &mut DrawList,
        axis: &Axis,
        id: CounterRef,
        area: Rect,
        line: Color,
        fill: Option<Color>,
    ) {
        let counter = self.analysis.timeline.counter(id);
        let (low, high) = scale_of(counter);
        let y = |value: f64| area.y_at(((value - low) / (high - low)) as f32);
        let mut columns = Vec::new();
        axis.for_each_column(
            &counter.holds,
            self.analysis.timeline.offset(id.source),
            |column| {
                columns.extend(
                    counter
                        .extremes(column.touching)
                        .map(|(min, max)| (column.index, y(max), y(min))),
                );
            },
        );
        for &(column, top, _) in columns.iter().filter(|_| fill.is_some()) {
            list.column(
                axis.column_rect(column, top, area.bottom),
                fill.unwrap_or(line),
            );
        }
        for &(column, top, bottom) in &columns {
            list.column(
                axis.column_rect(column, axis.snap(top) - 1.0, axis.snap(bottom) + 0.4),
                line,
            );
        }
        if low < 0.0 {
            list.line(
                [area.left, y(0.0)],
                [area.right, y(0.0)],
                Stroke::solid(1.0, self.theme.rule),
            );
        }
    }

    pub(super) fn counter_scale(&self, id: CounterRef) -> Scale {
        let counter = self.analysis.timeline.counter(id);
        (quantity(scale_of(counter).1, &counter.info.unit), 1.0)
    }

    pub(super) fn sample_reading(&self, id: CounterRef, column: Span) -> String {
        let timeline = &self.analysis.timeline;
        let counter = timeline.counter(id);
        match counter.extremes(
            counter
                .holds
                .touching(column.shifted(-timeline.offset(id.source))),
        ) {
            Some((min, max)) if quantity(min, "") != quantity(max, "") => {
                format!(
                    "{} to {}",
                    quantity(min, ""),
                    quantity(max, &counter.info.unit)
                )
            }
            Some((value, _)) => quantity(value, &counter.info.unit),
            None => "no sample".into(),
        }
    }
}
