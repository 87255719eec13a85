//! Hatching by the column, as over the parts of kernels that were switched out.

use super::axis::Axis;
use super::{Color, DrawList, Lane, Rect, Scene};
use crate::model::{Intervals, Ns};

const HEIGHT_STEPS: f32 = 4.0;

/// Joins neighbouring columns of one height, since lines need some width to be lines.
pub(super) fn hatch_columns(
    list: &mut DrawList,
    columns: impl IntoIterator<Item = Rect>,
    plate: Color,
    lines: Color,
) {
    let mut runs: Vec<Rect> = Vec::new();
    for column in columns {
        match runs
            .last_mut()
            .filter(|run| (run.right, run.top) == (column.left, column.top))
        {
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
    axis.for_each_column(intervals, offset, |column| {
        shares[column.index] = column.fraction()
    });
    shares
}

impl Scene<'_> {
    /// The time in which a lane's kernels stood still, if there is any.
    pub(super) fn switched_out_in(&self, lane: &Lane) -> Option<&Intervals> {
        let switched_out = &self.analysis.activity[lane.gpu].switched_out[lane.process?];
        (!switched_out.is_empty()).then_some(switched_out)
    }

    /// Over a row of kernels. Where turns are too narrow to draw, the height is the share of the time switched out.
    pub(super) fn draw_switched_out(
        &self,
        list: &mut DrawList,
        axis: &Axis,
        switched_out: &Intervals,
        (kernels, offset): (&Intervals, Ns),
        row: Rect,
    ) {
        let in_flight = shares(axis, kernels, offset);

        let mut columns = Vec::new();
        for (column, share) in shares(axis, switched_out, 0).into_iter().enumerate() {
            // Equal heights can be joined, and lines need some width.
            let share = (share.min(in_flight[column]) * HEIGHT_STEPS).round() / HEIGHT_STEPS;
            if share > 0.0 && in_flight[column] > 0.5 {
                columns.push(axis.column_rect(column, row.y_at(share), row.bottom));
            }
        }
        hatch_columns(list, columns, self.theme.canvas.faded(0.7), self.theme.weak);
    }
}
