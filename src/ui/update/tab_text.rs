//! The open tab's table as text for the clipboard, which a spreadsheet takes as cells.

use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::analysis::{Analysis, EventOrder, compare, list_events, statistics};
use crate::export::{self, rows_tab_separated, tab_separated};
use crate::harmonize::Timeline;
use crate::model::{EventRef, Note, Span};
use crate::scene::track_title;
use crate::ui::state::{KernelList, Simulated};
use crate::ui::tab::{Sort, Tab};

/// A spreadsheet holds few more rows than this.
const MOST_EVENTS: usize = 1_000_000;

/// All that the open tab's table depends on, so that a task can own it.
pub struct TabContents {
    pub tab: Tab,
    pub analysis: Arc<Analysis>,
    pub span: Span,
    pub query: String,
    pub event_sort: Sort<EventOrder>,
    pub lists_gpu_events_only: bool,
    pub notes: Vec<Note>,
    pub simulated: Option<Arc<Simulated>>,
}

impl TabContents {
    /// A tab without a table gives the summary.
    pub fn text(&self) -> Result<String> {
        match self.tab {
            Tab::Kernels => self.kernels(),
            Tab::Neighbours => self.neighbours(),
            Tab::Compare => self.comparison(),
            Tab::Events => self.events(),
            Tab::Notes => Ok(self.notes()),
            Tab::Playground if let Some(simulated) = &self.simulated => {
                Ok(export::paces_text(&simulated.scenario, &simulated.paces))
            }
            Tab::Sharing | Tab::Sources | Tab::Playground => {
                Ok(export::summary_text(&self.analysis, self.span))
            }
        }
    }

    fn timeline(&self) -> &Timeline {
        &self.analysis.timeline
    }

    fn kernels(&self) -> Result<String> {
        let kernels = KernelList::new(self.timeline(), self.span, &self.query);
        let csv = export::kernels_csv(&self.analysis, &kernels.rows)?;
        Ok(tab_separated(&csv))
    }

    fn neighbours(&self) -> Result<String> {
        let statistics = statistics(&self.analysis, self.span);
        let csv = export::neighbours_csv(self.timeline(), &statistics)?;
        Ok(tab_separated(&csv))
    }

    fn comparison(&self) -> Result<String> {
        let statistics = statistics(&self.analysis, self.span);
        let rows = compare(&self.analysis, self.span);
        let csv = export::compare_csv(self.timeline(), &statistics, &rows)?;
        Ok(tab_separated(&csv))
    }

    fn events(&self) -> Result<String> {
        let timeline = self.timeline();
        let order = self.event_sort.by;
        let gpu_only = self.lists_gpu_events_only;

        let mut events = list_events(timeline, self.span, &self.query, order, gpu_only);
        ensure!(
            events.len() <= MOST_EVENTS,
            "there are over a million events. Select a range, or export them as CSV"
        );
        if self.event_sort.is_descending {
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
        track_title(event.track),
        event.full_name().to_owned(),
    ]
}
