//! Keeps the tables about what happens within a program in step, each while its tab is on screen.

use std::sync::Arc;

use super::derived_inputs::{DerivedInputs, RangeKey, TableKey};
use super::figures::Computed;
use super::range_list::{ChosenRange, RangeList, RangeTable};
use crate::analysis::{
    Analysis, ClockCorrection, Grouping, Lateness, NameFilter, OperationKind, OperationRow,
    OwnCost, OwnNeighbourKind, StepTable, clock_corrections, lateness, operation_rows,
    own_neighbour_costs, step_tables,
};
use crate::model::{EventRef, Span};
use crate::ui::background::{Background, Computation};
use crate::ui::tab::Tab;
use crate::ui::table_choices::{Beside, RangeName, RangeOrder, Sort};

#[derive(Clone, PartialEq)]
struct RangeTableKey {
    list_serial: u64,
    query: String,
    sort: Option<Sort<RangeOrder>>,
}

/// What the Ranks tab shows of one job.
pub struct JobFigures {
    pub lateness: Lateness,
    /// Only those that are more than the ends of collectives scatter by.
    pub corrections: Vec<ClockCorrection>,
}

#[derive(Default)]
pub struct ProgramTables {
    range_list: Computation<(RangeKey, Grouping), Arc<Computed<RangeList>>>,
    ranges: Computation<RangeTableKey, Arc<RangeTable>>,
    chosen_range: Computation<(RangeTableKey, Option<RangeName>), Computed<Option<ChosenRange>>>,
    steps: Computation<RangeKey, Computed<Vec<StepTable>>>,
    jobs: Computation<RangeKey, Computed<Vec<JobFigures>>>,
    operations: Computation<(TableKey, OperationKind), Computed<Vec<OperationRow>>>,
    own_costs: Computation<(TableKey, OwnNeighbourKind), Computed<Vec<OwnCost>>>,
}

impl ProgramTables {
    pub fn ranges(&self) -> Option<&RangeTable> {
        self.ranges.value().map(Arc::as_ref)
    }

    pub fn chosen_range(&self) -> Option<&Computed<Option<ChosenRange>>> {
        self.chosen_range.value()
    }

    pub fn steps(&self) -> Option<&Computed<Vec<StepTable>>> {
        self.steps.value()
    }

    /// In the order of the analysis's jobs.
    pub fn jobs(&self) -> Option<&Computed<Vec<JobFigures>>> {
        self.jobs.value()
    }

    pub fn operations(&self, wanted: OperationKind) -> Option<&Computed<Vec<OperationRow>>> {
        let ((_, kind), rows) = self.operations.latest()?;
        (*kind == wanted).then_some(rows)
    }

    pub fn own_costs(&self) -> Option<&Computed<Vec<OwnCost>>> {
        self.own_costs.value()
    }

    pub fn is_running(&self) -> bool {
        self.range_list.is_running()
            || self.ranges.is_running()
            || self.chosen_range.is_running()
            || self.steps.is_running()
            || self.jobs.is_running()
            || self.operations.is_running()
            || self.own_costs.is_running()
    }

    pub(super) fn follow(&mut self, background: &Background, inputs: &DerivedInputs) {
        self.follow_range_list(background, inputs);
        self.follow_ranges(background, inputs);
        self.follow_chosen_range(background, inputs);
        self.follow_steps(background, inputs);
        self.follow_jobs(background, inputs);
        self.follow_operations(background, inputs);
        self.follow_own_costs(background, inputs);
    }

    fn follow_range_list(&mut self, background: &Background, inputs: &DerivedInputs) {
        if !inputs.shows(Tab::Ranges) {
            self.range_list.clear();
            return;
        }

        let key = (inputs.range_key(), inputs.tabs.grouping);
        self.range_list
            .follow(background, "Listing ranges", key, |(_, grouping)| {
                let work =
                    inputs.work(move |analysis, span| RangeList::new(analysis, span, grouping));
                move || Arc::new(work())
            });
    }

