//! The estimated SM demand of a process against its cap, and the parts of its kernels that were switched out.

use super::axis::Axis;
use super::{Color, DrawList, Lane, Rect, Scene, Stroke};
use crate::analysis::Demand;
use crate::model::text::quantity;
use crate::model::{Intervals, Ns, Span};

/// So that demand just over the cap still shows.
const LOWEST_HATCH: f32 = 4.0;

/// Joins neighbouring columns of one height, since lines need some width to be lines.
fn hatch_columns(list: &mut DrawList, columns: impl IntoIterator<Item = Rect>, plate: Color, lines: Color) {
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
fn shares(axis: &Axis, intervals: &Intervals, offset: Ns) -> Vec<f32> {
    let mut shares = vec![0.0; axis.column_count()];
    if !intervals.is_empty() {
        axis.for_each_column(intervals, offset, |column| shares[column.index] = column.fraction());
    }
    shares
}

impl Scene<'_> {
    fn demand_of(&self, lane: &Lane) -> Option<&Demand> {
        Some(&self.analysis.activity[lane.gpu].demand[lane.process?])
    }

    /// The SMs at the cap's line or else at the top, and how high up that is.
    pub(super) fn demand_scale(&self, lane: &Lane) -> Option<(String, f32)> {
        let info = &self.gpu(lane.gpu).info;
        let (total, ceiling) = (info.sm_count?, self.process_of(lane)?.sm_ceiling(info));
        Some((format!("{} SMs", ceiling.unwrap_or(total)), ceiling.unwrap_or(total) as f32 / total as f32))
    }

    /// Solid up to packed demand, and faint from there to spread. A column has the mean over its time with kernels.
    pub(super) fn draw_demand(&self, list: &mut DrawList, axis: &Axis, lane: &Lane, plot: Rect) {
        let (Some(process), Some(demand), info) =
            (self.process_of(lane), self.demand_of(lane), &self.gpu(lane.gpu).info)
        else {
            return;
        };
        let (area, color) = (super::plots::plot_area(plot), self.color_of(process));
        let y = |sms: f64| area.y_at((sms / f64::from(info.sm_count.unwrap_or(1))) as f32).min(area.bottom - 1.0);
        let cap_y = process.sm_ceiling(info).map(|sms| axis.snap(y(sms.into())));
        let (held, mut columns) = (shares(axis, &demand.held, 0), Vec::new());
        axis.for_each_column(&demand.steps, 0, |column| {
            let [packed, spread] =
                demand.sums(column.span, column.touching.clone()).map(|sum| y(sum / column.covered.max(1) as f64));
            // Paler where kernels fill little of the column's time.
            let strength = 0.4 + 0.2 * (column.fraction() * 3.0).round();
            columns.push((column.index, packed, spread, strength, held[column.index] >= column.fraction() / 2.0));
        });
        for &(column, packed, spread, strength, _) in columns.iter().filter(|(_, packed, spread, ..)| spread < packed) {
            list.column(axis.column_rect(column, spread, packed), color.faded(0.25 * strength));
        }
        for &(column, packed, _, strength, _) in &columns {
            list.column(
                axis.column_rect(column, packed.max(cap_y.unwrap_or(area.top)), area.bottom),
                color.faded(0.7 * strength),
            );
        }
        let Some(cap_y) = cap_y else { return };
        let over = columns.iter().filter(|&&(_, packed, .., is_held)| is_held || packed < cap_y);
        let over = over.map(|&(column, packed, ..)| axis.column_rect(column, packed.min(cap_y - LOWEST_HATCH), cap_y));
        hatch_columns(list, over, color.faded(0.18), color);
        list.line([plot.left, cap_y + 0.5], [plot.right, cap_y + 0.5], Stroke::dashed(1.0, self.theme.text.faded(0.8)));
    }

    pub(super) fn demand_reading(&self, lane: &Lane, column: Span) -> Option<String> {
        let demand = self.demand_of(lane)?;
        let time = Some(demand.steps.covered(column)).filter(|&time| time > 0)?;
        let [packed, spread] =
            demand.sums(column, demand.steps.touching(column)).map(|sum| (sum / time as f64).round());
        let from = if packed < spread { format!("{} to ", quantity(packed, "")) } else { String::new() };
        Some(format!("an estimated {from}{}", quantity(spread, "SMs")))
    }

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
