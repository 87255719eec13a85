//! Where the ruler's ticks go, and what they say.
//!
//! Ticks are a round step apart. Deep in a long trace their full times would be too long to read,
//! so they count from a base, which is written once in the corner:
//!
//! ```text
//! 12.345 s +   │ 100 µs   │ 200 µs   │ 300 µs
//! ```

use super::axis::Axis;
use super::data::Scene;
use crate::model::{DAY, HOUR, MINUTE, Ns, SECOND, Span};
use crate::text::{date, exact_duration, time_of_day, utc_offset};

/// In points.
const LEAST_SPACING: f64 = 92.0;
/// Up to this many steps from the start, full times are short enough.
const MOST_STEPS_WITHOUT_BASE: Ns = 10_000;

pub struct Ticks {
    /// Says what the labels count from.
    pub corner: String,
    pub marks: Vec<RulerTick>,
}

pub struct RulerTick {
    pub x: f32,
    pub label: String,
}

impl Ticks {
    pub fn new(scene: &Scene, axis: &Axis) -> Self {
        Self::spaced(scene, axis, LEAST_SPACING)
    }

    pub fn spaced(scene: &Scene, axis: &Axis, least_spacing: f64) -> Self {
        let wall_clock = if scene.shows_wall_clock {
            scene.timeline().wall_clock
        } else {
            None
        };
        let zero = wall_clock.map_or(0, |clock| clock.at_zero);
        let counting = TickCounting {
            shown: scene.viewport.span().shifted(zero),
            step: round_step(least_spacing * axis.ns_per_point()),
            is_wall_clock: wall_clock.is_some(),
        };

        // A tick is snapped to a pixel, which in a scaled figure can lie just left of the plot.
        let leftmost = axis.snap(scene.regions.plot_left);

        let mut marks = Vec::new();
        for time in counting.times() {
            let x = axis.x(time.saturating_sub(zero));
            if x >= leftmost {
                let label = counting.label(time);
                marks.push(RulerTick { x, label });
            }
        }

        let corner = match wall_clock {
            Some(clock) => counting.wall_clock_corner(clock.ahead_of_utc),
            None => counting.elapsed_corner(),
        };
        Self { corner, marks }
    }
}

/// How the ticks count. Its times are on the ruler's clock: the wall's, or since the start.
struct TickCounting {
    shown: Span,
    step: Ns,
    is_wall_clock: bool,
}

impl TickCounting {
    fn times(&self) -> impl Iterator<Item = Ns> {
        let first = self.shown.start.div_euclid(self.step);
        let last = self.shown.end.div_euclid(self.step);
        (first..=last).map(|tick| tick.saturating_mul(self.step))
    }

    fn are_full_times_short(&self) -> bool {
        if self.step >= SECOND {
            let is_in_first_day = self.shown.start.abs() < DAY;
            return self.is_wall_clock || self.step >= HOUR || is_in_first_day;
        }

        let near_start = MINUTE.min(MOST_STEPS_WITHOUT_BASE * self.step);
        !self.is_wall_clock && self.shown.end.abs() < near_start
    }

    /// The next unit above the step's own: a microsecond, a millisecond, a second or an hour.
    fn base_unit(&self) -> Ns {
        if self.step >= SECOND {
            return HOUR;
        }

        1_000_i64.pow(self.step.ilog(1_000).min(2) + 1)
    }

    /// The time that the labels count from.
    fn base(&self) -> Ns {
        let start = self.shown.start;
        let is_in_first_unit = !self.is_wall_clock && start.abs() < self.base_unit();
        if self.are_full_times_short() || is_in_first_unit {
            return 0;
        }

        start - start.rem_euclid(self.base_unit())
    }

    fn label(&self, time: Ns) -> String {
        let counts_days = self.step >= DAY;

        if self.is_wall_clock && counts_days {
            date(time)
        } else if self.is_wall_clock && self.are_full_times_short() {
            time_of_day(time, self.step)
        } else if counts_days {
            format!("{} d", time / DAY)
        } else {
            exact_duration(time - self.base())
        }
    }

    fn wall_clock_corner(&self, ahead_of_utc: Option<Ns>) -> String {
        let zone = ahead_of_utc.map_or("as logged".into(), utc_offset);

        if self.are_full_times_short() {
            format!("{} {zone}", date(self.shown.start))
        } else {
            format!("{} {zone} +", time_of_day(self.base(), self.base_unit()))
        }
    }

    fn elapsed_corner(&self) -> String {
        match self.base() {
            0 => "Time since start".into(),
            base => format!("{} +", exact_duration(base)),
        }
    }
}

/// The smallest round step of at least `least` nanoseconds.
fn round_step(least: f64) -> Ns {
    let sixtieths = |unit: Ns| [1, 2, 5, 10, 15, 30].map(|count| count * unit);
    let hours = [1, 2, 3, 6, 12].map(|count| count * HOUR);

    let mut steps = decimal_steps(1, 9)
        .chain(sixtieths(SECOND))
        .chain(sixtieths(MINUTE))
        .chain(hours)
        .chain(decimal_steps(DAY, 5));
    let step = steps.find(|&step| step as f64 >= least);
    step.unwrap_or(Ns::MAX / 4)
}

/// 1, 2, 5, 10, 20, 50 and so on times `unit`, through that many powers of ten.
fn decimal_steps(unit: Ns, powers: u32) -> impl Iterator<Item = Ns> {
    (0..powers).flat_map(move |power| [1, 2, 5].map(|digit| unit * digit * 10_i64.pow(power)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds_from(start: Ns) -> TickCounting {
        TickCounting {
            shown: Span::new(start, start + 10 * SECOND),
            step: SECOND,
            is_wall_clock: false,
        }
    }

    #[test]
    fn seconds_after_the_first_day_count_from_the_hour() {
        let start = 29_661 * HOUR + 40 * MINUTE + 20 * SECOND;

        let counting = seconds_from(start);

        assert_eq!(counting.elapsed_corner(), "29661 h +");
        assert_eq!(counting.label(start), "40 min 20 s");
    }

    #[test]
    fn seconds_of_the_first_day_count_from_the_start() {
        let start = 2 * HOUR + 20 * SECOND;

        let counting = seconds_from(start);

        assert_eq!(counting.elapsed_corner(), "Time since start");
        assert_eq!(counting.label(start), "2 h 20 s");
    }
}
