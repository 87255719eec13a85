//! Finds when each step ran on a GPU.

use super::detection::Cycle;
use crate::analysis::programs::{LaunchedWork, Place, ProgramId, WorkTotals};
use crate::harmonize::Timeline;
use crate::model::{EventRef, Ns, Span};

/// The steps of one process on one GPU.
pub struct Steps {
    pub program: ProgramId,
    pub place: Place,
    /// The ranges that make up a step.
    pub names: Vec<String>,
    /// In order, and without overlap.
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The first range in it.
    pub range: EventRef,
    /// Whether that range's name tells it from the other steps.
    pub is_numbered: bool,
    pub on_cpu: Span,
    pub span: Span,
    /// What any thread launched for this GPU during `on_cpu`.
    pub launched: WorkTotals,
}

impl Step {
    /// Whether an extract of this range has all of it. One that it cuts would seem shorter or longer.
    pub fn is_whole_in(&self, exported: Span) -> bool {
        exported.start <= self.on_cpu.start && self.span.end <= exported.end
    }
}

impl Steps {
    /// The position of the step in which a launch at this time was made.
    pub fn launched_at(&self, time: Ns) -> Option<usize> {
        let begun_count = self.steps.partition_point(|step| step.on_cpu.start <= time);
        let position = begun_count.checked_sub(1)?;
        self.steps[position]
            .on_cpu
            .contains(time)
            .then_some(position)
    }
}

pub fn time_steps(
    timeline: &Timeline,
    program: ProgramId,
    place: Place,
    cycle: &Cycle,
    launched: &LaunchedWork,
) -> Steps {
    let work_called_in = |span: Span| {
        let threads = launched.by_thread.iter();
        let launches = threads.flat_map(move |(_, thread)| thread.called_in(span));
        launches.filter(|launch| launch.gpu == place.gpu)
    };

    let is_numbered = cycle.is_numbered(timeline);
    let mut steps: Vec<Step> = Vec::new();
    let mut earlier_work_end = Ns::MIN;
    let mut seen_until = Ns::MIN;

    for round in &cycle.rounds {
        for launch in work_called_in(Span::new(seen_until, round.span.start)) {
            earlier_work_end = earlier_work_end.max(launch.span.end);
        }
        seen_until = round.span.start;

        let mut totals = WorkTotals::default();
        for launch in work_called_in(round.span) {
            totals.add_work(launch.kind, launch.span);
        }
        let own_work = Span::hull_of(work_called_in(round.span).map(|launch| launch.span));
        let own_start = own_work.map_or(Ns::MAX, |work| work.start);
        let own_end = own_work.map_or(Ns::MIN, |work| work.end);

        let mut start = earlier_work_end.min(own_start).max(round.span.start);
        if let Some(previous) = steps.last_mut() {
            start = start.max(previous.span.start);
            previous.span.end = previous.span.end.min(start);
        }

        steps.push(Step {
            range: round.range,
            is_numbered,
            on_cpu: round.span,
            span: Span::new(start, round.span.end.max(own_end).max(start)),
            launched: totals,
        });
    }

    Steps {
        program,
        place,
        names: cycle.names.clone(),
        steps,
    }
}
