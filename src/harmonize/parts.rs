//! What a timeline is of, where some of its sources are too large for memory.

use super::timeline::{Gpu, Timeline};
use crate::model::{OverviewSteps, Span};

/// Sets the span that all the parts have in common, and the steps of the coarsest overview.
pub fn note_parts(timeline: &mut Timeline) {
    let mut span = Span::ALL;
    let mut all_steps = Vec::new();
    for placed in timeline.sources.values() {
        if let Some(part) = &placed.source.part {
            span = span.clipped(part.span.shifted_unless_open(placed.alignment.offset));
            all_steps.extend(part.overview);
        }
    }

    let coarsest = |a: OverviewSteps, b: OverviewSteps| OverviewSteps {
        length: a.length.max(b.length),
        longest_stored: a.longest_stored.max(b.longest_stored),
    };
    timeline.span_in_memory = (span != Span::ALL).then_some(span);
    timeline.overview_steps = all_steps.into_iter().reduce(coarsest);
}

impl Timeline {
    pub fn is_overview(&self) -> bool {
        self.overview_steps.is_some()
    }

    /// The time of which events are in memory, where that is not all of them.
    pub fn part_in_detail(&self) -> Option<Span> {
        let span = self.span_in_memory.filter(|_| !self.is_overview())?;
        Some(span.closed_at(self.bounds))
    }

    /// An overview knows the overlap within its own source only, since that between two sources
    /// depends on their offsets.
    pub fn hides_overlap_on(&self, gpu: &Gpu) -> bool {
        if !self.is_overview() {
            return false;
        }

        let workers = gpu.processes.iter().filter(|it| it.gpu_bounds.is_some());
        let mut sources: Vec<_> = workers.map(|process| process.source()).collect();
        sources.dedup();
        sources.len() > 1 && sources.iter().any(|&id| self.source(id).is_overview())
    }
}
