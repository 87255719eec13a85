//! Reduces a counter to its lowest and its highest value in each step, so that no spike is lost.

use super::grid::Grid;
use crate::model::Span;

pub struct Envelope {
    grid: Grid,
    steps: Vec<Option<Extremes>>,
}

#[derive(Clone, Copy)]
struct Extremes {
    /// The part of the step in which values were shown.
    span: Span,
    lowest: f64,
    highest: f64,
}

impl Envelope {
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            steps: vec![None; grid.step_count],
        }
    }

    pub fn add(&mut self, hold: Span, value: f64) {
        // A lone sample is shown for no time, and still counts.
        let hold = Span::new(hold.start, hold.end.max(hold.start.saturating_add(1)));

        self.grid.divide(hold, |position, span| {
            let extremes = self.steps[position].get_or_insert(Extremes {
                span,
                lowest: value,
                highest: value,
            });
            extremes.span = extremes.span.hull(span);
            extremes.lowest = extremes.lowest.min(value);
            extremes.highest = extremes.highest.max(value);
        });
    }

    /// Both extremes of each step, held for all of it.
    pub fn overlaid_values(&self) -> Vec<(Span, f64)> {
        let mut values: Vec<(Span, f64)> = Vec::new();

        for step in self.steps.iter().flatten() {
            match values.last_mut() {
                Some((hold, value)) if hold.end == step.span.start && *value == step.lowest => {
                    hold.end = step.span.end;
                }
                _ => values.push((step.span, step.lowest)),
            }
            if step.highest > step.lowest {
                values.push((step.span, step.highest));
            }
        }
        values
    }

    /// Both extremes of each step, one after the other, as a counter needs them.
    pub fn successive_values(&self) -> Vec<(Span, f64)> {
        let mut values = Vec::new();

        for step in self.steps.iter().flatten() {
            let Span { start, end } = step.span;
            let middle = start.midpoint(end);
            values.push((Span::new(start, middle), step.lowest));
            values.push((Span::new(middle, end), step.highest));
        }
        values
    }
}
