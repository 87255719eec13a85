//! Sampled counters: their line, their scale, and their value under the cursor.

use std::path::Path;

use super::canvas::Canvas;
use super::paint::{Color, Rect, Stroke};
use super::scale::{ScaleLabel, scaled_area};
use crate::harmonize::Timeline;
use crate::model::{Counter, CounterRef, Span};
use crate::text::quantity;

// How far the line reaches above and below its values, which gives a flat line its thickness.
const LINE_ABOVE: f32 = 1.0;
const LINE_BELOW: f32 = 0.4;

pub struct SampleColors {
    pub line: Color,
    /// For the area under the line.
    pub fill: Option<Color>,
}

/// The values at the bottom and the top of a counter's plot, which stay put while the view moves.
struct CounterScale {
    low: f64,
    high: f64,
}

impl CounterScale {
    fn of(counter: &Counter) -> Self {
        let all_samples = 0..counter.values.len();
        let (min, max) = counter.extremes(all_samples).unwrap_or_default();

        let high = if counter.info.unit == "%" {
            max.max(100.0)
        } else if max > 0.0 {
            max
        } else {
            1.0
        };
        Self {
            low: min.min(0.0),
            high,
        }
    }

    fn y(&self, value: f64, area: Rect) -> f32 {
        area.y_at(((value - self.low) / (self.high - self.low)) as f32)
    }
}

/// The heights of the highest and the lowest sample in one pixel column.
struct SampleColumn {
    index: usize,
    top: f32,
    bottom: f32,
}

pub fn draw_counter(canvas: &mut Canvas, timeline: &Timeline, id: CounterRef, plot: Rect) {
    let colors = SampleColors {
        line: canvas.theme.counter,
        fill: Some(canvas.theme.busy.faded(0.4)),
    };
    draw_samples(canvas, timeline, id, scaled_area(plot), colors);
}

/// A faint line only, as the preview in a collapsed heading.
pub fn draw_sparkline(canvas: &mut Canvas, timeline: &Timeline, id: CounterRef, plot: Rect) {
    let colors = SampleColors {
        line: canvas.theme.weak,
        fill: None,
    };
    draw_samples(canvas, timeline, id, scaled_area(plot), colors);
}

/// In each column the line spans the lowest to the highest value, so no spike is lost. A column
/// without a sample stays empty.
pub fn draw_samples(
    canvas: &mut Canvas,
    timeline: &Timeline,
    id: CounterRef,
    area: Rect,
    colors: SampleColors,
) {
    let axis = canvas.axis;
    let counter = timeline.counter(id);
    let scale = CounterScale::of(counter);

    let mut columns = Vec::new();
    axis.for_each_column(&counter.holds, timeline.offset(id.source), |column| {
        if let Some((min, max)) = counter.extremes(column.touching) {
            columns.push(SampleColumn {
                index: column.index,
                top: scale.y(max, area),
                bottom: scale.y(min, area),
            });
        }
    });

    // One pass for each colour lets the draw list join equal neighbours.
    if let Some(fill) = colors.fill {
        for column in &columns {
            canvas.fill_column(column.index, column.top, area.bottom, fill);
        }
    }
    for column in &columns {
        let top = axis.snap(column.top) - LINE_ABOVE;
        let bottom = axis.snap(column.bottom) + LINE_BELOW;
        canvas.fill_column(column.index, top, bottom, colors.line);
    }

    if scale.low < 0.0 {
        let stroke = Stroke::solid(1.0, canvas.theme.rule);
        canvas.list.line_across(area, scale.y(0.0, area), stroke);
    }
}

/// Where a counter's samples come from, as in `from gpu.csv`. It tells any two sources apart.
pub fn origin_of(timeline: &Timeline, id: CounterRef) -> String {
    let source = timeline.source(id.source);
    if source.is_simulated() {
        return "simulated".into();
    }

    let others = || {
        let all = timeline.sources.iter();
        all.filter(|&(&other, _)| other != id.source)
            .map(|(_, placed)| &placed.source)
    };
    if source.is_recording() && !others().any(|other| other.is_recording()) {
        return "from NVML".into();
    }

    let name = source.file_name();
    let folder = source.path.parent().and_then(Path::file_name);
    match folder {
        Some(folder) if others().any(|other| other.file_name() == name) => {
            format!("from {}/{name}", folder.display())
        }
        _ => format!("from {name}"),
    }
}

pub fn scale_label(counter: &Counter) -> ScaleLabel {
    let high = CounterScale::of(counter).high;
    ScaleLabel::at_top(quantity(high, &counter.info.unit))
}

/// The counter's value in one pixel column, or the range of its values there.
pub fn sample_reading(timeline: &Timeline, id: CounterRef, column: Span) -> String {
    let counter = timeline.counter(id);
    let on_own_clock = column.shifted(-timeline.offset(id.source));
    let Some((min, max)) = counter.extremes(counter.holds.touching(on_own_clock)) else {
        return "no sample".into();
    };

    let unit = &counter.info.unit;
    let lowest = quantity(min, "");
    if lowest == quantity(max, "") {
        quantity(min, unit)
    } else {
        format!("{lowest} to {}", quantity(max, unit))
    }
}