    fn follow_ranges(&mut self, background: &Background, inputs: &DerivedInputs) {
        let Some(list) = self.range_list.value() else {
            self.ranges.clear();
            return;
        };

        let key = RangeTableKey {
            list_serial: list.value.serial,
            query: inputs.selection.query().to_owned(),
            sort: inputs.tabs.range_sort,
        };
        self.ranges
            .follow(background, "Sorting ranges", key, |key| {
                let list = list.clone();
                move || Arc::new(RangeTable::new(list, &key.query, key.sort))
            });
    }

    fn follow_chosen_range(&mut self, background: &Background, inputs: &DerivedInputs) {
        let Some((table_key, table)) = self.ranges.latest() else {
            self.chosen_range.clear();
            return;
        };

        let key = (table_key.clone(), inputs.tabs.chosen_range.clone());
        self.chosen_range
            .follow(background, "Listing shapes", key, |(_, chosen)| {
                let table = table.clone();
                move || Computed {
                    value: table.break_down(chosen.as_ref()),
                    analysis: table.list.analysis.clone(),
                }
            });
    }

    fn follow_steps(&mut self, background: &Background, inputs: &DerivedInputs) {
        if !inputs.shows(Tab::Steps) {
            self.steps.clear();
            return;
        }

        let key = inputs.range_key();
        self.steps.follow(background, "Timing steps", key, |_| {
            inputs.work(step_tables)
        });
    }

    fn follow_jobs(&mut self, background: &Background, inputs: &DerivedInputs) {
        if !inputs.shows(Tab::Ranks) {
            self.jobs.clear();
            return;
        }

        let key = inputs.range_key();
        self.jobs.follow(background, "Comparing ranks", key, |_| {
            inputs.work(figures_of_jobs)
        });
    }

    fn follow_operations(&mut self, background: &Background, inputs: &DerivedInputs) {
        let kind = if inputs.shows(Tab::Calls) {
            OperationKind::Calls
        } else if inputs.shows(Tab::Copies) {
            OperationKind::Copies
        } else {
            self.operations.clear();
            return;
        };

        let key = (inputs.table_key(), kind);
        self.operations
            .follow(background, "Listing calls and copies", key, |(table, _)| {
                inputs.work(move |analysis, span| {
                    let mut rows = operation_rows(analysis, span, kind);
                    keep_matching(&mut rows, analysis, &table.query, |row| row.longest);
                    rows
                })
            });
    }

    fn follow_own_costs(&mut self, background: &Background, inputs: &DerivedInputs) {
        let kind = match inputs.tabs.beside(&inputs.analysis) {
            Beside::Own(kind) if inputs.shows(Tab::Neighbours) => kind,
            _ => return self.own_costs.clear(),
        };

        let key = (inputs.table_key(), kind);
        self.own_costs
            .follow(background, "Listing neighbours", key, |(table, _)| {
                inputs.work(move |analysis, span| {
                    let mut costs = own_neighbour_costs(analysis, span, kind);
                    keep_matching(&mut costs, analysis, &table.query, |own| own.cost.longest);
                    costs
                })
            });
    }
}

fn figures_of_jobs(analysis: &Analysis, span: Span) -> Vec<JobFigures> {
    let timeline = &analysis.timeline;

    let mut figures = Vec::new();
    for job in analysis.jobs() {
        let mut corrections = clock_corrections(timeline, job);
        corrections.retain(ClockCorrection::is_significant);

        figures.push(JobFigures {
            lateness: lateness(job, timeline.within_extract(span)),
            corrections,
        });
    }
    figures
}

/// Keeps the rows whose events have names that match `query`.
fn keep_matching<Row>(
    rows: &mut Vec<Row>,
    analysis: &Analysis,
    query: &str,
    event_of: impl Fn(&Row) -> EventRef,
) {
    let accepts = NameFilter::test_for(query);

    rows.retain(|row| {
        let event = analysis.timeline.event(event_of(row));
        accepts(event.full_name(), event.short_name())
    });
}
