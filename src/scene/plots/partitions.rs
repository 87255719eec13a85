//! MIG instances and static MPS partitions. They are solid, since their SMs are exclusive.
//!
//! Each is as tall as it has SMs, and has the colour of its process if it has just one.

use super::bar_rows::into_rows;
use super::plot::{Plot, PlotHeading};
use crate::harmonize::{Gpu, Process};
use crate::model::{LaneKey, SmPartition, Span};
use crate::scene::canvas::{Canvas, LABEL_INDENT};
use crate::scene::look::Mark;
use crate::scene::owner::LaneOwner;
use crate::scene::paint::{Rect, Stroke};
use crate::text::counted;

const POINTS_PER_SM: f32 = 0.7;
/// A small partition, or one of unknown size, still has room for its label.
const LOWEST_ROW: f32 = 16.0;
const LOWEST_LABELLED_BAR: f32 = 10.0;
const PADDING: f32 = 2.0;
/// A partition without a name goes by this many characters of its id.
const SHORT_ID_LENGTH: usize = 6;

pub const PLOT: Plot = Plot {
    key: |gpu, _| LaneKey::Partition(gpu),
    heading,
    draw,
    scale: |_| None,
    reading: |_, _| None,
    explanation: "A MIG instance or a static MPS partition has its SMs to itself, even while \
        they idle.",
    is_of_kernels: false,
};

struct PartitionBar<'a> {
    span: Span,
    label: String,
    sm_count: Option<u32>,
    processes: Vec<&'a Process>,
}

fn heading(owner: LaneOwner) -> Option<PlotHeading> {
    if owner.is_process() {
        return None;
    }
    let rows = rows_of(owner);
    if rows.is_empty() {
        return None;
    }

    let title = if owner.gpu().partitions.is_empty() {
        "MIG partition"
    } else {
        "SM partitions"
    };
    Some(PlotHeading {
        title,
        subtitle: "",
        height: (2.0 * PADDING + usual_height(&rows)).round(),
    })
}

fn usual_height(rows: &[Vec<PartitionBar>]) -> f32 {
    rows.iter().map(|row| row_height(row)).sum()
}

fn row_height(row: &[PartitionBar]) -> f32 {
    row.iter().map(bar_height).fold(LOWEST_ROW, f32::max)
}

fn bar_height(bar: &PartitionBar) -> f32 {
    (POINTS_PER_SM * bar.sm_count.unwrap_or(0) as f32).max(LOWEST_ROW)
}

fn draw(canvas: &mut Canvas, owner: LaneOwner, plot: Rect) {
    let rows = rows_of(owner);
    let area = plot.inset(0.0, PADDING);
    let scale = area.height() / usual_height(&rows);

    let mut top = area.top;
    for row in &rows {
        for partition in row {
            let bottom = top + scale * bar_height(partition);
            let strip = area.with_top(top.round()).with_bottom(bottom.round());
            draw_partition(canvas, partition, strip.inset(0.0, 1.0));
        }
        top += scale * row_height(row);
    }
}

fn draw_partition(canvas: &mut Canvas, partition: &PartitionBar, row: Rect) {
    if !canvas.axis.is_visible(partition.span) {
        return;
    }

    let color = match partition.processes[..] {
        [only] => canvas.color_of(only),
        _ => canvas.theme.weak,
    };
    let bar = canvas.axis.bar(partition.span, row);
    canvas.list.fill(bar, color.faded(0.25));
    canvas.list.outline(bar, 0.0, Stroke::solid(1.5, color));
    canvas.note_mark(Mark::Partition);

    if bar.height() >= LOWEST_LABELLED_BAR {
        let left = bar.left.max(row.left) + LABEL_INDENT;
        let style = canvas.label_style(color);
        let at = [left, bar.middle()];
        canvas
            .list
            .text(at, &partition.label, style, bar.right - left);
    }
}

fn rows_of(owner: LaneOwner<'_>) -> Vec<Vec<PartitionBar<'_>>> {
    let gpu = owner.gpu();
    let partitions = gpu.partitions.iter();
    let bars = partitions.map(|partition| static_partition(gpu, partition));

    let mut rows = Vec::from_iter(mig_instance(owner).map(|instance| vec![instance]));
    rows.extend(into_rows(bars.collect(), |bar| bar.span));
    rows
}

/// A MIG instance lasts as long as the sources that describe it.
fn mig_instance(owner: LaneOwner<'_>) -> Option<PartitionBar<'_>> {
    let gpu = owner.gpu();
    let profile = gpu.info.mig_profile()?;
    let label = match gpu.info.sm_count {
        Some(count) => format!("{profile} · {} · exclusive", counted(count, "SM")),
        None => format!("{profile} · exclusive"),
    };

    let sources = &owner.timeline().sources;
    let bounds = gpu
        .members
        .iter()
        .map(|member| sources[&member.source].bounds());
    Some(PartitionBar {
        span: Span::hull_of(bounds).unwrap_or_default(),
        label,
        sm_count: gpu.info.sm_count,
        processes: gpu.processes.iter().collect(),
    })
}

fn static_partition<'a>(gpu: &'a Gpu, partition: &SmPartition) -> PartitionBar<'a> {
    let is_in_it = |process: &&Process| partition_id(gpu, process) == Some(&partition.id);
    let processes: Vec<_> = gpu.processes.iter().filter(is_in_it).collect();

    let name = match &partition.name {
        Some(name) => name.clone(),
        None => partition.id.chars().take(SHORT_ID_LENGTH).collect(),
    };
    let mut label = format!("{name} · {} · exclusive", counted(partition.sm_count, "SM"));
    match processes[..] {
        [] => {}
        [only] if only.title == name => {}
        [only] => label += &format!(" to {}", only.title),
        _ => label += &format!(" to {}", counted(processes.len(), "client")),
    }

    PartitionBar {
        span: partition.span,
        label,
        sm_count: Some(partition.sm_count),
        processes,
    }
}

fn partition_id<'a>(gpu: &'a Gpu, process: &Process) -> Option<&'a String> {
    let position = process.membership.client()?.partition?.position?;
    Some(&gpu.partitions.get(position)?.id)
}
