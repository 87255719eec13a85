//! The Compare tab: which sources are which run, where the runs are lined up, and their figures.

use std::sync::Arc;

use egui::{Key, Label, TextEdit, Ui};

use crate::analysis::Analysis;
use crate::export::{compared_cells, run_facts};
use crate::harmonize::GpuId;
use crate::model::Declarations;
use crate::model::{Comparison, EventKind};
use crate::ui::action::{Action, Declaration, FileAction};
use crate::ui::state::ShownTrace;
use crate::ui::state::{Computed, RangeFigures};
use crate::ui::widgets::{
    figures_table, main_button, number_cell, plain, row_response, text_cell, weak,
};

const TITLES: [&str; 9] = [
    "What",
    "Process",
    "Run",
    "Count",
    "Per second",
    "Change",
    "Median",
    "Change",
    "p99",
];

fn compare_at(marker: Option<String>) -> Action {
    Action::Declare(Declaration::Compare(Some(Comparison { marker })))
}

pub fn compare_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    declarations: &Declarations,
    actions: &mut Vec<Action>,
) {
    let analysis = trace.analysis;
    let add_ui =
        |ui: &mut Ui, actions: &mut Vec<Action>| {
            for (name, folders) in [("Add a run…", false), ("Add a run's folder…", true)] {
                actions.extend(ui.button(name).clicked().then_some(Action::File(
                    FileAction::Choose {
                        folders,
                        replaces: false,
                    },
                )));
            }
        };
    let Some(comparison) = &declarations.comparison else {
        ui.label("The open files are on one clock. To compare them as separate runs, they are stacked and lined up at their first kernels.");
        ui.label(weak(
            "Each file or folder that you opened is one run, and the first is the baseline.",
        ));
        ui.horizontal_wrapped(|ui| {
            let button = main_button(ui, "Compare as separate runs", 13.0);
            actions.extend(
                ui.add_enabled(analysis.timeline.sources.len() > 1, button)
                    .clicked()
                    .then(|| compare_at(None)),
            );
            add_ui(ui, actions);
        });
        return;
    };
    ui.horizontal_wrapped(|ui| {
        marker_ui(ui, trace, comparison, actions);
        ui.menu_button("Runs…", |ui| {
            runs_ui(ui, declarations, analysis, actions);
            add_ui(ui, actions);
        });
        actions.extend(
            ui.button("Back to one clock")
                .clicked()
                .then_some(Action::Declare(Declaration::Compare(None))),
        );
    });
    let Some(computed) = trace.derived.comparison() else {
        return drop(ui.label(weak("Counting…")));
    };
    let (timeline, rows) = (&computed.analysis.timeline, &computed.value);
    figures_table(ui, &TITLES, 3).body(|body| {
        body.rows(21.0, rows.len(), |mut cells| {
            let (index, row) = (cells.index(), &rows[cells.index()]);
            let texts = compared_cells(timeline, row);
            let repeats_item = index > 0 && rows[index - 1].item == row.item;
            for (column, text) in texts.iter().enumerate() {
                cells.col(|ui| match column {
                    0 if repeats_item => {}
                    0..3 => text_cell(ui, plain(text)),
                    _ => number_cell(ui, text),
                });
            }
            let response = row_response(&cells, &format!("{} in {}", texts[0], texts[2]))
                .on_hover_ui(|ui| {
                    ui.add(Label::new(plain(&row.item.name)));
                    if let Some(facts) =
                        facts_of(trace.derived.figures(), &computed.analysis, row.gpu)
                    {
                        ui.label(weak(&format!(
                            "{}: {}; busy {}, overlap {}; caps {}",
                            facts[0], facts[1], facts[2], facts[3], facts[4]
                        )));
                    }
                    row.baseline.into_iter().for_each(|run| {
                        drop(ui.label(weak(&format!(
                            "Changes are against {}.",
                            timeline.runs[run]
                        ))))
                    });
                });
            actions.extend(
                trace
                    .reveal(computed, row.longest)
                    .filter(|_| response.clicked()),
            );
        });
    });
}

/// An id holds only within one analysis, so there are no facts while the figures are of another.
fn facts_of(
    figures: Option<&Computed<RangeFigures>>,
    analysis: &Arc<Analysis>,
    wanted: GpuId,
) -> Option<Vec<String>> {
    let figures = figures.filter(|figures| Arc::ptr_eq(&figures.analysis, analysis))?;
    let timeline = &analysis.timeline;

    // There are facts only for the GPUs that have work.
    let statistics = &figures.value.gpus;
    let mut working = statistics
        .keys()
        .filter(|&id| statistics[id].span.is_some());
    let position = working.position(|id| id == wanted)?;
    run_facts(timeline, statistics).into_iter().nth(position)
}

fn marker_ui(ui: &mut Ui, trace: ShownTrace, comparison: &Comparison, actions: &mut Vec<Action>) {
    let key = ui.scope_id().with(&comparison.marker);
    let mut text: String = ui
        .data(|data| data.get_temp(key))
        .unwrap_or_else(|| comparison.marker.clone().unwrap_or_default());
    ui.label("Lined up at");
    let field = TextEdit::singleline(&mut text)
        .hint_text("the first kernel, or name a range")
        .desired_width(210.0);
    let response = ui.add(field).accessible_name("Range to line up at");
    if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
        actions.push(compare_at(
            Some(text.trim().to_owned()).filter(|name| !name.is_empty()),
        ));
    }
    if response.has_focus() {
        ui.data_mut(|data| {
            data.insert_temp(key, text);
        });
    } else {
        ui.data_mut(|data| data.remove::<String>(key));
    }
    let selected = trace
        .selection
        .event
        .map(|event| trace.analysis.timeline.event(event));
    if let Some(range) = selected.filter(|event| event.event_type.kind == EventKind::Range) {
        actions.extend(
            ui.link("Use the selected range")
                .clicked()
                .then(|| compare_at(Some(range.full_name().to_owned()))),
        );
    }
}

fn runs_ui(
    ui: &mut Ui,
    declarations: &Declarations,
    analysis: &Analysis,
    actions: &mut Vec<Action>,
) {
    for (&id, placed) in &analysis.timeline.sources {
        let (name, own) = (placed.source.file_name(), declarations.runs.get(&id));
        ui.menu_button(
            plain(&format!("{name} is in {}", own.unwrap_or(&name))),
            |ui| {
                let choices = analysis
                    .timeline
                    .runs
                    .iter()
                    .chain(Some(&name).filter(|name| !analysis.timeline.runs.contains(name)));
                let chosen = choices
                    .filter(|run| ui.selectable_label(Some(*run) == own, plain(run)).clicked());
                actions
                    .extend(chosen.map(|run| Action::Declare(Declaration::Run(id, run.clone()))));
            },
        );
    }
    ui.separator();
}
