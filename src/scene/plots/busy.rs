//! The share of time with a kernel in flight, from kernels and from the driver's samples.

use super::{Heading, Plot, plot_area};
use crate::analysis::Analysis;
use crate::harmonize::{GpuId, ProcessId};
use crate::model::CounterRef;
use crate::model::{CounterKind, Intervals, LaneKey, Span};
use crate::scene::axis::Axis;
use crate::scene::{DrawList, Lane, Rect, Scene};
use crate::text::percent;

pub const PLOT: Plot = Plot {
    key: |gpu, _| LaneKey::Busy(gpu),
    heading,
    draw: |scene, list, axis, lane, plot| scene.draw_time_busy(list, axis, lane.gpu, plot),
    scale: |_, _| Some(("100 %".into(), 1.0)),
    reading: |scene, lane, column| Some(scene.busy_reading(lane, column)),
    explanation: "The share of time with any kernel running. One block reads 100 %, so this is not a share of the SMs.",
    is_of_kernels: true,
};

fn heading(analysis: &Analysis, gpu: GpuId, process: Option<ProcessId>) -> Option<Heading> {
    let subtitle = match (
        analysis.activity[gpu].has_work(),
        driver_samples(analysis, gpu).next().is_some(),
    ) {
        (true, true) => "from kernels; line: driver samples",
        (true, false) if !analysis.activity[gpu].neighbour_turns.is_empty() => {
            "from kernels; faint: untraced turns"
        }
        (true, false) => "from kernels",
        (false, true) => "from driver samples",
        (false, false) => return None,
    };
    process.is_none().then_some(Heading {
        title: "Time busy",
        subtitle,
        height: 56.0,
    })
}

pub fn driver_samples(analysis: &Analysis, gpu: GpuId) -> impl Iterator<Item = CounterRef> + '_ {
    let timeline = &analysis.timeline;
    timeline.gpus[gpu]
        .counters
        .iter()
        .copied()
        .filter(|&id| timeline.counter(id).info.kind == CounterKind::GpuUtil)
}

impl Scene<'_> {
    fn draw_time_busy(&self, list: &mut DrawList, axis: &Axis, gpu: GpuId, plot: Rect) {
        let (area, activity) = (plot_area(plot), &self.analysis.activity[gpu]);
        let mut draw_share = |time: &Intervals, color| {
            axis.for_each_column(time, 0, |column| {
                let top = area.y_at(column.fraction()).min(area.bottom - 1.0);
                list.column(axis.column_rect(column.index, top, area.bottom), color);
            });
        };
        if !activity.neighbour_turns.is_empty() {
            draw_share(
                &activity.occupied,
                self.theme.busy.mixed(self.theme.canvas, 0.55),
            );
        }
        draw_share(&activity.busy, self.theme.busy);

        for counter in driver_samples(self.analysis, gpu) {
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
    fn draw_untraced(&self, list: &mut DrawList, axis: &Axis, gpu: GpuId, area: Rect) {
        let traced = &self.gpu(gpu).traced;
        let mut left = area.left;
        for bar in traced.iter().map(|span| axis.bar(span, area)).chain([Rect {
            left: area.right,
            ..area
        }]) {
            list.hatch(
                Rect {
                    left,
                    right: bar.left,
                    ..area
                },
                self.theme.rule,
            );
            left = left.max(bar.right);
        }
    }

    fn busy_reading(&self, lane: &Lane, column: Span) -> String {
        let gpu = self.gpu(lane.gpu);
        let activity = &self.analysis.activity[lane.gpu];

        let is_lost = gpu.lost.covered(column) > 0;
        let is_traced = !is_lost && gpu.traced.covered(column) > 0;
        let kernels = activity
            .has_work()
            .then(|| match activity.busy.covered(column) {
                busy if is_traced => percent(busy, column.duration()),
                0 if is_lost => "data lost".into(),
                0 => "not traced".into(),
                busy => format!("at least {}", percent(busy, column.duration())),
            });
        let neighbours = match activity.neighbour_turns.covered(column) {
            0 => None,
            held => Some(format!(
                "untraced turns: {}",
                percent(held, column.duration())
            )),
        };

        let origin = if activity.has_work() { "driver: " } else { "" };
        let driver = driver_samples(self.analysis, lane.gpu)
            .map(|id| format!("{origin}{}", self.sample_reading(id, column)));
        kernels
            .into_iter()
            .chain(neighbours)
            .chain(driver)
            .collect::<Vec<_>>()
            .join(" · ")
    }
}
