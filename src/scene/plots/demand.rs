//! The estimated SM demand of a process against its cap.

use super::{Heading, Plot, Scale, plot_area};
use crate::analysis::{Analysis, Demand, SmDemand};
use crate::harmonize::{GpuId, ProcessId};
use crate::model::{LaneKey, Span};
use crate::scene::axis::Axis;
use crate::scene::hatching::{hatch_columns, shares};
use crate::scene::{DrawList, Lane, Rect, Scene, Stroke};

/// So that demand just over the cap still shows.
const LOWEST_HATCH: f32 = 4.0;

pub const PLOT: Plot = Plot {
    key: |gpu, process| LaneKey::Plot(1, gpu, process),
    heading,
    draw: |scene, list, axis, lane, plot| scene.draw_demand(list, axis, lane, plot),
    scale: |scene, lane| scene.demand_scale(lane),
    reading: |scene, lane, column| scene.demand_reading(lane, column),
    explanation: "An estimate of the SMs that its kernels could use. Solid: with every SM packed full. Faint: with one block on each, as the hardware prefers. Hatched: above its cap, which then holds it back.",
    is_of_kernels: true,
};

fn heading(analysis: &Analysis, gpu: GpuId, process: Option<ProcessId>) -> Option<Heading> {
    (!analysis.activity[gpu].demand[process?].steps.is_empty()).then_some(Heading {
        title: "SM demand",
        subtitle: "estimated from launch shapes",
        height: 44.0,
    })
}

impl Scene<'_> {
    fn demand_of(&self, lane: &Lane) -> Option<&Demand> {
        Some(&self.analysis.activity[lane.gpu].demand[lane.process?])
    }

    /// The SMs at the cap's line or else at the top, and how high up that is.
    fn demand_scale(&self, lane: &Lane) -> Option<Scale> {
        let info = &self.gpu(lane.gpu).info;
        let (total, ceiling) = (info.sm_count?, self.process_of(lane)?.sm_ceiling(info));
        Some((
            format!("{} SMs", ceiling.unwrap_or(total)),
            ceiling.unwrap_or(total) as f32 / total as f32,
        ))
    }

    /// Solid up to packed demand, and faint from there to spread. A column has the mean over its time with kernels.
    fn draw_demand(&self, list: &mut DrawList, axis: &Axis, lane: &Lane, plot: Rect) {
        let (Some(process), Some(demand), info) = (
            self.process_of(lane),
            self.demand_of(lane),
            &self.gpu(lane.gpu).info,
        ) else {
            return;
        };
        let (area, color) = (plot_area(plot), self.color_of(process));
        let y = |sms: f64| {
            area.y_at((sms / f64::from(info.sm_count.unwrap_or(1))) as f32)
                .min(area.bottom - 1.0)
        };
        let cap_y = process.sm_ceiling(info).map(|sms| axis.snap(y(sms.into())));
        let (held, mut columns) = (shares(axis, &demand.held, 0), Vec::new());
        axis.for_each_column(&demand.steps, 0, |column| {
            let [packed, spread] = demand
                .sums(column.span, column.touching.clone())
                .map(|sum| y(sum / column.covered.max(1) as f64));
            // Paler where kernels fill little of the column's time.
            let strength = 0.4 + 0.2 * f32::from((column.fraction() * 3.0 + 0.5) as u8);
            columns.push((
                column.index,
                packed,
                spread,
                strength,
                held[column.index] >= column.fraction() / 2.0,
            ));
        });
        for &(column, packed, spread, strength, _) in columns
            .iter()
            .filter(|(_, packed, spread, ..)| spread < packed)
        {
            list.column(
                axis.column_rect(column, spread, packed),
                color.faded(0.25 * strength),
            );
        }
        for &(column, packed, _, strength, _) in &columns {
            list.column(
                axis.column_rect(column, packed.max(cap_y.unwrap_or(area.top)), area.bottom),
                color.faded(0.7 * strength),
            );
        }
        let Some(cap_y) = cap_y else { return };
        let over = columns
            .iter()
            .filter(|&&(_, packed, .., is_held)| is_held || packed < cap_y);
        let over = over.map(|&(column, packed, ..)| {
            axis.column_rect(column, packed.min(cap_y - LOWEST_HATCH), cap_y)
        });
        hatch_columns(list, over, color.faded(0.18), color);
        list.line(
            [plot.left, cap_y + 0.5],
            [plot.right, cap_y + 0.5],
            Stroke::dashed(1.0, self.theme.text.faded(0.8)),
        );
    }

    fn demand_reading(&self, lane: &Lane, column: Span) -> Option<String> {
        let demand = self.demand_of(lane)?;
        let time = Some(demand.steps.covered(column)).filter(|&time| time > 0)?;
        let [packed, spread] = demand
            .sums(column, demand.steps.touching(column))
            .map(|sum| (sum / time as f64).round() as u16);
        Some(format!(
            "an estimated {}",
            SmDemand { packed, spread }.text()
        ))
    }
}
