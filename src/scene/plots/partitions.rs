//! MIG instances and static MPS partitions. They are solid, since their SMs are exclusive.

use super::plot::{Plot, PlotHeading};
use crate::model::{LaneKey, SmPartition, Span};
use crate::scene::canvas::{Canvas, LABEL_INDENT};
use crate::scene::owner::LaneOwner;
use crate::scene::paint::{Rect, Stroke};

const ROW_HEIGHT: f32 = 22.0;
const PADDING: f32 = 4.0;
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

struct PartitionBar {
    span: Span,
    label: String,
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
        height: 2.0 * PADDING + ROW_HEIGHT * rows.len() as f32,
    })
}

fn draw(canvas: &mut Canvas, owner: LaneOwner, plot: Rect) {
    let rows = rows_of(owner);
    let area = plot.inset(0.0, PADDING);
    let height = area.height() / rows.len() as f32;

    for (index, partitions) in rows.iter().enumerate() {
        let top = area.top + index as f32 * height;
        let row = area.with_top(top).with_bottom(top + height).inset(0.0, 1.0);
        for partition in partitions {
            draw_partition(canvas, partition, row);
        }
    }
}

fn draw_partition(canvas: &mut Canvas, partition: &PartitionBar, row: Rect) {
    if !canvas.axis.is_visible(partition.span) {
        return;
    }

    let color = canvas.theme.accent;
    let bar = canvas.axis.bar(partition.span, row);
    canvas.list.fill(bar, color.faded(0.15));
    canvas.list.outline(bar, 0.0, Stroke::solid(1.5, color));

    let left = bar.left.max(row.left) + LABEL_INDENT;
    let style = canvas.label_style(color);
    canvas.list.text(
        [left, bar.middle()],
        &partition.label,
        style,
        bar.right - left,
    );
}

/// A partition that is made after another has gone takes that one's row.
fn rows_of(owner: LaneOwner) -> Vec<Vec<PartitionBar>> {
    let mut rows = Vec::new();
    if let Some(instance) = mig_instance(owner) {
        rows.push(vec![instance]);
    }

    for partition in &owner.gpu().partitions {
        let bar = static_partition(partition);
        let has_room = |row: &[PartitionBar]| row.iter().all(|other| !other.span.meets(bar.span));
        match rows.iter_mut().find(|row| has_room(row)) {
            Some(row) => row.push(bar),
            None => rows.push(vec![bar]),
        }
    }
    rows
}

/// A MIG instance lasts as long as the sources that describe it.
fn mig_instance(owner: LaneOwner) -> Option<PartitionBar> {
    let gpu = owner.gpu();
    let profile = gpu.info.mig_profile()?;
    let label = match gpu.info.sm_count {
        Some(count) => format!("{profile} · {count} SMs · exclusive"),
        None => format!("{profile} · exclusive"),
    };

    let sources = &owner.timeline().sources;
    let bounds = gpu
        .members
        .iter()
        .map(|member| sources[&member.source].bounds());
    let span = Span::hull_of(bounds).unwrap_or_default();
    Some(PartitionBar { span, label })
}

fn static_partition(partition: &SmPartition) -> PartitionBar {
    let name = match &partition.name {
        Some(name) => name.clone(),
        None => partition.id.chars().take(SHORT_ID_LENGTH).collect(),
    };

    PartitionBar {
        span: partition.span,
        label: format!("{name} · {} SMs · exclusive", partition.sm_count),
    }
}
