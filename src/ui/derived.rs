//! What the panels show that takes time to compute. Each follows the state on a background thread.

use std::sync::Arc;

use egui::Context;
use typed_index_collections::TiVec;

use super::action::{Action, KernelOrder, Selection, Sort, Tab};
use super::state::State;
use super::task::Task;
use crate::analysis::{
    Analysis, ComparedRow, EventOrder, Finding, GpuStatistics, KernelRow, Links, Matches,
    NameFilter, Runs, compare, findings, kernel_rows, links_of, list_events, runs_like, statistics,
};
use crate::harmonize::GpuId;
use crate::model::{EventRef, Ns, Span};

/// A result with the analysis that its indexes point into, which may be older than the state's.
pub struct Computed<T> {
    pub analysis: Arc<Analysis>,
    pub value: T,
}

impl<T> Computed<T> {
    /// The action that shows one of its events.
    pub fn reveal(&self, state: &State, event: EventRef) -> Option<Action> {
        let event = state
            .analysis
            .as_ref()?
            .timeline
            .find_again(&self.analysis.timeline, event)?;
        Some(Action::Select(Selection::Reveal(event)))
    }
}

pub struct Answers {
    pub gpus: TiVec<GpuId, GpuStatistics>,
    pub findings: Vec<Finding>,
}

pub struct KernelList {
    pub rows: Vec<KernelRow>,
    /// Of all kernels in the range, also those that the search leaves out.
    pub total: Ns,
}

#[derive(Clone, PartialEq)]
pub struct Scope {
    revision: u64,
    pub range: Option<Span>,
    query: String,
}

#[derive(Default)]
pub struct Derived {
    pub statistics: Task<Scope, Computed<Answers>>,
    pub comparison: Task<Scope, Computed<Vec<ComparedRow>>>,
    pub kernels: Task<(Scope, Sort<KernelOrder>), Computed<KernelList>>,
    pub events: Task<(Scope, EventOrder, bool), Computed<Vec<EventRef>>>,
    matches: Task<Scope, Matches>,
    details: Task<EventRef, (Links, Runs)>,
}

impl Derived {
    pub fn follow(&mut self, ctx: &Context, state: &State) {
        let Some(analysis) = &state.analysis else {
            return;
        };
        let scope = Scope {
            revision: state.revision,
            range: state.range,
            query: state.query.trim().to_owned(),
        };
        let window = state.range.unwrap_or(Span::ALL);
        let shows = |tab| state.settings.shows_tables && state.tab == tab;
        self.statistics.follow(
            ctx,
            Scope {
                query: String::new(),
                ..scope.clone()
            },
            |_| {
                computed(analysis, move |analysis| {
                    let gpus = statistics(analysis, window);
                    Answers {
                        findings: findings(analysis, &gpus, window),
                        gpus,
                    }
                })
            },
        );
        if shows(Tab::Compare) && !analysis.timeline.runs.is_empty() {
            self.comparison.follow(ctx, scope.clone(), |scope| {
                computed(analysis, move |analysis| {
                    let (mut rows, accepts) = (
                        compare(analysis, window),
                        NameFilter::test_for(&scope.query),
                    );
                    rows.retain(|row| accepts(&row.item.name, &row.item.short_name));
                    rows
                })
            });
        } else {
            self.comparison.clear();
        }
        if shows(Tab::Kernels) {
            self.kernels
                .follow(ctx, (scope.clone(), state.kernel_sort), |(scope, sort)| {
                    computed(analysis, move |analysis| {
                        list_kernels(analysis, window, &scope.query, sort)
                    })
                });
        } else {
            self.kernels.clear();
        }
        if shows(Tab::Events) {
            self.events.follow(
                ctx,
                (
                    scope.clone(),
                    state.event_sort.by,
                    state.lists_gpu_events_only,
                ),
                |(scope, order, gpu_only)| {
                    computed(analysis, move |analysis| {
                        list_events(&analysis.timeline, window, &scope.query, order, gpu_only)
                    })
                },
            );
        } else {
            self.events.clear();
        }
        if scope.query.is_empty() {
            self.matches.clear();
        } else {
            let analysis = analysis.clone();
            self.matches.follow(
                ctx,
                Scope {
                    range: None,
                    ..scope
                },
                |scope| move || Matches::find(&analysis.timeline, &scope.query),
            );
        }
        match state.selected.map(|event| (event, analysis.clone())) {
            Some((event, analysis)) => self.details.follow(ctx, event, |_| {
                move || {
                    (
                        links_of(&analysis.timeline, event),
                        runs_like(&analysis.timeline, event),
                    )
                }
            }),
            None => self.details.clear(),
        }
    }

    /// For when a source's events have got other indexes.
    pub fn forget_events(&mut self) {
        self.matches.clear();
        self.details.clear();
    }

    pub fn is_running(&self) -> bool {
        self.statistics.is_running()
            || self.comparison.is_running()
            || self.kernels.is_running()
            || self.events.is_running()
            || self.matches.is_running()
            || self.details.is_running()
    }

    /// Those of the last query that finished, so that dimming does not flicker while the user types.
    pub fn latest_matches(&self) -> Option<&Matches> {
        self.matches.latest().map(|(_, matches)| matches)
    }

    pub fn current_matches(&self, state: &State) -> Option<&Matches> {
        self.matches
            .latest()
            .filter(|(scope, _)| {
                scope.revision == state.revision && scope.query == state.query.trim()
            })
            .map(|(_, matches)| matches)
    }

    pub fn details_of(&self, selected: Option<EventRef>) -> Option<&(Links, Runs)> {
        self.details
            .latest()
            .filter(|(event, _)| Some(*event) == selected)
            .map(|(_, details)| details)
    }
}

fn computed<T, F: FnOnce(&Analysis) -> T>(
    analysis: &Arc<Analysis>,
    compute: F,
) -> impl FnOnce() -> Computed<T> + use<T, F> {
    let analysis = analysis.clone();
    move || Computed {
        value: compute(&analysis),
        analysis,
    }
}

fn list_kernels(
    analysis: &Analysis,
    window: Span,
    query: &str,
    sort: Sort<KernelOrder>,
) -> KernelList {
    let (timeline, accepts) = (&analysis.timeline, NameFilter::test_for(query));
    let mut rows = kernel_rows(timeline, window);
    let total = rows.iter().map(|row| row.total).fold(0, Ns::saturating_add);
    let names = |row: &KernelRow| &timeline.source(row.source).names;
    rows.retain(|row| accepts(names(row).full(row.name), names(row).short(row.name)));
    match sort.by {
        KernelOrder::Name => {
            rows.sort_by_cached_key(|row| names(row).short(row.name).to_lowercase())
        }
        KernelOrder::Process => rows.sort_by_key(|row| (row.gpu, row.process)),
        KernelOrder::Count => rows.sort_by_key(|row| row.count),
        KernelOrder::Total => rows.sort_by_key(|row| row.total),
        KernelOrder::Min => rows.sort_by_key(|row| row.min),
        KernelOrder::Median => rows.sort_by_key(|row| row.median),
        KernelOrder::P99 => rows.sort_by_key(|row| row.p99),
        KernelOrder::Max => rows.sort_by_key(|row| row.max),
    }
    if sort.is_descending {
        rows.reverse();
    }
    KernelList { rows, total }
}
