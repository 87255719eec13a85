//! Keeps the figures of the panels in step with the analysis, the selection and the open tab.
//!
//! Each figure is a [`Computation`] whose key holds all that the figure depends on. A tab's table
//! is computed only while the tab is on screen.

use std::sync::Arc;

use super::derived_inputs::{DerivedInputs, RangeKey, TableKey};
use super::document::Revision;
use super::event_details::EventDetails;
use super::figures::{ComparisonList, Computed, KernelList, NeighbourList, RangeFigures, scope_of};
use super::program_tables::ProgramTables;
use crate::analysis::{EventOrder, Matches, list_events};
use crate::model::EventRef;
use crate::ui::background::{Background, Computation};
use crate::ui::tab::Tab;
use crate::ui::table_choices::{Beside, KernelOrder, Sort};

#[derive(Clone, PartialEq)]
struct KernelListKey {
    table: TableKey,
    launcher: Option<EventRef>,
    sort: Sort<KernelOrder>,
}

#[derive(Clone, PartialEq)]
struct EventListKey {
    table: TableKey,
    launcher: Option<EventRef>,
    order: EventOrder,
    gpu_only: bool,
}

#[derive(Clone, PartialEq)]
struct SearchKey {
    revision: Revision,
    query: String,
}

/// Whether, and where, the selected event is in the list of the Events tab.
#[derive(Clone, Copy)]
pub struct PlaceInList {
    pub position: Option<usize>,
}

#[derive(Default)]
pub struct Derived {
    /// The revision of the analysis on show.
    revision: Revision,
    figures: Computation<RangeKey, Arc<Computed<RangeFigures>>>,
    neighbours: Computation<TableKey, NeighbourList>,
    comparison: Computation<TableKey, Computed<ComparisonList>>,
    kernels: Computation<KernelListKey, Computed<KernelList>>,
    events: Computation<EventListKey, Arc<Computed<Vec<EventRef>>>>,
    place_in_events: Computation<(EventListKey, EventRef), PlaceInList>,
    matches: Computation<SearchKey, Arc<Matches>>,
    /// The same a moment later, when they are ready to be drawn.
    highlights: Computation<SearchKey, Arc<Matches>>,
    details: Computation<(Revision, EventRef), EventDetails>,
    pub programs: ProgramTables,
}

impl Derived {
    pub fn figures(&self) -> Option<&Computed<RangeFigures>> {
        self.figures.value().map(Arc::as_ref)
    }

    /// Whether newer [`Derived::figures`] are on their way.
    pub fn is_counting(&self) -> bool {
        self.figures.is_running()
    }

    pub fn neighbours(&self) -> Option<&NeighbourList> {
        self.neighbours.value()
    }

    pub fn comparison(&self) -> Option<&Computed<ComparisonList>> {
        self.comparison.value()
    }

    pub fn kernels(&self) -> Option<&Computed<KernelList>> {
        self.kernels.value()
    }

    /// The list is always in ascending order.
    pub fn events(&self) -> Option<&Computed<Vec<EventRef>>> {
        self.events.value().map(Arc::as_ref)
    }

    /// Where the selected event is in [`Derived::events`], once it has been looked for.
    pub fn place_in_events(&self, selected: EventRef) -> Option<PlaceInList> {
        let (shown_list, _) = self.events.latest()?;
        let ((searched_list, event), place) = self.place_in_events.latest()?;

        (searched_list == shown_list && *event == selected).then_some(*place)
    }

    /// The matches of the last search that finished, so that dimming does not flicker in typing.
    pub fn latest_matches(&self) -> Option<&Matches> {
        self.highlights.value().map(Arc::as_ref)
    }

    /// The matches of this very query in the analysis on show, once they are found.
    pub fn matches_of(&self, query: &str) -> Option<&Matches> {
        let (key, matches) = self.matches.latest()?;
        (key.revision == self.revision && key.query == query).then_some(matches.as_ref())
    }

    pub fn details_of(&self, selected: EventRef) -> Option<&EventDetails> {
        let ((_, event), details) = self.details.latest()?;
        (*event == selected).then_some(details)
    }

    pub fn is_running(&self) -> bool {
        self.figures.is_running()
            || self.neighbours.is_running()
            || self.comparison.is_running()
            || self.kernels.is_running()
            || self.events.is_running()
            || self.place_in_events.is_running()
            || self.matches.is_running()
            || self.highlights.is_running()
            || self.details.is_running()
            || self.programs.is_running()
    }

    /// Drops what names events without carrying its analysis, for when a source is replaced.
    pub fn forget_events(&mut self) {
        self.matches.clear();
        self.highlights.clear();
        self.details.clear();
    }

    /// Takes in finished figures, and starts those that are out of date.
    pub fn follow(&mut self, background: &Background, inputs: &DerivedInputs) {
        self.revision = inputs.revision;

        self.follow_figures(background, inputs);
        self.follow_neighbours(background, inputs);
        self.follow_comparison(background, inputs);
        self.follow_kernels(background, inputs);
        self.follow_events(background, inputs);
        self.follow_place_in_events(background, inputs);
        self.follow_matches(background, inputs);
        self.follow_details(background, inputs);
        self.programs.follow(background, inputs);
    }

