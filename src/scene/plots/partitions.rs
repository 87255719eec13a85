//! MIG instances and static MPS partitions. They are solid, since their SMs are exclusive.

use super::{Heading, Plot};
use crate::analysis::Analysis;
use crate::harmonize::{Gpu, Timeline};
use crate::harmonize::{GpuId, ProcessId};
use crate::model::{LaneKey, Span};
use crate::scene::axis::Axis;
use crate::scene::{DrawList, Rect, Scene, Stroke, TextStyle};

pub const PLOT: Plot = Plot {
    key: |gpu, _| LaneKey::Partition(gpu),
    heading,
    draw: |scene, list, axis, lane, plot| scene.draw_partitions(list, axis, lane.gpu, plot),
    scale: |_, _| None,
    reading: |_, _, _| None,
    explanation: "A MIG instance or a static MPS partition has its SMs to itself, even while they idle.",
    is_of_kernels: false,
};

fn heading(analysis: &Analysis, gpu: GpuId, process: Option<ProcessId>) -> Option<Heading> {
    let gpu = &analysis.timeline.gpus[gpu];
    let rows = if process.is_none() {
        rows_of(&analysis.timeline, gpu).len()
    } else {
        0
    };
    let title = if gpu.partitions.is_empty() {
        "MIG partition"
    } else {
        "SM partitions"
    };
    (rows > 0).then_some(Heading {
        title,
        subtitle: "",
        height: 8.0 + 22.0 * rows as f32,
    })
}

/// Each row's partitions with their labels. One that is made after another has gone takes its row.
fn rows_of(timeline: &Timeline, gpu: &Gpu) -> Vec<Vec<(Span, String)>> {
    let mut rows = Vec::new();
    if let Some(profile) = gpu.info.mig_profile() {
        let sms = gpu
            .info
            .sm_count
            .map_or(String::new(), |count| format!(" · {count} SMs"));
        let bounds = Span::hull_of(
            gpu.members
                .iter()
                .map(|member| timeline.sources[&member.source].bounds()),
        );
        rows.push(vec![(
            bounds.unwrap_or_default(),
            format!("{profile}{sms} · exclusive"),
        )]);
    }
    for partition in &gpu.partitions {
        let name = partition
            .name
            .clone()
            .unwrap_or_else(|| partition.id.chars().take(6).collect());
        let entry = (
            partition.span,
            format!("{name} · {} SMs · exclusive", partition.sm_count),
        );
        match rows
            .iter_mut()
            .find(|row| row.iter().all(|(span, _)| !span.meets(partition.span)))
        {
            Some(row) => row.push(entry),
            None => rows.push(vec![entry]),
        }
    }
    rows
}

impl Scene<'_> {
    fn draw_partitions(&self, list: &mut DrawList, axis: &Axis, gpu: GpuId, plot: Rect) {
        let (rows, color, area) = (
            rows_of(&self.analysis.timeline, self.gpu(gpu)),
            self.theme.accent,
            plot.inset(0.0, 4.0),
        );
        let height = area.height() / rows.len() as f32;
        for (index, row) in rows.iter().enumerate() {
            let top = area.top + index as f32 * height;
            for (span, text) in row.iter().filter(|(span, _)| axis.is_visible(*span)) {
                let bar = axis.bar(
                    *span,
                    Rect {
                        top,
                        bottom: top + height,
                        ..area
                    }
                    .inset(0.0, 1.0),
                );
                list.fill(bar, color.faded(0.15));
                list.outline(bar, 0.0, Stroke::solid(1.5, color));
                let (left, style) = (
                    bar.left.max(plot.left) + 7.0,
                    TextStyle::new(11.0, self.theme.legible(color)).bold(),
                );
                list.text([left, bar.middle()], text, style, bar.right - left);
            }
        }
    }
}
