//! The caps of MPS clients, stacked. They are dashed, since they are ceilings.

use super::{Heading, Plot, plot_area};
use crate::analysis::Analysis;
use crate::harmonize::{GpuId, ProcessId};
use crate::model::{Evidence, LaneKey, Span};
use crate::scene::axis::Axis;
use crate::scene::{DrawList, Lane, Rect, Scene, Stroke, TextStyle};
use crate::text::quantity;

pub const PLOT: Plot = Plot {
    key: |gpu, _| LaneKey::Caps(gpu),
    heading,
    draw: |scene, list, axis, lane, plot| scene.draw_caps(list, axis, lane.gpu, plot),
    scale: |scene, lane| {
        Some((
            quantity(scene.analysis.caps[lane.gpu].peak.max(100.0), "%"),
            1.0,
        ))
    },
    reading,
    explanation: "The most of the GPU that each client may use. A cap reserves nothing, so caps may total over 100 %.",
    is_of_kernels: false,
};

fn heading(analysis: &Analysis, gpu: GpuId, process: Option<ProcessId>) -> Option<Heading> {
    let caps = &analysis.caps[gpu];
    let height = (0.7 * caps.peak as f32).clamp(70.0, 140.0).round();
    (process.is_none() && !caps.blocks.is_empty()).then_some(Heading {
        title: "MPS caps",
        subtitle: "ceilings, not reservations",
        height,
    })
}

fn reading(scene: &Scene, lane: &Lane, column: Span) -> Option<String> {
    let caps = scene.analysis.caps[lane.gpu]
        .blocks
        .iter()
        .filter(|block| block.span.contains(column.start));
    caps.map(|block| block.percent)
        .reduce(|a, b| a + b)
        .map(|total| format!("{} in all", quantity(total, "%")))
}

impl Scene<'_> {
    fn draw_caps(&self, list: &mut DrawList, axis: &Axis, index: GpuId, plot: Rect) {
        let (gpu, stack, area) = (self.gpu(index), &self.analysis.caps[index], plot_area(plot));
        let y = |percent: f64| area.y_at((percent / stack.peak.max(100.0)) as f32).round() + 0.5;
        for block in stack
            .blocks
            .iter()
            .filter(|block| axis.is_visible(block.span))
        {
            let process = &gpu.processes[block.process];
            let (bar, color) = (
                axis.bar(
                    block.span,
                    Rect {
                        top: y(block.base + block.percent),
                        bottom: y(block.base) - 1.0,
                        ..area
                    },
                ),
                self.color_of(process),
            );
            let has_room_for_dashes = bar.width() >= 4.0 && bar.height() >= 4.0;
            list.fill(
                Rect {
                    bottom: bar.bottom.max(bar.top + 1.0),
                    ..bar
                },
                color.faded(if has_room_for_dashes { 0.18 } else { 0.6 }),
            );
            if has_room_for_dashes {
                list.outline(bar, 0.0, Stroke::dashed(1.0, color));
            }
            if let Some(cap) = process
                .membership
                .client()
                .and_then(|client| client.cap)
                .filter(|_| bar.height() >= 12.0)
            {
                let text = format!(
                    "{} · {} · {}",
                    process.title,
                    cap.text(&gpu.info),
                    if cap.evidence == Evidence::Inferred {
                        "likely"
                    } else {
                        cap.evidence.label()
                    }
                );
                let left = bar.left.max(plot.left) + 7.0;
                // Clear of the line at 100 %, on the side with more room.
                let limit = y(100.0).clamp(bar.top, bar.bottom);
                let middle = if limit < bar.middle() {
                    (limit + bar.bottom) / 2.0
                } else {
                    (bar.top + limit) / 2.0
                };
                list.text(
                    [left, middle],
                    &text,
                    TextStyle::new(11.0, self.theme.legible(color)).bold(),
                    bar.right.min(plot.right) - left - 4.0,
                );
            }
        }
        if stack.peak > 100.0 {
            let (y, style) = (y(100.0), TextStyle::new(11.0, self.theme.canvas).bold());
            list.line(
                [plot.left, y],
                [plot.right, y],
                Stroke::solid(1.0, self.theme.text),
            );
            let text = "100 % of the GPU";
            let at = [
                plot.right - crate::scene::draw::pill_width(text, style) - 16.0,
                y.clamp(plot.top + 9.0, plot.bottom.max(plot.top + 18.0) - 9.0),
            ];
            list.pill(at, text, style, self.theme.text, plot.width());
        }
    }
}