    fn follow_figures(&mut self, background: &Background, inputs: &DerivedInputs) {
        let key = inputs.range_key();

        self.figures.follow(background, "Counting", key, |key| {
            let analysis = inputs.analysis.clone();
            move || {
                let value = RangeFigures::new(&analysis, key.range);
                Arc::new(Computed { analysis, value })
            }
        });
    }

    fn follow_neighbours(&mut self, background: &Background, inputs: &DerivedInputs) {
        if !inputs.shows(Tab::Neighbours) || inputs.tabs.beside(&inputs.analysis) != Beside::Process
        {
            self.neighbours.clear();
            return;
        }
        let Some((range, figures)) = self.figures.latest() else {
            self.neighbours.clear();
            return;
        };

        // The rows are of the figures on show, whose range may lag behind the selection.
        let key = TableKey {
            range: *range,
            query: inputs.selection.query().to_owned(),
        };
        self.neighbours
            .follow(background, "Listing neighbours", key, |key| {
                let figures = figures.clone();
                move || NeighbourList::new(figures, &key.query)
            });
    }

    fn follow_comparison(&mut self, background: &Background, inputs: &DerivedInputs) {
        if !inputs.shows(Tab::Compare) || inputs.analysis.timeline.runs.is_empty() {
            self.comparison.clear();
            return;
        }

        self.comparison
            .follow(background, "Comparing", inputs.table_key(), |key| {
                inputs.work(move |analysis, span| ComparisonList::new(analysis, span, &key.query))
            });
    }

    fn follow_kernels(&mut self, background: &Background, inputs: &DerivedInputs) {
        if !inputs.shows(Tab::Kernels) {
            self.kernels.clear();
            return;
        }

        let key = KernelListKey {
            table: inputs.table_key(),
            launcher: inputs.selection.launcher,
            sort: inputs.tabs.kernel_sort,
        };

        self.kernels
            .follow(background, "Listing kernels", key, |key| {
                inputs.work(move |analysis, span| {
                    let scope = scope_of(analysis, span, key.launcher);
                    let mut list = KernelList::new(analysis, &scope, &key.table.query);
                    list.sort(&analysis.timeline, key.sort);
                    list
                })
            });
    }

    fn follow_events(&mut self, background: &Background, inputs: &DerivedInputs) {
        if !inputs.shows(Tab::Events) {
            self.events.clear();
            return;
        }

        let key = EventListKey {
            table: inputs.table_key(),
            launcher: inputs.selection.launcher,
            order: inputs.tabs.event_sort.by,
            // A search finds events of every kind, and the list has the same ones.
            gpu_only: inputs.tabs.lists_gpu_events_only && inputs.selection.query().is_empty(),
        };
        let span = inputs.selection.range_or_all(&inputs.analysis.timeline);
        self.events
            .follow(background, "Listing events", key, |key| {
                let analysis = inputs.analysis.clone();
                move || {
                    let timeline = &analysis.timeline;
                    let query = &key.table.query;
                    let scope = scope_of(&analysis, span, key.launcher);
                    let value = list_events(timeline, &scope, query, key.order, key.gpu_only);
                    Arc::new(Computed { analysis, value })
                }
            });
    }

    fn follow_place_in_events(&mut self, background: &Background, inputs: &DerivedInputs) {
        let (Some((list_key, list)), Some(selected)) =
            (self.events.latest(), inputs.selection.event)
        else {
            self.place_in_events.clear();
            return;
        };

        let key = (list_key.clone(), selected);
        self.place_in_events
            .follow(background, "Finding the selected event", key, |_| {
                let list = list.clone();
                move || PlaceInList {
                    position: list.value.iter().position(|&event| event == selected),
                }
            });
    }

    fn follow_matches(&mut self, background: &Background, inputs: &DerivedInputs) {
        let query = inputs.selection.query();
        if query.is_empty() {
            self.matches.clear();
            self.highlights.clear();
            return;
        }

        let key = SearchKey {
            revision: inputs.revision,
            query: query.to_owned(),
        };
        self.matches.follow(background, "Searching", key, |key| {
            let analysis = inputs.analysis.clone();
            move || Arc::new(Matches::find(&analysis.timeline, &key.query))
        });

        if let Some((key, matches)) = self.matches.latest().cloned() {
            self.highlights.follow(background, "Searching", key, |_| {
                move || {
                    matches.prepare_for_drawing();
                    matches
                }
            });
        }
    }

    fn follow_details(&mut self, background: &Background, inputs: &DerivedInputs) {
        let Some(selected) = inputs.selection.event else {
            self.details.clear();
            return;
        };

        self.details.follow(
            background,
            "Inspecting the event",
            (inputs.revision, selected),
            |(_, event)| {
                let analysis = inputs.analysis.clone();
                move || EventDetails::new(&analysis, event)
            },
        );
    }
}
