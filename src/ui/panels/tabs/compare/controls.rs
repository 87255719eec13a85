//! The controls that start a comparison, line its runs up, put sources into runs, and end it.

use egui::{TextEdit, Ui};

use crate::harmonize::Timeline;
use crate::model::{Comparison, Declarations, EventKind, SourceId, WarningKind};
use crate::platform::Wanted;
use crate::ui::action::{Action, Declaration, FileAction};
use crate::ui::panels::tabs::text_field::was_left_with_enter;
use crate::ui::state::ShownTrace;
use crate::ui::tab::Tab;
use crate::ui::text_size;
use crate::ui::widgets::{main_button, plain, warning_text, weak};

/// In points.
const MARKER_FIELD_WIDTH: f32 = 210.0;

/// What the tab shows while there is no comparison.
pub fn invitation_ui(ui: &mut Ui, timeline: &Timeline, actions: &mut Vec<Action>) {
    ui.label(
        "The open files are on one clock. To compare them as separate runs, they are stacked and \
         lined up at their first kernels.",
    );
    ui.label(weak(
        "Each file or folder that you opened is one run, and the first is the baseline.",
    ));

    ui.horizontal_wrapped(|ui| {
        let button = main_button(ui, "Compare as separate runs", text_size::BODY);
        if ui.add_enabled(timeline.sources.len() > 1, button).clicked() {
            actions.push(compare_at(None));
        }
        add_run_ui(ui, actions);
    });
}

/// The row above the table of a comparison.
pub fn controls_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    declarations: &Declarations,
    comparison: &Comparison,
    actions: &mut Vec<Action>,
) {
    marker_field_ui(ui, comparison, actions);
    use_selected_range_ui(ui, trace, actions);

    let timeline = &trace.analysis.timeline;
    ui.menu_button("Runs…", |ui| {
        runs_menu_ui(ui, timeline, declarations, actions);
    });

    if ui.button("Back to one clock").clicked() {
        actions.push(Action::Declare(Declaration::Compare(None)));
    }

    let mut warnings = timeline
        .sources
        .values()
        .flat_map(|placed| placed.warnings());
    let is_ignored = warnings.any(|warning| warning.kind == WarningKind::DeclarationIgnored);
    if comparison.marker.is_some() && is_ignored {
        let link = ui.link(warning_text(ui, "Not applied to every run: see Sources"));
        if link.clicked() {
            actions.push(Action::ShowTab(Tab::Sources));
        }
    }
}

/// Lines the runs up at the range named `marker`, or with none at their first kernels.
fn compare_at(marker: Option<String>) -> Action {
    Action::Declare(Declaration::Compare(Some(Comparison { marker })))
}

fn marker_field_ui(ui: &mut Ui, comparison: &Comparison, actions: &mut Vec<Action>) {
    let draft_id = ui.scope_id().with(&comparison.marker);
    let draft: Option<String> = ui.data(|data| data.get_temp(draft_id));
    let mut text = draft.unwrap_or_else(|| comparison.marker.clone().unwrap_or_default());

    ui.label("Lined up at");
    let field = TextEdit::singleline(&mut text)
        .hint_text("the first kernel, or name a range")
        .desired_width(MARKER_FIELD_WIDTH);
    let response = ui.add(field).accessible_name("Range to line up at");

    if was_left_with_enter(ui, &response) {
        let marker = match text.trim() {
            "" => None,
            name => Some(name.to_owned()),
        };
        actions.push(compare_at(marker));
    }

    // Once the field is left, it shows the marker that is in force.
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(draft_id, text));
    } else {
        ui.data_mut(|data| data.remove::<String>(draft_id));
    }
}

/// Offers the selected event as the marker, if that event is a named range.
fn use_selected_range_ui(ui: &mut Ui, trace: ShownTrace, actions: &mut Vec<Action>) {
    let Some(selected) = trace.selection.event else {
        return;
    };
    let event = trace.analysis.timeline.event(selected);

    if event.event_type.kind == EventKind::Range && ui.link("Use the selected range").clicked() {
        actions.push(compare_at(Some(event.full_name().to_owned())));
    }
}

fn runs_menu_ui(
    ui: &mut Ui,
    timeline: &Timeline,
    declarations: &Declarations,
    actions: &mut Vec<Action>,
) {
    for &source in timeline.sources.keys() {
        let declared_run = declarations.runs.get(&source);
        run_of_source_ui(ui, timeline, source, declared_run, actions);
    }

    ui.separator();
    add_run_ui(ui, actions);
}

/// A submenu that moves the source to another run, or to one of its own under its file's name.
fn run_of_source_ui(
    ui: &mut Ui,
    timeline: &Timeline,
    source: SourceId,
    declared_run: Option<&String>,
    actions: &mut Vec<Action>,
) {
    let file_name = timeline.source(source).file_name();
    let title = format!("{file_name} is in {}", declared_run.unwrap_or(&file_name));

    let mut runs: Vec<&String> = timeline.runs.iter().collect();
    if !timeline.runs.contains(&file_name) {
        runs.push(&file_name);
    }

    ui.menu_button(plain(&title), |ui| {
        for run in runs {
            let is_declared = Some(run) == declared_run;
            if ui.selectable_label(is_declared, plain(run)).clicked() {
                actions.push(Action::Declare(Declaration::Run(source, run.clone())));
            }
        }
    });
}

fn add_run_ui(ui: &mut Ui, actions: &mut Vec<Action>) {
    if ui.button("Add a run…").clicked() {
        actions.push(Action::File(FileAction::Choose {
            wanted: Wanted::Files,
            replaces: false,
        }));
    }
    if ui.button("Add a run's folder…").clicked() {
        actions.push(Action::File(FileAction::Choose {
            wanted: Wanted::Folders,
            replaces: false,
        }));
    }
}
