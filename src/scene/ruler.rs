//! The time ruler, counting from the start or showing the wall clock.

use super::axis::Axis;
use super::{DrawList, Rect, Scene, TextStyle};
use crate::harmonize::Timeline;
use crate::model::{HOUR, MINUTE, Ns, SECOND};
use crate::text::{date, duration, exact_duration, time_of_day, utc_offset};

const LEAST_SPACING: f64 = 92.0;

pub(super) struct Ticks {
    /// What the labels are added to.
    pub corner: String,
    pub marks: Vec<(f32, String)>,
}

/// The smallest round step of at least `least`.
fn round_step(least: f64) -> Ns {
    let decimal = |unit: Ns, powers| {
        (0..powers).flat_map(move |power| [1, 2, 5].map(|digit| unit * digit * 10_i64.pow(power)))
    };
    let sixtieths = |unit: Ns| [1, 2, 5, 10, 15, 30].map(|count| count * unit);
    let mut steps = decimal(1, 9)
        .chain(sixtieths(SECOND))
        .chain(sixtieths(MINUTE))
        .chain([1, 2, 3, 6, 12].map(|count| count * HOUR))
        .chain(decimal(24 * HOUR, 5));
    steps
        .find(|&step| step as f64 >= least)
        .unwrap_or(Ns::MAX / 4)
}

/// A time as the ruler counts it, to about `precision`.
pub fn time_text(timeline: &Timeline, shows_wall_clock: bool, time: Ns, precision: Ns) -> String {
    match timeline.wall_clock.filter(|_| shows_wall_clock) {
        Some(clock) => time_of_day(clock.at_zero.saturating_add(time), precision),
        None => {
            exact_duration(time - time.rem_euclid(10_i64.pow(precision.max(1).ilog10().min(9))))
        }
    }
}

impl Scene<'_> {
    pub(super) fn ticks(&self, axis: &Axis) -> Ticks {
        let clock = self
            .analysis
            .timeline
            .wall_clock
            .filter(|_| self.shows_wall_clock);
        let zero = clock.map_or(0, |clock| clock.at_zero);
        let (shown, step) = (
            self.viewport.span().shifted(zero),
            round_step(LEAST_SPACING * axis.ns_per_point()),
        );
        // Fine steps are counted from a base in the corner, so that labels stay short at any depth.
        let is_plain =
            step >= SECOND || (clock.is_none() && shown.end.abs() < MINUTE.min(10_000 * step));
        let base_unit = 1_000_i64.pow(step.ilog(1_000).min(2) + 1);
        let base = if is_plain || (clock.is_none() && shown.start.abs() < base_unit) {
            0
        } else {
            shown.start - shown.start.rem_euclid(base_unit)
        };
        let label = |time: Ns| match clock {
            Some(_) if step >= 24 * HOUR => date(time),
            Some(_) if is_plain => time_of_day(time, step),
            None if step >= 24 * HOUR => format!("{} d", time / (24 * HOUR)),
            _ => exact_duration(time - base),
        };
        let times = (shown.start.div_euclid(step)..=shown.end.div_euclid(step))
            .map(|tick| tick.saturating_mul(step));
        let marks = times
            .map(|time| (axis.x(time.saturating_sub(zero)), label(time)))
            .filter(|&(x, _)| x >= self.regions.plot_left)
            .collect();
        let zone = clock.map(|clock| clock.ahead_of_utc.map_or("as logged".into(), utc_offset));
        let corner = match zone {
            Some(zone) if is_plain => format!("{} {zone}", date(shown.start)),
            Some(zone) => format!("{} {zone} +", time_of_day(base, base_unit)),
            None if base == 0 => "Time since start".into(),
            None => format!("{} +", exact_duration(base)),
        };
        Ticks { corner, marks }
    }

    pub(super) fn draw_ruler(&self, list: &mut DrawList, ticks: &Ticks) {
        let (rect, theme) = (self.regions.ruler, self.theme);
        let style = TextStyle::new(11.5, theme.weak);
        list.fill(rect, theme.panel);
        list.fill(rect.split_top(1.0).0, theme.rule);
        list.text(
            [rect.left + 14.0, rect.middle()],
            &ticks.corner,
            style,
            self.regions.plot_left - rect.left - 20.0,
        );
        let mut front = DrawList::default();
        let pills = self.draw_pills(&mut front);
        for (x, label) in &ticks.marks {
            list.fill(
                Rect {
                    left: *x,
                    right: x + 1.0,
                    top: rect.top + 7.0,
                    ..rect
                },
                theme.rule.mixed(theme.weak, 0.3),
            );
            let right = x + 5.0 + super::font::width(label, style);
            if right < rect.right
                && pills
                    .iter()
                    .all(|pill| right < pill.left || *x > pill.right)
            {
                list.text([x + 5.0, rect.middle()], label, style, f32::INFINITY);
            }
        }
        list.shapes.extend(front.shapes);
        if !self.lanes.pinned.is_empty() {
            list.fill(self.regions.body.split_top(2.0).0, theme.weak);
        }
    }

    /// The range's length and the cursor's time. Returns their places, which labels keep out of.
    fn draw_pills(&self, list: &mut DrawList) -> Vec<Rect> {
        let (theme, ruler) = (self.theme, self.regions.plot_of(self.regions.ruler));
        let range = self
            .marks
            .range
            .filter(|range| range.meets(self.viewport.span()))
            .map(|range| {
                let center = (self.x_of(range.start).max(ruler.left)
                    + self.x_of(range.end).min(ruler.right))
                    / 2.0;
                (
                    center,
                    duration(range.duration()),
                    TextStyle::new(11.5, theme.canvas).bold(),
                    theme.text,
                )
            });
        let cursor = self.cursor_x().map(|x| {
            let column = self.column_at(x);
            (
                x,
                time_text(
                    &self.analysis.timeline,
                    self.shows_wall_clock,
                    self.time_at(x),
                    column.duration(),
                ),
                TextStyle::new(11.5, theme.text),
                theme.idle,
            )
        });
        let draw = |(center, text, style, plate): (f32, String, _, _)| {
            let width = super::draw::pill_width(&text, style);
            list.pill(
                [
                    (center - width / 2.0)
                        .min(ruler.right - width)
                        .max(ruler.left),
                    ruler.middle(),
                ],
                &text,
                style,
                plate,
                f32::INFINITY,
            )
        };
        range.into_iter().chain(cursor).map(draw).collect()
    }
}
