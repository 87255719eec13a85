//! The caps of MPS clients, stacked. They are dashed, since they are ceilings.

use super::plot::{Plot, PlotHeading};
use crate::harmonize::{Gpu, Process};
use crate::model::{Evidence, LaneKey, Span};
use crate::scene::canvas::{Canvas, LABEL_INDENT};
use crate::scene::look::Mark;
use crate::scene::owner::LaneOwner;
use crate::scene::paint::{Color, PILL_RADIUS, Rect, Stroke, TextStyle, pill_width};
use crate::scene::scale::{ScaleLabel, scaled_area};
use crate::text::{LIKELY, SEPARATOR, quantity};

/// In percent.
const WHOLE_GPU: f64 = 100.0;
const POINTS_PER_PERCENT: f32 = 0.7;
const SMALLEST_DASHED_BLOCK: f32 = 4.0;
const LOWEST_LABELLED_BLOCK: f32 = 12.0;
/// In a lower block the label is small, so that the dashes keep clear of it.
const LOWEST_BLOCK_WITH_FULL_LABEL: f32 = 17.0;
const SMALL_LABEL_SIZE: f32 = 9.0;
const SPACE_AFTER_LABEL: f32 = 4.0;
const SPACE_AFTER_PILL: f32 = 16.0;

pub const PLOT: Plot = Plot {
    key: |gpu, _| LaneKey::Caps(gpu),
    heading,
    draw,
    scale,
    reading,
    explanation: "The most of the GPU that each client may use. A cap reserves nothing, so caps \
        may total over 100 %.",
    is_of_kernels: false,
};

/// The value at the top of the scale.
fn highest_percent(owner: LaneOwner) -> f64 {
    owner.analysis.caps[owner.gpu_id].peak.max(WHOLE_GPU)
}

fn heading(owner: LaneOwner) -> Option<PlotHeading> {
    let stack = &owner.analysis.caps[owner.gpu_id];
    if owner.is_process() || stack.blocks.is_empty() {
        return None;
    }

    let height = POINTS_PER_PERCENT * stack.peak as f32;
    Some(PlotHeading {
        title: "MPS caps",
        subtitle: "ceilings, not reservations",
        height: height.clamp(70.0, 140.0).round(),
    })
}

fn scale(owner: LaneOwner) -> Option<ScaleLabel> {
    let highest = highest_percent(owner);
    Some(ScaleLabel::at_top(quantity(highest, "%")))
}

fn reading(owner: LaneOwner, column: Span) -> Option<String> {
    let blocks = owner.analysis.caps[owner.gpu_id].blocks.iter();
    let total = blocks
        .filter(|block| block.span.contains(column.start))
        .map(|block| block.percent)
        .reduce(|sum, percent| sum + percent)?;

    Some(format!("{} in all", quantity(total, "%")))
}

fn draw(canvas: &mut Canvas, owner: LaneOwner, plot: Rect) {
    let gpu = owner.gpu();
    let stack = &owner.analysis.caps[owner.gpu_id];
    let highest = highest_percent(owner);
    let area = scaled_area(plot);

    // Half a point puts a thin line in the middle of a pixel.
    let y_of = |percent: f64| area.y_at((percent / highest) as f32).round() + 0.5;
    let whole_gpu_y = y_of(WHOLE_GPU);

    for block in &stack.blocks {
        if !canvas.axis.is_visible(block.span) {
            continue;
        }

        let process = &gpu.processes[block.process];
        let color = canvas.color_of(process);
        let top = y_of(block.base + block.percent);
        let bottom = y_of(block.base) - 1.0;
        let bar = canvas
            .axis
            .bar(block.span, area.with_top(top).with_bottom(bottom));
        draw_block(canvas, bar, color);
        canvas.note_mark(Mark::Cap);

        if bar.height() >= LOWEST_LABELLED_BLOCK
            && let Some(text) = cap_label(gpu, process)
        {
            let left = bar.left.max(plot.left) + LABEL_INDENT;
            let room = bar.right.min(plot.right) - left - SPACE_AFTER_LABEL;
            let y = label_y(bar, whole_gpu_y);
            let mut style = canvas.label_style(color);
            if bar.height() < LOWEST_BLOCK_WITH_FULL_LABEL {
                style.size = SMALL_LABEL_SIZE;
            }
            canvas.list.text([left, y], &text, style, room);
        }
    }

    if stack.peak > WHOLE_GPU {
        draw_whole_gpu_line(canvas, plot, whole_gpu_y);
    }
}

fn draw_block(canvas: &mut Canvas, bar: Rect, color: Color) {
    let filled = bar.with_bottom(bar.bottom.max(bar.top + 1.0));

    if bar.width() >= SMALLEST_DASHED_BLOCK && bar.height() >= SMALLEST_DASHED_BLOCK {
        canvas.list.fill(filled, color.faded(0.18));
        canvas.list.outline(bar, 0.0, Stroke::dashed(1.0, color));
    } else {
        canvas.list.fill(filled, color.faded(0.6));
    }
}

fn cap_label(gpu: &Gpu, process: &Process) -> Option<String> {
    let cap = process.membership.client()?.cap?;
    let amount = cap.text(&gpu.info);
    let evidence = match cap.evidence {
        Evidence::Inferred => LIKELY,
        other => other.label_on(&gpu.info),
    };

    Some([process.title.as_str(), &amount, evidence].join(SEPARATOR))
}

/// A label keeps clear of the line at 100 %, on the side with more room.
fn label_y(bar: Rect, whole_gpu_y: f32) -> f32 {
    let line_y = whole_gpu_y.clamp(bar.top, bar.bottom);
    if line_y < bar.middle() {
        bar.with_top(line_y).middle()
    } else {
        bar.with_bottom(line_y).middle()
    }
}

fn draw_whole_gpu_line(canvas: &mut Canvas, plot: Rect, y: f32) {
    let theme = canvas.theme;
    canvas
        .list
        .line_across(plot, y, Stroke::solid(1.0, theme.text));

    let text = "100 % of the GPU";
    let style = TextStyle::new(11.0, theme.canvas).bold();
    let left = plot.right - pill_width(text, style) - SPACE_AFTER_PILL;
    let highest = plot.top + PILL_RADIUS;
    let lowest = plot.bottom.max(plot.top + 2.0 * PILL_RADIUS) - PILL_RADIUS;
    let at = [left, y.clamp(highest, lowest)];
    canvas.list.pill(at, text, style, theme.text, plot.width());
}
