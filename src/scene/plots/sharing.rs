//! The ribbon of who had kernels in flight.

use super::{Heading, Plot};
use crate::analysis::Analysis;
use crate::model::LaneKey;
use crate::scene::axis::Axis;
use crate::scene::{Color, DrawList, Rect, Scene};

pub const PLOT: Plot = Plot {
    key: |gpu, _| LaneKey::Sharing(gpu),
    heading,
    draw: |scene, list, axis, lane, plot| scene.draw_ribbon(list, axis, lane.gpu, plot),
    scale: |_, _| None,
    reading: |_, _, _| None,
    explanation: "Thin, in a process's colour: it alone had a kernel in flight. Thick: several had; green only with evidence that they ran together.",
    is_of_kernels: true,
};

fn heading(analysis: &Analysis, gpu: usize, process: Option<usize>) -> Option<Heading> {
    (process.is_none() && analysis.activity[gpu].has_work()).then_some(Heading {
        title: "Sharing",
        subtitle: "",
        height: 28.0,
    })
}

impl Scene<'_> {
    pub(in crate::scene) fn overlap_color(&self, gpu: usize) -> Color {
        self.theme.overlap(&self.analysis.sharing[gpu])
    }

    /// For each column, the share of its time with one process in flight, one such process, and the share with several.
    pub(in crate::scene) fn sharing_columns(&self, axis: &Axis, gpu: usize) -> Vec<(f32, usize, f32)> {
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
    pub(in crate::scene) fn draw_ribbon(&self, list: &mut DrawList, axis: &Axis, gpu: usize, plot: Rect) {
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
}
