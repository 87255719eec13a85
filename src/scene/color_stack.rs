//! Colours a pixel column that holds too many intervals to look at them all.
//!
//! The column becomes a stack of four colours, one from each quarter of the time that is filled.
//! So over many columns, each colour gets its share of the area.
//!
//! The place in each quarter is random. Even steps would drift through periodic work from column to
//! column, and draw slow waves that the work does not have.

use super::canvas::Canvas;
use super::paint::{Color, Rect};
use crate::model::Span;

pub const STACK_SIZE: usize = 4;

/// Where to look in a column, as fractions of its filled time. Any of them may be in any quarter.
pub fn places_in(column: Span) -> [f64; STACK_SIZE] {
    // A column keeps its places while the view moves, so that it does not flicker. The first
    // numbers from evenly spaced seeds have a pattern, which forking removes.
    let mut random = fastrand::Rng::with_seed(column.start as u64).fork();

    let first_quarter = random.usize(..STACK_SIZE);
    std::array::from_fn(|layer| {
        let quarter = (first_quarter + layer) % STACK_SIZE;
        (quarter as f64 + random.f64()) / STACK_SIZE as f64
    })
}

pub fn draw_stack(canvas: &mut Canvas, column: Rect, mut stack: [Color; STACK_SIZE]) {
    // Sorted, a colour lies at a like height in neighbouring columns.
    stack.sort_unstable_by_key(|color| color.0);

    let mut bottom = column.bottom;
    let mut layer_count = 0;
    for same_color in stack.chunk_by(|a, b| a == b) {
        layer_count += same_color.len();
        let share = layer_count as f32 / STACK_SIZE as f32;
        let top = canvas.axis.snap(column.y_at(share));

        let layer = column.with_top(top).with_bottom(bottom);
        canvas.list.column(layer, same_color[0]);
        bottom = top;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Ns;

    const COLUMN_LENGTH: Ns = 1 << 20;
    const COLUMNS_IN_RUN: Ns = 50;

    /// In a run of columns, the share of the places that lie in the first half of a period.
    fn share_in_first_halves(run: Ns, period: Ns) -> f64 {
        let mut count = 0;
        for column in run * COLUMNS_IN_RUN..(run + 1) * COLUMNS_IN_RUN {
            let start = column * COLUMN_LENGTH;
            for place in places_in(Span::new(start, start + COLUMN_LENGTH)) {
                let time = start + (place * COLUMN_LENGTH as f64) as Ns;
                count += Ns::from(time % period < period / 2);
            }
        }
        count as f64 / (COLUMNS_IN_RUN * STACK_SIZE as Ns) as f64
    }

    #[test]
    fn the_first_place_has_no_pattern_at_any_zoom() {
        for length in (10..40).map(|power| 1 << power) {
            for run in 0..20 {
                let starts = (100 * run..100 * (run + 1)).map(|column| column * length);
                let firsts = starts.map(|start| places_in(Span::new(start, start + length))[0]);

                let mean = firsts.sum::<f64>() / 100.0;
                assert!(
                    (0.38..0.62).contains(&mean),
                    "{mean} for columns of {length} ns"
                );
            }
        }
    }

    #[test]
    fn periods_that_nearly_fit_a_column_draw_no_waves() {
        for periods_in_column in [1, 2, 4, 8, 64] {
            let period = COLUMN_LENGTH / periods_in_column + 1;

            for run in 0..40 {
                let share = share_in_first_halves(run, period);
                assert!((0.35..0.65).contains(&share), "{share} for {period} ns");
            }
        }
    }
}
