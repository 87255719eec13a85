//! What the overview shows of sampled counters: all that it has where no kernels were traced.

use super::canvas::Canvas;
use super::lanes::has_kernels;
use super::paint::Rect;
use crate::analysis::Analysis;
use crate::model::{Counter, CounterKind, CounterRef};

/// A sample of zero still shows as a line.
const LOWEST_COLUMN: f32 = 1.0;

/// The counters that say best how busy the GPUs were. They all measure the same thing.
fn telling_counters(analysis: &Analysis) -> Vec<CounterRef> {
    let timeline = &analysis.timeline;

    let mut counters = Vec::new();
    for gpu in &timeline.gpus {
        counters.extend(&gpu.counters);
        counters.extend(gpu.processes.iter().flat_map(|process| &process.counters));
    }

    let info_of = |id: CounterRef| &timeline.counter(id).info;
    let best = counters.iter().copied().min_by_key(|&id| {
        let info = info_of(id);
        (
            info.kind != CounterKind::TimeShare && info.kind > CounterKind::SmActive,
            info.kind,
        )
    });
    let Some(best) = best.map(info_of) else {
        return Vec::new();
    };

    // Beside kernels, only the driver's time busy is on the same scale.
    if best.kind == CounterKind::GpuUtil {
        counters.retain(|&id| info_of(id).kind == best.kind);
    } else if has_kernels(analysis) {
        counters.clear();
    } else {
        counters.retain(|&id| info_of(id).name == best.name && info_of(id).unit == best.unit);
    }
    counters
}

/// What the samples in the overview measure, if it has any.
pub fn samples_name(analysis: &Analysis) -> Option<&str> {
    let first = *telling_counters(analysis).first()?;
    let info = &analysis.timeline.counter(first).info;

    Some(match info.kind {
        CounterKind::GpuUtil => "time busy",
        _ => &info.name,
    })
}

/// Each column has the mean of the counters' highest samples in it.
pub fn draw_samples_of_all(canvas: &mut Canvas, analysis: &Analysis, area: Rect) {
    let timeline = &analysis.timeline;
    let axis = canvas.axis;
    let counters = telling_counters(analysis);

    let tops = counters.iter().map(|&id| scale_top(timeline.counter(id)));
    let top = tops.fold(f64::MIN_POSITIVE, f64::max);

    let mut sums = vec![0.0; axis.column_count()];
    let mut counts = vec![0_u32; axis.column_count()];
    for &id in &counters {
        let counter = timeline.counter(id);
        axis.for_each_column(&counter.holds, timeline.offset(id.source), |column| {
            if let Some((_, max)) = counter.extremes(column.touching) {
                sums[column.index] += (max / top).clamp(0.0, 1.0) as f32;
                counts[column.index] += 1;
            }
        });
    }

    let color = canvas.theme.busy;
    for (index, (sum, count)) in sums.into_iter().zip(counts).enumerate() {
        if count > 0 {
            let y = axis.snap(area.y_at(sum / count as f32));
            canvas.fill_column(
                index,
                y.min(area.bottom - LOWEST_COLUMN),
                area.bottom,
                color,
            );
        }
    }
}

fn scale_top(counter: &Counter) -> f64 {
    if counter.info.unit == "%" {
        return 100.0;
    }
    let (_, max) = counter
        .extremes(0..counter.values.len())
        .unwrap_or_default();
    max
}
