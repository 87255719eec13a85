//! Equal steps of time. Their length is a power of two and their edges are multiples of it, so the
//! steps of any two grids nest.

use crate::model::{Ns, Span};

#[derive(Clone, Copy)]
pub struct Grid {
    pub start: Ns,
    /// A step is 2 to the power of this long.
    exponent: u32,
    pub step_count: usize,
}

impl Grid {
    /// The steps of that length which cover the span.
    pub fn with_step(span: Span, step: Ns) -> Self {
        let exponent = step.ilog2();
        let first = span.start >> exponent;
        let last = (span.end - 1).max(span.start) >> exponent;

        Self {
            start: first << exponent,
            exponent,
            step_count: (last - first + 1) as usize,
        }
    }

    /// The shortest steps of which about `most_steps` cover the span.
    pub fn covering(span: Span, most_steps: usize) -> Self {
        let shortest = (span.duration() as u64).div_ceil(most_steps as u64);
        Self::with_step(span, shortest.next_power_of_two() as Ns)
    }

    pub fn step(self) -> Ns {
        1 << self.exponent
    }

    pub fn span_of(self, position: usize) -> Span {
        let start = self.start + ((position as Ns) << self.exponent);
        Span::new(start, start + self.step())
    }

    pub fn span(self) -> Span {
        Span::new(self.start, self.span_of(self.step_count - 1).end)
    }

    /// Visits the position of each step that `span` lies in, and its part there.
    #[inline]
    pub fn divide(self, span: Span, mut visit: impl FnMut(usize, Span)) {
        let mut rest = span.clipped(self.span());
        while rest.start < rest.end {
            let position = ((rest.start - self.start) >> self.exponent) as usize;
            let end = self.span_of(position).end.min(rest.end);

            visit(position, Span::new(rest.start, end));
            rest.start = end;
        }
    }
}
