//! The lanes of a GPU as a whole: the sharing ribbon, time busy and sampled counters.

use super::axis::Axis;
use super::{Color, Content, DrawList, Lane, Rect, Scene, Stroke};
use crate::model::text::{percent, quantity};
use crate::model::{Counter, CounterKind, SourceId, Span};

type CounterId = (SourceId, usize);

pub(super) fn plot_area(lane: Rect) -> Rect {
    Rect { top: lane.top + 7.0, bottom: lane.bottom - 3.0, ..lane }
}

/// The values at the bottom and top of a counter's plot, which stay put while the view moves.
fn scale_of(counter: &Counter) -> (f64, f64) {
    let (min, max) = counter.extremes(0..counter.values.len()).unwrap_or_default();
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
    pub(super) fn overlap_color(&self, gpu: usize) -> Color {
        self.theme.overlap(&self.analysis.sharing[gpu])
    }

    /// For each column, the share of its time with one process in flight, one such process, and the share with several.
    pub(super) fn sharing_columns(&self, axis: &Axis, gpu: usize) -> Vec<(f32, usize, f32)> {
        let (activity, mut columns) = (&self.analysis.activity[gpu], vec![(0.0, 0, 0.0); axis.column_count()]);
        // Whoever ran at the column's middle, so that over many columns each process gets its share of the colour.
        let before_middles = activity.alone.counts_before(&axis.column_middles());
        axis.for_each_column(&activity.alone, 0, |column| {
            let interval = before_middles[column.index].saturating_sub(1).max(column.touching.start);
            columns[column.index] = (column.fraction().max(f32::MIN_POSITIVE), activity.owner(interval), 0.0);
        });
        axis.for_each_column(&activity.overlap, 0, |column| columns[column.index].2 = column.fraction());
        columns
    }

    /// Thin in a process's colour where it ran alone, and thick where several were in flight.
    pub(super) fn draw_ribbon(&self, list: &mut DrawList, axis: &Axis, gpu: usize, plot: Rect) {
        let (columns, middle, full) = (self.sharing_columns(axis, gpu), plot.middle().round(), plot.height() - 10.0);
        let band = |column, height: f32| {
            axis.column_rect(column, middle - height.max(1.0) / 2.0, middle + height.max(1.0) / 2.0)
        };
        let colors: Vec<_> = self.gpu(gpu).processes.iter().map(|process| self.color_of(process)).collect();
        for (column, &(alone, owner, several)) in columns.iter().enumerate().filter(|(_, shares)| shares.0 > 0.0) {
            list.column(band(column, (several + alone / 3.0) * full), colors[owner]);
        }
        for (column, &(.., several)) in columns.iter().enumerate().filter(|(_, shares)| shares.2 > 0.0) {
            list.column(band(column, several * full), self.overlap_color(gpu));
        }
    }

    fn driver_samples(&self, gpu: usize) -> impl Iterator<Item = CounterId> + '_ {
        self.gpu(gpu)
            .counters
            .iter()
            .copied()
            .filter(|&id| self.analysis.timeline.counter(id).info.kind == CounterKind::GpuUtil)
    }

    pub(super) fn draw_time_busy(&self, list: &mut DrawList, axis: &Axis, gpu: usize, plot: Rect) {
        let (area, activity) = (plot_area(plot), &self.analysis.activity[gpu]);
        axis.for_each_column(&activity.busy, 0, |column| {
            list.column(
                axis.column_rect(column.index, area.y_at(column.fraction()).min(area.bottom - 1.0), area.bottom),
                self.theme.busy,
            );
        });
        for counter in self.driver_samples(gpu) {
            self.draw_samples(
                list,
                axis,
                counter,
                area,
                self.theme.text,
                (!activity.has_work()).then_some(self.theme.busy),
            );
        }
        if activity.has_work() {
            self.draw_untraced(list, axis, gpu, area);
        }
    }

    /// Outside every trace an empty lane would read as an idle GPU.
    fn draw_untraced(&self, list: &mut DrawList, axis: &Axis, gpu: usize, area: Rect) {
        let traced = self.analysis.timeline.traced_time(self.gpu(gpu));
        let mut left = area.left;
        for bar in traced.iter().map(|span| axis.bar(span, area)).chain([Rect { left: area.right, ..area }]) {
            list.hatch(Rect { left, right: bar.left, ..area }, self.theme.rule);
            left = left.max(bar.right);
        }
    }

    pub(super) fn draw_counter(&self, list: &mut DrawList, axis: &Axis, counter: CounterId, plot: Rect) {
        self.draw_samples(list, axis, counter, plot_area(plot), self.theme.contended, Some(self.theme.busy.faded(0.4)));
    }

    pub(super) fn draw_sparkline(&self, list: &mut DrawList, axis: &Axis, counter: CounterId, plot: Rect) {
        self.draw_samples(list, axis, counter, plot_area(plot), self.theme.weak, None);
    }

    /// Each column spans the lowest to the highest value in it, so no spike is lost. Columns without one stay empty.
    fn draw_samples(
        &self,
        list: &mut DrawList,
        axis: &Axis,
        id: CounterId,
        area: Rect,
        line: Color,
        fill: Option<Color>,
    ) {
        let counter = self.analysis.timeline.counter(id);
        let (low, high) = scale_of(counter);
        let y = |value: f64| area.y_at(((value - low) / (high - low)) as f32);
        let mut columns = Vec::new();
        axis.for_each_column(&counter.holds, self.analysis.timeline.offset(id.0), |column| {
            columns.extend(counter.extremes(column.touching).map(|(min, max)| (column.index, y(max), y(min))));
        });
        for &(column, top, _) in columns.iter().filter(|_| fill.is_some()) {
            list.column(axis.column_rect(column, top, area.bottom), fill.unwrap_or(line));
        }
        for &(column, top, bottom) in &columns {
            list.column(axis.column_rect(column, axis.snap(top) - 1.0, axis.snap(bottom) + 0.4), line);
        }
        if low < 0.0 {
            list.line([area.left, y(0.0)], [area.right, y(0.0)], Stroke::solid(1.0, self.theme.rule));
        }
    }

    /// The label of a plot's scale, and how high up it belongs.
    pub(super) fn scale_text(&self, lane: &Lane) -> Option<(String, f32)> {
        match lane.content {
            Content::Busy => Some(("100 %".into(), 1.0)),
            Content::Demand => self.demand_scale(lane),
            Content::Caps => Some((quantity(self.analysis.caps[lane.gpu].peak.max(100.0), "%"), 1.0)),
            Content::Counter(id) | Content::Counters(Some(id)) => {
                let counter = self.analysis.timeline.counter(id);
                Some((quantity(scale_of(counter).1, &counter.info.unit), 1.0))
            }
            _ => None,
        }
    }

    /// A plot's value in one pixel column.
    pub fn reading(&self, lane: &Lane, column: Span) -> Option<String> {
        let timeline = &self.analysis.timeline;
        let sample = |id: CounterId| {
            let counter = timeline.counter(id);
            match counter.extremes(counter.holds.touching(column.shifted(-timeline.offset(id.0)))) {
                Some((min, max)) if quantity(min, "") != quantity(max, "") => {
                    format!("{} to {}", quantity(min, ""), quantity(max, &counter.info.unit))
                }
                Some((value, _)) => quantity(value, &counter.info.unit),
                None => "no sample".into(),
            }
        };
        match lane.content {
            Content::Counter(id) | Content::Counters(Some(id)) => Some(sample(id)),
            Content::Demand => self.demand_reading(lane, column),
            Content::Busy => {
                let activity = &self.analysis.activity[lane.gpu];
                let is_traced = timeline.traced_time(self.gpu(lane.gpu)).covered(column) > 0;
                let kernels = activity.has_work().then(|| match (is_traced, activity.busy.covered(column)) {
                    (true, busy) => percent(busy, column.duration()),
                    (false, 0) => "not traced".into(),
                    (false, busy) => format!("at least {}", percent(busy, column.duration())),
                });
                let driver = self
                    .driver_samples(lane.gpu)
                    .map(|id| format!("{}{}", if activity.has_work() { "driver: " } else { "" }, sample(id)));
                Some(kernels.into_iter().chain(driver).collect::<Vec<_>>().join(" · "))
            }
            Content::Caps => {
                let caps = self.analysis.caps[lane.gpu].blocks.iter().filter(|block| block.span.contains(column.start));
                caps.map(|block| block.percent)
                    .reduce(|a, b| a + b)
                    .map(|total| format!("{} in all", quantity(total, "%")))
            }
            _ => None,
        }
    }
}
