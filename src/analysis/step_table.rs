//! The rows of the Steps table: each step's budget, and what made the slowest one slow.

use rayon::prelude::*;

use super::steps::{Step, Steps};
use crate::analysis::budget::{Budget, BudgetPart, Budgeter};
use crate::analysis::durations::Distribution;
use crate::analysis::indexes::Analysis;
use crate::analysis::programs::Place;
use crate::model::{Ns, Span};

pub struct StepRow {
    /// Among all the steps of its process.
    pub position: usize,
    pub step: Step,
    pub budget: Budget,
}

/// The steps of one process on one GPU that touch a range. The figures are of whole steps.
pub struct StepTable {
    pub place: Place,
    pub names: Vec<String>,
    /// There is at least one.
    pub rows: Vec<StepRow>,
    pub durations: Distribution,
    pub total: Budget,
    /// The time from the first step to the last that is in none of them.
    pub between: Ns,
    /// Absent where there is only one step.
    pub slowest: Option<SlowestStep>,
}

/// The slowest step, against the median of the others.
#[derive(Clone, Copy, Debug)]
pub struct SlowestStep {
    /// In the table's rows.
    pub row: usize,
    pub others_median: Ns,
    /// The part of the budget that is furthest above its median in the others, and by how much.
    pub cause: BudgetPart,
    pub cause_excess: Ns,
}

pub fn step_tables(analysis: &Analysis, range: Span) -> Vec<StepTable> {
    let all_steps = analysis.structure().steps.par_iter();
    all_steps
        .filter_map(|steps| table_of(analysis, steps, range))
        .collect()
}

fn table_of(analysis: &Analysis, steps: &Steps, range: Span) -> Option<StepTable> {
    let timeline = &analysis.timeline;
    let exported = timeline.within_extract_of(&timeline.gpus[steps.place.gpu], Span::ALL);
    let budgeter = Budgeter::new(analysis, &analysis.programs[steps.program], steps.place);

    let mut rows = Vec::new();
    let mut total = Budget::default();
    for (position, &step) in steps.steps.iter().enumerate() {
        if step.span.touches(range) && step.is_whole_in(exported) {
            let budget = budgeter.budget(step.span);
            total.add(&budget);
            rows.push(StepRow {
                position,
                step,
                budget,
            });
        }
    }

    let whole = Span::hull_of(rows.iter().map(|row| row.step.span))?;
    let mut durations: Vec<_> = rows.iter().map(|row| row.budget.total()).collect();

    Some(StepTable {
        place: steps.place,
        names: steps.names.clone(),
        durations: Distribution::of(&mut durations)?,
        between: whole.duration() - total.total(),
        slowest: slowest_of(&rows),
        total,
        rows,
    })
}

fn slowest_of(rows: &[StepRow]) -> Option<SlowestStep> {
    let slowest = (0..rows.len()).min_by_key(|&row| -rows[row].budget.total())?;

    let median_of_others = |time_of: &dyn Fn(&Budget) -> Ns| {
        let mut times: Vec<_> = rows.iter().map(|row| time_of(&row.budget)).collect();
        times.swap_remove(slowest);
        median_between(times)
    };

    let mut found = SlowestStep {
        row: slowest,
        others_median: median_of_others(&Budget::total)?,
        cause: BudgetPart::Compute,
        cause_excess: Ns::MIN,
    };
    for &part in BudgetPart::ALL {
        let excess = rows[slowest].budget[part] - median_of_others(&|budget| budget[part])?;
        if excess > found.cause_excess {
            found.cause = part;
            found.cause_excess = excess;
        }
    }
    Some(found)
}

/// Steps are often few, and of two the lower would be no fair middle.
fn median_between(mut times: Vec<Ns>) -> Option<Ns> {
    times.sort_unstable();

    let upper = *times.get(times.len() / 2)?;
    Some(upper.midpoint(times[(times.len() - 1) / 2]))
}
