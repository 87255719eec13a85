//! The estimated SM demand of a process, against its cap.
//!
//! ```text
//!        ░░░░            faint: up to the SMs it would use with one block on each
//!        ▓▓▓▓  ░░░░      crimson: what the cap holds back
//! - - - -████- ░░░░ - -  the cap
//!  ████  ████  ████      solid: the SMs it needs with every SM packed full
//! ```

use super::plot::{Plot, PlotHeading};
use crate::analysis::{Demand, SmDemand};
use crate::model::{GpuRef, LaneKey, ProcessKey, Span};
use crate::scene::axis::Axis;
use crate::scene::canvas::Canvas;
use crate::scene::look::Mark;
use crate::scene::owner::LaneOwner;
use crate::scene::paint::{Rect, Stroke};
use crate::scene::scale::{ScaleLabel, scaled_area};
use crate::scene::smoothing::smoothed_if_jagged;

/// What is above the cap is at least this tall, so that demand just over it still shows.
const LOWEST_EXCESS: f32 = 3.0;
const PALEST_OPACITY: f32 = 0.4;
const OPACITY_STEP: f32 = 0.2;

pub fn demand_lane_key(gpu: Option<GpuRef>, process: Option<ProcessKey>) -> LaneKey {
    LaneKey::Plot(1, gpu, process)
}

pub const PLOT: Plot = Plot {
    key: demand_lane_key,
    heading,
    draw,
    scale,
    reading,
    explanation: "An estimate of the SMs that its kernels could use. Solid: with every SM packed \
        full. Faint: with one block on each, as the hardware prefers. Crimson: above its cap, \
        which then holds it back.",
    is_of_kernels: true,
};

/// The mean demand in one pixel column, over the part of its time with kernels.
struct DemandColumn {
    index: usize,
    packed_y: f32,
    spread_y: f32,
    opacity: f32,
    /// Whether the cap held the process back for at least half of that time.
    is_held_back: bool,
}

fn demand_of(owner: LaneOwner<'_>) -> Option<&Demand> {
    Some(&owner.activity().demand[owner.process_id?])
}

fn heading(owner: LaneOwner) -> Option<PlotHeading> {
    if demand_of(owner)?.steps.is_empty() {
        return None;
    }

    Some(PlotHeading {
        title: "SM demand",
        subtitle: "estimated from launch shapes",
        height: 44.0,
    })
}

/// Names the SMs at the cap's line, or else those at the top.
fn scale(owner: LaneOwner) -> Option<ScaleLabel> {
    let info = &owner.gpu().info;
    let all_sms = info.sm_count?;
    let sms = owner.process()?.sm_ceiling(info).unwrap_or(all_sms);

    Some(ScaleLabel {
        text: format!("{sms} SMs"),
        fraction: sms as f32 / all_sms as f32,
    })
}

fn reading(owner: LaneOwner, column: Span) -> Option<String> {
    let demand = demand_of(owner)?;
    let time = demand.steps.covered(column);
    if time <= 0 {
        return None;
    }

    let sums = demand.sums(column, demand.steps.touching(column));
    let mean = SmDemand {
        packed: (sums.packed / time as f64).round() as u16,
        spread: (sums.spread / time as f64).round() as u16,
    };
    Some(format!("an estimated {}", mean.text()))
}

fn draw(canvas: &mut Canvas, owner: LaneOwner, plot: Rect) {
    let (Some(process), Some(demand)) = (owner.process(), demand_of(owner)) else {
        return;
    };
    let info = &owner.gpu().info;
    let color = canvas.color_of(process);
    let area = scaled_area(plot);

    let all_sms = f64::from(info.sm_count.unwrap_or(1));
    let y_of = |sms: f64| area.y_at((sms / all_sms) as f32).min(area.bottom - 1.0);
    let ceiling = process.sm_ceiling(info);
    let cap_y = ceiling.map(|sms| canvas.axis.snap(y_of(sms.into())));
    let columns = demand_columns(canvas.axis, demand, y_of);

    // One pass for each layer lets the draw list join equal neighbours.
    for column in &columns {
        if column.spread_y < column.packed_y {
            let faint = color.faded(0.25 * column.opacity);
            canvas.fill_column(column.index, column.spread_y, column.packed_y, faint);
        }
    }
    for column in &columns {
        let top = column.packed_y.max(cap_y.unwrap_or(area.top));
        let solid = color.faded(0.7 * column.opacity);
        canvas.fill_column(column.index, top, area.bottom, solid);
    }

    if !columns.is_empty() {
        canvas.note_mark(Mark::Demand);
    }

    if let Some(cap_y) = cap_y {
        draw_above_cap(canvas, &columns, cap_y);
        // The line of a partition is no ceiling, but the edge of what is the process's own.
        if process
            .membership
            .client()
            .is_some_and(|client| client.cap.is_some())
        {
            canvas.note_mark(Mark::Cap);
        }
        let stroke = Stroke::dashed(1.0, canvas.theme.text.faded(0.8));
        canvas.list.line_across(plot, cap_y + 0.5, stroke);
    }
}

fn demand_columns(axis: &Axis, demand: &Demand, y_of: impl Fn(f64) -> f32) -> Vec<DemandColumn> {
    let held_shares = axis.covered_shares(&demand.held, 0);

    let mut columns = Vec::new();
    let mut shares = vec![0.0; axis.column_count()];
    axis.for_each_column(&demand.steps, 0, |column| {
        let time = column.covered.max(1) as f64;
        let sums = demand.sums(column.span, column.touching.clone());

        shares[column.index] = column.fraction();
        columns.push(DemandColumn {
            index: column.index,
            packed_y: y_of(sums.packed / time),
            spread_y: y_of(sums.spread / time),
            opacity: PALEST_OPACITY,
            is_held_back: held_shares[column.index] >= column.fraction() / 2.0,
        });
    });

    // A column is paler, in four steps, where kernels fill little of its time.
    let shares = smoothed_if_jagged(shares);
    for column in &mut columns {
        let step = (shares[column.index] * 3.0 + 0.5) as u8;
        column.opacity += OPACITY_STEP * f32::from(step);
    }
    columns
}

fn draw_above_cap(canvas: &mut Canvas, columns: &[DemandColumn], cap_y: f32) {
    let mut is_drawn = false;
    for column in columns {
        if column.is_held_back || column.packed_y < cap_y {
            let top = column.packed_y.min(cap_y - LOWEST_EXCESS);
            let color = canvas.theme.above_cap.faded(0.6 * column.opacity);
            canvas.fill_column(column.index, top, cap_y, color);
            is_drawn = true;
        }
    }

    if is_drawn {
        canvas.note_mark(Mark::AboveCap);
    }
}

/// Whether the cap held the process back at some time in one pixel column.
pub fn is_above_cap(owner: LaneOwner, column: Span) -> bool {
    demand_of(owner).is_some_and(|demand| demand.held.covered(column) > 0)
}
