//! The share of time with a kernel in flight, from kernels and from the driver's samples.

use super::plot::{Plot, PlotHeading};
use crate::model::{Intervals, LaneKey, Span};
use crate::scene::canvas::Canvas;
use crate::scene::counters::{SampleColors, draw_samples, origin_of, sample_reading};
use crate::scene::look::Look;
use crate::scene::owner::LaneOwner;
use crate::scene::paint::{Color, Rect};
use crate::scene::scale::{ScaleLabel, scaled_area};
use crate::scene::smoothing::smoothed_if_jagged;
use crate::text::percent;

pub const PLOT: Plot = Plot {
    key: |gpu, _| LaneKey::Busy(gpu),
    heading,
    draw,
    scale: |_| Some(ScaleLabel::at_top("100 %".into())),
    reading,
    explanation: "The share of time with any kernel running. One block reads 100 %, so this is \
        not a share of the SMs.",
    is_of_kernels: true,
};

fn heading(owner: LaneOwner) -> Option<PlotHeading> {
    if owner.is_process() {
        return None;
    }

    let activity = owner.activity();
    let has_untraced_turns = !activity.neighbour_turns.is_empty();
    let subtitle = match (activity.has_work(), owner.has_driver_samples()) {
        (true, true) => "from kernels; line: driver samples",
        (true, false) if has_untraced_turns => "from kernels; faint: untraced turns",
        (true, false) => "from kernels",
        (false, true) => "from driver samples",
        (false, false) => return None,
    };
    Some(PlotHeading {
        title: "Time busy",
        subtitle,
        height: 56.0,
    })
}

pub fn draw(canvas: &mut Canvas, owner: LaneOwner, plot: Rect) {
    let theme = canvas.theme;
    let activity = owner.activity();
    let area = scaled_area(plot);

    if !activity.neighbour_turns.is_empty() {
        let faint = theme.busy.mixed(theme.canvas, 0.55);
        draw_share_of_time(canvas, &activity.occupied, area, faint);
    }
    draw_share_of_time(canvas, &activity.busy, area, theme.busy);

    // Over kernels or other samples they are only a line, so that both can be seen.
    let fill = if activity.has_work() || has_several_origins(owner) {
        None
    } else {
        Some(theme.busy)
    };
    let line_colors = [theme.text, theme.warning, theme.error].into_iter().cycle();
    for (counter, line) in owner.driver_samples().zip(line_colors) {
        let timeline = owner.timeline();
        draw_samples(canvas, timeline, counter, area, SampleColors { line, fill });

        let holds = &timeline.counter(counter).holds;
        if canvas
            .axis
            .shows_any(holds, timeline.offset(counter.source))
        {
            canvas.note(Look::DriverLine(counter, line));
        }
    }
}

fn draw_share_of_time(canvas: &mut Canvas, time: &Intervals, area: Rect, color: Color) {
    let mut shares = vec![0.0; canvas.axis.column_count()];
    let mut lowest_heights = shares.clone();
    canvas.axis.for_each_column(time, 0, |column| {
        shares[column.index] = column.fraction();
        lowest_heights[column.index] = 1.0;
    });

    for (index, share) in smoothed_if_jagged(shares).into_iter().enumerate() {
        let top = area.y_at(share).min(area.bottom - lowest_heights[index]);
        canvas.fill_column(index, top, area.bottom, color);
    }
}

fn has_several_origins(owner: LaneOwner) -> bool {
    owner.driver_samples().nth(1).is_some()
}

fn reading(owner: LaneOwner, column: Span) -> Option<String> {
    let activity = owner.activity();

    let mut parts = Vec::new();
    if activity.has_work() {
        parts.push(reading_from_kernels(owner, column));
    }

    let held = activity.neighbour_turns.covered(column);
    if held != 0 {
        let share = percent(held, column.duration());
        parts.push(format!("untraced turns: {share}"));
    }

    for counter in owner.driver_samples() {
        let value = sample_reading(owner.timeline(), counter, column);
        if has_several_origins(owner) {
            parts.push(format!("{value} {}", origin_of(owner.timeline(), counter)));
        } else if activity.has_work() {
            parts.push(format!("driver: {value}"));
        } else {
            parts.push(value);
        }
    }

    Some(parts.join(" · "))
}

fn reading_from_kernels(owner: LaneOwner, column: Span) -> String {
    let is_lost = owner.gpu().lost.covered(column) > 0;
    let is_traced = !is_lost && owner.gpu().traced.covered(column) > 0;

    match owner.activity().busy.covered(column) {
        busy if is_traced => percent(busy, column.duration()),
        0 if is_lost => "data lost".into(),
        0 => "not traced".into(),
        busy => format!("at least {}", percent(busy, column.duration())),
    }
}
