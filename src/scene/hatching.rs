//! Hatching by the column, as over the parts of kernels that were switched out.

use super::axis::Axis;
use super::{Color, DrawList, Lane, Rect, Scene};
use crate::model::{Intervals, Ns};

/// Joins neighbouring columns of one height, since lines need some width to be lines.
pub(super) fn hatch_columns(list: &mut DrawList, columns: impl IntoIterator<Item = Rect>, plate: Color, lines: Color) {
    let mut runs: Vec<Rect> = Vec::new();
    for column in columns {
        match runs.last_mut().filter(|run| (run.right, run.top) == (column.left, column.top)) {
            Some(run) => run.right = column.right,
            None => runs.push(column),
        }
    }
    for run in runs {
        list.fill(run, plate);
        list.hatch(run, lines);
    }
}

/// The share of each column that `intervals` cover.
pub(super) fn shares(axis: &Axis, intervals: &Intervals, offset: Ns) -> Vec<f32> {
    let mut shares = vec![0.0; axis.column_count()];
    axis.for_each_column(intervals, offset, |column| shares[column.index] = column.fraction());
    shares
}

impl Scene<'_> {
    /// Over a row of kernels, where another context held the GPU for most of a column.
    pub(super) fn draw_switched_out(
        &self,
        list: &mut DrawList,
        axis: &Axis,
        lane: &Lane,
        (kernels, offset): (&Intervals, Ns),
        row: Rect,
    ) {
        let switched_out = lane.process.map(|process| &self.analysis.activity[lane.gpu].switched_out[process]);
        let Some(switched_out) = switched_out.filter(|intervals| !intervals.is_empty()) else { return };
        let both = shares(axis, switched_out, 0).into_iter().zip(shares(axis, kernels, offset)).enumerate();
        let columns = both.filter(|&(_, (out, in_flight))| out > 0.5 && in_flight > 0.5);
        let columns = columns.map(|(column, _)| axis.column_rect(column, row.top, row.bottom));
        hatch_columns(list, columns, self.theme.canvas.faded(0.7), self.theme.weak);
    }
}
