//! The open tab's table as text for the clipboard, which a spreadsheet takes as cells.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::analysis::{
    Analysis, EventScope, OperationKind, Results, compare, list_events, operation_rows, outcomes,
    own_neighbour_costs, statistics, step_tables,
};
use crate::export::{self, rows_tab_separated, tab_separated};
use crate::harmonize::Timeline;
use crate::model::{EventRef, Note, Span};
use crate::scene::lane_title;
use crate::ui::state::{
    Computed, KernelList, QueryAnswer, RangeList, RangeTable, Simulated, Tabs, scope_of,
};
use crate::ui::tab::Tab;
use crate::ui::table_choices::{Beside, CompareView};

/// A spreadsheet holds few more rows than this.
const MOST_EVENTS: usize = 1_000_000;

/// All that the open tab's table depends on, so that a task can own it.
pub struct TabContents {
    pub tabs: Tabs,
    pub analysis: Arc<Analysis>,
    pub span: Span,
    pub query: String,
    pub launcher: Option<EventRef>,
    pub query_answer: Option<QueryAnswer>,
    pub notes: Vec<Note>,
    pub now_table: Option<String>,
    pub simulated: Option<Arc<Simulated>>,
}

impl TabContents {
    /// A tab without a table gives the summary.
    pub fn text(&self) -> Result<String> {
        match self.tabs.open {
            Tab::Ranges => self.ranges(),
            Tab::Steps => self.steps(),
            Tab::Ranks => Ok(tab_separated(&export::ranks_csv(
                &self.analysis,
                self.span,
            )?)),
            Tab::Calls => self.operations(OperationKind::Calls),
            Tab::Copies => self.operations(OperationKind::Copies),
            Tab::Sql => self.query_rows(),
            Tab::Kernels => self.kernels(),
            Tab::Neighbours => self.neighbours(),
            Tab::Compare => self.comparison(),
            Tab::Events => self.events(),
            Tab::Notes => Ok(self.notes()),
            Tab::Playground if let Some(simulated) = &self.simulated => {
                Ok(export::paces_text(&simulated.scenario, &simulated.paces))
            }
            Tab::Now if let Some(table) = &self.now_table => Ok(table.clone()),
            Tab::Now | Tab::Sharing | Tab::Sources | Tab::Playground => {
                let results = Results::new(&self.analysis, self.span);
                Ok(export::summary_text(
                    &self.analysis,
                    &results,
                    export::LikeFindings::EachInFull,
                ))
            }
        }
    }

    fn timeline(&self) -> &Timeline {
        &self.analysis.timeline
    }

    fn scope(&self) -> EventScope {
        scope_of(&self.analysis, self.span, self.launcher)
    }

    fn ranges(&self) -> Result<String> {
        let list = Computed {
            value: RangeList::new(&self.analysis, self.span, self.tabs.grouping),
            analysis: self.analysis.clone(),
        };

        let table = RangeTable::new(Arc::new(list), &self.query, self.tabs.range_sort);
        Ok(tab_separated(&export::ranges_csv(
            &self.analysis,
            &table.rows,
        )?))
    }

    fn steps(&self) -> Result<String> {
        let tables = step_tables(&self.analysis, self.span);
        Ok(tab_separated(&export::steps_csv(&self.analysis, &tables)?))
    }

    fn operations(&self, kind: OperationKind) -> Result<String> {
        let rows = operation_rows(&self.analysis, self.span, kind);
        Ok(tab_separated(&export::operations_csv(
            &self.analysis,
            &rows,
            kind,
        )?))
    }

    fn query_rows(&self) -> Result<String> {
        let Some(Ok(result)) = &self.query_answer else {
            bail!("there is no result. Run a query first");
        };
        Ok(tab_separated(&export::query_csv(&result.value)?))
    }

    fn kernels(&self) -> Result<String> {
        if self.analysis.has_only_profiled_kernels() {
            return Ok(tab_separated(&export::profiled_csv(&self.analysis)?));
        }

        let kernels = KernelList::new(&self.analysis, &self.scope(), &self.query);
        let csv = export::kernels_csv(&self.analysis, &kernels.rows, kernels.bounds.as_ref())?;
        Ok(tab_separated(&csv))
    }

    fn neighbours(&self) -> Result<String> {
        if let Beside::Own(kind) = self.tabs.beside(&self.analysis) {
            let costs = own_neighbour_costs(&self.analysis, self.span, kind);
            return Ok(tab_separated(&export::own_neighbours_csv(
                &self.analysis,
                &costs,
            )?));
        }

        let statistics = statistics(&self.analysis, self.span);
        let csv = export::neighbours_csv(self.timeline(), &statistics)?;
        Ok(tab_separated(&csv))
    }

    fn comparison(&self) -> Result<String> {
        let rows = compare(&self.analysis, self.span);
        if self.tabs.compare_view == CompareView::Overall {
            let outcomes = outcomes(&self.analysis, self.span, &rows);
            return Ok(tab_separated(&export::outcomes_csv(
                self.timeline(),
                &outcomes,
            )?));
        }

        let statistics = statistics(&self.analysis, self.span);
        let csv = export::compare_csv(self.timeline(), &statistics, &rows)?;
        Ok(tab_separated(&csv))
    }

    fn events(&self) -> Result<String> {
        let timeline = self.timeline();
        let order = self.tabs.event_sort.by;
        let gpu_only = self.tabs.lists_gpu_events_only;

        let mut events = list_events(timeline, &self.scope(), &self.query, order, gpu_only);
        ensure!(
            events.len() <= MOST_EVENTS,
            "there are over a million events. Select a range, or export them as CSV"
        );
        if self.tabs.event_sort.is_descending {
            events.reverse();
        }

        let header = ["start_ns", "duration_ns", "gpu", "process", "lane", "name"];
        let rows = events.into_iter().map(|event| event_cells(timeline, event));
        Ok(rows_tab_separated(&header, rows))
    }

    fn notes(&self) -> String {
        let mut rows = Vec::new();
        for note in &self.notes {
            if let Some(span) = self.timeline().span_of(note) {
                rows.push(vec![
                    span.start.to_string(),
                    span.duration().to_string(),
                    note.text.clone(),
                ]);
            }
        }
        rows_tab_separated(&["start_ns", "duration_ns", "note"], rows)
    }
}

fn event_cells(timeline: &Timeline, reference: EventRef) -> Vec<String> {
    let event = timeline.event(reference);
    let (gpu, process) = match timeline.owner_of(reference.track) {
        Some((gpu, process)) => (gpu.title.as_str(), process.title.as_str()),
        None => ("", ""),
    };

    vec![
        event.span.start.to_string(),
        event.span.duration().to_string(),
        gpu.to_owned(),
        process.to_owned(),
        lane_title(timeline, reference.track),
        event.full_name().to_owned(),
    ]
}
