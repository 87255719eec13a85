//! The open tab's table, as text that a spreadsheet takes as cells.

use std::sync::Arc;

use anyhow::Result;

use super::action::Tab;
use super::state::State;
use crate::analysis::{Analysis, NameFilter, compare, kernel_rows, list_events, statistics};
use crate::export::{self, rows_tab_separated, tab_separated};
use crate::model::Span;
use crate::scene::track_title;

/// A spreadsheet holds few more.
const MOST_EVENTS: usize = 1_000_000;

/// The slow part is left to the caller's thread.
pub fn table_text(
    state: &State,
    analysis: Arc<Analysis>,
) -> impl FnOnce() -> Result<String> + Send + use<> {
    let (tab, window, query) = (
        state.tab,
        state.range.unwrap_or(Span::ALL),
        state.query.trim().to_owned(),
    );
    let (order, gpu_only, notes) = (
        state.event_sort,
        state.lists_gpu_events_only,
        state.lane_settings.notes.clone(),
    );
    let paces = state
        .shown_run()
        .map(|(run, _)| (run.scenario.clone(), run.paces.clone()));
    move || {
        let timeline = &analysis.timeline;
        let numbers = |span: Span| [span.start, span.duration()].map(|time| time.to_string());
        Ok(match tab {
            Tab::Kernels => {
                let (mut rows, accepts) =
                    (kernel_rows(timeline, window), NameFilter::test_for(&query));
                rows.retain(|row| {
                    let names = &timeline.source(row.source).names;
                    accepts(names.full(row.name), names.short(row.name))
                });
                tab_separated(&export::kernels_csv(timeline, &rows)?)
            }
            Tab::Neighbours => tab_separated(&export::neighbours_csv(
                timeline,
                &statistics(&analysis, window),
            )?),
            Tab::Compare => tab_separated(&export::compare_csv(
                timeline,
                &statistics(&analysis, window),
                &compare(&analysis, window),
            )?),
            Tab::Events => {
                let mut events = list_events(timeline, window, &query, order.by, gpu_only);
                anyhow::ensure!(
                    events.len() <= MOST_EVENTS,
                    "there are over a million events. Select a range, or export them as CSV"
                );
                if order.is_descending {
                    events.reverse();
                }
                let row = |reference: crate::model::EventRef| {
                    let (event, owner) = (
                        timeline.event(reference),
                        timeline.owner_of(reference.track),
                    );
                    let owner = owner.map_or([const { String::new() }; 2], |(gpu, process)| {
                        [gpu.title.clone(), process.title.clone()]
                    });
                    numbers(event.span)
                        .into_iter()
                        .chain(owner)
                        .chain([track_title(event.track), event.full_name().to_owned()])
                        .collect()
                };
                rows_tab_separated(
                    &["start_ns", "duration_ns", "gpu", "process", "lane", "name"],
                    events.into_iter().map(row),
                )
            }
            Tab::Notes => {
                let row = |note: &crate::model::Note| {
                    Some(
                        numbers(timeline.span_of(note)?)
                            .into_iter()
                            .chain([note.text.clone()])
                            .collect(),
                    )
                };
                rows_tab_separated(
                    &["start_ns", "duration_ns", "note"],
                    notes.iter().filter_map(row),
                )
            }
            Tab::Playground if let Some((scenario, paces)) = paces => {
                export::paces_text(&scenario, &paces)
            }
            Tab::Sharing | Tab::Sources | Tab::Playground => {
                export::summary_text(&analysis, window)
            }
        })
    }
}
